"""The HTTP side of a study. These routes serve its own pages, and may change with them."""
