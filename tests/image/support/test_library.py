"""randombytes, the heap and exit, as an implementation of a whole scheme gets them."""

import pytest

from implementations import mock, outputs
from nttbench.errors import Refusal
from nttbench.image.build import build_image

COINS = bytes(range(1, 65))
DRAW = "randombytes(ek, 7); randombytes(ek + 7, 90); randombytes(ek + 97, 3);"
OWN_GENERATOR = "int randombytes(uint8_t *out, size_t n) { memset(out, 0xee, n); return 0; }\n"


def keypair(body, ahead=""):
    headers = '#include <assert.h>\n#include <stdlib.h>\n#include "randombytes.h"\n'
    return f"{headers}{ahead}\nint crypto_kem_keypair(uint8_t *ek, uint8_t *dk) {{ {body} return 0; }}\n"


def test_the_coins_come_first_and_then_the_same_stream_in_every_call(tmp_path):
    first, second = outputs(mock(tmp_path, keypair(DRAW)), {"coins": COINS}, {"coins": COINS})
    assert first == second
    assert first["report"].drawn == 100
    assert first["ek"][:64] == COINS
    assert len(set(first["ek"][64:100])) > 25


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"mock.c": keypair(DRAW, OWN_GENERATOR)}, {}),
        ({"mock.c": keypair(DRAW, OWN_GENERATOR)}, {"compiler": "clang", "cflags": "-Werror"}),
        ({"mock.c": keypair(DRAW), "notrandombytes.c": OWN_GENERATOR}, {"cflags": "-flto"}),
        ({"mock.c": keypair(DRAW), "rng.S": ".globl randombytes\nrandombytes: ret\n"}, {}),
        ({"mock.c": keypair(DRAW, "#define randombytes PQCLEAN_randombytes\n" + OWN_GENERATOR)}, {}),
    ],
)
def test_a_generator_that_comes_with_the_code_gives_way(tmp_path, files, options):
    assert outputs(mock(tmp_path, files, **options), {"coins": COINS})[0]["ek"][:64] == COINS


def test_a_header_of_the_code_comes_before_ours(tmp_path):
    files = {"mock.c": "#include <compat.h>\n" + keypair("*ek = MINE;"), "compat.h": "#define MINE 9\n"}
    assert outputs(mock(tmp_path, files), {})[0]["ek"][0] == 9


def test_the_heap_reports_its_peak_and_reuses_what_is_freed(tmp_path):
    body = """
        uint8_t *kept = malloc(3), *aligned = aligned_alloc(256, 1000);
        assert((uintptr_t)kept % 16 == 0 && (uintptr_t)aligned % 256 == 0);
        memcpy(kept, "abc", 3);
        for (int i = 0; i < 10; i++) {
            uint8_t *block = calloc(100, 200);
            assert(block[0] == 0 && block[19999] == 0);
            memset(block, 1, 20000);
            memset(aligned, 2, 1000);
            free(block);
        }
        kept = realloc(kept, 500);
        memcpy(ek, kept, 3);
        free(aligned), free(kept), free(NULL);"""
    allocating = mock(tmp_path, keypair(body))
    for call in outputs(allocating, {}, {}):
        assert (call["report"].heap_bytes, call["ek"][:3]) == (21003, b"abc")
    image = build_image(allocating)
    assert image.origin.supplied == ("heap", "exit", "memcpy", "memset")
    assert (image.footprint.static_bytes, image.footprint.stack_exact) == (0, True)


def test_the_heap_grows_on_request(tmp_path):
    large = mock(tmp_path, keypair("free(malloc(40000));"), define="NTTBENCH_HEAP_BYTES=50000")
    assert outputs(large, {})[0]["report"].heap_bytes == 40000


def test_code_keeps_its_own_allocator_and_its_own_abort(tmp_path):
    own = "void *malloc(size_t n) { return 0; } void abort(void) { for (;;); }"
    files = {"mock.c": keypair("if (malloc(1)) abort(); if (*dk == 1) exit(1);"), "own.c": own}
    assert build_image(mock(tmp_path, files)).origin.supplied == ("exit",)


@pytest.mark.parametrize(
    ("body", "cause", "words", "core"),
    [
        ("malloc(40000);", "heap", "NTTBENCH_HEAP_BYTES", "spike-rv32im"),
        ("volatile size_t n = 1 << 16; calloc(n, n);", "heap", "no room", "spike-rv32im"),
        ("void *p = malloc(1); free(p); free(p);", "heap", "no block in use", "spike-rv32im"),
        ("exit(111);", "exit", "called exit", "picorv32-im"),
        ("abort();", "exit", "called abort", "spike-rv64gc"),
        ("assert(!ek);", "exit", "assert failed", "spike-rv32im"),
    ],
)
def test_code_that_gives_up_ends_with_a_named_cause(tmp_path, body, cause, words, core):
    with pytest.raises(Refusal, match=words) as caught:
        outputs(mock(tmp_path, keypair(body), core=core), {})
    assert caught.value.cause == cause
