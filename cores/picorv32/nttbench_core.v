// PicoRV32 on our bus. The parameters are its own, except LOOK_AHEAD; all others keep their defaults.
`default_nettype none

module nttbench_core #(
    parameter [0:0] ENABLE_MUL      = 0,
    parameter [0:0] ENABLE_FAST_MUL = 0,
    parameter [0:0] ENABLE_DIV      = 0,
    parameter [0:0] BARREL_SHIFTER  = 0,
    parameter [0:0] COMPRESSED_ISA  = 0,
    // Starts each request from the look-ahead port, one cycle early, which hides one wait state.
    parameter [0:0] LOOK_AHEAD      = 0
) (
    input wire i_clk,
    input wire i_rst,

    output wire        o_bus_valid,
    output wire [31:0] o_bus_addr,
    output wire [31:0] o_bus_wdata,
    output wire [ 3:0] o_bus_wstrb,
    input  wire        i_bus_ready,
    input  wire [31:0] i_bus_rdata,

`ifdef ACCEL_PCPI
    output wire        o_pcpi_valid,
    output wire [31:0] o_pcpi_insn,
    output wire [31:0] o_pcpi_rs1,
    output wire [31:0] o_pcpi_rs2,
    input  wire        i_pcpi_wait,
    input  wire        i_pcpi_ready,
    input  wire        i_pcpi_write,
    input  wire [31:0] i_pcpi_rd,
`endif

    output wire        o_retire,
    output wire [31:0] o_retire_pc,
    output wire        o_retire_load,
    output wire        o_retire_store,
    output wire [31:0] o_retire_addr,
    output wire        o_trap
);
  wire valid, early_read, early_write, rvfi_valid, rvfi_trap;
  wire [31:0] addr, wdata, early_addr, early_wdata, rvfi_addr;
  wire [3:0] wstrb, early_wstrb, rvfi_rmask, rvfi_wmask;

  /* verilator lint_off PINMISSING */
  picorv32 #(
`ifdef ACCEL_PCPI
      .ENABLE_PCPI    (1'b1),
`endif
      .ENABLE_MUL     (ENABLE_MUL),
      .ENABLE_FAST_MUL(ENABLE_FAST_MUL),
      .ENABLE_DIV     (ENABLE_DIV),
      .BARREL_SHIFTER (BARREL_SHIFTER),
      .COMPRESSED_ISA (COMPRESSED_ISA)
  ) cpu (
      .clk           (i_clk),
      .resetn        (!i_rst),
      .mem_valid     (valid),
      .mem_ready     (i_bus_ready),
      .mem_addr      (addr),
      .mem_wdata     (wdata),
      .mem_wstrb     (wstrb),
      .mem_rdata     (i_bus_rdata),
      .mem_la_read   (early_read),
      .mem_la_write  (early_write),
      .mem_la_addr   (early_addr),
      .mem_la_wdata  (early_wdata),
      .mem_la_wstrb  (early_wstrb),
`ifdef ACCEL_PCPI
      .pcpi_valid    (o_pcpi_valid),
      .pcpi_insn     (o_pcpi_insn),
      .pcpi_rs1      (o_pcpi_rs1),
      .pcpi_rs2      (o_pcpi_rs2),
      .pcpi_wr       (i_pcpi_write),
      .pcpi_rd       (i_pcpi_rd),
      .pcpi_wait     (i_pcpi_wait),
      .pcpi_ready    (i_pcpi_ready),
`else
      .pcpi_wr       (1'b0),
      .pcpi_rd       (32'b0),
      .pcpi_wait     (1'b0),
      .pcpi_ready    (1'b0),
`endif
      .irq           (32'b0),
      .rvfi_valid    (rvfi_valid),
      .rvfi_trap     (rvfi_trap),
      .rvfi_pc_rdata (o_retire_pc),
      .rvfi_mem_addr (rvfi_addr),
      .rvfi_mem_rmask(rvfi_rmask),
      .rvfi_mem_wmask(rvfi_wmask)
  );
  /* verilator lint_on PINMISSING */

  wire early = LOOK_AHEAD && !valid;
  assign o_bus_valid = early ? early_read || early_write : valid;
  assign o_bus_addr = early ? early_addr : addr;
  assign o_bus_wdata = early ? early_wdata : wdata;
  assign o_bus_wstrb = early ? early_wstrb & {4{early_write}} : wstrb;

  assign o_retire = rvfi_valid && !rvfi_trap;
  assign o_trap = rvfi_valid && rvfi_trap;
  assign o_retire_load = rvfi_rmask != 0;
  assign o_retire_store = rvfi_wmask != 0;
  // The core reports the word. A store's mask gives its first byte; a load's is always the whole word.
  assign o_retire_addr = rvfi_addr | {30'b0, o_retire_store && rvfi_wmask[1:0] == 0,
                                      rvfi_wmask == 4'b0010 || rvfi_wmask == 4'b1000};
endmodule

`default_nettype wire
