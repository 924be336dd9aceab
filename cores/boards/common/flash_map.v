// Says whether a word of the RAM is one that a chip would keep in its flash. Before a run the host sends two
// ranges: the start and end of each, as little-endian byte offsets of 32 bits.
`default_nettype none

module flash_map (
    input wire i_clk,

    input wire       i_valid,
    input wire [7:0] i_byte,

    input  wire [21:0] i_word,
    output wire        o_is_constant
);
  reg [127:0] bounds;

  always @(posedge i_clk) if (i_valid) bounds <= {i_byte, bounds[127:8]};

  wire [23:0] offset = {i_word, 2'b0};
  wire in_first = bounds[0+:24] <= offset && offset < bounds[32+:24];
  wire in_second = bounds[64+:24] <= offset && offset < bounds[96+:24];

  assign o_is_constant = in_first || in_second;
endmodule

`default_nettype wire
