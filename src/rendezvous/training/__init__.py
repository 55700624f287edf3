"""Fitting the scorer. This package needs the `train` extra."""
