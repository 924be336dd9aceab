"""The mathematics: rings, what a kernel must compute in them, and inputs that test it."""
