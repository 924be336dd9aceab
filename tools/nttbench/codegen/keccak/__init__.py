"""Writes Keccak-f[1600] in assembly, tuned for a core."""
