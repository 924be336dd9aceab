// A two-parallel feed-forward transform for all primes at once, with the powers of psi merged into its twiddles.
//
// Forward, it takes coefficients t and t + N/2 at time t, and gives positions 2t and 2t + 1 of the bit-reversed
// transform; its delays halve from N/4. The inverse has the mirrored folding, whose delays double from 1. So it
// takes just what the forward one gives, and nothing is shuffled between them.
`default_nettype none
`include "parentt.vh"

module folded_transform #(
    parameter integer                 N         = 1024,
    parameter integer                 PRIMES    = 1,
    parameter         [48*PRIMES-1:0] MODULI    = 48'hffff_ffff_c001,
    parameter integer                 INVERSE   = 0,
    parameter integer                 TIME_BITS = 12
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [96*PRIMES-1:0] i_data,  // two vectors of residues
    output wire [TIME_BITS-1:0] o_time,
    output wire [96*PRIMES-1:0] o_data
);
  localparam integer Stages = $clog2(N), Lane = 48 * PRIMES;

  genvar s, k;
  generate
    for (s = 0; s < Stages; s = s + 1) begin : g_stage
      localparam integer LogDistance = INVERSE != 0 ? s : Stages - 1 - s;
      localparam integer BlockBits = Stages - 1 - LogDistance, AddressBits = BlockBits > 0 ? BlockBits : 1;
      wire [TIME_BITS-1:0] time_in, time_out;
      wire [2*Lane-1:0] data_in, data_out;
      wire [Lane-1:0] twiddle;
      /* verilator lint_off UNUSED */
      wire [TIME_BITS-1:0] next = time_in + 1;
      /* verilator lint_on UNUSED */
      wire [AddressBits-1:0] block = BlockBits > 0 ? next[LogDistance+:AddressBits] : 0;

      if (s == 0) begin : g_first
        assign {time_in, data_in} = {i_time, i_data};
      end else begin : g_next
        delay_switch_delay #(
            .WIDTH    (Lane),
            .LOG_DELAY(LogDistance - INVERSE),
            .TIME_BITS(TIME_BITS)
        ) exchange (
            .i_clk (i_clk),
            .i_time(g_stage[s-1].time_out),
            .i_data(g_stage[s-1].data_out),
            .o_time(time_in),
            .o_data(data_in)
        );
      end

      if (INVERSE == 0) begin : g_forward
        forward_twiddles #(
            .PART(s)
        ) rom (
            .i_clk    (i_clk),
            .i_address(block),
            .o_data   (twiddle)
        );
      end else begin : g_inverse
        inverse_twiddles #(
            .PART(s)
        ) rom (
            .i_clk    (i_clk),
            .i_address(block),
            .o_data   (twiddle)
        );
      end

      for (k = 0; k < PRIMES; k = k + 1) begin : g_prime
        processing_element #(
            .Q      (MODULI[48*k+:48]),
            .INVERSE(INVERSE)
        ) element (
            .i_clk (i_clk),
            .i_u   (data_in[48*k+:48]),
            .i_v   (data_in[Lane+48*k+:48]),
            .i_w   (twiddle[48*k+:48]),
            .o_even(data_out[48*k+:48]),
            .o_odd (data_out[Lane+48*k+:48])
        );
      end

      time_lag #(
          .BITS  (TIME_BITS),
          .CYCLES(`ELEMENT_LATENCY)
      ) lag (
          .i_clk (i_clk),
          .i_time(time_in),
          .o_time(time_out)
      );
    end
  endgenerate

  assign {o_time, o_data} = {g_stage[Stages-1].time_out, g_stage[Stages-1].data_out};
endmodule

`default_nettype wire
