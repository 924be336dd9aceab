// The socket of a custom instruction: it holds the design, nttbench_accel, on PicoRV32's co-processor port,
// and counts its cycles. The count is read at the same address as that of dma_socket.v.
`default_nettype none

module pcpi_socket (
    input wire i_clk,
    input wire i_rst,

    input  wire        i_valid,
    input  wire [31:0] i_insn,
    input  wire [31:0] i_rs1,
    input  wire [31:0] i_rs2,
    output wire        o_wait,
    output wire        o_ready,
    output wire        o_write,
    output wire [31:0] o_rd,

    /* verilator lint_off UNUSED */
    input  wire [31:0] i_bus_addr,
    /* verilator lint_on UNUSED */
    input  wire [31:0] i_bus_rdata,
    output wire [31:0] o_core_rdata
);
  // The core offers its own multiplications and divisions here too, so a cycle counts only once the
  // design has answered.
  reg [31:0] cycles, tentative;
  reg answered;

  always @(posedge i_clk) begin
    answered <= i_valid && o_ready;
    if (i_valid) tentative <= tentative + 1;
    else if (answered) cycles <= tentative;
    else tentative <= cycles;
    if (i_rst) {cycles, tentative} <= 0;
  end

  assign o_core_rdata = i_bus_addr[31:28] == 4'hc ? cycles : i_bus_rdata;

  nttbench_accel #(`ACCEL_PARAMETERS) unit (
      .i_clk  (i_clk),
      .i_rst  (i_rst),
      .i_valid(i_valid),
      .i_insn (i_insn),
      .i_rs1  (i_rs1),
      .i_rs2  (i_rs2),
      .o_wait (o_wait),
      .o_ready(o_ready),
      .o_write(o_write),
      .o_rd   (o_rd)
  );
endmodule

`default_nettype wire
