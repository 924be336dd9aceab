"""Kernels: their records, the keys of a kernel.toml, and how one becomes the other."""
