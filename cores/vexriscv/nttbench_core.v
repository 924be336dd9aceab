// VexRiscv on our bus. Its two Wishbone masters take turns, the data cache first.
// It caches the addresses below 0x8000_0000, so the RAM but not the monitor, and writes through.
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
  wire fetch_valid, fetch_ready, data_valid, data_ready, data_write;
  wire [29:0] fetch_word, data_word;
  wire [31:0] data_wdata;
  wire [ 3:0] data_select;

  /* verilator lint_off PINMISSING */
  VexRiscv cpu (
      .clk                   (i_clk),
      .reset                 (i_rst),
      .externalResetVector   (32'b0),
      .timerInterrupt        (1'b0),
      .softwareInterrupt     (1'b0),
      .externalInterruptArray(32'b0),
      .iBusWishbone_STB      (fetch_valid),
      .iBusWishbone_ADR      (fetch_word),
      .iBusWishbone_ACK      (fetch_ready),
      .iBusWishbone_DAT_MISO (i_bus_rdata),
      .iBusWishbone_ERR      (1'b0),
      .dBusWishbone_STB      (data_valid),
      .dBusWishbone_ADR      (data_word),
      .dBusWishbone_WE       (data_write),
      .dBusWishbone_SEL      (data_select),
      .dBusWishbone_DAT_MOSI (data_wdata),
      .dBusWishbone_ACK      (data_ready),
      .dBusWishbone_DAT_MISO (i_bus_rdata),
      .dBusWishbone_ERR      (1'b0)
  );
  /* verilator lint_on PINMISSING */

  bus_arbiter arbiter (
      .i_clk      (i_clk),
      .i_rst      (i_rst),
      .i_a_valid  (data_valid),
      .i_a_addr   ({data_word, 2'b0}),
      .i_a_wdata  (data_wdata),
      .i_a_wstrb  (data_select & {4{data_write}}),
      .o_a_ready  (data_ready),
      .i_b_valid  (fetch_valid),
      .i_b_addr   ({fetch_word, 2'b0}),
      .i_b_wdata  (32'b0),
      .i_b_wstrb  (4'b0),
      .o_b_ready  (fetch_ready),
      .o_bus_valid(o_bus_valid),
      .o_bus_addr (o_bus_addr),
      .o_bus_wdata(o_bus_wdata),
      .o_bus_wstrb(o_bus_wstrb),
      .i_bus_ready(i_bus_ready)
  );

  // This build has no retirement port, so these reach into its last stage, which only a simulator can.
`ifdef VERILATOR
  assign o_retire = cpu.lastStageIsFiring;
  assign o_retire_pc = cpu.lastStagePc;
  assign o_retire_load = cpu.writeBack_MEMORY_ENABLE && !cpu.writeBack_MEMORY_WR;
  assign o_retire_store = cpu.writeBack_MEMORY_ENABLE && cpu.writeBack_MEMORY_WR;
  assign o_retire_addr = cpu.dataCache_1_io_cpu_writeBack_address;
`else
  assign {o_retire, o_retire_pc, o_retire_load, o_retire_store, o_retire_addr} = 0;
`endif
  assign o_trap = 0;  // The firmware's handler reports traps.
endmodule

`default_nettype wire
