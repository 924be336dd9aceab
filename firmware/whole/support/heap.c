/* A small heap that counts its bytes. A request takes the first gap that fits, and one that none fits ends
 * the run. */
#include "support.h"

#ifndef NTTBENCH_HEAP_BYTES
#define NTTBENCH_HEAP_BYTES 32768
#endif
#define ALIGNMENT _Alignof(max_align_t)

/* Lies right before the `size` bytes of each block in use. These form a list, in the order of their
 * addresses. */
struct header {
    struct header *next;
    size_t size;
};

struct heap_use nttbench_heap_use;
static struct header *first;
static _Alignas(ALIGNMENT) uint8_t nttbench_heap[NTTBENCH_HEAP_BYTES];

DEFINE_STOP(heap_full)
DEFINE_STOP(bad_free)

/* `alignment` is a power of two. */
void *aligned_alloc(size_t alignment, size_t size) {
    if (alignment < ALIGNMENT)
        alignment = ALIGNMENT;
    uintptr_t gap = (uintptr_t)nttbench_heap;
    for (struct header **link = &first;; link = &(*link)->next) {
        uintptr_t start = (gap + sizeof(struct header) + alignment - 1) & -alignment;
        uintptr_t limit = *link ? (uintptr_t)*link : (uintptr_t)nttbench_heap + sizeof nttbench_heap;
        if (gap < start && start <= limit && size <= limit - start) {
            struct header *block = (struct header *)start - 1;
            *block = (struct header){.next = *link, .size = size};
            *link = block;
            nttbench_heap_use.now += size;
            if (nttbench_heap_use.now > nttbench_heap_use.peak)
                nttbench_heap_use.peak = nttbench_heap_use.now;
            return block + 1;
        }
        if (!*link)
            nttbench_stop_heap_full();
        gap = (uintptr_t)(*link + 1) + (*link)->size;
    }
}

/* The pointer in the list that leads to this block. */
static struct header **link_to(void *pointer) {
    for (struct header **link = &first; *link; link = &(*link)->next)
        if (*link + 1 == pointer)
            return link;
    nttbench_stop_bad_free();
}

void free(void *pointer) {
    if (!pointer)
        return;
    struct header **link = link_to(pointer);
    nttbench_heap_use.now -= (*link)->size;
    *link = (*link)->next;
}

void *malloc(size_t size) {
    return aligned_alloc(ALIGNMENT, size);
}

void *calloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        nttbench_stop_heap_full();
    return __builtin_memset(malloc(bytes), 0, bytes);
}

void *realloc(void *pointer, size_t size) {
    void *moved = malloc(size);
    if (pointer) {
        size_t old_size = (*link_to(pointer))->size;
        __builtin_memcpy(moved, pointer, old_size < size ? old_size : size);
        free(pointer);
    }
    return moved;
}

int posix_memalign(void **pointer, size_t alignment, size_t size) {
    *pointer = aligned_alloc(alignment, size);
    return 0;
}
