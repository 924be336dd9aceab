// All that a board's top level holds: the SoC, its RAM, and the loader on a serial line.
// The macros come from board.toml and core.toml, through tools/nttbench/rtl/soc.py.
`default_nettype none

module board_system (
    input  wire i_clk,
    input  wire i_rx,
    output wire o_tx,
    // For LEDs: the loader has started; the core is out of reset.
    output wire o_ready,
    output reg  o_running
);
  localparam integer Words = `BOARD_RAM_BYTES / 4, WordBits = $clog2(Words);

  // Reset lasts for the first 128 cycles after configuration.
  reg [7:0] age = 0;
  wire rst = !age[7];
  always @(posedge i_clk) if (rst) age <= age + 1;
  assign o_ready = !rst;

  wire start, rx_valid, working, replying, tx_valid, tx_ready;
  wire [7:0] rx_byte, tx_byte;
  wire run, halted, trap, retire, soc_enable;
  wire [27:0] soc_word;
  /* verilator lint_off UNUSED */
  wire [21:0] loader_word;
  /* verilator lint_on UNUSED */
  wire [31:0] retire_pc, soc_wdata, loader_wdata, rdata;
  wire [3:0] soc_wstrb, loader_wstrb;
  wire above_ram = loader_word[21];  // What the host writes from 8 MiB on is for flash_map.v.

  always @(posedge i_clk) o_running <= run;

  serial_link #(
      .BIT_CYCLES(`BOARD_BIT_CYCLES)
  ) link (
      .i_clk     (i_clk),
      .i_rst     (rst),
      .i_rx      (i_rx),
      .o_tx      (o_tx),
      .o_start   (start),
      .o_valid   (rx_valid),
      .o_byte    (rx_byte),
      .i_working (working),
      .i_replying(replying),
      .i_valid   (tx_valid),
      .i_byte    (tx_byte),
      .o_ready   (tx_ready)
  );

  loader #(
      .IDENTITY(`BOARD_IDENTITY)
  ) loader (
      .i_clk       (i_clk),
      .i_rst       (rst),
      .i_start     (start),
      .i_valid     (rx_valid),
      .i_byte      (rx_byte),
      .o_working   (working),
      .o_replying  (replying),
      .o_valid     (tx_valid),
      .o_byte      (tx_byte),
      .i_ready     (tx_ready),
      .o_ram_word  (loader_word),
      .o_ram_wdata (loader_wdata),
      .o_ram_wstrb (loader_wstrb),
      .i_ram_rdata (rdata),
      .o_running   (run),
      .i_halted    (halted),
      .i_trap      (trap),
      .i_retire    (retire),
      .i_retire_pc (retire_pc),
      .i_store     (soc_enable && soc_wstrb != 0),
      .i_store_word(soc_word)
  );

`ifdef CORE_OBI
  /* verilator lint_off UNUSED */
  wire code_enable;
  wire [27:0] code_word;
  /* verilator lint_on UNUSED */
  wire [31:0] code_rdata;
  wire is_constant;

  flash_map flash (
      .i_clk        (i_clk),
      .i_valid      (above_ram && loader_wstrb != 0),
      .i_byte       (loader_wdata[7:0]),
      .i_word       (soc_word[21:0]),
      .o_is_constant(is_constant)
  );
`endif

  /* verilator lint_off PINMISSING */
  soc #(`SOC_PARAMETERS) soc (
      .i_clk       (i_clk),
      .i_rst       (!o_running),
      .o_ram_enable(soc_enable),
      .o_ram_word  (soc_word),
      .o_ram_wdata (soc_wdata),
      .o_ram_wstrb (soc_wstrb),
      .i_ram_rdata (rdata),
`ifdef CORE_OBI
      .i_ram_is_constant(is_constant),
      .o_code_enable(code_enable),
      .o_code_word (code_word),
      .i_code_rdata(code_rdata),
`endif
      .o_retire    (retire),
      .o_retire_pc (retire_pc),
      .o_trap      (trap),
      .o_halted    (halted)
  );
  /* verilator lint_on PINMISSING */

  // A core with shared ports fetches through the RAM's one port.
  wire [WordBits-1:0] word;
`ifdef BOARD_FETCH_PORT
  assign word = soc_word[WordBits-1:0];
`elsif CORE_OBI
  assign word = code_enable ? code_word[WordBits-1:0] : soc_word[WordBits-1:0];
  assign code_rdata = rdata;
`else
  assign word = soc_word[WordBits-1:0];
`endif

  board_ram #(
      .WORDS(Words)
  ) ram (
      .i_clk  (i_clk),
`ifdef BOARD_FETCH_PORT
      .i_code_word(code_word[WordBits-1:0]),
      .o_code_rdata(code_rdata),
`endif
      .i_word (o_running ? word : loader_word[WordBits-1:0]),
      .i_wdata(o_running ? soc_wdata : loader_wdata),
      .i_wstrb(o_running ? soc_wstrb & {4{soc_enable}} : loader_wstrb & {4{!above_ram}}),
      .o_rdata(rdata)
  );
endmodule

`default_nettype wire
