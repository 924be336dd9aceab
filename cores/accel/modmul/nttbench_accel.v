// Arithmetic mod Q as four R-type instructions with the opcode custom-0 and funct7 = 0:
//
//   funct3 0  modmul   rs1 rs2 / R    `MONTGOMERY_LATENCY cycles of waiting
//          1  modadd   rs1 + rs2      answered at once, like the two below
//          2  modsub   rs1 - rs2
//          3  modfold  rs1, from [-Q, 2Q)
//
// All other operands, and all results, are in [0, Q).
`default_nettype none
`include "latency.vh"

module nttbench_accel #(
    parameter integer             WIDTH = 12,
    parameter         [WIDTH-1:0] Q     = 3329,
    parameter integer             WORD  = 8
) (
    input wire i_clk,
    input wire i_rst,

    // The core holds these steady until o_ready, and then lowers i_valid.
    input wire        i_valid,
    /* verilator lint_off UNUSED */
    input wire [31:0] i_insn,
    input wire [31:0] i_rs1,
    input wire [31:0] i_rs2,
    /* verilator lint_on UNUSED */

    output wire        o_wait,
    output wire        o_ready,
    output wire        o_write,
    output wire [31:0] o_rd
);
  localparam [6:0] Custom0 = 7'b0001011;
  localparam [1:0] Mul = 0, Add = 1, Sub = 2;
  localparam integer Latency = `MONTGOMERY_LATENCY(WIDTH, WORD);

  wire ours = i_valid && i_insn[6:0] == Custom0 && i_insn[31:25] == 0 && !i_insn[14];
  wire [1:0] operation = i_insn[13:12];
  wire [WIDTH-1:0] a = i_rs1[WIDTH-1:0], b = i_rs2[WIDTH-1:0];
  wire [WIDTH-1:0] product, sum, difference, folded;

  // Fills with ones while the operands travel through the multiplier.
  reg [Latency-1:0] waited;
  always @(posedge i_clk) waited <= ours && !i_rst ? {waited[Latency-2:0], 1'b1} : 0;

  assign o_wait = ours;
  assign o_ready = ours && (operation != Mul || waited[Latency-1]);
  assign o_write = 1;
  assign o_rd = {
    {(32 - WIDTH) {1'b0}},
    operation == Mul ? product : operation == Add ? sum : operation == Sub ? difference : folded
  };

  montgomery_multiplier #(
      .WIDTH(WIDTH),
      .Q    (Q),
      .WORD (WORD)
  ) multiplier (
      .i_clk    (i_clk),
      .i_a      (a),
      .i_b      (b),
      .o_product(product)
  );
  mod_add #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) adder (
      .i_a  (a),
      .i_b  (b),
      .o_sum(sum)
  );
  mod_sub #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) subtractor (
      .i_a         (a),
      .i_b         (b),
      .o_difference(difference)
  );
  mod_fold #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) fold (
      .i_a      (i_rs1[WIDTH+1:0]),
      .o_residue(folded)
  );
endmodule

`default_nettype wire
