// UNITS butterflies, 1 or 2, each with a pair of RAMs. Pair h holds positions h N / UNITS and up.
//
// The transform is by decimation in time, from bit-reversed order to natural. A unit works within its own pair,
// but in the last of two units' stages each takes one word from either pair. Between transforms, the ports for
// fetching, multiplying and storing lend out the RAMs and the butterflies. A vector of words has word 2h + p
// from port p of pair h, and word 0 lowest.
`default_nettype none
`include "latency.vh"

module ntt_module #(
    parameter integer             N            = 512,
    parameter integer             UNITS        = 2,
    parameter integer             WIDTH        = 14,
    parameter         [WIDTH-1:0] Q            = 12289,
    parameter integer             WORD         = 10,
    parameter integer             ADDRESS_BITS = $clog2(N / UNITS)
) (
    input wire i_clk,
    input wire i_rst,

    // Cycle 0: a step of stage_sequencer.v, or else a fetch. i_flip comes one cycle before a pass's last write.
    input wire                      i_flip,
    input wire                      i_butterfly,
    input wire [     $clog2(N)-2:0] i_mask,
    input wire [  ADDRESS_BITS-2:0] i_step,
    input wire [2*ADDRESS_BITS-1:0] i_fetch,

    // Cycle 3. With no butterfly under way, unit h multiplies operand h by twiddle h.
    output wire [2*UNITS*WIDTH-1:0] o_words,
    input  wire [  UNITS*WIDTH-1:0] i_operands,
    input  wire [  UNITS*WIDTH-1:0] i_twiddles,

    // Cycle 3 + `BUTTERFLY_LATENCY.
    output wire [   UNITS*WIDTH-1:0] o_products,
    input  wire [       2*UNITS-1:0] i_store,
    input  wire [2*ADDRESS_BITS-1:0] i_store_addresses,
    input  wire [ 2*UNITS*WIDTH-1:0] i_store_words
);
  wire [ADDRESS_BITS-1:0] step = {1'b0, i_step}, below = {1'b0, i_mask[ADDRESS_BITS-2:0]};
  wire [ADDRESS_BITS-1:0] lower = (step & ~below) << 1 | step & below, distance = (below << 1 | 1) & ~below;

  reg flip;
  reg [2*ADDRESS_BITS-1:0] read_addresses;
  wire [2*ADDRESS_BITS-1:0] write_addresses;
  wire computing, writing, crossing_in, crossing_out;
  wire [2*UNITS*WIDTH-1:0] results;

  always @(posedge i_clk) begin
    flip           <= i_flip;
    read_addresses <= i_butterfly ? {lower | distance, lower} : i_fetch;
  end

  delay_line #(
      .WIDTH (2),
      .CYCLES(3)
  ) beside_read (
      .i_clk (i_clk),
      .i_data({i_butterfly, UNITS == 2 && &i_mask}),
      .o_data({computing, crossing_in})
  );
  delay_line #(
      .WIDTH (2),
      .CYCLES(`BUTTERFLY_LATENCY(WIDTH, WORD))
  ) beside_butterfly (
      .i_clk (i_clk),
      .i_data({computing, crossing_in}),
      .o_data({writing, crossing_out})
  );
  delay_line #(
      .WIDTH (2 * ADDRESS_BITS),
      .CYCLES(2 + `BUTTERFLY_LATENCY(WIDTH, WORD))
  ) beside_both (
      .i_clk (i_clk),
      .i_data(read_addresses),
      .o_data(write_addresses)
  );

  genvar h;
  generate
    for (h = 0; h < UNITS; h = h + 1) begin : g_unit
      // Crossing exchanges words 1 and 2.
      localparam integer Own = 2 * h, Other = UNITS == 2 ? 2 : 1;
      wire [2*WIDTH-1:0] pair = crossing_in ? {o_words[WIDTH*(h+Other)+:WIDTH], o_words[WIDTH*h+:WIDTH]}
                                            : o_words[WIDTH*Own+:2*WIDTH];
      wire [2*WIDTH-1:0] back = crossing_out ? {results[WIDTH*(h+Other)+:WIDTH], results[WIDTH*h+:WIDTH]}
                                             : results[WIDTH*Own+:2*WIDTH];

      ct_butterfly #(
          .WIDTH(WIDTH),
          .Q    (Q),
          .WORD (WORD)
      ) butterfly (
          .i_clk (i_clk),
          .i_u   (computing ? pair[0+:WIDTH] : {WIDTH{1'b0}}),
          .i_v   (computing ? pair[WIDTH+:WIDTH] : i_operands[WIDTH*h+:WIDTH]),
          .i_w   (i_twiddles[WIDTH*h+:WIDTH]),
          .o_even(results[WIDTH*Own+:WIDTH]),
          .o_odd (results[WIDTH*(Own+1)+:WIDTH])
      );
      assign o_products[WIDTH*h+:WIDTH] = results[WIDTH*Own+:WIDTH];

      ping_pong_ram #(
          .WIDTH       (WIDTH),
          .ADDRESS_BITS(ADDRESS_BITS)
      ) ram (
          .i_clk            (i_clk),
          .i_rst            (i_rst),
          .i_flip           (flip),
          .i_read_addresses (read_addresses),
          .o_words          (o_words[WIDTH*Own+:2*WIDTH]),
          .i_write          ({2{writing}} | i_store[Own+:2]),
          .i_write_addresses(writing ? write_addresses : i_store_addresses),
          .i_words          (writing ? back : i_store_words[WIDTH*Own+:2*WIDTH])
      );
    end
  endgenerate
endmodule

`default_nettype wire
