// CV32E40P with its default parameters: no PULP extensions and no FPU.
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
  /* verilator lint_off PINMISSING */
  cv32e40p_core cpu (
      .clk_i(i_clk),
      .rst_ni(!i_rst),
      .pulp_clock_en_i(1'b0),
      .scan_cg_en_i(1'b0),
      .boot_addr_i(32'b0),
      .mtvec_addr_i(32'b0),
      .dm_halt_addr_i(32'b0),
      .dm_exception_addr_i(32'b0),
      .hart_id_i(32'b0),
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
      .apu_gnt_i(1'b0),
      .apu_rvalid_i(1'b0),
      .apu_result_i(32'b0),
      .apu_flags_i('0),
      .irq_i(32'b0),
      .debug_req_i(1'b0)
  );
  /* verilator lint_on PINMISSING */

  // The core has no retirement port. It counts an instruction as that leaves ID. Here the instruction retires as
  // it leaves EX, so that it is charged with its own cycles. A misaligned access passes through EX twice.
  reg executing, is_load, is_store;
  reg [31:0] pc, first_addr;
  wire [31:0] addr = cpu.load_store_unit_i.data_addr_int;

  always @(posedge i_clk) begin
    if (o_retire) executing <= 0;
    if (cpu.id_stage_i.minstret) begin
      executing <= 1;
      pc        <= cpu.pc_id;
      is_load   <= cpu.id_stage_i.data_req_id && !cpu.id_stage_i.data_we_id;
      is_store  <= cpu.id_stage_i.data_req_id && cpu.id_stage_i.data_we_id;
    end
    if (!cpu.data_misaligned_ex) first_addr <= addr;
    if (i_rst) executing <= 0;
  end

  assign o_retire = executing && cpu.ex_ready && !cpu.data_misaligned;
  assign o_trap = cpu.csr_save_cause;
  assign o_retire_pc = o_trap ? cpu.pc_id : pc;
  assign o_retire_load = is_load;
  assign o_retire_store = is_store;
  assign o_retire_addr = cpu.data_misaligned_ex ? first_addr : addr;
endmodule

`default_nettype wire
