// A core's two OBI ports on the SoC's pipelined ones, which take a request with `ready` and have its word one
// cycle later. So `ready` is the grant, and the response follows it.
`default_nettype none

module obi_bridge (
    input wire i_clk,
    input wire i_rst,

    input  wire        i_instr_req,
    output wire        o_instr_gnt,
    output reg         o_instr_rvalid,
    input  wire        i_data_req,
    output wire        o_data_gnt,
    input  wire [ 3:0] i_data_area,  // the top bits of the address
    input  wire        i_data_we,
    input  wire [ 3:0] i_data_be,
    output reg         o_data_rvalid,
    output wire [31:0] o_data_rdata,

    output wire        o_fetch_valid,
    input  wire        i_fetch_ready,
    output wire        o_bus_valid,
    output wire [ 3:0] o_bus_wstrb,
    input  wire        i_bus_ready,
    input  wire [31:0] i_bus_rdata,
    // An accelerator's socket has its word together with `ready`.
    input  wire [31:0] i_socket_rdata
);
  localparam [3:0] Socket = 4'hc;

  reg from_socket;
  reg [31:0] socket_rdata;

  always @(posedge i_clk) begin
    o_instr_rvalid <= o_instr_gnt && !i_rst;
    o_data_rvalid  <= o_data_gnt && !i_rst;
    from_socket    <= i_data_area == Socket;
    socket_rdata   <= i_socket_rdata;
  end

  assign o_fetch_valid = i_instr_req;
  assign o_instr_gnt = i_fetch_ready;

  assign o_bus_valid = i_data_req;
  assign o_bus_wstrb = i_data_we ? i_data_be : 4'b0;
  assign o_data_gnt = i_bus_ready;
  assign o_data_rdata = from_socket ? socket_rdata : i_bus_rdata;
endmodule

`default_nettype wire
