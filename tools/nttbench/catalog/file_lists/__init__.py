"""Verilator's -f file lists, as FuseSoC and the cores' own flows write them."""
