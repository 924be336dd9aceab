// CV32E40X with its default parameters: no atomics, no bit manipulation and no coprocessor.
`default_nettype none

module nttbench_core (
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
  if_xif no_coprocessor ();

  /* verilator lint_off PINMISSING */
  cv32e40x_core cpu (
      .clk_i(i_clk),
      .rst_ni(!i_rst),
      .scan_cg_en_i(1'b0),
      .boot_addr_i(32'b0),
      .mtvec_addr_i(32'b0),
      .dm_halt_addr_i(32'b0),
      .dm_exception_addr_i(32'b0),
      .mhartid_i(32'b0),
      .mimpid_patch_i(4'b0),
      .fetch_enable_i(1'b1),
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
      .data_exokay_i(1'b0),
      .xif_compressed_if(no_coprocessor),
      .xif_issue_if(no_coprocessor),
      .xif_commit_if(no_coprocessor),
      .xif_mem_if(no_coprocessor),
      .xif_mem_result_if(no_coprocessor),
      .xif_result_if(no_coprocessor),
      .irq_i(32'b0),
      .wu_wfe_i(1'b0),
      .clic_irq_i(1'b0),
      .clic_irq_id_i('0),
      .clic_irq_level_i(8'b0),
      .clic_irq_priv_i(2'b0),
      .clic_irq_shv_i(1'b0),
      .fencei_flush_ack_i(1'b1),
      .debug_req_i(1'b0)
  );
  /* verilator lint_on PINMISSING */

  // The core has no retirement port, so these follow an instruction from EX into WB, where the core counts it.
  reg is_store;
  reg [31:0] addr;

  always @(posedge i_clk) begin
    if (cpu.ex_valid && cpu.wb_ready) begin
      is_store <= cpu.id_ex_pipe.lsu_we;
      addr     <= cpu.load_store_unit_i.trans.addr;
    end
  end

  assign o_retire = cpu.ctrl_fsm.mhpmevent.minstret;
  assign o_trap = cpu.ctrl_fsm.csr_save_cause;
  assign o_retire_pc = cpu.ex_wb_pipe.pc;
  assign o_retire_load = cpu.ex_wb_pipe.lsu_en && !is_store;
  assign o_retire_store = cpu.ex_wb_pipe.lsu_en && is_store;
  assign o_retire_addr = addr;
endmodule

`default_nettype wire
