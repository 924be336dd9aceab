// The DMA engine on a pipelined port. The engine expects a word together with `ready`, so it is shown `ready`
// one cycle late, and its request is hidden from the port in that cycle. The core's requests pass unchanged.
`default_nettype none

module dma_pacer (
    input wire i_clk,
    input wire i_rst,

    input  wire i_dma,    // the request is the DMA engine's
    input  wire i_valid,
    output wire o_ready,

    output wire o_bus_valid,
    input  wire i_bus_ready
);
  reg answering;

  always @(posedge i_clk) answering <= !i_rst && i_dma && i_bus_ready;

  assign o_bus_valid = i_valid && !answering;
  assign o_ready = i_dma ? answering : i_bus_ready;
endmodule

`default_nettype wire
