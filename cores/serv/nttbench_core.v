// SERV on the nttbench bus. It never fetches and accesses data at once, so its two ports need no arbiter.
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
  wire fetch_valid, data_valid, data_write, rvfi_valid, rvfi_trap;
  wire [31:0] fetch_addr, data_addr, rvfi_addr;
  wire [3:0] data_select, rvfi_rmask, rvfi_wmask;

  /* verilator lint_off PINMISSING */
  serv_rf_top cpu (
      .clk           (i_clk),
      .i_rst         (i_rst),
      .i_timer_irq   (1'b0),
      .o_ibus_cyc    (fetch_valid),
      .o_ibus_adr    (fetch_addr),
      .i_ibus_ack    (i_bus_ready && fetch_valid),
      .i_ibus_rdt    (i_bus_rdata),
      .o_dbus_cyc    (data_valid),
      .o_dbus_adr    (data_addr),
      .o_dbus_we     (data_write),
      .o_dbus_sel    (data_select),
      .o_dbus_dat    (o_bus_wdata),
      .i_dbus_ack    (i_bus_ready && !fetch_valid),
      .i_dbus_rdt    (i_bus_rdata),
      .i_ext_rd      (32'b0),
      .i_ext_ready   (1'b0),
      .rvfi_valid    (rvfi_valid),
      .rvfi_trap     (rvfi_trap),
      .rvfi_pc_rdata (o_retire_pc),
      .rvfi_mem_addr (rvfi_addr),
      .rvfi_mem_rmask(rvfi_rmask),
      .rvfi_mem_wmask(rvfi_wmask)
  );
  /* verilator lint_on PINMISSING */

  assign o_bus_valid = fetch_valid || data_valid;
  assign o_bus_addr = fetch_valid ? fetch_addr : data_addr;
  assign o_bus_wstrb = data_valid && data_write ? data_select : 4'b0;

  assign o_retire = rvfi_valid && !rvfi_trap;
  assign o_trap = rvfi_valid && rvfi_trap;
  assign o_retire_load = rvfi_rmask != 0;
  assign o_retire_store = rvfi_wmask != 0;

  // RVFI gives the word here, and the lowest bit of the mask the byte in it.
  wire [2:0] mask = rvfi_rmask[2:0] | rvfi_wmask[2:0];
  assign o_retire_addr = rvfi_addr + (mask[0] ? 0 : mask[1] ? 1 : mask[2] ? 2 : 3);
endmodule

`default_nettype wire
