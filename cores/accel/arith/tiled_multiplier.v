// The unsigned product a b, `TILED_LATENCY cycles later. Operands are cut into tiles of 16 bits, so that each
// partial product is one DSP block on any FPGA family.
`default_nettype none
`include "latency.vh"

module tiled_multiplier #(
    parameter integer A_BITS = 14,
    parameter integer B_BITS = 14
) (
    input  wire                     i_clk,
    input  wire [       A_BITS-1:0] i_a,
    input  wire [       B_BITS-1:0] i_b,
    output wire [A_BITS+B_BITS-1:0] o_product
);
  localparam integer Tile = `TILE_BITS;
  localparam integer Rows = (A_BITS + Tile - 1) / Tile, Columns = (B_BITS + Tile - 1) / Tile;

  reg [A_BITS-1:0] a;
  reg [B_BITS-1:0] b;
  always @(posedge i_clk) begin
    a <= i_a;
    b <= i_b;
  end

  // A row is one tile of a times all of b. Each running sum is as wide as the tiles that it covers, and
  // takes in the next term above its low bits, which are final.
  genvar i, j;
  generate
    for (i = 0; i < Rows; i = i + 1) begin : g_row
      localparam integer High = i == Rows - 1 ? A_BITS - Tile * i : Tile;

      for (j = 0; j < Columns; j = j + 1) begin : g_column
        localparam integer Wide = j == Columns - 1 ? B_BITS - Tile * j : Tile;
        wire [High+Wide-1:0] product = a[Tile*i+:High] * b[Tile*j+:Wide];
        wire [High+Wide-1:0] term;
        wire [High+Tile*j+Wide-1:0] sum;

        delay_line #(
            .WIDTH (High + Wide),
            .CYCLES(Columns > 1 ? 1 : 0)
        ) stage (
            .i_clk (i_clk),
            .i_data(product),
            .o_data(term)
        );
        if (j == 0) begin : g_first
          assign sum = term;
        end else begin : g_next
          wire [High+Tile*j-1:0] earlier = g_column[j-1].sum;
          assign sum = {term + {{Wide{1'b0}}, earlier[Tile*j+:High]}, earlier[Tile*j-1:0]};
        end
      end

      wire [High+B_BITS-1:0] row;
      wire [Tile*i+High+B_BITS-1:0] total;

      delay_line #(
          .WIDTH (High + B_BITS),
          .CYCLES(Rows > 1 ? 1 : 0)
      ) stage (
          .i_clk (i_clk),
          .i_data(g_column[Columns-1].sum),
          .o_data(row)
      );
      if (i == 0) begin : g_first
        assign total = row;
      end else begin : g_next
        wire [Tile*i+B_BITS-1:0] earlier = g_row[i-1].total;
        assign total = {row + {{High{1'b0}}, earlier[Tile*i+:B_BITS]}, earlier[Tile*i-1:0]};
      end
    end
  endgenerate

  assign o_product = g_row[Rows-1].total;
endmodule

`default_nettype wire
