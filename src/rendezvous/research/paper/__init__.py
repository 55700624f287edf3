"""The RVS paper's own systems and analyses."""
