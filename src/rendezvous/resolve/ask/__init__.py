"""Questions that split a posterior, and replies that weigh it."""
