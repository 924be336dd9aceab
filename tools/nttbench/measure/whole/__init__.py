"""What only the measurement of a whole scheme needs."""
