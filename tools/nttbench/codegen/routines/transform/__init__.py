"""The passes of a transform: their butterflies, their costs and their code."""
