"""A town with names that begin alike, and a node for the town itself."""

from towns import draw_town

DRAWING = """
+-------------------+-------------------+-------------------+
| c   j           l |  GGGGGGG          |                 d |
|                   |  GGGGGGG          |                   |
|   h             r |              t    |                   |
+-------------------+-------------------+-------------------+
|       a           | p                 |                   |
|   s               |           n       |                   |
|              u    |                 x |                 e |
+-------------------+-------------------+-------------------+
"""
ADDRESS = {"addr:street": "West 42nd Street", "addr:city": "Exton", "addr:postcode": "80331"}
PLACES = {
    "l": {"amenity": "library", "name": "Quillon Library", "name:de": "Quillon-Bücherei"}
    | ADDRESS
    | {"addr:housenumber": "7"},
    "h": ADDRESS | {"addr:housenumber": "1"},
    "j": {"amenity": "restaurant", "name": "Johnny Rockets"},
    "r": {"tourism": "attraction", "name": "Rockefeller Center", "wikipedia": "en:Rockefeller Center"},
    "x": {"shop": "gift", "name": "Rockefeller Gifts"},
    "p": {"amenity": "pharmacy", "name": "Halvard Pharmacy"},
    "u": {"shop": "shoes", "name": "Atmos"},
    "a": {"amenity": "atm"},
    "n": {"amenity": "bench"},
    "t": {"place": "town", "name": "Exton"},
    "G": {"leisure": "park", "name": "Tarragon Park"},
} | {letter: {"amenity": "cafe", "name": "Café Brewmont"} for letter in "cde"}


def draw(folder, origin=(48.0, 11.0)):
    rows = [
        "West 42nd Street",
        {"highway": "primary", "name": "Oak Street", "name:de": "Eichenstraße"},
        "Pine Street",
    ]
    return draw_town(folder / "exton.osm", DRAWING, PLACES, rows=rows, origin=origin)
