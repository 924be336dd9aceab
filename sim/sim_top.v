// The SoC on a RAM that the harness holds, so that one simulator serves images of any size.
`default_nettype none

module sim_top #(
    parameter integer WAIT_STATES = 1
) (
    input wire i_clk,
    input wire i_rst,

    output wire        o_retire,
    output wire [31:0] o_retire_pc,
    output wire        o_retire_load,
    output wire        o_retire_store,
    output wire [31:0] o_retire_addr,
    output wire        o_trap,
    output wire        o_halted
);
  import "DPI-C" function int ram_access(
    input int word,
    input int wdata,
    input int wstrb
  );

  wire        ram_enable;
  wire [27:0] ram_word;
  wire [31:0] ram_wdata;
  wire [ 3:0] ram_wstrb;
  reg  [31:0] ram_rdata;

  soc #(
      .WAIT_STATES(WAIT_STATES)
  ) soc (
      .o_ram_enable(ram_enable),
      .o_ram_word  (ram_word),
      .o_ram_wdata (ram_wdata),
      .o_ram_wstrb (ram_wstrb),
      .i_ram_rdata (ram_rdata),
      .*
  );

`ifdef ACCEL_DMA
  import "DPI-C" function void dma_access(
    input int address,
    input bit write
  );

  always @(posedge i_clk) if (soc.core.dma && soc.access && !i_rst) dma_access(soc.addr, ram_wstrb != 0);
`endif

  // With no wait state the RAM answers in mid-cycle, on the falling edge.
  generate
    if (WAIT_STATES == 0) begin : g_falling
      always @(negedge i_clk)
        if (ram_enable && !i_rst) ram_rdata <= ram_access(32'(ram_word), ram_wdata, 32'(ram_wstrb));
    end else begin : g_rising
      always @(posedge i_clk)
        if (ram_enable && !i_rst) ram_rdata <= ram_access(32'(ram_word), ram_wdata, 32'(ram_wstrb));
    end
  endgenerate
endmodule

`default_nettype wire
