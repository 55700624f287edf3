"""Put a few places into a tile's index, without working out its other sites again."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from rendezvous.geo import Array
from rendezvous.maps.tile_index import PLACE, STREET, STREET_FIELDS, TileIndex


def spliced(old: TileIndex, new: TileIndex, ids: Collection[int]) -> TileIndex:
    """`old` without the places of these ids, and with all the places of `new`, an index of the same tile."""
    is_place = old.sites["kind"] == PLACE
    kept = np.flatnonzero(~(is_place & np.isin(old.sites["id"], list(ids))))
    added = np.flatnonzero(new.sites["kind"] == PLACE)
    fresh = new.sites[added]
    row_of = {name: row for row, name in old.street_labels}
    # The last is for -1, which is no street.
    street_rows = np.array([*(row_of[name] for _, name in new.street_labels), -1])
    for field in STREET_FIELDS:
        fresh[field] = street_rows[fresh[field]]

    # As in a build, the streets come first, and then the places in the order of their ids.
    sites = np.concatenate([old.sites[kept], fresh])
    kind = sites["kind"].astype(int)
    order = np.lexsort((np.where(kind == PLACE, sites["id"], 0), np.where(kind == STREET, -1, kind)))
    old_rows, new_rows = np.full(len(old.sites), -1), np.full(len(new.sites), -1)
    old_rows[kept], new_rows[added] = np.split(np.argsort(order), [len(kept)])
    return _joined(sites[order], (old, old_rows), (new, new_rows))


def _joined(sites: Array, *parts: tuple[TileIndex, Array]) -> TileIndex:
    """Each index comes with the new row of each of its sites, or -1."""
    edges, names, addresses, labels = [], [], [], []
    kinds: dict[str, list[int]] = defaultdict(list)
    localities: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, moves in parts:
        to: list[int] = moves.tolist()
        edges.append(index.edges[moves[index.edges["site"]] >= 0])
        edges[-1]["site"] = moves[edges[-1]["site"]]
        names += [(to[row], name, sort) for row, name, sort in index.names if to[row] >= 0]
        addresses += [(to[one[0]], *one[1:]) for one in index.addresses if to[one[0]] >= 0]
        lines = zip(
            moves[index.sites["kind"] == PLACE].tolist(), index.place_labels.splitlines(True), strict=True
        )
        labels += [(row, line) for row, line in lines if row >= 0]
        for kind, rows in index.kinds.items():
            kinds[kind] += [to[row] for row in rows if to[row] >= 0]
        for key, value, rows in index.locality_rows():
            localities[key, value] += [to[row] for row in rows if to[row] >= 0]
    streets = parts[0][0].street_labels
    every = np.concatenate(edges)
    rank = np.where(every["site"] < len(streets), 0, 1 + (every["half"] != 0) + every["is_outline"])
    return TileIndex(
        sites,
        every[np.lexsort((np.where(rank, every["site"], 0), rank))],
        sorted(names, key=lambda entry: max(entry[0], len(streets) - 1)),
        {kind: sorted(rows) for kind, rows in kinds.items() if rows},
        sorted(addresses, key=lambda entry: entry[0]),
        streets,
        b"".join(line for _, line in sorted(labels)),
        json.dumps(
            [(*key, sorted(rows)) for key, rows in localities.items() if rows], separators=(",", ":")
        ).encode(),
    )
