"""The RVS paper's map graph, and its export."""
