"""Writes training text, with its answers, from any map."""
