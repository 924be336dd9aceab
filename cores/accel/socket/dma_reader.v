// Reads an array of N elements over the bus, and hands them on as residues, at most one a cycle.
`default_nettype none

module dma_reader #(
    parameter integer             N            = 512,
    parameter integer             WIDTH        = 14,
    parameter         [WIDTH-1:0] Q            = 12289,
    parameter integer             ELEMENT_BITS = 16,
    parameter integer             SIGNED       = 0,
    parameter integer             WAIT_STATES  = 1
) (
    input wire i_clk,
    input wire i_active,  // high for the whole transfer, and low between two

    output wire        o_bus_valid,
    input  wire        i_bus_ready,
    input  wire [31:0] i_bus_rdata,

    output reg             o_valid,
    output reg [WIDTH-1:0] o_residue
);
  localparam integer WordBits = $clog2(N * ELEMENT_BITS / 32);

  reg [WordBits:0] words;
  reg whole;  // `element` is complete
  /* verilator lint_off UNUSED */
  reg [ELEMENT_BITS-1:0] element;
  wire [ELEMENT_BITS+1:0] extended = {{2{SIGNED != 0 && element[ELEMENT_BITS-1]}}, element};
  /* verilator lint_on UNUSED */
  wire [WIDTH-1:0] residue;
  wire pause, arrived = o_bus_valid && i_bus_ready;

  assign o_bus_valid = i_active && !words[WordBits] && !pause;

  generate
    if (ELEMENT_BITS == 16) begin : g_halves
      reg [15:0] upper;
      reg upper_due;
      always @(posedge i_clk) begin
        upper     <= i_bus_rdata[31:16];
        upper_due <= arrived;
        element   <= upper_due ? upper : i_bus_rdata[15:0];
        whole     <= arrived || upper_due;
      end
      // A wait state leaves time for the upper half. With none, the bus must rest for a cycle.
      assign pause = WAIT_STATES == 0 && upper_due;
    end else begin : g_words
      always @(posedge i_clk) begin
        if (arrived) element[ELEMENT_BITS-1-:32] <= i_bus_rdata;
        if (arrived && ELEMENT_BITS == 64) element[31:0] <= element[ELEMENT_BITS-1-:32];
        whole <= arrived && (ELEMENT_BITS == 32 || words[0]);
      end
      assign pause = 0;
    end
  endgenerate

  mod_fold #(
      .WIDTH(WIDTH),
      .Q    (Q)
  ) fold (
      .i_a      (extended[WIDTH+1:0]),
      .o_residue(residue)
  );

  always @(posedge i_clk) begin
    if (arrived) words <= words + 1;
    if (!i_active) words <= 0;
    o_valid   <= whole && i_active;
    o_residue <= residue;
  end
endmodule

`default_nettype wire
