"""Tokens, vocabulary and mentions: what a description says, tied to the map."""
