"""What a part of a map holds, by name: places, streets, addresses and named areas."""
