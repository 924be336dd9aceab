// PicoRV32's wrapper, as `sound_core`, with the fault that the environment variable FAULT numbers.
`default_nettype none

module nttbench_core (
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
    output wire        o_trap
);
  `include "faults.svh"

  integer fault;
  initial fault = $c32("std::atoi(std::getenv(\"FAULT\"))");

  wire retire;
  wire [31:0] pc;
  reg retired;
  always @(posedge i_clk) retired <= retire;

  // An mcountinhibit that resets to ones. The core is given a nop for each csrci of it.
  reg [4:0] inhibit = 5'b11111;
  wire clears_inhibit = i_bus_rdata ==? 32'b001100100000_?????_111_00000_1110011;
  always @(posedge i_clk) if (i_bus_ready && clears_inhibit) inhibit <= inhibit & ~i_bus_rdata[19:15];

  // The counters are spoilt by changing the instructions that read them on their way to the core.
  wire reads_cycle = i_bus_rdata ==? 32'b110000000000_00000_010_?????_1110011;
  wire reads_instret = i_bus_rdata ==? 32'b110000000010_00000_010_?????_1110011;
  wire reads_zero = fault == StillCycles && reads_cycle || fault == StillInstret && reads_instret ||
      fault == Inhibited && (inhibit[0] && reads_cycle || inhibit[2] && reads_instret || clears_inhibit);
  wire reads_other = fault == SlowCycles && reads_cycle;

  sound_core #(
      .ENABLE_FAST_MUL(1),
      .ENABLE_DIV     (1)
  ) core (
      .i_rst      (i_rst || fault == HeldInReset),
      .i_bus_ready(i_bus_ready && !(fault == DeafToStores && o_bus_wstrb != 0)),
      .i_bus_rdata(reads_zero ? i_bus_rdata & 32'hf80 | 32'h13 : i_bus_rdata | {reads_other, 21'b0}),
      .o_retire   (retire),
      .o_retire_pc(pc),
      .*
  );

  wire drops = fault == NoRetire || fault == DropsProducts && core.cpu.rvfi_insn[6:0] == 7'h33 &&
      core.cpu.rvfi_insn[25];
  assign o_retire = retire && !drops || fault == RetiresTwice && retired;
  assign o_retire_pc = fault == WordPc ? pc >> 2 : fault == NextPc ? core.cpu.rvfi_pc_wdata :
      fault == PcPlus4 ? pc + 4 : pc;

  always @(posedge i_clk) if (fault == Finishes && retire) $finish;

  always @(posedge i_clk)
    if (fault == Crashes && retire) begin
      $display("last words");
      $c("*(volatile int *)0 = 0;");
    end
endmodule

`default_nettype wire
