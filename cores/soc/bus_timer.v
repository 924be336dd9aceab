// Answers a request WAIT_STATES cycles after it appears.
`default_nettype none

module bus_timer #(
    parameter integer WAIT_STATES = 1
) (
    /* verilator lint_off UNUSED */
    input  wire i_clk,
    input  wire i_rst,
    /* verilator lint_on UNUSED */
    input  wire i_valid,
    // High once for each request: in the cycle before o_ready, or with it if there is no wait state.
    output wire o_access,
    output wire o_ready
);
  generate
    if (WAIT_STATES == 0) begin : g_at_once
      assign o_access = i_valid;
      assign o_ready  = i_valid;
    end else begin : g_later
      // One bit, which moves up a place in each cycle of waiting.
      reg  [WAIT_STATES-1:0] waited;
      wire [  WAIT_STATES:0] phase = {waited, i_valid && waited == 0};

      always @(posedge i_clk) waited <= i_rst ? 0 : phase[WAIT_STATES-1:0];

      assign o_access = phase[WAIT_STATES-1];
      assign o_ready  = phase[WAIT_STATES];
    end
  endgenerate
endmodule

`default_nettype wire
