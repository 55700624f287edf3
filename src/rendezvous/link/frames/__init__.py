"""Finds each frame of a parse on a map. A frame proposes points; it never decides."""
