// CVA6 on our bus. Its write buffer may let the write that ends a run pass earlier ones. So the record goes
// home through an uncached alias of the RAM at 0x2000_0000, after which the firmware waits with a fence.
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
    output wire        o_retire2,
    output wire [31:0] o_retire2_pc,
    output wire        o_retire2_load,
    output wire        o_retire2_store,
    output wire [31:0] o_retire2_addr,
    output wire        o_trap
);
  localparam [3:0] Alias = 4'h2, Ram = 4'h4;  // the top bits of their addresses

  // CVA6's default configuration, on our address map.
  function automatic ariane_pkg::ariane_cfg_t configuration();
    configuration = ariane_pkg::ArianeDefaultConfig;
    configuration.NrExecuteRegionRules = 1;
    configuration.ExecuteRegionAddrBase = 0;
    configuration.ExecuteRegionLength = 1024'h8000_0000;
    configuration.CachedRegionAddrBase = 1024'h4000_0000;
  endfunction

  // Logic that hangs on an input is simulated at both clock edges. This register spares the reset that.
  /* verilator lint_off SYNCASYNCNET */
  reg running = 0;
  /* verilator lint_on SYNCASYNCNET */
  always @(posedge i_clk) running <= !i_rst;

  /* verilator lint_off UNUSED */
  ariane_axi::req_t request;
  /* verilator lint_on UNUSED */
  ariane_axi::resp_t response;

  /* verilator lint_off PINMISSING */
  cva6 #(
      .ArianeCfg(configuration())
  ) cpu (
      .clk_i       (i_clk),
      .rst_ni      (running),
      .boot_addr_i ('0),
      .hart_id_i   ('0),
      .irq_i       ('0),
      .ipi_i       (1'b0),
      .time_irq_i  (1'b0),
      .debug_req_i (1'b0),
      .cvxif_resp_i('0),
      .axi_req_o   (request),
      .axi_resp_i  (response)
  );
  /* verilator lint_on PINMISSING */

  wire [31:0] addr;
  wire [ 3:0] id;

  axi_bridge bridge (
      .i_rst     (!running),
      .i_ar_valid(request.ar_valid),
      .o_ar_ready(response.ar_ready),
      .i_ar_id   (request.ar.id),
      .i_ar_addr (request.ar.addr[31:3]),
      .i_ar_len  (request.ar.len),
      .o_r_valid (response.r_valid),
      .i_r_ready (request.r_ready),
      .o_r_data  (response.r.data),
      .o_r_last  (response.r.last),
      .i_aw_valid(request.aw_valid),
      .o_aw_ready(response.aw_ready),
      .i_aw_id   (request.aw.id),
      .i_aw_addr (request.aw.addr[31:3]),
      .i_w_valid (request.w_valid),
      .o_w_ready (response.w_ready),
      .i_w_data  (request.w.data),
      .i_w_strb  (request.w.strb),
      .i_w_last  (request.w.last),
      .o_b_valid (response.b_valid),
      .i_b_ready (request.b_ready),
      .o_id      (id),
      .o_bus_addr(addr),
      .*
  );

  assign {response.r.id, response.b.id} = {id, id};
  assign {response.r.resp, response.b.resp} = {axi_pkg::RESP_OKAY, axi_pkg::RESP_OKAY};
  assign {response.r.user, response.b.user} = '0;
  assign o_bus_addr = addr[31:28] == Alias ? {Ram, addr[27:0]} : addr;

  // Under Verilator, CVA6 logs every instruction to this file, which would grow to a gigabyte.
  always @(posedge i_clk) if (!running) cpu.f <= 0;

  // The address of each load and store, from its issue to its commit, by its place in the scoreboard.
  reg [31:0] addresses[ariane_pkg::NR_SB_ENTRIES];
  always @(posedge i_clk)
    if (cpu.ex_stage_i.lsu_i.lsu_req_i.valid)
      addresses[cpu.ex_stage_i.lsu_i.lsu_req_i.trans_id] <= cpu.ex_stage_i.lsu_i.lsu_req_i.vaddr;

  wire retires[2], loads[2], stores[2];
  wire [31:0] pc[2], address[2];

  for (genvar slot = 0; slot < 2; slot++) begin : g_slot
    assign retires[slot] = cpu.commit_ack[slot] && !cpu.ex_commit.valid;
    assign pc[slot] = cpu.commit_instr_id_commit[slot].pc;
    assign loads[slot] = cpu.commit_instr_id_commit[slot].fu == ariane_pkg::LOAD;
    assign stores[slot] = cpu.commit_instr_id_commit[slot].fu == ariane_pkg::STORE;
    assign address[slot] = addresses[cpu.commit_instr_id_commit[slot].trans_id];
  end

  assign {o_retire, o_retire2} = {retires[0], retires[1]};
  assign {o_retire_pc, o_retire2_pc} = {pc[0], pc[1]};
  assign {o_retire_load, o_retire2_load} = {loads[0], loads[1]};
  assign {o_retire_store, o_retire2_store} = {stores[0], stores[1]};
  assign {o_retire_addr, o_retire2_addr} = {address[0], address[1]};
  assign o_trap = 0;  // The firmware's handler reports traps.
endmodule

`default_nettype wire
