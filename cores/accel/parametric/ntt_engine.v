// A cyclic transform by decimation in frequency, in place, on PE butterflies with two banks each.
// It leaves its result in bit-reversed order. With LAYERS < log2(N) it stops early.
//
// Bank number side * PE + p belongs to PE p. At the start, the bits of a coefficient's index are, from the
// top: its side, its row, its PE. ntt_schedule.v says how they move.
`default_nettype none
`include "latency.vh"

module ntt_engine #(
    parameter integer             N      = 512,
    parameter integer             LAYERS = 9,
    parameter integer             PE     = 8,
    parameter integer             WIDTH  = 14,
    parameter         [WIDTH-1:0] Q      = 12289,
    parameter integer             WORD   = 10
) (
    input  wire i_clk,
    input  wire i_rst,
    input  wire i_start,
    output wire o_done,

    // Before the start.
    input wire                 i_write,
    input wire [$clog2(N)-1:0] i_write_index,
    input wire [    WIDTH-1:0] i_write_data,

    // After the end. The data comes three cycles after the index.
    input  wire [$clog2(N)-1:0] i_read_index,
    output reg  [    WIDTH-1:0] o_read_data
);
  localparam integer LogN = $clog2(N), PeBits = $clog2(PE), RowBits = LogN - PeBits - 1;
  localparam integer AddressBits = RowBits > 0 ? RowBits : 1;
  localparam integer Exchanges = LAYERS < RowBits ? LAYERS : RowBits, Shuffles = LAYERS - Exchanges;
  // Each exchanging stage has half the rows of twiddles of the one before, and each shuffling stage has one.
  localparam integer TwiddleRows = (2 << RowBits) - (2 << (RowBits - Exchanges)) + Shuffles;
  localparam integer TwiddleBits = TwiddleRows > 1 ? $clog2(TwiddleRows) : 1;

  wire [AddressBits-1:0] write_row, result_row;
  wire [PeBits:0] write_bank, result_bank;

  // Where an index lies at the start, and at the end. An exchange trades the side for the next row bit,
  // from the top. A shuffle turns the bank number left by one bit.
  genvar k;
  generate
    for (k = 0; k <= PeBits; k = k + 1) begin : g_bank_bit
      localparam integer Unturned = (k + PeBits + 1 - Shuffles) % (PeBits + 1);
      localparam integer First = k == PeBits ? LogN - 1 : k;
      localparam integer Last = Unturned == PeBits ? LogN - 1 - Exchanges : Unturned;
      assign write_bank[k]  = i_write_index[First];
      assign result_bank[k] = i_read_index[Last];
    end
    for (k = 0; k < AddressBits; k = k + 1) begin : g_row_bit
      localparam integer Last = RowBits > 0 && k >= RowBits - Exchanges ? PeBits + k + 1 : PeBits + k;
      assign write_row[k]  = RowBits > 0 && i_write_index[PeBits+k];
      assign result_row[k] = RowBits > 0 && i_read_index[Last];
    end
  endgenerate

  wire reading, write_shuffled;
  wire [1:0] write_even, write_odd;
  wire [AddressBits-1:0] read_row;
  wire [2*AddressBits-1:0] write_rows;
  wire [TwiddleBits-1:0] twiddle_row;
  wire [PE*WIDTH-1:0] twiddle;

  ntt_schedule #(
      .STAGES      (LAYERS),
      .ROW_BITS    (RowBits),
      .LATENCY     (`BUTTERFLY_LATENCY(WIDTH, WORD)),
      .TWIDDLE_BITS(TwiddleBits)
  ) schedule (
      .i_clk           (i_clk),
      .i_rst           (i_rst),
      .i_start         (i_start),
      .o_done          (o_done),
      .o_reading       (reading),
      .o_read_row      (read_row),
      .o_twiddle_row   (twiddle_row),
      .o_write_shuffled(write_shuffled),
      .o_write_even    (write_even),
      .o_write_odd     (write_odd),
      .o_write_rows    (write_rows)
  );

  twiddles twiddles (
      .i_clk    (i_clk),
      .i_address(twiddle_row),
      .o_data   (twiddle)
  );

  // Operands by bank number. Result 2p is the even one of PE p and 2p + 1 its odd one, so the shuffle
  // sends result k to bank k.
  wire [WIDTH-1:0] operands[0:2*PE-1], results[0:2*PE-1];

  generate
    for (k = 0; k < PE; k = k + 1) begin : g_pe
      localparam integer Low = k, High = PE + k;
      wire [1:0] chosen = {write_bank == High[PeBits:0], write_bank == Low[PeBits:0]};

      processing_element #(
          .WIDTH       (WIDTH),
          .Q           (Q),
          .WORD        (WORD),
          .ADDRESS_BITS(AddressBits)
      ) pe (
          .i_clk          (i_clk),
          .i_read_row     (reading ? read_row : result_row),
          .i_twiddle      (twiddle[WIDTH*k+:WIDTH]),
          .o_operands     ({operands[High], operands[Low]}),
          .o_results      ({results[2*k+1], results[2*k]}),
          .i_write_rows   (i_write ? {2{write_row}} : write_rows),
          .i_write_even   (write_even),
          .i_write_odd    (write_odd),
          .i_write_outside(i_write ? chosen : {2{write_shuffled}}),
          .i_outside      (i_write ? {2{i_write_data}} : {results[High], results[Low]})
      );
    end
  endgenerate

  reg [PeBits:0] asked, arrived;
  always @(posedge i_clk) begin
    asked       <= result_bank;
    arrived     <= asked;
    o_read_data <= operands[arrived];
  end
endmodule

`default_nettype wire
