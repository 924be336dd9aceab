"""The section that compares accelerators with each other, and with their papers."""
