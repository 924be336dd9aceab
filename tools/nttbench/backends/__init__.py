"""Runs an image: on Verilated RTL, on Spike, or on a Chipyard simulator."""
