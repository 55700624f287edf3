"""Shortest paths over straight segments in a plane."""

from __future__ import annotations

import math
from collections.abc import Iterable
from heapq import heapify, heappop, heappush

import numpy as np

from rendezvous.geo import Array

_OUTSIDE = -1


class SegmentNetwork:
    """Node `i` is at `node_at[i]`, and each row of `segments` joins two nodes both ways."""

    def __init__(self, node_at: Array, segments: Array) -> None:
        self._node_at = node_at
        tails, heads = np.concatenate([segments, segments[:, ::-1]]).T
        order = np.argsort(tails, kind="stable")
        # Views give plain numbers as quickly as lists do, in a quarter of the memory.
        self._first = np.searchsorted(tails[order], np.arange(len(node_at) + 1)).data
        self._heads = heads[order].data
        self._lengths_m = np.abs(node_at[heads] - node_at[tails])[order].data
        self.part = _parts(len(node_at), tails, heads)
        """For each node, a number that it shares with all the nodes that it can reach."""

    def shortest_path(
        self, starts: Iterable[tuple[int, float]], ends: Iterable[tuple[int, float]], goal: complex
    ) -> list[int]:
        """The nodes of the shortest way from any start to any end, by A*. There must be such a way.

        Each start has the distance already gone, and each end the distance left from it to `goal`.
        """
        left_m = dict(sorted(ends, key=lambda end: -end[1]))
        at = self._node_at.item
        waiting = [(gone_m + abs(at(node) - goal), gone_m, node, _OUTSIDE) for node, gone_m in starts]
        heapify(waiting)
        before: dict[int, int] = {}
        best_m: dict[int, float] = {}
        while _OUTSIDE not in before:
            _, gone_m, node, previous = heappop(waiting)
            if node in before:
                continue
            before[node] = previous
            if node in left_m:
                heappush(waiting, (gone_m + left_m[node], gone_m, _OUTSIDE, node))
            for edge in range(self._first[node], self._first[node + 1]) if node != _OUTSIDE else ():
                head, length_m = self._heads[edge], gone_m + self._lengths_m[edge]
                if length_m < best_m.get(head, math.inf):
                    best_m[head] = length_m
                    heappush(waiting, (length_m + abs(at(head) - goal), length_m, head, node))
        path = [before[_OUTSIDE]]
        while before[path[-1]] != _OUTSIDE:
            path.append(before[path[-1]])
        return path[::-1]


def _parts(count: int, tails: Array, heads: Array) -> Array:
    """Each part takes the lowest number among its neighbours, until no edge joins two parts."""
    part = np.arange(count)
    while (part[tails] != part[heads]).any():
        np.minimum.at(part, part[tails], part[heads])
        while (part != part[part]).any():
            part = part[part]
    return part
