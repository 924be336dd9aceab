`define TWIDDLE_LATENCY(width, word) (1 + `MONTGOMERY_LATENCY(width, word))
`define WEIGHT_LATENCY(width, word) `TWIDDLE_LATENCY(width, word)
