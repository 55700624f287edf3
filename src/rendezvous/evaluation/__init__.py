"""Descriptions with known goals, the systems that answer them, and the metrics."""
