// o_data is i_data, 2^LOG_CYCLES cycles later. A long delay is a FIFO in RAM, addressed by the stream's time.
`default_nettype none

module long_delay #(
    parameter integer WIDTH      = 14,
    parameter integer LOG_CYCLES = 8,
    parameter integer TIME_BITS  = 11
) (
    input  wire                 i_clk,
    /* verilator lint_off UNUSED */
    input  wire [TIME_BITS-1:0] i_time,
    /* verilator lint_on UNUSED */
    input  wire [    WIDTH-1:0] i_data,
    output wire [    WIDTH-1:0] o_data
);
  generate
    if (LOG_CYCLES < 3) begin : g_registers
      delay_line #(
          .WIDTH (WIDTH),
          .CYCLES(1 << LOG_CYCLES)
      ) line (
          .i_clk (i_clk),
          .i_data(i_data),
          .o_data(o_data)
      );
    end else begin : g_ram
      localparam [LOG_CYCLES-1:0] ReadLatency = 2;

      stream_ram #(
          .WIDTH       (WIDTH),
          .ADDRESS_BITS(LOG_CYCLES)
      ) ram (
          .i_clk          (i_clk),
          .i_write        (1'b1),
          .i_write_address(i_time[LOG_CYCLES-1:0]),
          .i_write_data   (i_data),
          .i_read_address (i_time[LOG_CYCLES-1:0] + ReadLatency),
          .o_read_data    (o_data)
      );
    end
  endgenerate
endmodule

`default_nettype wire
