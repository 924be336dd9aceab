// The integer in [0, Q) that has these residues, `COMBINE_LATENCY cycles later. PRIMES is 2 to 4.
//
// It is Equation 17 of the paper: the sum of (residue / cofactor mod prime) cofactor, where cofactor = Q / prime.
// Each term is below Q, so nothing is reduced mod Q but the sums.
`default_nettype none

(* keep_hierarchy *)
module crt_combiner #(
    parameter integer                 PRIMES = 2,
    parameter         [48*PRIMES-1:0] MODULI = 0,
    parameter         [48*PRIMES-1:0] Q      = 0
) (
    input  wire                 i_clk,
    input  wire [48*PRIMES-1:0] i_residues,
    output wire [48*PRIMES-1:0] o_integer
);
  localparam integer Bits = 48 * PRIMES;

  // 1 / value mod prime, by Fermat's theorem.
  function automatic [Bits-1:0] inverse(input [Bits-1:0] value, input [Bits-1:0] prime);
    reg [Bits-1:0] power;
    integer k;
    begin
      inverse = 1;
      power   = prime - 2;
      for (k = 47; k >= 0; k = k - 1) begin
        inverse = inverse * inverse % prime;
        if (power[k]) inverse = inverse * (value % prime) % prime;
      end
    end
  endfunction

  genvar k;
  generate
    for (k = 0; k < PRIMES; k = k + 1) begin : g_prime
      localparam [Bits-1:0] Prime = {{(Bits - 48) {1'b0}}, MODULI[48*k+:48]};
      localparam [Bits-1:0] Cofactor = Q / Prime, Inverse = inverse(Cofactor, Prime);
      wire [47:0] digit;
      wire [Bits-1:0] term, sum;

      special_multiplier #(
          .Q(Prime[47:0])
      ) divider (
          .i_clk    (i_clk),
          .i_a      (i_residues[48*k+:48]),
          .i_b      (Inverse[47:0]),
          .o_product(digit)
      );
      tiled_multiplier #(
          .A_BITS(48),
          .B_BITS(Bits - 48)
      ) lifter (
          .i_clk    (i_clk),
          .i_a      (digit),
          .i_b      (Cofactor[Bits-49:0]),
          .o_product(term)
      );

      if (k == 0) begin : g_first
        assign sum = term;
      end else begin : g_next
        wire [Bits-1:0] late_term;
        delay_line #(
            .WIDTH (Bits),
            .CYCLES(k)
        ) beside (
            .i_clk (i_clk),
            .i_data(term),
            .o_data(late_term)
        );
        mod_add #(
            .WIDTH(Bits),
            .Q    (Q)
        ) adder (
            .i_a  (g_prime[k-1].total),
            .i_b  (late_term),
            .o_sum(sum)
        );
      end

      reg [Bits-1:0] total;
      always @(posedge i_clk) total <= sum;
    end
  endgenerate

  assign o_integer = g_prime[PRIMES-1].total;
endmodule

`default_nettype wire
