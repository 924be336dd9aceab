// A core, its bus and the monitor. The RAM is outside, since each platform has its own.
//
//   0x0000_0000  boot ROM: jumps to the RAM
//   0x4000_0000  RAM
//   0x8000_0000  monitor
//   0xc000_0000  accelerator socket, if there is one (equipped_core.v)
//
// The core holds a request until `ready`, which comes WAIT_STATES cycles after `valid` rises.
// With CORE_OBI, fetches have a port of their own, and both ports are pipelined: a word comes one cycle after
// `ready`, while the next request is under way. obi/port_timer.v explains the other parameters.
`default_nettype none

module soc #(
`ifdef CORE_OBI
    parameter integer FETCH_WAIT_STATES = 0,
    parameter integer SHARED = 0,
`endif
    parameter integer WAIT_STATES = 1
) (
    input wire i_clk,
    input wire i_rst,

    // RAM. Read data is due one cycle after o_ram_enable; on a plain bus with no wait state, at once.
    output wire        o_ram_enable,
    output wire [27:0] o_ram_word,
    output wire [31:0] o_ram_wdata,
    output wire [ 3:0] o_ram_wstrb,
    input  wire [31:0] i_ram_rdata,

`ifdef CORE_OBI
    input wire i_ram_is_constant,  // o_ram_word would lie in a flash

    // The RAM's port for fetches. If SHARED, it is never enabled together with the other.
    output wire        o_code_enable,
    output wire [27:0] o_code_word,
    input  wire [31:0] i_code_rdata,
`endif

    // The core's retirement port, as in docs/own-core.md.
    output wire        o_retire,
    output wire [31:0] o_retire_pc,
    output wire        o_retire_load,
    output wire        o_retire_store,
    output wire [31:0] o_retire_addr,
`ifdef RETIRES_TWO
    output wire        o_retire2,
    output wire [31:0] o_retire2_pc,
    output wire        o_retire2_load,
    output wire        o_retire2_store,
    output wire [31:0] o_retire2_addr,
`endif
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

  // The ROM repeats its two instructions, so a core may start at any multiple of 8 in it.
  wire [31:0] rom_rdata = addr[2] ? JrT0 : LuiT0Ram;

`ifdef CORE_OBI
  localparam [31:0] Illegal = 0;

  wire fetch_valid, fetch_ready;
  /* verilator lint_off UNUSED */
  wire [31:0] fetch_addr;
  /* verilator lint_on UNUSED */
  wire [31:0] fetch_rdata;

  port_timer #(
      .WAIT_STATES      (WAIT_STATES),
      .FETCH_WAIT_STATES(FETCH_WAIT_STATES),
      .SHARED           (SHARED)
  ) timer (
      .i_clk             (i_clk),
      .i_rst             (i_rst),
      .i_fetch_valid     (fetch_valid),
      .o_fetch_ready     (fetch_ready),
      .i_data_valid      (valid),
      .i_data_is_constant(addr[31:30] == 2'b01 && i_ram_is_constant),
      .o_data_ready      (ready)
  );

  late_word fetched (
      .i_clk        (i_clk),
      .i_in_ram     (fetch_addr[31:30] == 2'b01),
      .i_other_rdata(fetch_addr[31] ? Illegal : fetch_addr[2] ? JrT0 : LuiT0Ram),
      .i_ram_rdata  (i_code_rdata),
      .o_rdata      (fetch_rdata)
  );

  late_word loaded (
      .i_clk        (i_clk),
      .i_in_ram     (addr[31:30] == 2'b01),
      .i_other_rdata(addr[31] ? monitor_rdata : rom_rdata),
      .i_ram_rdata  (i_ram_rdata),
      .o_rdata      (rdata)
  );

  assign access = ready;
  assign o_code_enable = fetch_ready && fetch_addr[31:30] == 2'b01;
  assign o_code_word = fetch_addr[29:2];
`else
  bus_timer #(
      .WAIT_STATES(WAIT_STATES)
  ) timer (
      .i_clk   (i_clk),
      .i_rst   (i_rst),
      .i_valid (valid),
      .o_access(access),
      .o_ready (ready)
  );

  assign rdata = addr[31] ? monitor_rdata : addr[30] ? i_ram_rdata : rom_rdata;
`endif

  equipped_core core (
      .i_clk         (i_clk),
      .i_rst         (i_rst),
      .o_bus_valid   (valid),
      .o_bus_addr    (addr),
      .o_bus_wdata   (o_ram_wdata),
      .o_bus_wstrb   (o_ram_wstrb),
      .i_bus_ready   (ready),
      .i_bus_rdata   (rdata),
`ifdef CORE_OBI
      .o_fetch_valid (fetch_valid),
      .o_fetch_addr  (fetch_addr),
      .i_fetch_ready (fetch_ready),
      .i_fetch_rdata (fetch_rdata),
`endif
      .o_retire      (o_retire),
      .o_retire_pc   (o_retire_pc),
      .o_retire_load (o_retire_load),
      .o_retire_store(o_retire_store),
      .o_retire_addr (o_retire_addr),
`ifdef RETIRES_TWO
      .o_retire2      (o_retire2),
      .o_retire2_pc   (o_retire2_pc),
      .o_retire2_load (o_retire2_load),
      .o_retire2_store(o_retire2_store),
      .o_retire2_addr (o_retire2_addr),
`endif
      .o_trap        (o_trap)
  );

  monitor monitor (
      .i_clk   (i_clk),
      .i_rst   (i_rst),
`ifdef RETIRES_TWO
      .i_retire({o_retire2, o_retire}),
`else
      .i_retire({1'b0, o_retire}),
`endif
      .i_write (access && addr[31] && o_ram_wstrb != 0),
      .i_word  (addr[3:2]),
      .o_rdata (monitor_rdata),
      .o_halted(o_halted)
  );

  assign o_ram_enable = access && addr[31:30] == 2'b01;
  assign o_ram_word = addr[29:2];
endmodule

`default_nettype wire
