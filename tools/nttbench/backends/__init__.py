"""Runs an image: on Verilated RTL, on Spike, on a Chipyard simulator, or on a board."""
