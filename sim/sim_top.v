// The SoC on a RAM that the harness holds, so that one simulator serves images of any size.
`default_nettype none

module sim_top #(
`ifdef CORE_OBI
    parameter integer FETCH_WAIT_STATES = 0,
    parameter integer SHARED = 0,
`endif
    parameter integer WAIT_STATES = 1
) (
    input wire i_clk,
    input wire i_rst,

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
    output wire        o_trap,
    output wire        o_halted
);
  import "DPI-C" function int ram_access(
    input int word,
    input int wdata,
    input int wstrb
  );

  wire        ram_enable;
  wire [27:0] ram_word;
  wire [31:0] ram_wdata;
  wire [ 3:0] ram_wstrb;
  reg  [31:0] ram_rdata;

`ifdef CORE_OBI
  localparam bit AnswersAtOnce = 0;

  import "DPI-C" pure function bit ram_is_constant(input int word);

  wire        code_enable;
  wire [27:0] code_word;
  reg  [31:0] code_rdata;
  wire        is_constant = FETCH_WAIT_STATES != 0 && ram_is_constant(32'(ram_word));

  always @(posedge i_clk) if (code_enable && !i_rst) code_rdata <= ram_access(32'(code_word), 0, 0);
`else
  localparam bit AnswersAtOnce = WAIT_STATES == 0;
`endif

  soc #(
`ifdef CORE_OBI
      .FETCH_WAIT_STATES(FETCH_WAIT_STATES),
      .SHARED(SHARED),
`endif
      .WAIT_STATES(WAIT_STATES)
  ) soc (
`ifdef CORE_OBI
      .i_ram_is_constant(is_constant),
      .o_code_enable(code_enable),
      .o_code_word(code_word),
      .i_code_rdata(code_rdata),
`endif
      .o_ram_enable(ram_enable),
      .o_ram_word  (ram_word),
      .o_ram_wdata (ram_wdata),
      .o_ram_wstrb (ram_wstrb),
      .i_ram_rdata (ram_rdata),
      .*
  );

`ifndef RETIRES_TWO
  assign {o_retire2, o_retire2_pc, o_retire2_load, o_retire2_store, o_retire2_addr} = 0;
`endif

`ifdef ACCEL_DMA
  import "DPI-C" function void dma_access(
    input int address,
    input bit write
  );

  always @(posedge i_clk) if (soc.core.dma && soc.access && !i_rst) dma_access(soc.addr, ram_wstrb != 0);
`endif

  // On a plain bus with no wait state the RAM answers in mid-cycle, on the falling edge.
  generate
    if (AnswersAtOnce) begin : g_falling
      always @(negedge i_clk)
        if (ram_enable && !i_rst) ram_rdata <= ram_access(32'(ram_word), ram_wdata, 32'(ram_wstrb));
    end else begin : g_rising
      always @(posedge i_clk)
        if (ram_enable && !i_rst) ram_rdata <= ram_access(32'(ram_word), ram_wdata, 32'(ram_wstrb));
    end
  endgenerate
endmodule

`default_nettype wire
