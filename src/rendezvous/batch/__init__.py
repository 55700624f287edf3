"""Many descriptions at once: lists, DataFrames and files.

Nothing is imported here, because `locator` uses `rows` while `job` and `workers` use `locator`.
"""
