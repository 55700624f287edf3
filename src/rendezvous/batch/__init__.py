"""Many descriptions at once: lists, DataFrames and files."""
