// Two masters on our one bus. A request that has begun is never interrupted; otherwise `a` goes first.
`default_nettype none

module bus_arbiter (
    input wire i_clk,
    input wire i_rst,

    input  wire        i_a_valid,
    input  wire [31:0] i_a_addr,
    input  wire [31:0] i_a_wdata,
    input  wire [ 3:0] i_a_wstrb,
    output wire        o_a_ready,

    input  wire        i_b_valid,
    input  wire [31:0] i_b_addr,
    input  wire [31:0] i_b_wdata,
    input  wire [ 3:0] i_b_wstrb,
    output wire        o_b_ready,

    output wire        o_bus_valid,
    output wire [31:0] o_bus_addr,
    output wire [31:0] o_bus_wdata,
    output wire [ 3:0] o_bus_wstrb,
    input  wire        i_bus_ready
);
  reg  b_waits;
  wire serve_b = b_waits || !i_a_valid;

  always @(posedge i_clk) b_waits <= !i_rst && serve_b && i_b_valid && !i_bus_ready;

  assign o_bus_valid = i_a_valid || i_b_valid;
  assign o_bus_addr  = serve_b ? i_b_addr : i_a_addr;
  assign o_bus_wdata = serve_b ? i_b_wdata : i_a_wdata;
  assign o_bus_wstrb = serve_b ? i_b_wstrb : i_a_wstrb;
  assign o_a_ready   = i_bus_ready && !serve_b;
  assign o_b_ready   = i_bus_ready && serve_b;
endmodule

`default_nettype wire
