"""How well named areas hold addresses whose own tags were left out.

Usage: python benchmarks/areas.py MAP.rvmap...
"""

import sys
from dataclasses import replace

import numpy as np

from rendezvous.index.locality_tags import plain_code
from rendezvous.index.named_areas import NamedAreas
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.words import fold

RULED_OUT, FOLDS, SQUARE_M, APART_M = 0.05, 5, 500, 1000


def hidden_rows(area: MapArea, way: str, turn: int) -> np.ndarray:
    random = np.random.default_rng(0)
    if way == "squares":
        squares = np.floor(area.at.real / SQUARE_M) + 1j * np.floor(area.at.imag / SQUARE_M)
        distinct, square = np.unique(squares, return_inverse=True)
        return random.integers(FOLDS, size=len(distinct))[square] == turn
    if way == "a fifth":
        return random.integers(FOLDS, size=len(area.at)) == turn
    return random.integers(50, size=len(area.at)) != turn


def measure(area: MapArea, key: str, way: str) -> str:
    true, false, said = [], [], []
    plain = plain_code if key == "postcode" else fold
    for turn in range(FOLDS):
        is_hidden = hidden_rows(area, way, turn)
        left = {pair: rows[~is_hidden[rows]] for pair, rows in area.localities.items()}
        left = {pair: rows for pair, rows in left.items() if len(rows)}
        areas = NamedAreas(replace(area, read_localities=left.copy))
        tagged = {value: rows for (own, value), rows in area.localities.items() if own == key}
        others = area.at[np.concatenate(list(tagged.values()))][::20]
        for value, rows in tagged.items():
            at = area.at[rows[is_hidden[rows]]]
            found = areas.postcode(fold(value)) if key == "postcode" else areas.named(fold(value))
            if found is None or not len(at):
                continue
            true += found.holds(at).tolist()
            far = others[np.abs(others[:, None] - area.at[rows]).min(axis=1) > APART_M]
            if len(far):
                false += found.holds(np.resize(far, len(at))).tolist()
            answers = [areas.at(position)[key == "postcode"] for position in at[::5].tolist()]
            said += [answer and plain(answer) == plain(value) for answer in answers]
    true, false, given = np.array(true), np.array(false), [right for right in said if right is not None]
    shares = (true == 1, true < RULED_OUT, false < RULED_OUT, [right is not None for right in said], given)
    return " | ".join(f"{100 * np.mean(share):.1f}" if len(share) else "-" for share in shares)


def main() -> None:
    print("| Map | Tag | Left out | Holds fully | Ruled out | Ruled out 1 km away | `at` answers | Rightly |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    for path in sys.argv[1:]:
        area = MapArea.from_map(MapFile(path))
        for key in sorted({key for key, _ in area.localities} & {"city", "postcode"}):
            for way in ("a fifth", "squares", "all but 2%"):
                print(f"| {path} | {key} | {way} | {measure(area, key, way)} |")


if __name__ == "__main__":
    main()
