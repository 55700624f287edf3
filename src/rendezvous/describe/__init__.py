"""A point to words. One grammar of `relations`, `clues` and `wording` serves two authors.

The `describer` words a given point plainly, for a person. The `writer` makes up varied texts to train on.
"""
