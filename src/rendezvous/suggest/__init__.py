"""Find places, streets, addresses and towns by the beginning of a name, or by nearness to a point."""
