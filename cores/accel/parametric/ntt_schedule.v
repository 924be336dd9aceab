// Which row the PEs read in each cycle of a transform, and where their results go.
//
// All PEs work on the same row of their two banks, and each stage reads every row once. A stage writes its
// results so that the next one finds each of its pairs side by side:
//
// - The first ROW_BITS stages *exchange*. Stage s reads, in turn, two rows that differ in bit ROW_BITS-1-s.
//   Both results of the first go to side 0 and both of the second to side 1, the odd one a cycle late.
// - The others *shuffle*: the results keep their row and move between PEs.
//
// A stage starts as soon as none of its reads can overtake a write of the stage before.
`default_nettype none

module ntt_schedule #(
    parameter integer STAGES       = 9,
    parameter integer ROW_BITS     = 5,
    parameter integer LATENCY      = 5,  // of a butterfly
    parameter integer TWIDDLE_BITS = 7,
    parameter integer ADDRESS_BITS = ROW_BITS > 0 ? ROW_BITS : 1
) (
    input  wire i_clk,
    input  wire i_rst,
    input  wire i_start,
    output reg  o_done,   // in the cycle after the last write

    output wire                    o_reading,
    output wire [ADDRESS_BITS-1:0] o_read_row,
    output wire [TWIDDLE_BITS-1:0] o_twiddle_row,

    // LATENCY + 1 cycles after the read. A bit, or a row, for each side.
    output reg                      o_write_shuffled,
    output reg [               1:0] o_write_even,
    output reg [               1:0] o_write_odd,
    output reg [2*ADDRESS_BITS-1:0] o_write_rows
);
  localparam integer Rows = 1 << ROW_BITS, Loop = LATENCY + 2;  // from a read to a read of its result
  localparam integer TickBits = $clog2(Rows + Loop + 1), LastRow = Rows - 1;

  // The cycles from the start of a stage to the start of the next.
  function integer period(input integer s);
    integer late, overtaken, least;
    begin
      late = s < ROW_BITS ? 1 : 0;
      // The next stage reads a row at most this many places earlier in its turn than this stage does.
      overtaken = s < ROW_BITS ? (Rows >> (s + 1)) - 1 : 0;
      // The last late write must be out of the way of the first shuffled one.
      least = s == ROW_BITS - 1 ? Rows + 1 : Rows;
      period = Loop + late + overtaken > least ? Loop + late + overtaken : least;
      if (s == STAGES - 1) period = LastRow + Loop + late;
    end
  endfunction

  reg [STAGES-1:0] stage;  // one-hot; zero when idle
  reg [TickBits-1:0] tick;
  reg [ADDRESS_BITS-1:0] below;  // the row bits that are still to be exchanged
  reg [TWIDDLE_BITS-1:0] first_twiddle;
  wire [STAGES-1:0] ending;

  genvar k;
  generate
    for (k = 0; k < STAGES; k = k + 1) begin : g_stage
      localparam integer Last = period(k) - 1;
      assign ending[k] = stage[k] && tick == Last[TickBits-1:0];
    end
  endgenerate

  // The row is the tick, with bit 0 and the exchanged bit in each other's place.
  wire [ADDRESS_BITS-1:0] turn = tick[ADDRESS_BITS-1:0] & LastRow[ADDRESS_BITS-1:0];
  wire [ADDRESS_BITS-1:0] exchanged = below ^ (below >> 1);
  wire differ = below != 0 && turn[0] != |(turn & exchanged);

  assign o_reading = stage != 0 && (tick >> ROW_BITS) == 0;
  assign o_read_row = differ ? turn ^ exchanged ^ 1 : turn;
  // A stage has a row of twiddles for each value of the bits `below`.
  /* verilator lint_off WIDTH */
  assign o_twiddle_row = first_twiddle + (o_read_row & below);
  wire [TWIDDLE_BITS-1:0] next_twiddle = first_twiddle + below + 1;
  /* verilator lint_on WIDTH */

  always @(posedge i_clk) begin
    tick   <= tick + 1;
    o_done <= ending[STAGES-1];
    if (ending != 0) begin
      stage         <= stage << 1;
      tick          <= 0;
      below         <= below >> 1;
      first_twiddle <= next_twiddle;
    end
    if (stage == 0) begin
      stage[0]      <= i_start;
      tick          <= 0;
      below         <= LastRow[ADDRESS_BITS-1:0];
      first_twiddle <= 0;
    end
    if (i_rst) stage <= 0;
  end

  wire due, side;
  wire [ADDRESS_BITS-1:0] row, moved;
  reg [ADDRESS_BITS-1:0] odd_row;

  delay_line #(
      .WIDTH (2 + 2 * ADDRESS_BITS),
      .CYCLES(LATENCY)
  ) beside_butterflies (
      .i_clk (i_clk),
      .i_data({o_reading, turn[0], o_read_row, exchanged}),
      .o_data({due, side, row, moved})
  );

  always @(posedge i_clk) begin
    o_write_shuffled <= due && moved == 0;
    o_write_even <= {side, !side} & {2{due && moved != 0}};
    o_write_odd <= o_write_even;
    odd_row <= row | moved;
    o_write_rows <= {o_write_even[1] ? odd_row : row & ~moved, o_write_even[0] ? odd_row : row & ~moved};
  end
endmodule

`default_nettype wire
