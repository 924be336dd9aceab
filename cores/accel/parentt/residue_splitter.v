// An integer of PRIMES segments of 48 bits, mod Q, `SPLIT_LATENCY cycles later. PRIMES is 2 to 4.
//
// 2^48 = beta mod Q, so the integer is a polynomial in beta, and each step of Horner's rule is one shift and add
// unit. Three segments stay below 2^96 and need one Barrett reduction. A fourth needs another before it.
`default_nettype none

(* keep_hierarchy *)
module residue_splitter #(
    parameter integer        PRIMES = 2,
    parameter         [47:0] Q      = 48'hffff_ffff_c001
) (
    input  wire                 i_clk,
    input  wire [48*PRIMES-1:0] i_integer,
    output reg  [         47:0] o_residue
);
  wire [47:0] residue;

  genvar k;
  generate
    for (k = 0; k < PRIMES; k = k + 1) begin : g_step
      wire [47:0] segment;
      wire [95:0] earlier, next;
      reg  [95:0] sum;

      if (k == 0) begin : g_first
        assign earlier = 0;
      end else if (k < 3) begin : g_next
        assign earlier = g_step[k-1].sum;
      end else begin : g_reduced
        wire [47:0] reduced;
        reg  [47:0] held;
        special_reducer #(
            .Q(Q)
        ) reducer (
            .i_clk    (i_clk),
            .i_x      (g_step[k-1].sum),
            .o_residue(reduced)
        );
        always @(posedge i_clk) held <= reduced;
        assign earlier = {48'b0, held};
      end

      delay_line #(
          .WIDTH (48),
          .CYCLES(k < 3 ? k : k + 2)
      ) beside (
          .i_clk (i_clk),
          .i_data(i_integer[48*(PRIMES-1-k)+:48]),
          .o_data(segment)
      );
      shift_add #(
          .Q(Q)
      ) unit (
          .i_x  (earlier),
          .i_y  ({48'b0, segment}),
          .o_sum(next)
      );
      always @(posedge i_clk) sum <= next;
    end
  endgenerate

  special_reducer #(
      .Q(Q)
  ) reducer (
      .i_clk    (i_clk),
      .i_x      (g_step[PRIMES-1].sum),
      .o_residue(residue)
  );
  always @(posedge i_clk) o_residue <= residue;
endmodule

`default_nettype wire
