// A core, its bus and the monitor. The RAM is outside, since each platform has its own.
//
//   0x0000_0000  boot ROM: jumps to the RAM
//   0x4000_0000  RAM
//   0x8000_0000  monitor
//   0xc000_0000  accelerator socket, if there is one (equipped_core.v)
//
// The core holds a request until `ready`, which comes WAIT_STATES cycles after `valid` rises.
`default_nettype none

module soc #(
    parameter integer WAIT_STATES = 1
) (
    input wire i_clk,
    input wire i_rst,

    // RAM. Read data is due one cycle after o_ram_enable; with no wait state, in the same cycle.
    output wire        o_ram_enable,
    output wire [27:0] o_ram_word,
    output wire [31:0] o_ram_wdata,
    output wire [ 3:0] o_ram_wstrb,
    input  wire [31:0] i_ram_rdata,

    // The core's retirement port, as in docs/own-core.md.
    output wire        o_retire,
    output wire [31:0] o_retire_pc,
    output wire        o_retire_load,
    output wire        o_retire_store,
    output wire [31:0] o_retire_addr,
    output wire        o_trap,

    // High from the firmware's write to the monitor's halt register.
    output wire o_halted
);
  localparam [31:0] LuiT0Ram = 32'h400002b7, JrT0 = 32'h00028067;

  wire valid, ready, access;
  /* verilator lint_off UNUSED */
  wire [31:0] addr;
  /* verilator lint_on UNUSED */
  wire [31:0] rdata, monitor_rdata;

  equipped_core core (
      .i_clk         (i_clk),
      .i_rst         (i_rst),
      .o_bus_valid   (valid),
      .o_bus_addr    (addr),
      .o_bus_wdata   (o_ram_wdata),
      .o_bus_wstrb   (o_ram_wstrb),
      .i_bus_ready   (ready),
      .i_bus_rdata   (rdata),
      .o_retire      (o_retire),
      .o_retire_pc   (o_retire_pc),
      .o_retire_load (o_retire_load),
      .o_retire_store(o_retire_store),
      .o_retire_addr (o_retire_addr),
      .o_trap        (o_trap)
  );

  bus_timer #(
      .WAIT_STATES(WAIT_STATES)
  ) timer (
      .i_clk   (i_clk),
      .i_rst   (i_rst),
      .i_valid (valid),
      .o_access(access),
      .o_ready (ready)
  );

  monitor monitor (
      .i_clk   (i_clk),
      .i_rst   (i_rst),
      .i_retire(o_retire),
      .i_write (access && addr[31] && o_ram_wstrb != 0),
      .i_word  (addr[3:2]),
      .o_rdata (monitor_rdata),
      .o_halted(o_halted)
  );

  assign o_ram_enable = access && addr[31:30] == 2'b01;
  assign o_ram_word = addr[29:2];
  // The ROM repeats its two instructions, so a core may start at any multiple of 8 in it.
  assign rdata = addr[31] ? monitor_rdata : addr[30] ? i_ram_rdata : addr[2] ? JrT0 : LuiT0Ram;
endmodule

`default_nettype wire
