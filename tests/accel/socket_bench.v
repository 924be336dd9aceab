// The DMA socket between a scripted core and a RAM. It prints the time and the data of each answer, then the RAM.
`default_nettype none

module socket_bench #(
    parameter integer WAIT_STATES = 1
) (
    input wire i_clk
);
  reg [31:0] ram[0:1023];
  reg [67:0] script[0:63];  // strobes, address, data; address 0 ends it
  reg [5:0] step = 0;
  integer cycle = 0, k;

  wire rst = cycle < 32;
  wire [3:0] strobes, wstrb;
  wire [31:0] address, data, rdata, wdata;
  wire ready, valid, access, bus_ready;
  /* verilator lint_off UNUSED */
  wire [31:0] bus_address;
  wire dma;
  /* verilator lint_on UNUSED */

  assign {strobes, address, data} = script[step];

  dma_socket #(`ACCEL_SOCKET_PARAMETERS) socket (
      .i_clk       (i_clk),
      .i_rst       (rst),
      .i_core_valid(!rst),
      .i_core_addr (address),
      .i_core_wdata(data),
      .i_core_wstrb(strobes),
      .o_core_ready(ready),
      .o_core_rdata(rdata),
      .o_bus_valid (valid),
      .o_bus_addr  (bus_address),
      .o_bus_wdata (wdata),
      .o_bus_wstrb (wstrb),
      .i_bus_ready (bus_ready),
      .i_bus_rdata (ram[bus_address[11:2]]),
      .o_dma       (dma)
  );
  bus_timer #(
      .WAIT_STATES(WAIT_STATES)
  ) timer (
      .i_clk   (i_clk),
      .i_rst   (rst),
      .i_valid (valid),
      .o_access(access),
      .o_ready (bus_ready)
  );

  initial begin
    $readmemh("ram.hex", ram);
    $readmemh("script.hex", script);
  end

  always @(posedge i_clk) begin
    cycle <= cycle + 1;
    if (!rst && access && wstrb != 0) ram[bus_address[11:2]] <= wdata;
    if (!rst && ready) begin
      $display("%x %x", cycle, rdata);
      step <= step + 1;
    end
    if (address == 0 || cycle == 100000) begin
      for (k = 0; k < 1024; k = k + 1) $display("%x", ram[k]);
      $finish;
    end
  end
endmodule

`default_nettype wire
