"""Ops of other kernels, linked into the image of a whole scheme."""
