"""Matches a parse to a map. No other stage matches names."""
