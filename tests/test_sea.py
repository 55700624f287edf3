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

    def test_a_district_whose_own_shore_is_missing_is_land(self):
        box, coast = shapely.box(0, 0, 0.02, 0.02), shapely.LineString([(0.01, -1), (0.01, 1)])
        town = [shapely.LineString([(0.001, y / 2000), (0.009, y / 2000)]) for y in range(1, 39)]
        across = [shapely.LineString([(0.015, y), (0.019, y)]) for y in (0.010, 0.012)]
        sea = sea_in(box, [coast], town + across)
        assert not shapely.intersects(sea, across).any()
        assert not sea.contains(shapely.Point(0.017, 0.011))
        assert shapely.contains_xy(sea, [(0.012, 0.011), (0.017, 0.003)]).all()
