"""Finds, installs and calls outside programs."""
