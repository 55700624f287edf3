"""OpenStreetMap import, the map file, streets and blocks."""
