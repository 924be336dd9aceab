"""What a call must compute: its buffers, the inputs to try, and the check of its outputs."""
