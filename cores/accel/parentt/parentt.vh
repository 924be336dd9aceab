// Every prime is 2^48 - beta, where beta is below 2^23 and is a few signed powers of two.
// A vector of residues has one for each prime, the first lowest. Latencies are in cycles.
`ifndef PARENTT_VH
`define PARENTT_VH
`include "latency.vh"

`define PRODUCT_LATENCY (`TILED_LATENCY(48, 48) + 1)
`define ELEMENT_LATENCY (`PRODUCT_LATENCY + 1)
`define SPLIT_LATENCY(primes) ((primes) == 1 ? 0 : (primes) + 2 + ((primes) == 4 ? 2 : 0))
`define COMBINE_LATENCY(primes) ((primes) == 1 ? 0 : `PRODUCT_LATENCY + `TILED_LATENCY(48, 48) + (primes))

`endif
