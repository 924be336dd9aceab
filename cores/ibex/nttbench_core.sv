// Ibex and its register file of flip-flops. That is ibex_top without the clock gate, as these configurations
// have none of its other parts. Parameters that are not set here keep their defaults.
`default_nettype none

module nttbench_core #(
    parameter bit SINGLE_CYCLE_MUL  = 0,
    parameter bit BRANCH_TARGET_ALU = 0,
    parameter bit WRITEBACK_STAGE   = 0
) (
    input wire i_clk,
    input wire i_rst,

    output wire        o_instr_req,
    input  wire        i_instr_gnt,
    output wire [31:0] o_instr_addr,
    input  wire        i_instr_rvalid,
    input  wire [31:0] i_instr_rdata,

    output wire        o_data_req,
    input  wire        i_data_gnt,
    output wire [31:0] o_data_addr,
    output wire        o_data_we,
    output wire [ 3:0] o_data_be,
    output wire [31:0] o_data_wdata,
    input  wire        i_data_rvalid,
    input  wire [31:0] i_data_rdata,

    output wire        o_retire,
    output wire [31:0] o_retire_pc,
    output wire        o_retire_load,
    output wire        o_retire_store,
    output wire [31:0] o_retire_addr,
    output wire        o_trap
);
  wire rf_write, rvfi_valid, rvfi_trap;
  wire [4:0] rf_raddr_a, rf_raddr_b, rf_waddr;
  wire [31:0] rf_rdata_a, rf_rdata_b, rf_wdata;
  wire [3:0] rvfi_wmask;
  /* verilator lint_off UNUSED */
  wire [31:0] rvfi_insn;
  /* verilator lint_on UNUSED */

  wire [ibex_pkg::IC_TAG_SIZE-1:0] no_tags[ibex_pkg::IC_NUM_WAYS];
  wire [ibex_pkg::IC_LINE_SIZE-1:0] no_lines[ibex_pkg::IC_NUM_WAYS];
  for (genvar way = 0; way < ibex_pkg::IC_NUM_WAYS; way++) begin : g_no_cache
    assign no_tags[way]  = '0;
    assign no_lines[way] = '0;
  end

  /* verilator lint_off PINMISSING */
  ibex_core #(
      .RV32M(SINGLE_CYCLE_MUL ? ibex_pkg::RV32MSingleCycle : ibex_pkg::RV32MFast),
      .BranchTargetALU(BRANCH_TARGET_ALU),
      .WritebackStage(WRITEBACK_STAGE)
  ) u_ibex_core (  // its controller refers to it by this name
      .clk_i(i_clk),
      .rst_ni(!i_rst),
      .hart_id_i(32'b0),
      .boot_addr_i(32'b0),
      .fetch_enable_i(ibex_pkg::IbexMuBiOn),
      .instr_req_o(o_instr_req),
      .instr_gnt_i(i_instr_gnt),
      .instr_addr_o(o_instr_addr),
      .instr_rvalid_i(i_instr_rvalid),
      .instr_rdata_i(i_instr_rdata),
      .data_req_o(o_data_req),
      .data_gnt_i(i_data_gnt),
      .data_addr_o(o_data_addr),
      .data_we_o(o_data_we),
      .data_be_o(o_data_be),
      .data_wdata_o(o_data_wdata),
      .data_rvalid_i(i_data_rvalid),
      .data_rdata_i(i_data_rdata),
      .instr_err_i(1'b0),
      .data_err_i(1'b0),
      .rf_raddr_a_o(rf_raddr_a),
      .rf_rdata_a_ecc_i(rf_rdata_a),
      .rf_raddr_b_o(rf_raddr_b),
      .rf_rdata_b_ecc_i(rf_rdata_b),
      .rf_we_wb_o(rf_write),
      .rf_waddr_wb_o(rf_waddr),
      .rf_wdata_wb_ecc_o(rf_wdata),
      .ic_tag_rdata_i(no_tags),
      .ic_data_rdata_i(no_lines),
      .ic_scr_key_valid_i(1'b1),
      .irq_software_i(1'b0),
      .irq_timer_i(1'b0),
      .irq_external_i(1'b0),
      .irq_fast_i(15'b0),
      .irq_nm_i(1'b0),
      .debug_req_i(1'b0),
      .rvfi_valid(rvfi_valid),
      .rvfi_trap(rvfi_trap),
      .rvfi_insn(rvfi_insn),
      .rvfi_pc_rdata(o_retire_pc),
      .rvfi_mem_addr(o_retire_addr),
      .rvfi_mem_wmask(rvfi_wmask)
  );

  ibex_register_file_ff registers (
      .clk_i(i_clk),
      .rst_ni(!i_rst),
      .test_en_i(1'b0),
      .dummy_instr_id_i(1'b0),
      .dummy_instr_wb_i(1'b0),
      .raddr_a_i(rf_raddr_a),
      .rdata_a_o(rf_rdata_a),
      .raddr_b_i(rf_raddr_b),
      .rdata_b_o(rf_rdata_b),
      .we_a_i(rf_write),
      .waddr_a_i(rf_waddr),
      .wdata_a_i(rf_wdata)
  );
  /* verilator lint_on PINMISSING */

  // Ibex sets rvfi_mem_rmask for every instruction but a store, so loads are told by their opcode.
  wire is_load = rvfi_insn[6:0] == 7'b0000011;
  wire is_compressed_load = !rvfi_insn[0] && rvfi_insn[15:13] == 3'b010;  // c.lw, c.lwsp

  assign o_retire = rvfi_valid && !rvfi_trap;
  assign o_trap = rvfi_valid && rvfi_trap;
  assign o_retire_load = is_load || is_compressed_load;
  assign o_retire_store = rvfi_wmask != 0;
endmodule

`default_nettype wire
