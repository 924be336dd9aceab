// The core as the bus sees it: alone, or with an accelerator in one of the sockets of cores/accel/socket/.
// The macros come from core.toml and accel.toml, through tools/nttbench/rtl/.
// With CORE_OBI, fetches have a port of their own, and on both ports a word comes one cycle after `ready`.
`default_nettype none

module equipped_core (
    input wire i_clk,
    input wire i_rst,

    output wire        o_bus_valid,
    output wire [31:0] o_bus_addr,
    output wire [31:0] o_bus_wdata,
    output wire [ 3:0] o_bus_wstrb,
    input  wire        i_bus_ready,
    input  wire [31:0] i_bus_rdata,

`ifdef CORE_OBI
    output wire        o_fetch_valid,
    output wire [31:0] o_fetch_addr,
    input  wire        i_fetch_ready,
    input  wire [31:0] i_fetch_rdata,
`endif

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
    output wire        o_trap
);
  wire valid, ready;
  wire [31:0] addr, wdata, rdata;
  wire [3:0] wstrb;

`ifdef ACCEL_DMA
  /* verilator lint_off UNUSED */
  wire dma;  // for the simulation harness
  /* verilator lint_on UNUSED */
  wire socket_valid, socket_ready;

`ifdef CORE_OBI
  dma_pacer pacer (
      .i_clk      (i_clk),
      .i_rst      (i_rst),
      .i_dma      (dma),
      .i_valid    (socket_valid),
      .o_ready    (socket_ready),
      .o_bus_valid(o_bus_valid),
      .i_bus_ready(i_bus_ready)
  );
`else
  assign o_bus_valid  = socket_valid;
  assign socket_ready = i_bus_ready;
`endif

  dma_socket #(`ACCEL_SOCKET_PARAMETERS) socket (
      .i_clk       (i_clk),
      .i_rst       (i_rst),
      .i_core_valid(valid),
      .i_core_addr (addr),
      .i_core_wdata(wdata),
      .i_core_wstrb(wstrb),
      .o_core_ready(ready),
      .o_core_rdata(rdata),
      .o_bus_valid (socket_valid),
      .o_bus_addr  (o_bus_addr),
      .o_bus_wdata (o_bus_wdata),
      .o_bus_wstrb (o_bus_wstrb),
      .i_bus_ready (socket_ready),
      .i_bus_rdata (i_bus_rdata),
      .o_dma       (dma)
  );
`else
  assign o_bus_valid = valid;
  assign o_bus_addr  = addr;
  assign o_bus_wdata = wdata;
  assign o_bus_wstrb = wstrb;
  assign ready       = i_bus_ready;
`endif

`ifdef ACCEL_PCPI
  wire pcpi_valid, pcpi_wait, pcpi_ready, pcpi_write;
  wire [31:0] pcpi_insn, pcpi_rs1, pcpi_rs2, pcpi_rd;

  pcpi_socket socket (
      .i_clk       (i_clk),
      .i_rst       (i_rst),
      .i_valid     (pcpi_valid),
      .i_insn      (pcpi_insn),
      .i_rs1       (pcpi_rs1),
      .i_rs2       (pcpi_rs2),
      .o_wait      (pcpi_wait),
      .o_ready     (pcpi_ready),
      .o_write     (pcpi_write),
      .o_rd        (pcpi_rd),
      .i_bus_addr  (addr),
      .i_bus_rdata (i_bus_rdata),
      .o_core_rdata(rdata)
  );
`elsif ACCEL_DMA
`else
  assign rdata = i_bus_rdata;
`endif

`ifdef CORE_OBI
  wire instr_req, instr_gnt, instr_rvalid, data_req, data_gnt, data_we, data_rvalid;
  wire [ 3:0] data_be;
  wire [31:0] data_rdata;

  obi_bridge bridge (
      .i_clk         (i_clk),
      .i_rst         (i_rst),
      .i_instr_req   (instr_req),
      .o_instr_gnt   (instr_gnt),
      .o_instr_rvalid(instr_rvalid),
      .i_data_req    (data_req),
      .o_data_gnt    (data_gnt),
      .i_data_area   (addr[31:28]),
      .i_data_we     (data_we),
      .i_data_be     (data_be),
      .o_data_rvalid (data_rvalid),
      .o_data_rdata  (data_rdata),
      .o_fetch_valid (o_fetch_valid),
      .i_fetch_ready (i_fetch_ready),
      .o_bus_valid   (valid),
      .o_bus_wstrb   (wstrb),
      .i_bus_ready   (ready),
      .i_bus_rdata   (i_bus_rdata),
      .i_socket_rdata(rdata)
  );
`endif

  nttbench_core #(`CORE_PARAMETERS) core (
      .i_clk         (i_clk),
      .i_rst         (i_rst),
`ifdef ACCEL_PCPI
      .o_pcpi_valid  (pcpi_valid),
      .o_pcpi_insn   (pcpi_insn),
      .o_pcpi_rs1    (pcpi_rs1),
      .o_pcpi_rs2    (pcpi_rs2),
      .i_pcpi_wait   (pcpi_wait),
      .i_pcpi_ready  (pcpi_ready),
      .i_pcpi_write  (pcpi_write),
      .i_pcpi_rd     (pcpi_rd),
`endif
`ifdef CORE_OBI
      .o_instr_req   (instr_req),
      .i_instr_gnt   (instr_gnt),
      .o_instr_addr  (o_fetch_addr),
      .i_instr_rvalid(instr_rvalid),
      .i_instr_rdata (i_fetch_rdata),
      .o_data_req    (data_req),
      .i_data_gnt    (data_gnt),
      .o_data_addr   (addr),
      .o_data_we     (data_we),
      .o_data_be     (data_be),
      .o_data_wdata  (wdata),
      .i_data_rvalid (data_rvalid),
      .i_data_rdata  (data_rdata),
`else
      .o_bus_valid   (valid),
      .o_bus_addr    (addr),
      .o_bus_wdata   (wdata),
      .o_bus_wstrb   (wstrb),
      .i_bus_ready   (ready),
      .i_bus_rdata   (rdata),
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
endmodule

`default_nettype wire
