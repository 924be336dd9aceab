// A 64-bit AXI4 slave on our 32-bit bus: one burst at a time, and two requests for each beat.
// Bursts must be INCR with full beats, as Rocket's are. A narrow access is one beat, told by its strobes.
`default_nettype none

module axi_bridge (
    input wire i_clk,
    input wire i_rst,

    input  wire        i_ar_valid,
    output wire        o_ar_ready,
    input  wire [ 3:0] i_ar_id,
    input  wire [31:3] i_ar_addr,
    input  wire [ 7:0] i_ar_len,
    output reg         o_r_valid,
    input  wire        i_r_ready,
    output reg  [63:0] o_r_data,
    output reg         o_r_last,

    input  wire        i_aw_valid,
    output wire        o_aw_ready,
    input  wire [ 3:0] i_aw_id,
    input  wire [31:3] i_aw_addr,
    input  wire        i_w_valid,
    output wire        o_w_ready,
    input  wire [63:0] i_w_data,
    input  wire [ 7:0] i_w_strb,
    input  wire        i_w_last,
    output reg         o_b_valid,
    input  wire        i_b_ready,

    // Of the burst that R or B answers.
    output reg [3:0] o_id,

    output wire        o_bus_valid,
    output reg  [31:0] o_bus_addr,
    output wire [31:0] o_bus_wdata,
    output wire [ 3:0] o_bus_wstrb,
    input  wire        i_bus_ready,
    input  wire [31:0] i_bus_rdata
);
  reg reading, writing;
  reg [7:0] beats_to_follow;

  wire high_word = o_bus_addr[2];
  wire beat_ends = i_bus_ready && high_word;

  assign o_ar_ready  = !(reading || writing || o_r_valid || o_b_valid);
  assign o_aw_ready  = o_ar_ready && !i_ar_valid;
  assign o_w_ready   = writing && beat_ends;

  // The next beat is asked for in the cycle in which the last one is taken.
  assign o_bus_valid = reading ? !o_r_valid || i_r_ready : writing && i_w_valid;
  assign o_bus_wdata = high_word ? i_w_data[63:32] : i_w_data[31:0];
  assign o_bus_wstrb = !writing ? 4'b0 : high_word ? i_w_strb[7:4] : i_w_strb[3:0];

  always @(posedge i_clk) begin
    if (i_r_ready) o_r_valid <= 0;
    if (i_b_ready) o_b_valid <= 0;
    if (i_bus_ready) begin
      o_bus_addr <= o_bus_addr + 4;
      o_r_data   <= {i_bus_rdata, o_r_data[63:32]};
    end

    if (i_ar_valid && o_ar_ready) begin
      reading         <= 1;
      o_id            <= i_ar_id;
      o_bus_addr      <= {i_ar_addr, 3'b0};
      beats_to_follow <= i_ar_len;
    end
    if (reading && beat_ends) begin
      reading         <= beats_to_follow != 0;
      o_r_valid       <= 1;
      o_r_last        <= beats_to_follow == 0;
      beats_to_follow <= beats_to_follow - 1;
    end

    if (i_aw_valid && o_aw_ready) begin
      writing    <= 1;
      o_id       <= i_aw_id;
      o_bus_addr <= {i_aw_addr, 3'b0};
    end
    if (o_w_ready && i_w_last) begin
      writing   <= 0;
      o_b_valid <= 1;
    end

    if (i_rst) {reading, writing, o_r_valid, o_b_valid} <= 0;
  end
endmodule

`default_nettype wire
