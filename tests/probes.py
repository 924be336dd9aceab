"""A tiny correct NTT that first calls a piece of assembly: something to find in a profile or a leak check."""

from support import job

RING = "8,17,3"

# Constant time where mul and remu are, as on picorv32-im.
TRANSFORM = """\
#include "nttbench.h"
void probe(ntt_element *a);

void probed(ntt_element *a) {
    static const unsigned char roots[8] = {3, 14, 5, 12, 10, 7, 11, 6};
    volatile unsigned copy[8];
    probe(a);
    for (unsigned i = 0; i < 8; i++)
        copy[i] = a[i] + 17;
    for (unsigned i = 0; i < 8; i++) {
        unsigned sum = 0;
        for (unsigned j = 8; j--;)
            sum = (sum * roots[i] + copy[j]) % 17;
        a[i] = sum;
    }
}
"""
SECRET = "lw t0, 12(a0)\n"  # A probe reads the low bits of a[3] as its secret.
FIRST_LINE = 3  # of the probe's own text in probe.S


def probe_files(folder, assembly, transform=TRANSFORM):
    """`assembly` has one statement a line, and is the body of `probe`. a0 points to the input."""
    folder.mkdir(exist_ok=True)
    (folder / "probed.c").write_text(transform)
    (folder / "probe.S").write_text(f".globl probe\nprobe:\n{assembly.strip()}\n")
    return [folder / "probed.c", folder / "probe.S"]


def probed(folder, assembly, transform=TRANSFORM, **options):
    return job(ring=RING, source=probe_files(folder, assembly, transform), symbol="probed", edges="basic", **options)


def probed_arguments(folder, assembly, transform=TRANSFORM):
    sources = [word for path in probe_files(folder, assembly, transform) for word in ("--source", path)]
    return ["--core", "picorv32-im", "--ring", RING, "--symbol", "probed", "--edges", "basic", *sources]
