"""Collect descriptions as the RVS paper did (Section 3): people write, others follow, a reviewer checks."""
