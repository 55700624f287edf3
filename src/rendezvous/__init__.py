"""An offline geocoder for the way people really say where they are."""
