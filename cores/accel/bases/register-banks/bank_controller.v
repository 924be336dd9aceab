// One butterfly in every cycle, in the order of FIPS 203, Algorithms 9 and 10, from the cycle after i_start.
// It pairs the positions o_lower and o_upper of bank o_source, with twiddle number o_twiddle.
`default_nettype none

module bank_controller #(
    parameter integer N      = 256,
    parameter integer LAYERS = 7
) (
    input wire i_clk,
    input wire i_rst,
    input wire i_inverse,
    input wire i_start,

    output reg                  o_running,
    output wire                 o_last,
    output reg                  o_source,   // after the end, the bank that has the result
    output wire [$clog2(N)-1:0] o_lower,
    output wire [$clog2(N)-1:0] o_upper,
    output reg  [   LAYERS-1:0] o_twiddle   // 0 after the end
);
  localparam integer Bits = $clog2(N) - 1, Shortest = (N >> LAYERS) - 1;

  reg [Bits-1:0] step, below;  // the distance, less 1

  wire block_end = &(step | ~below);
  assign o_last  = o_running && &step && (i_inverse ? &below : below == Shortest[Bits-1:0]);
  assign o_lower = {step & ~below, 1'b0} | {1'b0, step & below};
  assign o_upper = o_lower | {below, 1'b1} & ~{1'b0, below};

  always @(posedge i_clk) begin
    if (o_running) begin
      step <= step + 1;
      if (block_end) o_twiddle <= i_inverse ? o_twiddle - 1 : o_twiddle + 1;
      if (&step) {o_source, below} <= {!o_source, i_inverse ? {below[Bits-2:0], 1'b1} : below >> 1};
    end
    if (i_start) begin
      {o_source, step} <= 0;
      below            <= i_inverse ? Shortest[Bits-1:0] : {Bits{1'b1}};
      o_twiddle        <= i_inverse ? {LAYERS{1'b1}} : 1;
    end
    o_running <= !i_rst && (i_start || o_running && !o_last);
  end
endmodule

`default_nettype wire
