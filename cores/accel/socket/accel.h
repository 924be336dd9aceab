/* The accelerator socket, from C. Each function returns when its work is done.
 *
 * A transfer moves the ring's n coefficients, and its array must start at a multiple of four bytes. */
#pragma once

#include <stdint.h>

#define ACCEL_REGISTERS ((volatile uint32_t *)0xc0000000)

enum accel_register { ACCEL_CYCLES = 0, ACCEL_MODE = 1, ACCEL_RUN = 2, ACCEL_LOAD = 4, ACCEL_STORE = 6 };

/* The order of an array in memory. The design always sees natural order. */
enum accel_order { ACCEL_NATURAL, ACCEL_BIT_REVERSED };

/* Sets the design's eight mode bits. */
static inline void accel_mode(uint32_t mode) {
    ACCEL_REGISTERS[ACCEL_MODE] = mode;
}

/* Gives the design an array of coefficients in [-q, 2q). It receives them in [0, q). */
static inline void accel_load(const void *array, enum accel_order order) {
    __asm__ volatile("" ::: "memory");
    ACCEL_REGISTERS[ACCEL_LOAD + order] = (uintptr_t)array;
    __asm__ volatile("" ::: "memory");
}

/* Starts the design, and waits until it is done. */
static inline void accel_run(void) {
    ACCEL_REGISTERS[ACCEL_RUN] = 0;
}

/* Fills an array with the design's coefficients. */
static inline void accel_store(void *array, enum accel_order order) {
    __asm__ volatile("" ::: "memory");
    ACCEL_REGISTERS[ACCEL_STORE + order] = (uintptr_t)array;
    /* A pipelined core runs on past a store that is still waiting, but not past a load. */
    (void)ACCEL_REGISTERS[ACCEL_CYCLES];
    __asm__ volatile("" ::: "memory");
}
