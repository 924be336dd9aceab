`define TWIDDLE_LATENCY(width, word) 3
`define WEIGHT_LATENCY(width, word) (3 + `MONTGOMERY_LATENCY(width, word))
