"""Parses a description into tokens, distances and frames. It needs no map."""
