// Multiplies the last quarter of each 4 x 2^LOG_QUARTER samples by the fourth root of unity.
//
// This is the radix-2^2 pipeline's trivial twiddle. Mod Q it is no swap of two halves, as it is for complex
// numbers, but a constant needs no multiplier: the product of each 4-bit digit is looked up, and they are added.
`default_nettype none

module quarter_turn #(
    parameter integer             WIDTH       = 14,
    parameter         [WIDTH-1:0] Q           = 12289,
    parameter integer             LOG_QUARTER = 7,
    parameter integer             TIME_BITS   = 11
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [    WIDTH-1:0] i_data,
    output wire [TIME_BITS-1:0] o_time,
    output wire [    WIDTH-1:0] o_data
);
  localparam integer Digits = (WIDTH + 3) / 4, Levels = $clog2(Digits), Leaves = 1 << Levels;

  wire turn = &i_time[LOG_QUARTER+:2];
  wire [4*Digits-1:0] digits = {{(4 * Digits - WIDTH) {1'b0}}, i_data};
  wire [WIDTH-1:0] unturned;
  wire turned;

  // Node k of the tree is the sum of nodes 2k and 2k + 1, a cycle later.
  genvar k;
  generate
    for (k = 2 * Leaves - 1; k > 0; k = k - 1) begin : g_node
      wire [WIDTH-1:0] value;
      if (k >= Leaves + Digits) begin : g_zero
        assign value = 0;
      end else if (k >= Leaves) begin : g_digit
        quarter_turns #(
            .PART(k - Leaves)
        ) rom (
            .i_clk    (i_clk),
            .i_address(digits[4*(k-Leaves)+:4]),
            .o_data   (value)
        );
      end else begin : g_sum
        wire [WIDTH-1:0] sum;
        reg  [WIDTH-1:0] held;
        mod_add #(
            .WIDTH(WIDTH),
            .Q    (Q)
        ) adder (
            .i_a  (g_node[2*k].value),
            .i_b  (g_node[2*k+1].value),
            .o_sum(sum)
        );
        always @(posedge i_clk) held <= k == 1 && !turned ? unturned : sum;
        assign value = held;
      end
    end
  endgenerate

  assign o_data = g_node[1].value;

  delay_line #(
      .WIDTH (WIDTH + 1),
      .CYCLES(Levels)
  ) beside (
      .i_clk (i_clk),
      .i_data({turn, i_data}),
      .o_data({turned, unturned})
  );
  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES(Levels + 1)
  ) lag (
      .i_clk (i_clk),
      .i_time(i_time),
      .o_time(o_time)
  );
endmodule

`default_nettype wire
