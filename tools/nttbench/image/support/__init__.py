"""What nttbench links in where a kernel lacks it."""
