// The clock gate, which the core leaves to each technology. This one is always open. That changes no cycle, as
// the core only closes it to save power.
`default_nettype none

module cv32e40p_clock_gate (
    input  wire clk_i,
    /* verilator lint_off UNUSED */
    input  wire en_i,
    input  wire scan_cg_en_i,
    /* verilator lint_on UNUSED */
    output wire clk_o
);
  assign clk_o = clk_i;
endmodule

`default_nettype wire
