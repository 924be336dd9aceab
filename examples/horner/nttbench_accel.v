// The least that the DMA socket asks for: result[k] = a(psi^(2k + 1)), one product a cycle.
`default_nettype none

module nttbench_accel #(
    parameter integer             N     = 256,
    parameter integer             WIDTH = 13,
    parameter         [WIDTH-1:0] Q     = 7681
) (
    input wire i_clk,
    input wire i_rst,

    /* verilator lint_off UNUSED */
    input  wire [7:0] i_mode,
    /* verilator lint_on UNUSED */
    output wire       o_ready,
    input  wire       i_start,
    output reg        o_done,

    input  wire                 i_write,
    input  wire                 i_read,
    input  wire [$clog2(N)-1:0] i_index,
    input  wire [    WIDTH-1:0] i_data,
    output reg                  o_valid,
    output reg  [    WIDTH-1:0] o_data
);
  reg [WIDTH-1:0] a[0:N-1], result[0:N-1], sum;
  reg [$clog2(N)-1:0] k, step;
  reg running;
  wire [WIDTH-1:0] root;

  // The table answers a cycle late. No harm comes of that, as each sum starts at 0.
  roots roots (
      .i_clk    (i_clk),
      .i_address(k),
      .o_data   (root)
  );

  /* verilator lint_off UNUSED */
  wire [2*WIDTH-1:0] next = (sum * root + {{WIDTH{1'b0}}, a[~step]}) % {{WIDTH{1'b0}}, Q};
  /* verilator lint_on UNUSED */

  assign o_ready = 1;

  always @(posedge i_clk) begin
    if (i_write) a[i_index] <= i_data;
    o_valid <= i_read;
    o_data  <= result[i_index];

    {k, step} <= running ? {k, step} + 1 : 0;
    sum <= running && !(&step) ? next[WIDTH-1:0] : 0;
    if (running) result[k] <= next[WIDTH-1:0];

    o_done  <= &{k, step};
    running <= !i_rst && (i_start || running && !(&{k, step}));
  end
endmodule

`default_nettype wire
