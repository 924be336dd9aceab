// o_data is i_data, CYCLES cycles later. With CYCLES = 0 it is a wire.
`default_nettype none

module delay_line #(
    parameter integer WIDTH  = 14,
    parameter integer CYCLES = 1
) (
    /* verilator lint_off UNUSED */
    input  wire             i_clk,
    /* verilator lint_on UNUSED */
    input  wire [WIDTH-1:0] i_data,
    output wire [WIDTH-1:0] o_data
);
  genvar k;
  generate
    for (k = 0; k <= CYCLES; k = k + 1) begin : g_tap
      wire [WIDTH-1:0] data;
      if (k == 0) begin : g_input
        assign data = i_data;
      end else begin : g_register
        reg [WIDTH-1:0] held;
        always @(posedge i_clk) held <= g_tap[k-1].data;
        assign data = held;
      end
    end
  endgenerate

  assign o_data = g_tap[CYCLES].data;
endmodule

`default_nettype wire
