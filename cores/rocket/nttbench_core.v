// Rocket on our bus. Its own address map is fixed, so the wrapper translates:
//
//   Rocket       port    our bus
//   0x1000_0000  I/O     two instructions that jump to the RAM; Rocket's boot ROM leads here
//   0x2000_0000  I/O     the monitor
//   0x4000_0000  I/O     the RAM, past the caches: the record goes home this way
//   0x8000_0000  memory  the RAM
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
  localparam integer Memory = 0, Io = 1;
  localparam [1:0] Okay = 0;
  localparam [31:0] AuipcT0Ram = 32'h70000297, JrT0 = 32'h00028067;

  // Logic that hangs on an input is simulated at both clock edges. This register spares the reset that.
  reg reset = 1;
  always @(posedge i_clk) reset <= i_rst;

  wire ar_valid[2], ar_ready[2], r_valid[2], r_ready[2], r_last[2];
  wire aw_valid[2], aw_ready[2], w_valid[2], w_ready[2], w_last[2], b_valid[2], b_ready[2];
  wire [3:0] ar_id[2], aw_id[2], id[2];
  wire [7:0] ar_len[2], w_strb[2];
  wire [31:0] ar_addr[2], aw_addr[2];
  wire [63:0] r_data[2], w_data[2];
  assign {ar_addr[Io][31], aw_addr[Io][31]} = 0;

  /* verilator lint_off PINMISSING */
  ExampleRocketSystem system (
      .clock(i_clk),
      .reset(reset),

      .mem_axi4_0_ar_valid    (ar_valid[Memory]),
      .mem_axi4_0_ar_ready    (ar_ready[Memory]),
      .mem_axi4_0_ar_bits_id  (ar_id[Memory]),
      .mem_axi4_0_ar_bits_addr(ar_addr[Memory]),
      .mem_axi4_0_ar_bits_len (ar_len[Memory]),
      .mem_axi4_0_r_valid     (r_valid[Memory]),
      .mem_axi4_0_r_ready     (r_ready[Memory]),
      .mem_axi4_0_r_bits_id   (id[Memory]),
      .mem_axi4_0_r_bits_data (r_data[Memory]),
      .mem_axi4_0_r_bits_resp (Okay),
      .mem_axi4_0_r_bits_last (r_last[Memory]),
      .mem_axi4_0_aw_valid    (aw_valid[Memory]),
      .mem_axi4_0_aw_ready    (aw_ready[Memory]),
      .mem_axi4_0_aw_bits_id  (aw_id[Memory]),
      .mem_axi4_0_aw_bits_addr(aw_addr[Memory]),
      .mem_axi4_0_w_valid     (w_valid[Memory]),
      .mem_axi4_0_w_ready     (w_ready[Memory]),
      .mem_axi4_0_w_bits_data (w_data[Memory]),
      .mem_axi4_0_w_bits_strb (w_strb[Memory]),
      .mem_axi4_0_w_bits_last (w_last[Memory]),
      .mem_axi4_0_b_valid     (b_valid[Memory]),
      .mem_axi4_0_b_ready     (b_ready[Memory]),
      .mem_axi4_0_b_bits_id   (id[Memory]),
      .mem_axi4_0_b_bits_resp (Okay),

      .mmio_axi4_0_ar_valid    (ar_valid[Io]),
      .mmio_axi4_0_ar_ready    (ar_ready[Io]),
      .mmio_axi4_0_ar_bits_id  (ar_id[Io]),
      .mmio_axi4_0_ar_bits_addr(ar_addr[Io][30:0]),
      .mmio_axi4_0_ar_bits_len (ar_len[Io]),
      .mmio_axi4_0_r_valid     (r_valid[Io]),
      .mmio_axi4_0_r_ready     (r_ready[Io]),
      .mmio_axi4_0_r_bits_id   (id[Io]),
      .mmio_axi4_0_r_bits_data (r_data[Io]),
      .mmio_axi4_0_r_bits_resp (Okay),
      .mmio_axi4_0_r_bits_last (r_last[Io]),
      .mmio_axi4_0_aw_valid    (aw_valid[Io]),
      .mmio_axi4_0_aw_ready    (aw_ready[Io]),
      .mmio_axi4_0_aw_bits_id  (aw_id[Io]),
      .mmio_axi4_0_aw_bits_addr(aw_addr[Io][30:0]),
      .mmio_axi4_0_w_valid     (w_valid[Io]),
      .mmio_axi4_0_w_ready     (w_ready[Io]),
      .mmio_axi4_0_w_bits_data (w_data[Io]),
      .mmio_axi4_0_w_bits_strb (w_strb[Io]),
      .mmio_axi4_0_w_bits_last (w_last[Io]),
      .mmio_axi4_0_b_valid     (b_valid[Io]),
      .mmio_axi4_0_b_ready     (b_ready[Io]),
      .mmio_axi4_0_b_bits_id   (id[Io]),
      .mmio_axi4_0_b_bits_resp (Okay),

      // No other master, no debugger, no interrupt. The inputs that are left open read as 0.
      .l2_frontend_bus_axi4_0_ar_valid(1'b0),
      .l2_frontend_bus_axi4_0_aw_valid(1'b0),
      .l2_frontend_bus_axi4_0_w_valid (1'b0),
      .resetctrl_hartIsInReset_0      (reset),
      .debug_clock                    (1'b0),
      .debug_reset                    (1'b0),
      .debug_clockeddmi_dmiClock      (1'b0),
      .debug_clockeddmi_dmiReset      (1'b0),
      .debug_clockeddmi_dmi_req_valid (1'b0),
      .debug_dmactiveAck              (1'b0),
      .interrupts                     (8'b0)
  );
  /* verilator lint_on PINMISSING */

  wire valid[2], ready[2];
  wire [31:0] addr[2], wdata[2];
  wire [3:0] wstrb[2];

  for (genvar port = Memory; port <= Io; port++) begin : g_port
    wire boots = port == Io && addr[port][30:28] == 3'h1;

    axi_bridge bridge (
        .i_clk      (i_clk),
        .i_rst      (reset),
        .i_ar_valid (ar_valid[port]),
        .o_ar_ready (ar_ready[port]),
        .i_ar_id    (ar_id[port]),
        .i_ar_addr  (ar_addr[port][31:3]),
        .i_ar_len   (ar_len[port]),
        .o_r_valid  (r_valid[port]),
        .i_r_ready  (r_ready[port]),
        .o_r_data   (r_data[port]),
        .o_r_last   (r_last[port]),
        .i_aw_valid (aw_valid[port]),
        .o_aw_ready (aw_ready[port]),
        .i_aw_id    (aw_id[port]),
        .i_aw_addr  (aw_addr[port][31:3]),
        .i_w_valid  (w_valid[port]),
        .o_w_ready  (w_ready[port]),
        .i_w_data   (w_data[port]),
        .i_w_strb   (w_strb[port]),
        .i_w_last   (w_last[port]),
        .o_b_valid  (b_valid[port]),
        .i_b_ready  (b_ready[port]),
        .o_id       (id[port]),
        .o_bus_valid(valid[port]),
        .o_bus_addr (addr[port]),
        .o_bus_wdata(wdata[port]),
        .o_bus_wstrb(wstrb[port]),
        .i_bus_ready(ready[port]),
        .i_bus_rdata(!boots ? i_bus_rdata : addr[port][2] ? JrT0 : AuipcT0Ram)
    );
  end

  bus_arbiter arbiter (
      .i_a_valid(valid[Memory]),
      .i_a_addr ({2'b01, addr[Memory][29:0]}),
      .i_a_wdata(wdata[Memory]),
      .i_a_wstrb(wstrb[Memory]),
      .o_a_ready(ready[Memory]),
      .i_b_valid(valid[Io]),
      .i_b_addr (addr[Io][30:28] == 3'h2 ? {4'h8, addr[Io][27:0]} : addr[Io]),
      .i_b_wdata(wdata[Io]),
      .i_b_wstrb(wstrb[Io]),
      .o_b_ready(ready[Io]),
      .*
  );

  // Rocket has no retirement port, so these reach into its write-back stage. There, a compressed
  // instruction is already expanded, and the ALU's result is the address of a load or store.
  `define ROCKET system.tile_prci_domain.tile_reset_domain_tile.core
  wire [6:0] opcode = `ROCKET.wb_reg_inst[6:0];
  wire atomic_write = opcode == 7'b0101111 && `ROCKET.wb_reg_inst[31:27] != 5'b00010;  // all but lr

  assign o_retire = `ROCKET.wb_valid;
  assign o_retire_pc = `ROCKET.wb_reg_pc[31:0];
  assign o_retire_store = opcode ==? 7'b0100?11 || atomic_write;
  assign o_retire_load = `ROCKET.wb_ctrl_mem && !o_retire_store;
  assign o_retire_addr = `ROCKET.wb_reg_wdata[31:0];
  assign o_trap = 0;  // The firmware's handler reports traps.
  `undef ROCKET
endmodule

`default_nettype wire
