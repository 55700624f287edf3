"""T5 and T5+Graph, the learned systems of the RVS paper (its Section 5 and Appendix B)."""
