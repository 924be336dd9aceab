"""C that lets a transform with one contract stand in for a transform with another."""
