"""From an OpenStreetMap file to the stored tables of a map."""
