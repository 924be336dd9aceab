/* What the schemes ask of GCC and Clang. None of it changes a result. */
#pragma once

/* For a function whose arguments are constants where it is called. */
#define INLINE static inline __attribute__((always_inline))

/* For a function that a profile or a leak check must find by its name, also under -flto. */
#define OUT_OF_LINE __attribute__((noinline))

/* Unrolls the next loop so many times, or whole if it is no longer than that. */
#define UNROLL(times) PRAGMA(GCC unroll times)
#define PRAGMA(text) _Pragma(#text)

/* For bytes that are hashed or copied, which is faster by words. */
#define WORD_ALIGNED _Alignas(4)

/* Lays the code out so that the true case takes no jump. */
#define LIKELY(condition) __builtin_expect(condition, 1)
