"""The HTTP API and the web map. Needs the `server` extra."""
