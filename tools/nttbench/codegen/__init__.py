"""Writes source code: twiddle tables and tuned assembly."""
