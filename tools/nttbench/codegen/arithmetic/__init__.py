"""The ways to multiply mod q, each with the ranges in which it is right."""
