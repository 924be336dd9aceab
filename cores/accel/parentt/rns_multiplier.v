// PaReNTT: a stream of products mod (X^N + 1, Q), a new one every N/2 cycles. At time t, each stream has
// coefficients t and t + N/2 of its polynomial. With one prime there is nothing to split or combine.
`default_nettype none
`include "parentt.vh"

module rns_multiplier #(
    parameter integer                 N         = 1024,
    parameter integer                 PRIMES    = 1,
    parameter         [48*PRIMES-1:0] MODULI    = 48'hffff_ffff_c001,
    parameter         [48*PRIMES-1:0] Q         = 48'hffff_ffff_c001,
    parameter integer                 TIME_BITS = 12
) (
    input  wire                  i_clk,
    input  wire [ TIME_BITS-1:0] i_time,
    input  wire [192*PRIMES-1:0] i_operands,  // two coefficients of a, and above them two of b
    output wire [ TIME_BITS-1:0] o_time,
    output wire [ 96*PRIMES-1:0] o_product
);
  localparam integer Lane = 48 * PRIMES;

  wire [TIME_BITS-1:0] split_time, pointwise_time, inverse_time;
  /* verilator lint_off UNUSED */
  wire [2*TIME_BITS-1:0] forward_times;
  /* verilator lint_on UNUSED */
  wire [4*Lane-1:0] residues, spectra;
  wire [2*Lane-1:0] pointwise, inverse;

  genvar k;
  generate
    if (PRIMES == 1) begin : g_one_prime
      assign {split_time, residues} = {i_time, i_operands};
      assign {o_time, o_product}    = {inverse_time, inverse};
    end else begin : g_several
      for (k = 0; k < 4 * PRIMES; k = k + 1) begin : g_residue
        residue_splitter #(
            .PRIMES(PRIMES),
            .Q     (MODULI[48*(k%PRIMES)+:48])
        ) splitter (
            .i_clk    (i_clk),
            .i_integer(i_operands[Lane*(k/PRIMES)+:Lane]),
            .o_residue(residues[48*k+:48])
        );
      end
      time_lag #(
          .BITS  (TIME_BITS),
          .CYCLES(`SPLIT_LATENCY(PRIMES))
      ) beside_splitters (
          .i_clk (i_clk),
          .i_time(i_time),
          .o_time(split_time)
      );
      crt_combiner #(
          .PRIMES(PRIMES),
          .MODULI(MODULI),
          .Q     (Q)
      ) combiner[1:0] (
          .i_clk     (i_clk),
          .i_residues(inverse),
          .o_integer (o_product)
      );
      time_lag #(
          .BITS  (TIME_BITS),
          .CYCLES(`COMBINE_LATENCY(PRIMES))
      ) beside_combiners (
          .i_clk (i_clk),
          .i_time(inverse_time),
          .o_time(o_time)
      );
    end

    for (k = 0; k < 2 * PRIMES; k = k + 1) begin : g_pointwise
      special_multiplier #(
          .Q(MODULI[48*(k%PRIMES)+:48])
      ) multiplier (
          .i_clk    (i_clk),
          .i_a      (spectra[48*k+:48]),
          .i_b      (spectra[2*Lane+48*k+:48]),
          .o_product(pointwise[48*k+:48])
      );
    end
  endgenerate

  folded_transform #(
      .N        (N),
      .PRIMES   (PRIMES),
      .MODULI   (MODULI),
      .TIME_BITS(TIME_BITS)
  ) forward[1:0] (
      .i_clk (i_clk),
      .i_time(split_time),
      .i_data(residues),
      .o_time(forward_times),
      .o_data(spectra)
  );
  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES(`PRODUCT_LATENCY)
  ) beside_pointwise (
      .i_clk (i_clk),
      .i_time(forward_times[0+:TIME_BITS]),
      .o_time(pointwise_time)
  );
  folded_transform #(
      .N        (N),
      .PRIMES   (PRIMES),
      .MODULI   (MODULI),
      .INVERSE  (1),
      .TIME_BITS(TIME_BITS)
  ) backward (
      .i_clk (i_clk),
      .i_time(pointwise_time),
      .i_data(pointwise),
      .o_time(inverse_time),
      .o_data(inverse)
  );
endmodule

`default_nettype wire
