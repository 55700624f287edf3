"""The sea that a coastline implies."""

import pytest
import shapely

from rendezvous.maps.sea import sea_in


class TestSea:
    BOX = shapely.box(0, 0, 1, 1)

    @pytest.mark.parametrize(
        ("coast", "sea"),
        [
            ([[(0.4, -1), (0.4, 2)]], shapely.box(0.4, 0, 1, 1)),
            ([[(0.4, 2), (0.4, -1)]], shapely.box(0, 0, 0.4, 1)),
            ([[(0.4, 0.1), (0.4, 0.5)], [(0.4, 0.5), (0.4, 0.9)]], shapely.box(0.4, 0, 1, 1)),
            ([shapely.box(0.2, 0.2, 0.5, 0.5).exterior.coords], BOX - shapely.box(0.2, 0.2, 0.5, 0.5)),
            ([[(3, 0), (3, 1)]], shapely.Polygon()),
        ],
        ids=["east", "west", "cut short", "island", "elsewhere"],
    )
    def test_the_sea_is_on_the_right_of_the_coast(self, coast, sea):
        found = sea_in(self.BOX, [shapely.LineString(line) for line in coast], [])
        assert found.symmetric_difference(sea).area == pytest.approx(0, abs=1e-6)

    def test_streets_are_never_flooded(self):
        coast, street = (
            shapely.LineString([(0.4, -1), (0.4, 2)]),
            shapely.LineString([(0.6, 0.5), (0.9, 0.5)]),
        )
        assert sea_in(self.BOX, [coast], [street]).is_empty
