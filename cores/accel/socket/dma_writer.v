// Asks for N residues, at most one a cycle, and writes them over the bus as an array of elements.
// The answers come in order, any number of cycles later; it never asks for more than its queue can hold.
`default_nettype none

module dma_writer #(
    parameter integer N            = 512,
    parameter integer WIDTH        = 14,
    parameter integer ELEMENT_BITS = 16
) (
    input  wire i_clk,
    input  wire i_active,  // high for the whole transfer, and low between two
    output wire o_done,

    output reg              o_ask,
    input  wire             i_valid,
    input  wire [WIDTH-1:0] i_residue,

    output wire        o_bus_valid,
    output wire [31:0] o_bus_wdata,
    input  wire        i_bus_ready
);
  // An entry of the queue is one word of two elements, or one element of one or two words.
  localparam integer Paired = ELEMENT_BITS == 16 ? 1 : 0, Split = ELEMENT_BITS == 64 ? 1 : 0;
  localparam integer QueueBits = 4, Room = 1 << QueueBits << Paired;
  localparam integer Bits = $clog2(N > Room ? N : Room) + 2;

  reg [Bits-1:0] asked, answered, words;
  reg [(WIDTH<<Paired)-1:0] queue[0:(1<<QueueBits)-1];
  wire [(WIDTH<<Paired)-1:0] entry, head = queue[words[Split+:QueueBits]];
  wire [Bits-1:0] written = words >> Split << Paired;
  wire ask = i_active && asked != N[Bits-1:0] && asked - written != Room[Bits-1:0];

  generate
    if (Paired != 0) begin : g_halves
      reg [WIDTH-1:0] lower;
      always @(posedge i_clk) if (i_valid) lower <= i_residue;
      assign entry = {i_residue, lower};
      assign o_bus_wdata = {{(16 - WIDTH) {1'b0}}, head[WIDTH+:WIDTH], {(16 - WIDTH) {1'b0}}, head[0+:WIDTH]};
    end else begin : g_words
      wire [63:0] element = {{(64 - WIDTH) {1'b0}}, head};
      assign entry = i_residue;
      assign o_bus_wdata = Split != 0 && words[0] ? element[63:32] : element[31:0];
    end
  endgenerate

  assign o_done = written == N[Bits-1:0];
  assign o_bus_valid = i_active && !o_done && answered >> Paired != words >> Split;

  always @(posedge i_clk) begin
    o_ask <= ask;
    if (ask) asked <= asked + 1;
    if (i_valid) begin
      queue[answered[Paired+:QueueBits]] <= entry;
      answered <= answered + 1;
    end
    if (o_bus_valid && i_bus_ready) words <= words + 1;
    if (!i_active) begin
      asked    <= 0;
      answered <= 0;
      words    <= 0;
    end
  end
endmodule

`default_nettype wire
