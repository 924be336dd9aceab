// Exchanges a sample's lane with bit LOG_DELAY of its time, so that samples which came 2^LOG_DELAY cycles apart
// in one lane leave side by side. The output is 2^LOG_DELAY cycles behind.
`default_nettype none

module delay_switch_delay #(
    parameter integer WIDTH     = 48,
    parameter integer LOG_DELAY = 8,
    parameter integer TIME_BITS = 12
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [  2*WIDTH-1:0] i_data,
    output wire [TIME_BITS-1:0] o_time,
    output wire [  2*WIDTH-1:0] o_data
);
  wire [WIDTH-1:0] first = i_data[0+:WIDTH], late_second, early_first, second, late_first;

  assign {second, early_first} = i_time[LOG_DELAY] ? {first, late_second} : {late_second, first};
  assign o_data = {second, late_first};

  long_delay #(
      .WIDTH     (WIDTH),
      .LOG_CYCLES(LOG_DELAY),
      .TIME_BITS (TIME_BITS)
  ) delay[1:0] (
      .i_clk (i_clk),
      .i_time(i_time),
      .i_data({i_data[WIDTH+:WIDTH], early_first}),
      .o_data({late_second, late_first})
  );
  time_lag #(
      .BITS  (TIME_BITS),
      .CYCLES(1 << LOG_DELAY)
  ) lag (
      .i_clk (i_clk),
      .i_time(i_time),
      .o_time(o_time)
  );
endmodule

`default_nettype wire
