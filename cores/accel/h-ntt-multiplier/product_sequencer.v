// The passes of a product, one after the other: scaling, the forward transform, pointwise, the inverse
// transform, scaling. A scaling step is two coefficients, and a pointwise step four.
`default_nettype none
`include "latency.vh"

module product_sequencer #(
    parameter integer N     = 512,
    parameter integer WIDTH = 14,
    parameter integer WORD  = 10
) (
    input  wire i_clk,
    input  wire i_rst,
    input  wire i_start,
    output reg  o_done,
    output wire o_flip,
    output reg  o_inverse,

    output wire                 o_butterfly,
    output wire [$clog2(N)-2:0] o_mask,
    output wire [$clog2(N)-3:0] o_step,
    output wire [$clog2(N)-2:0] o_exponent,

    output wire                 o_scaling,
    output wire [$clog2(N)-2:0] o_scaling_step,

    output wire                 o_pointwise,
    output wire [$clog2(N)-3:0] o_pointwise_step
);
  localparam integer Gap = 2 + `BUTTERFLY_LATENCY(WIDTH, WORD);

  wire scaled, stage_end, transformed, multiplied;

  assign o_flip = i_start || scaled || stage_end || multiplied;

  always @(posedge i_clk) begin
    o_inverse <= !i_start && (o_inverse || multiplied);
    o_done    <= scaled && o_inverse;
  end

  pass_counter #(
      .STEP_BITS($clog2(N) - 1),
      .GAP      (Gap + `MONTGOMERY_LATENCY(WIDTH, WORD))
  ) scaling (
      .i_clk     (i_clk),
      .i_rst     (i_rst),
      .i_start   (i_start || transformed && o_inverse),
      .o_stepping(o_scaling),
      .o_step    (o_scaling_step),
      .o_end     (scaled)
  );
  stage_sequencer #(
      .N    (N),
      .WIDTH(WIDTH),
      .WORD (WORD)
  ) transform (
      .i_clk      (i_clk),
      .i_rst      (i_rst),
      .i_start    (scaled && !o_inverse || multiplied),
      .o_stage_end(stage_end),
      .o_end      (transformed),
      .o_butterfly(o_butterfly),
      .o_mask     (o_mask),
      .o_step     (o_step),
      .o_exponent (o_exponent)
  );
  pass_counter #(
      .STEP_BITS($clog2(N) - 2),
      .GAP      (Gap)
  ) pointwise (
      .i_clk     (i_clk),
      .i_rst     (i_rst),
      .i_start   (transformed && !o_inverse),
      .o_stepping(o_pointwise),
      .o_step    (o_pointwise_step),
      .o_end     (multiplied)
  );
endmodule

`default_nettype wire
