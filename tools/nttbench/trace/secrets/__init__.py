"""The leak check of a whole scheme, which follows its secrets through a call."""
