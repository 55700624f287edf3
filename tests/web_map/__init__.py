"""The web map in real Chromium, against a real server."""
