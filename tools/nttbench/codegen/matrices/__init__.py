"""Tuned `dot` and `matvec`."""
