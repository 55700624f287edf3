"""Other languages, read as the English that the parser and the network know."""
