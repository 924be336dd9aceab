"""Arithmetic back ends for other libraries: what `export --for` writes."""
