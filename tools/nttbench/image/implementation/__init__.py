"""Calls an implementation of a whole scheme: which function, with which arguments, and with what support."""
