// The latencies of this library, in cycles, for the modules that must wait for a result.
//
// A pipelined module takes one set of operands a cycle and never stalls. Its first register is at its inputs,
// and its result is logic after its last register, so it can stand directly between two block RAMs.
`ifndef ARITH_LATENCY_VH
`define ARITH_LATENCY_VH

`define TILE_BITS 16
`define TILED_LATENCY(a, b) (1 + ((a) > `TILE_BITS ? 1 : 0) + ((b) > `TILE_BITS ? 1 : 0))

// R = 2^(word * steps) is the least power of 2^word that is at least 2^width.
`define MONTGOMERY_STEPS(width, word) (((width) + (word) - 1) / (word))
`define REDUCER_LATENCY(width, word) \
  (`MONTGOMERY_STEPS(width, word) * `TILED_LATENCY(word, (width) - (word)) + 1)
`define MONTGOMERY_LATENCY(width, word) (`TILED_LATENCY(width, width) + `REDUCER_LATENCY(width, word))
`define BARRETT_LATENCY(width) (2 * `TILED_LATENCY(width, width) + `TILED_LATENCY(width + 1, width + 1) + 1)
`define BUTTERFLY_LATENCY(width, word) (`MONTGOMERY_LATENCY(width, word) + 1)

`endif
