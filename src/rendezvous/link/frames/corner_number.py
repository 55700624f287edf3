"""A house number that names its corner: "Calle 15 # 12-34" is on Calle 15, 34 m on from Carrera 12."""

from __future__ import annotations

from rendezvous.index.area_index import AreaIndex
from rendezvous.index.houses import HousePosition
from rendezvous.index.streets import OTHER_NAME, Street
from rendezvous.text.house_numbers import HouseNumber
from rendezvous.text.language import read_data
from rendezvous.text.street_names import StreetName

_CROSSING_TYPES: dict[str, str] = read_data("street_names.toml")["addresses"]["crossing_types"]
# The numbers are seldom true metres. The radius that holds the house is this, and this share of them.
LEAST_SPREAD_M, SPREAD_SHARE = 35, 0.4
# The streets that show which way the numbers rise lie so many numbers and metres on, at most.
NEXT_STREETS, NEXT_M = (1, -1, 2, -2), 500
LONGEST_BLOCK_M = 200


def is_numbered_by_corners(name: StreetName) -> bool:
    return name.type in _CROSSING_TYPES and name.core[0].isdigit()


def from_corner(number: HouseNumber, street: Street, index: AreaIndex) -> list[HousePosition]:
    """Nothing, unless the street is of a type that is numbered so, and has that corner."""
    if not is_numbered_by_corners(street.name) or (metres := number.second) is None:
        return []
    houses = []
    for corner in _corners(street, number.first, number.suffix, index) if metres <= LONGEST_BLOCK_M else ():
        ways = (
            (other - corner) / abs(other - corner) * step / abs(step)
            for step in NEXT_STREETS
            for other in _corners(street, number.first + step, "", index)
            if 0 < abs(other - corner) < NEXT_M
        )
        way = next(ways, 0j)
        spread_m = LEAST_SPREAD_M + metres * (SPREAD_SHARE if way else 1)
        houses.append(HousePosition(corner + metres * way, spread_m, 1, "interpolated"))
    return houses


def _corners(street: Street, number: int, letter: str, index: AreaIndex) -> list[complex]:
    kind = _CROSSING_TYPES[street.name.type]
    fits = index.streets.match(StreetName((str(number), *filter(None, [letter])), kind, is_type_first=True))
    roads = {row: 1.0 for cross, fit in fits.items() if fit >= OTHER_NAME for row in cross.rows}
    rows = index.gazetteer.crossing_rows(dict.fromkeys(street.rows, 1.0), roads)
    return [index.area.at.item(row) for row in rows]
