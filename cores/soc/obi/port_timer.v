// Decides in which cycle the fetch port and the data port take a request. A memory with W wait states takes
// one W cycles after it appears, so with none it takes one in every cycle.
//
// The data port has its own RAM. It turns to the memory of the code if the two are SHARED, and for a constant
// if that memory is a flash, which it is with any FETCH_WAIT_STATES. There a fetch that has begun is never
// interrupted; otherwise data goes first.
`default_nettype none

module port_timer #(
    parameter integer WAIT_STATES       = 0,
    parameter integer FETCH_WAIT_STATES = 0,
    parameter integer SHARED            = 0
) (
    input wire i_clk,
    input wire i_rst,

    input  wire i_fetch_valid,
    output wire o_fetch_ready,

    input  wire i_data_valid,
    input  wire i_data_is_constant,
    output wire o_data_ready
);
  localparam integer CodeWaitStates = SHARED != 0 ? WAIT_STATES : FETCH_WAIT_STATES;

  wire beside_code = SHARED != 0 || FETCH_WAIT_STATES != 0 && i_data_is_constant;
  wire data_competes = i_data_valid && beside_code;
  wire code_waited, data_waited;

  /* verilator lint_off PINMISSING */
  bus_timer #(
      .WAIT_STATES(CodeWaitStates)
  ) code_timer (
      .i_clk  (i_clk),
      .i_rst  (i_rst),
      .i_valid(i_fetch_valid || data_competes),
      .o_ready(code_waited)
  );

  bus_timer #(
      .WAIT_STATES(WAIT_STATES)
  ) data_timer (
      .i_clk  (i_clk),
      .i_rst  (i_rst),
      .i_valid(i_data_valid && !beside_code),
      .o_ready(data_waited)
  );
  /* verilator lint_on PINMISSING */

  // A core's fetch may depend on the grant of its data. So that grant must not depend on the fetch, as it
  // would through a timer with no wait state.
  wire code_ready = CodeWaitStates == 0 || code_waited;

  reg  fetch_has_begun;
  wire serve_fetch = fetch_has_begun || !data_competes;

  always @(posedge i_clk)
    fetch_has_begun <= CodeWaitStates != 0 && !i_rst && serve_fetch && i_fetch_valid && !code_ready;

  assign o_fetch_ready = i_fetch_valid && serve_fetch && code_ready;
  assign o_data_ready  = beside_code ? !serve_fetch && code_ready : data_waited;
endmodule

`default_nettype wire
