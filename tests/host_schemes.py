"""Builds the whole schemes' C for the host, where a test can call any function quickly."""

import ctypes
import subprocess

from nttbench.codegen.generate import generated_sources
from support import ROOT, job, write

WHOLE = ROOT / "firmware" / "whole"
SPONGE = [WHOLE / "sponge" / "sponge.c", WHOLE / "keccak" / "keccak.c"]
_RANDOMBYTES = """#include "randombytes.h"
uint8_t coins[64];
int randombytes_status;
int randombytes(uint8_t *out, size_t length) {
    __builtin_memcpy(out, coins, length);
    return randombytes_status;
}
"""


def library(folder, sources, *flags):
    """Compiles and loads the sources. Any warning is an error."""
    output = folder / "library.so"
    options = ["-O1", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-Wl,-Bsymbolic"]
    subprocess.run(["gcc", *options, *flags, *sources, "-o", output], check=True)
    return ctypes.CDLL(str(output))


def scheme_library(folder, ring, level, columns):
    """One parameter set on the reference transforms. Its randombytes gives what `set_coins` sets."""
    dot = job(kernel=f"{ring}/ref", op="dot", shape=f"1x{columns}")
    write(folder, generated_sources(dot) | {"randombytes.c": _RANDOMBYTES})
    sources = [*(WHOLE / ring).glob("*.c"), *SPONGE, *dot.sources, *folder.glob("*.c")]
    define = f"-D{ring.upper().replace('-', '_')}={level}"
    return library(folder, sources, define, f"-I{folder}", f"-I{WHOLE / 'support' / 'include'}")


def set_coins(scheme, coins, status=0):
    ctypes.memmove((ctypes.c_uint8 * 64).in_dll(scheme, "coins"), coins, len(coins))
    ctypes.c_int.in_dll(scheme, "randombytes_status").value = status


def placed(data, offset=0):
    """A C array of these bytes, or of so many zeros, that starts `offset` bytes after an aligned address."""
    data = bytes(data)
    return (ctypes.c_uint8 * len(data)).from_buffer(bytearray(offset) + data, offset)


def polynomial(element, coefficients):
    """A C array of these coefficients, aligned as the schemes' `poly` is."""
    array = element * len(coefficients)
    room = ctypes.create_string_buffer(ctypes.sizeof(array) + 64)
    aligned = array.from_buffer(room, -ctypes.addressof(room) % 64)
    aligned[:] = coefficients
    return aligned
