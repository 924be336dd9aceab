// The accelerator socket. It stands between the core and the bus, and holds the design, nttbench_accel.
//
// The registers are those of accel.h. A store that starts a command is answered when the command has
// ended, and until then the DMA engine has the bus, with the same wait states as the core.
`default_nettype none

module dma_socket #(
    parameter integer             N            = 512,
    parameter integer             LAYERS       = 9,
    parameter integer             WIDTH        = 14,
    parameter         [WIDTH-1:0] Q            = 12289,
    parameter integer             ELEMENT_BITS = 16,
    parameter integer             SIGNED       = 0,
    parameter integer             WAIT_STATES  = 1
) (
    input wire i_clk,
    input wire i_rst,

    input  wire        i_core_valid,
    input  wire [31:0] i_core_addr,
    input  wire [31:0] i_core_wdata,
    input  wire [ 3:0] i_core_wstrb,
    output wire        o_core_ready,
    output wire [31:0] o_core_rdata,

    output wire        o_bus_valid,
    output wire [31:0] o_bus_addr,
    output wire [31:0] o_bus_wdata,
    output wire [ 3:0] o_bus_wstrb,
    input  wire        i_bus_ready,
    input  wire [31:0] i_bus_rdata,

    output wire o_dma  // the request on the bus is the DMA engine's
);
  localparam integer LogN = $clog2(N);
  localparam [2:0] Mode = 1, Run = 2;
  localparam [1:0] Load = 2, Store = 3;  // two words each: the second is for bit-reversed order

  reg answer, loading, storing, waiting, start, running, reversed;
  reg [7:0] mode;
  reg [29:0] word;
  reg [31:0] cycles;
  reg [LogN-1:0] count, index;
  wire ready, done, write, read, valid, stored, reader_valid, writer_valid;
  wire [WIDTH-1:0] to_design, from_design;
  wire [31:0] writer_wdata;

  wire selected = i_core_addr[31:28] == 4'hc;
  wire [2:0] register = i_core_addr[4:2];
  wire asked = i_core_valid && selected && !(answer || o_dma || waiting || running);
  wire command = asked && i_core_wstrb != 0;
  wire lasting = command && (register == Run || register[2]);
  wire loaded = write && &count;
  wire finished = running && !start && done;

  assign o_dma = loading || storing;
  assign o_core_ready = answer || i_bus_ready && !o_dma;
  assign o_core_rdata = answer ? cycles : i_bus_rdata;
  assign o_bus_valid = o_dma ? reader_valid || writer_valid : i_core_valid && !selected;
  assign o_bus_addr = o_dma ? {word, 2'b0} : i_core_addr;
  assign o_bus_wdata = o_dma ? writer_wdata : i_core_wdata;
  assign o_bus_wstrb = o_dma ? {4{storing}} : i_core_wstrb;

  always @(posedge i_clk) begin
    answer <= asked && !lasting || loaded || storing && stored || finished;
    if (command && register == Mode) mode <= i_core_wdata[7:0];

    if (i_bus_ready) word <= word + 1;
    if (write || read) count <= count + 1;
    if (!o_dma) begin
      word     <= i_core_wdata[31:2];
      reversed <= register[0];
      count    <= 0;
    end
    loading <= loading ? !loaded : command && register[2:1] == Load;
    storing <= storing ? !stored : command && register[2:1] == Store;

    waiting <= waiting ? !ready : command && register == Run;
    start   <= waiting && ready;
    running <= running ? !finished : waiting && ready;
    // A design that raises o_done k cycles after i_start adds k.
    if (running && !start) cycles <= cycles + 1;

    if (i_rst) {answer, loading, storing, waiting, start, running, mode, cycles} <= 0;
  end

  // Bit reversal moves the top LAYERS bits of an index, so the coefficients of a slot stay together.
  integer k;
  always @* begin
    index = count;
    for (k = 0; k < LAYERS; k = k + 1) if (reversed) index[LogN-1-k] = count[LogN-LAYERS+k];
  end

  dma_reader #(
      .N           (N),
      .WIDTH       (WIDTH),
      .Q           (Q),
      .ELEMENT_BITS(ELEMENT_BITS),
      .SIGNED      (SIGNED),
      .WAIT_STATES (WAIT_STATES)
  ) reader (
      .i_clk      (i_clk),
      .i_active   (loading),
      .o_bus_valid(reader_valid),
      .i_bus_ready(i_bus_ready),
      .i_bus_rdata(i_bus_rdata),
      .o_valid    (write),
      .o_residue  (to_design)
  );

  dma_writer #(
      .N           (N),
      .WIDTH       (WIDTH),
      .ELEMENT_BITS(ELEMENT_BITS)
  ) writer (
      .i_clk      (i_clk),
      .i_active   (storing),
      .o_done     (stored),
      .o_ask      (read),
      .i_valid    (valid),
      .i_residue  (from_design),
      .o_bus_valid(writer_valid),
      .o_bus_wdata(writer_wdata),
      .i_bus_ready(i_bus_ready)
  );

  nttbench_accel #(`ACCEL_PARAMETERS) unit (
      .i_clk  (i_clk),
      .i_rst  (i_rst),
      .i_mode (mode),
      .o_ready(ready),
      .i_start(start),
      .o_done (done),
      .i_write(write),
      .i_read (read),
      .i_index(index),
      .i_data (to_design),
      .o_valid(valid),
      .o_data (from_design)
  );
endmodule

`default_nettype wire
