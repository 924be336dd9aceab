// R2^2SDF: the butterflies of R2SDF, taken in pairs. Within a pair stands only a quarter turn, and all other
// twiddles of both stages are left to one multiplier after it. If log2 N is odd, the last butterfly is alone.
`default_nettype none

module pipeline #(
    parameter integer             N         = 512,
    parameter integer             WIDTH     = 14,
    parameter         [WIDTH-1:0] Q         = 12289,
    parameter integer             WORD      = 10,
    parameter integer             TIME_BITS = 11
) (
    input  wire                 i_clk,
    input  wire [TIME_BITS-1:0] i_time,
    input  wire [    WIDTH-1:0] i_data,
    output wire [TIME_BITS-1:0] o_time,
    output wire [    WIDTH-1:0] o_data
);
  localparam integer Stages = $clog2(N);

  genvar s;
  generate
    for (s = 0; s < Stages; s = s + 1) begin : g_stage
      localparam integer LogDistance = Stages - 1 - s;
      wire [TIME_BITS-1:0] time_in, time_out;
      wire [WIDTH-1:0] data_in, data_out;

      if (s == 0) begin : g_first
        assign {time_in, data_in} = {i_time, i_data};
      end else if (s % 2 == 1) begin : g_within_pair
        quarter_turn #(
            .WIDTH      (WIDTH),
            .Q          (Q),
            .LOG_QUARTER(LogDistance),
            .TIME_BITS  (TIME_BITS)
        ) trivial (
            .i_clk (i_clk),
            .i_time(g_stage[s-1].time_out),
            .i_data(g_stage[s-1].data_out),
            .o_time(time_in),
            .o_data(data_in)
        );
      end else begin : g_after_pair
        wire [WIDTH-1:0] twiddle;

        twiddles #(
            .PART(s / 2 - 1)
        ) rom (
            .i_clk    (i_clk),
            .i_address(g_stage[s-1].time_out[LogDistance+2:0]),
            .o_data   (twiddle)
        );
        sdf_rotator #(
            .WIDTH    (WIDTH),
            .Q        (Q),
            .WORD     (WORD),
            .TIME_BITS(TIME_BITS)
        ) rotator (
            .i_clk    (i_clk),
            .i_time   (g_stage[s-1].time_out),
            .i_data   (g_stage[s-1].data_out),
            .i_twiddle(twiddle),
            .o_time   (time_in),
            .o_data   (data_in)
        );
      end

      sdf_butterfly #(
          .WIDTH       (WIDTH),
          .Q           (Q),
          .LOG_DISTANCE(LogDistance),
          .TIME_BITS   (TIME_BITS)
      ) butterfly (
          .i_clk (i_clk),
          .i_time(time_in),
          .i_data(data_in),
          .o_time(time_out),
          .o_data(data_out)
      );
    end
  endgenerate

  assign {o_time, o_data} = {g_stage[Stages-1].time_out, g_stage[Stages-1].data_out};
endmodule

`default_nettype wire
