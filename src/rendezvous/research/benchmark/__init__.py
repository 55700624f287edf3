"""The RVS benchmark: getting it, its baselines and human followers, and the paper's Table 5."""
