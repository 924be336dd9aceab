// The NTT unit of Imran et al.: two banks of registers that take turns as source and target, a third for the
// twiddles, and one butterfly with no register inside. FORWARD and INVERSE say which transforms it has.
//
// The positions of a butterfly differ in one bit. So each bank is two halves, for the positions of even and of odd
// parity, and a half needs only one port each way. A butterfly reads in cycle 0, computes in 1 and writes in 2.
`default_nettype none

module nttbench_accel #(
    parameter integer             N       = 256,
    parameter integer             LAYERS  = 7,
    parameter integer             WIDTH   = 12,
    parameter         [WIDTH-1:0] Q       = 3329,
    parameter integer             FORWARD = 1,
    parameter integer             INVERSE = 1
) (
    input wire i_clk,
    input wire i_rst,

    /* verilator lint_off UNUSED */
    input  wire [7:0] i_mode,   // bit 0: inverse; bit 2: a write is to the twiddles
    /* verilator lint_on UNUSED */
    output wire       o_ready,
    input  wire       i_start,
    output reg        o_done,

    input  wire                 i_write,
    input  wire                 i_read,
    input  wire [$clog2(N)-1:0] i_index,
    input  wire [    WIDTH-1:0] i_data,
    output wire                 o_valid,
    output wire [    WIDTH-1:0] o_data
);
  localparam integer LogN = $clog2(N);

  wire inverse = INVERSE != 0 && (FORWARD == 0 || i_mode[0]);
  wire loading = i_write && !i_mode[2];
  wire running, last, source;
  /* verilator lint_off UNUSED */
  wire [LogN-1:0] lower, upper;
  /* verilator lint_on UNUSED */
  wire [LAYERS-1:0] twiddle_number;
  wire [WIDTH-1:0] twiddle, x, y;

  // The slots of a transform lie in bit-reversed order.
  reg [LogN-1:0] position;
  integer k;
  always @* begin
    position = i_index;
    for (k = 0; k < LAYERS; k = k + 1) if (i_write == inverse) position[LogN-1-k] = i_index[LogN-LAYERS+k];
  end

  // Cycle 0. A transfer takes the place of the upper operand.
  wire [LogN-1:0] second = running ? upper : position;
  wire swapped = !(^second);  // the upper operand is in half 0
  wire [LogN-2:0] first_row = lower[LogN-1:1], second_row = second[LogN-1:1];
  wire [2*LogN-3:0] rows = swapped ? {first_row, second_row} : {second_row, first_row};
  wire [2*WIDTH-1:0] words;

  // Cycles 1 and 2.
  reg computing, target, ending, swapped_then, write_target;
  reg [1:0] write, reading;
  reg [2*LogN-3:0] rows_then, write_rows;
  reg [WIDTH-1:0] u, t, w, scaled;
  reg [2*WIDTH-1:0] results;

  always @(posedge i_clk) begin
    {computing, target, ending, swapped_then, rows_then} <= {running, !source, last, swapped, rows};
    {t, u} <= swapped ? {words[0+:WIDTH], words[WIDTH+:WIDTH]} : words;
    if (!running) u <= 0;
    w <= twiddle;

    write <= computing ? 2'b11 : {loading && !swapped, loading && swapped};
    write_target <= computing && target;
    write_rows <= computing ? rows_then : rows;
    results <= !computing ? {2{i_data}} : swapped_then ? {x, y} : {y, x};
    o_done <= ending;

    reading <= i_rst ? 0 : {reading[0], i_read};
    scaled <= inverse ? y : t;
  end

  // On its way out of the inverse, a coefficient meets u = 0 and twiddle 0, which is the scale.
  assign {o_valid, o_data} = {reading[1], scaled};
  assign o_ready = write == 0;

  bank_controller #(
      .N     (N),
      .LAYERS(LAYERS)
  ) controller (
      .i_clk    (i_clk),
      .i_rst    (i_rst),
      .i_inverse(inverse),
      .i_start  (i_start),
      .o_running(running),
      .o_last   (last),
      .o_source (source),
      .o_lower  (lower),
      .o_upper  (upper),
      .o_twiddle(twiddle_number)
  );

  genvar b;
  generate
    for (b = 0; b < 2; b = b + 1) begin : g_bank
      wire [2*WIDTH-1:0] pair;

      register_bank #(
          .WIDTH       (WIDTH),
          .ADDRESS_BITS(LogN - 1)
      ) half[1:0] (
          .i_clk          (i_clk),
          .i_write        (write_target == b ? write : 2'b0),
          .i_write_address(write_rows),
          .i_write_data   (results),
          .i_read_address (rows),
          .o_read_data    (pair)
      );
    end
  endgenerate
  assign words = source ? g_bank[1].pair : g_bank[0].pair;

  register_bank #(
      .WIDTH       (WIDTH),
      .ADDRESS_BITS(LAYERS)
  ) twiddles (
      .i_clk          (i_clk),
      .i_write        (i_write && i_mode[2] && i_index >> LAYERS == 0),
      .i_write_address(i_index[LAYERS-1:0]),
      .i_write_data   (i_data),
      .i_read_address (twiddle_number),
      .o_read_data    (twiddle)
  );
  butterfly #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) unit (
      .i_inverse(inverse),
      .i_u      (u),
      .i_t      (t),
      .i_w      (w),
      .o_x      (x),
      .o_y      (y)
  );
endmodule

`default_nettype wire
