// The adaptor around `ntt`, the module that polyphony compiles from ntt.py: a memory for each of its two
// lists, and the ports that the weighing base expects. No index and no residue is computed here.
`default_nettype none

module ntt_engine #(
    parameter integer             N      = 256,
    parameter integer             LAYERS = 8,
    parameter integer             WIDTH  = 13,
    parameter         [WIDTH-1:0] Q      = 7681,
    /* verilator lint_off UNUSED */
    parameter integer             PE     = 1,     // compiled into `ntt`
    parameter integer             WORD   = 9      // of the library's multiplier, which `ntt` does not use
    /* verilator lint_on UNUSED */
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
    output wire [    WIDTH-1:0] o_read_data
);
  localparam integer LogN = $clog2(N), TwiddleBits = LAYERS > 1 ? LAYERS - 1 : 1;
  localparam integer ListBits = LogN > 8 ? LogN : 8;  // log2 of ROWS in accel.toml

  // -1/Q mod 2^WIDTH. Q is its own inverse mod 8, and each of Newton's steps doubles the bits that are right.
  function automatic [WIDTH-1:0] negated_inverse(input reg [WIDTH-1:0] odd);
    integer right;
    begin
      negated_inverse = -odd;
      for (right = 3; right < WIDTH; right = 2 * right)
        negated_inverse = negated_inverse * (2 + odd * negated_inverse);
    end
  endfunction
  localparam [WIDTH-1:0] Mu = negated_inverse(Q);

  // polyphony gives a list one port, whose data is due a cycle after the address. An address has a sign bit.
  /* verilator lint_off UNUSED */
  wire [ListBits:0] address, twiddle_address;
  /* verilator lint_on UNUSED */
  wire writing;
  wire [WIDTH-1:0] result, coefficient, twiddle;

  /* verilator lint_off PINCONNECTEMPTY */
  ntt compiled (
      .clk              (i_clk),
      .rst              (i_rst),
      .ntt_ready        (i_start),
      .ntt_accept       (1'b1),
      .ntt_valid        (o_done),
      .ntt_in_q         (Q),
      .ntt_in_mu        (Mu),
      .ntt_in_a_addr    (address),
      .ntt_in_a_q       (coefficient),
      .ntt_in_a_we      (writing),
      .ntt_in_a_d       (result),
      .ntt_in_a_req     (),
      .ntt_in_a_len     ({1'b1, {ListBits{1'b0}}}),
      .ntt_in_omega_addr(twiddle_address),
      .ntt_in_omega_q   (twiddle),
      .ntt_in_omega_we  (),
      .ntt_in_omega_d   (),
      .ntt_in_omega_req (),
      .ntt_in_omega_len ({1'b1, {ListBits{1'b0}}})
  );
  /* verilator lint_on PINCONNECTEMPTY */

  reg running;
  always @(posedge i_clk) running <= !i_rst && (i_start || running && !o_done);

  block_ram #(
      .WIDTH       (WIDTH),
      .ADDRESS_BITS(LogN)
  ) coefficients (
      .i_clk          (i_clk),
      .i_write        (running ? writing : i_write),
      .i_write_address(running ? address[LogN-1:0] : i_write_index),
      .i_write_data   (running ? result : i_write_data),
      .i_read_address (running ? address[LogN-1:0] : i_read_index),
      .o_read_data    (coefficient)
  );

  twiddles twiddles (
      .i_clk    (i_clk),
      .i_address(twiddle_address[TwiddleBits-1:0]),
      .o_data   (twiddle)
  );

  delay_line #(
      .WIDTH (WIDTH),
      .CYCLES(2)
  ) after_read (
      .i_clk (i_clk),
      .i_data(coefficient),
      .o_data(o_read_data)
  );
endmodule

`default_nettype wire
