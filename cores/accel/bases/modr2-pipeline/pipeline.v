// Modr2: log2 N stages by decimation in frequency, each of which does a whole butterfly in every cycle.
//
// At time t it takes coefficients t and t + N/2, and gives positions 2t and 2t + 1 of the bit-reversed cyclic
// transform. The buffer that feeds it is the first stage's two FIFOs. INVERSE takes 1/omega, and does not scale.
`default_nettype none
`include "latency.vh"

module pipeline #(
    parameter integer             N         = 512,
    parameter integer             WIDTH     = 14,
    parameter         [WIDTH-1:0] Q         = 12289,
    parameter integer             WORD      = 10,
    parameter integer             TIME_BITS = 11,
    parameter integer             INVERSE   = 0
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [  2*WIDTH-1:0] i_data,
    output wire [TIME_BITS-1:0] o_time,
    output wire [  2*WIDTH-1:0] o_data
);
  localparam integer Stages = $clog2(N);

  genvar s;
  generate
    for (s = 0; s < Stages; s = s + 1) begin : g_stage
      localparam integer LogDistance = Stages - 1 - s, Lead = s == 0 ? 0 : 2;
      localparam integer Latency = LogDistance == 0 ? 1 : `BUTTERFLY_LATENCY(WIDTH, WORD) + 1;
      wire [TIME_BITS-1:0] ahead, time_out;  // `ahead` is Lead cycles ahead of u and v
      wire [WIDTH-1:0] u, v, sum, difference;
      reg [2*WIDTH-1:0] data_out;

      always @(posedge i_clk) data_out <= {difference, sum};

      if (s == 0) begin : g_first
        assign {ahead, v, u} = {i_time, i_data};
      end else begin : g_next
        modr2_fifos #(
            .WIDTH       (WIDTH),
            .LOG_DISTANCE(LogDistance),
            .TIME_BITS   (TIME_BITS)
        ) fifos (
            .i_clk      (i_clk),
            .i_time     (g_stage[s-1].time_out),
            .i_data     (g_stage[s-1].data_out),
            .o_read_time(ahead),
            .o_data     ({v, u})
        );
      end

      if (LogDistance > 0) begin : g_twiddled
        localparam integer Step = 1 - Lead;
        wire [WIDTH-1:0] twiddle;

        twiddles #(
            .PART(INVERSE * (Stages - 1) + s)
        ) rom (
            .i_clk    (i_clk),
            .i_address(ahead[LogDistance-1:0] + Step[LogDistance-1:0]),
            .o_data   (twiddle)
        );
        gs_butterfly #(
            .WIDTH(WIDTH),
            .Q    (Q),
            .WORD (WORD)
        ) butterfly (
            .i_clk (i_clk),
            .i_u   (u),
            .i_v   (v),
            .i_w   (twiddle),
            .o_even(sum),
            .o_odd (difference)
        );
      end else begin : g_last  // whose twiddles are all 1
        mod_add #(
            .WIDTH(WIDTH),
            .Q    (Q)
        ) adder (
            .i_a  (u),
            .i_b  (v),
            .o_sum(sum)
        );
        mod_sub #(
            .WIDTH(WIDTH),
            .Q    (Q)
        ) subtractor (
            .i_a         (u),
            .i_b         (v),
            .o_difference(difference)
        );
      end

      time_lag #(
          .BITS  (TIME_BITS),
          .CYCLES(Lead + Latency)
      ) lag (
          .i_clk (i_clk),
          .i_time(ahead),
          .o_time(time_out)
      );
    end
  endgenerate

  assign {o_time, o_data} = {g_stage[Stages-1].time_out, g_stage[Stages-1].data_out};
endmodule

`default_nettype wire
