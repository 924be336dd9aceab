/* void kem_ntt(int16_t a[256], const int16_t zetas[128])
 *
 * ML-KEM's forward transform, a layer at a time, with Montgomery products for R = 2^32.
 * Natural order in (-q, q) to bit-reversed pairs in (-5q, 5q): each of seven layers adds at most q/2 + 1. */
#define Q 3329
#define Q_INVERSE 0x6ba8f301 /* 1/q mod 2^32 */

#define poly a0
#define next_zeta a1
#define end a2
#define distance a3 /* in bytes */
#define low a4
#define high a5
#define block_end a6
#define zeta a7
#define zeta_over_q t5
#define q t3
#define q_inverse t4

    .text
    .globl kem_ntt
kem_ntt:
    li q, Q
    li q_inverse, Q_INVERSE
    addi end, poly, 512
    li distance, 256
.Llayer:
    mv low, poly
.Lblock:
    addi next_zeta, next_zeta, 2
    lh zeta, 0(next_zeta)
    mul zeta_over_q, zeta, q_inverse
    add high, low, distance
    mv block_end, high
.Lbutterfly:
    lh t0, 0(low)
    lh t1, 0(high)
    /* With m = y zeta / q mod R, the low words of y zeta and m q cancel. */
    mul t2, t1, zeta_over_q
    mulh t1, t1, zeta
    mulh t2, t2, q
    sub t1, t1, t2
    sub t2, t0, t1
    add t0, t0, t1
    sh t0, 0(low)
    sh t2, 0(high)
    addi low, low, 2
    addi high, high, 2
    bltu low, block_end, .Lbutterfly
    mv low, high
    bltu low, end, .Lblock
    srli distance, distance, 1
    andi t0, distance, 2
    beqz t0, .Llayer
    ret
