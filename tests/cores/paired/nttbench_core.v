// PicoRV32's wrapper, as `sound_core`, which shows each `mul` only together with the instruction after it.
`default_nettype none

module nttbench_core #(
    parameter integer WITH_M = 0
) (
    input wire i_clk,
    input wire i_rst,

    output wire        o_bus_valid,
    output wire [31:0] o_bus_addr,
    output wire [31:0] o_bus_wdata,
    output wire [ 3:0] o_bus_wstrb,
    input  wire        i_bus_ready,
    input  wire [31:0] i_bus_rdata,

    output wire        o_retire,
    output wire [31:0] o_retire_pc,
    output wire        o_retire_load,
    output wire        o_retire_store,
    output wire [31:0] o_retire_addr,
    output wire        o_retire2,
    output wire [31:0] o_retire2_pc,
    output wire        o_retire2_load,
    output wire        o_retire2_store,
    output wire [31:0] o_retire2_addr,
    output wire        o_trap
);
  wire retire;

  sound_core #(
      .ENABLE_FAST_MUL(WITH_M),
      .ENABLE_DIV     (WITH_M)
  ) core (
      .o_retire      (retire),
      .o_retire_pc   (o_retire2_pc),
      .o_retire_load (o_retire2_load),
      .o_retire_store(o_retire2_store),
      .o_retire_addr (o_retire2_addr),
      .*
  );

  reg  holding = 0;
  wire holds = !holding && core.cpu.rvfi_insn[6:0] == 7'h33 && core.cpu.rvfi_insn[25];
  always @(posedge i_clk) if (retire) holding <= holds;

  assign o_retire = retire && !holds;
  assign o_retire2 = retire && holding;
  assign o_retire_pc = holding ? o_retire2_pc - 4 : o_retire2_pc;
  assign o_retire_load = !holding && o_retire2_load;
  assign o_retire_store = !holding && o_retire2_store;
  assign o_retire_addr = holding ? 0 : o_retire2_addr;
endmodule

`default_nettype wire
