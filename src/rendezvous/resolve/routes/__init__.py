"""Follow turn-by-turn directions over the streets."""
