// The steps of one transform for ntt_module.v. Stage s pairs positions 2^s apart, and o_mask is 2^s - 1.
// The twiddle of unit 0 is omega^o_exponent.
`default_nettype none
`include "latency.vh"

module stage_sequencer #(
    parameter integer N     = 512,
    parameter integer UNITS = 2,
    parameter integer WIDTH = 14,
    parameter integer WORD  = 10
) (
    input  wire i_clk,
    input  wire i_rst,
    input  wire i_start,
    output wire o_stage_end,  // one cycle before the stage's last write
    output wire o_end,

    output wire                       o_butterfly,
    output reg  [      $clog2(N)-2:0] o_mask,
    output wire [$clog2(N/UNITS)-2:0] o_step,
    output reg  [      $clog2(N)-2:0] o_exponent
);
  localparam integer Bits = $clog2(N) - 1;

  reg [Bits-1:0] stride;  // N / 2^(s + 1) mod N/2

  assign o_end = o_stage_end && &o_mask;

  always @(posedge i_clk) begin
    o_exponent <= o_butterfly ? o_exponent + stride : 0;
    if (o_stage_end) {o_mask, stride} <= {o_mask[Bits-2:0], 1'b1, !o_mask[0], stride[Bits-1:1]};
    if (i_start) {o_mask, stride} <= 0;
  end

  pass_counter #(
      .STEP_BITS($clog2(N / UNITS) - 1),
      .GAP      (2 + `BUTTERFLY_LATENCY(WIDTH, WORD))
  ) counter (
      .i_clk     (i_clk),
      .i_rst     (i_rst),
      .i_start   (i_start || o_stage_end && !o_end),
      .o_stepping(o_butterfly),
      .o_step    (o_step),
      .o_end     (o_stage_end)
  );
endmodule

`default_nettype wire
