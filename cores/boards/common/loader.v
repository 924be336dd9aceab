// The boot loader. It is hardware, so it takes no RAM, serves any core, and outlives any kernel: the core
// is in reset except during a run. The host's side is tools/nttbench/backends/loader.py.
//
//   request  op, tag, address[3], count[4], data[count] if Write, CRC[4]
//   reply    "NTTB1", tag, status, simulated, value[4], count[4], IDENTITY[48], data if Read, CRC[4]
//
// Numbers are little-endian, addresses start at the RAM, and the CRC is zlib's CRC-32.
//
//   Write, Read  `count` bytes at `address`
//   Sum          their CRC, in `value`
//   Run          for at most `count` cycles, with writes allowed below `address`. The reply has the last
//                PC in `value`, and the address of a stray write or jump in `count`.
`default_nettype none

module loader #(
    parameter [383:0] IDENTITY = 0
) (
    input wire i_clk,
    input wire i_rst,

    // The serial link. i_start abandons whatever is going on.
    input  wire       i_start,
    input  wire       i_valid,
    input  wire [7:0] i_byte,
    output wire       o_working,
    output wire       o_replying,
    output wire       o_valid,
    output wire [7:0] o_byte,
    input  wire       i_ready,

    // The RAM, unless o_running. Read data is due one cycle after the address.
    output wire [21:0] o_ram_word,
    output wire [31:0] o_ram_wdata,
    output wire [ 3:0] o_ram_wstrb,
    input  wire [31:0] i_ram_rdata,

    // The SoC.
    output wire        o_running,
    input  wire        i_halted,
    input  wire        i_trap,
    input  wire        i_retire,
    input  wire [31:0] i_retire_pc,
    input  wire        i_store,
    input  wire [27:0] i_store_word
);
  localparam [1:0] Write = 0, Read = 1, Sum = 2, Run = 3;
  localparam [2:0] Done = 0, Damaged = 1, Trapped = 2, OutOfTime = 3, StrayWrite = 4, StrayJump = 5;
  localparam [3:0] Idle = 0, Header = 1, Payload = 2, Check = 3, Summing = 4, Running = 5;
  localparam [3:0] Answer = 6, Head = 8, Body = 9, Tail = 10;  // bit 3: replying
  // What the register holds after any message and that message's CRC.
  localparam [31:0] Residue = 32'hdebb_20e3;
`ifdef VERILATOR
  localparam [7:0] Simulated = 1;
`else
  localparam [7:0] Simulated = 0;
`endif

  function [31:0] crc_after(input [31:0] earlier, input [7:0] data);
    integer k;
    begin
      crc_after = earlier ^ {24'b0, data};
      for (k = 0; k < 8; k = k + 1) crc_after = crc_after >> 1 ^ {32{crc_after[0]}} & 32'hedb8_8320;
    end
  endfunction

  reg [3:0] state;
  reg [5:0] index;  // of a byte in a part of fixed length
  reg [1:0] op;
  reg [7:0] tag;
  reg [23:0] address;
  reg [31:0] count, value, crc;
  reg [2:0] status;
  reg settled;  // i_ram_rdata is from `address`

  wire more = count != 0;
  wire receiving = state == Header || state == Payload || state == Check;
  wire storing = state == Payload && op == Write && more;
  wire fetching = state == Body && op == Read && status == Done && more;
  wire sent = o_valid && i_ready;
  wire summed = state == Summing && more && settled;
  wire step = storing && i_valid || fetching && sent || summed;

  wire [511:0] head = {IDENTITY, count, value, Simulated, 5'b0, status, tag, "1BTTN"};
  wire [7:0] ram_byte = i_ram_rdata[8*address[1:0]+:8];
  // Fed its own low byte, the CRC register only shifts, which brings up the next byte to send.
  wire [7:0] outgoing = state == Head ? head[8*index+:8] : state == Tail ? crc[7:0] : ram_byte;
  wire [7:0] data = receiving ? i_byte : outgoing;

  wire stray_write = i_store && i_store_word >= {6'b0, address[23:2]};
  // The PC starts in the ROM, in the lowest quarter of the addresses, and then must stay in the RAM's.
  wire stray_jump = i_retire && value[31:30] != 0 && i_retire_pc[31:30] != value[31:30];

  assign o_running = state == Running;
  assign o_working = state == Running || state == Summing;
  assign o_replying = state[3];
  assign o_valid = state == Head || state == Tail || fetching && settled;
  assign o_byte = state == Tail ? ~data : data;
  assign o_ram_word = address[23:2];
  assign o_ram_wdata = {4{i_byte}};
  assign o_ram_wstrb = {3'b0, storing && i_valid} << address[1:0];

  always @(posedge i_clk) begin
    settled <= !step;
    if (receiving && i_valid || sent || summed) crc <= crc_after(crc, data);
    if (receiving && i_valid || sent) index <= index + 1;
    if (step) address <= address + 1;
    if (step || o_running) count <= count - 1;

    case (state)
      Header:
      if (i_valid) begin
        {count, address, tag, op} <= {i_byte, count, address, tag[1:0]};
        if (index == 8) state <= Payload;
      end
      Payload: if (!storing) {state, index} <= {Check, 6'd0};
      Check:
      if (index == 4) begin
        {value, crc} <= {32'b0, ~32'b0};
        status <= crc == Residue ? Done : Damaged;
        state <= crc != Residue ? Answer : op == Sum ? Summing : op == Run ? Running : Answer;
      end
      Summing: if (!more) {state, value} <= {Answer, ~crc};
      Running: begin
        if (i_trap || i_retire && !stray_jump) value <= i_retire_pc;
        if (stray_write) {state, status, count} <= {Answer, StrayWrite, 2'b0, i_store_word, 2'b0};
        else if (stray_jump) {state, status, count} <= {Answer, StrayJump, i_retire_pc};
        else if (i_trap) {state, status} <= {Answer, Trapped};
        else if (i_halted) state <= Answer;
        else if (!more) {state, status} <= {Answer, OutOfTime};
      end
      Answer: {state, index, crc} <= {Head, 6'd0, ~32'b0};
      Head: if (sent && index == 63) state <= Body;
      Body: if (!fetching) {state, index} <= {Tail, 6'd0};
      Tail: if (sent && index == 3) state <= Idle;
      default: ;
    endcase

    if (i_start) {state, index, crc} <= {Header, 6'd0, ~32'b0};
    if (i_rst) state <= Idle;
  end
endmodule

`default_nettype wire
