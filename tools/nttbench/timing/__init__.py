"""The timing model: the cycles that a sequence of instructions takes, by a core's costs."""
