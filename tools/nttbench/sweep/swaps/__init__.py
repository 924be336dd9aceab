"""The transforms of --ntt, and the whole schemes that have them swapped in."""
