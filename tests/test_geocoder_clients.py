"""Photon's and Nominatim's routes, as their own clients use them."""

import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import geopandas
import pytest
import suggestion_town
from browsers import browser  # noqa: F401
from geopy.geocoders import Nominatim, Photon
from playwright.sync_api import expect
from servers import refused, serving

from rendezvous.geo import distance_m

MODULES = Path(__file__).parent / "clients" / "node_modules"


@pytest.fixture(scope="module")
def town(folder):
    return suggestion_town.draw(folder)


@pytest.fixture(scope="module")
def site():
    """The address of another site, whose page has a Leaflet map."""
    handler = partial(SimpleHTTPRequestHandler, directory=MODULES.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as pages:
        threading.Thread(target=pages.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{pages.server_port}"
        pages.shutdown()


@pytest.fixture(scope="module")
def server(folder, town, site):
    with serving(folder, "--map", town.path, "--allow-origin", site) as server:
        yield server


@pytest.fixture(scope="module")
def settings(server):
    return {
        "domain": server.base_url.netloc.decode(),
        "scheme": "http",
        "timeout": 60,
        "proxies": {},
        "user_agent": "tests",
    }


@pytest.fixture(scope="module")
def nominatim(settings):
    return Nominatim(**settings)


def properties(server, path, **query):
    return [one["properties"] for one in server.get(path, params=query).raise_for_status().json()["features"]]


def names(*arguments, **query):
    return [one["name"] for one in properties(*arguments, **query)]


def is_at(location, point):
    return distance_m((location.latitude, location.longitude), point) < 5


class TestPhoton:
    @pytest.mark.parametrize("centre", [{}, {"lat": 51.5, "lon": -0.1}, {"lat": 48, "lon": 371}])
    def test_the_centre_of_a_map_is_only_a_bias(self, server, centre):
        assert names(server, "/api", q="rockef", **centre) == ["Rockefeller Center", "Rockefeller Gifts"]
        assert (
            names(server, "/api", q="the pharmacy south of Tarragon Park", **centre)[0] == "Halvard Pharmacy"
        )

    def test_a_kind_of_place_comes_before_a_name_that_it_begins(self, server, town):
        assert properties(server, "/api", q="atm", **town.at("s")._asdict())[0]["osm_value"] == "atm"

    @pytest.mark.parametrize("text", ["Rockefeller Sushi Palace", "Oak Street, Chicago", "99999 Oak Street"])
    def test_a_guess_is_not_listed(self, server, text):
        assert names(server, "/api", q=text) == []
        assert server.get("/search", params={"q": text}).json() == []

    @pytest.mark.parametrize(
        ("path", "query"),
        [
            ("/api", {"q": "7 West 42nd Street"}),
            ("/api", {"q": "7 W 42"}),
            ("/api", {"q": "the library north of Rockefeller Center"}),
            (
                "/structured",
                {"housenumber": "7", "street": "W 42nd St", "city": "Exton", "countrycode": "DE"},
            ),
        ],
    )
    def test_a_house_has_its_number_postcode_and_city(self, server, path, query):
        expected = {"housenumber": "7", "street": "West 42nd Street", "postcode": "80331", "city": "Exton"}
        assert properties(server, path, **query)[0].items() >= (expected | {"countrycode": "DE"}).items()

    @pytest.mark.parametrize("text", ["3 West 42nd Street", "West 42nd Street 3"])
    def test_a_number_that_the_map_lacks_is_a_house_too(self, server, text):
        (found,) = properties(server, "/api", q=text, limit=1)
        assert (found["type"], found["housenumber"], found["city"]) == ("house", "3", "Exton")

    def test_streets_towns_and_parks_have_their_types_tags_and_extents(self, server, town):
        street, city, park = (
            properties(server, "/api", q=q)[0] for q in ("Oak Street", "Exton", "Tarragon Park")
        )
        assert [street[key] for key in ("type", "osm_type", "osm_key", "osm_value")] == [
            "street",
            "W",
            "highway",
            "primary",
        ]
        assert (city["type"], city["osm_value"]) == ("city", "town")
        assert street["extent"][::2] == pytest.approx([town.point(4, 0).lon, town.point(4, 60).lon], abs=1e-4)
        west, north, east, south = park["extent"]
        assert west < town.at("G").lon < east and south < town.at("G").lat < north

    @pytest.mark.parametrize("text", ["oak s", "Oak Street", "Oak Street and Baker Avenue"])
    def test_filters(self, server, text):
        for keeps, drops in [
            ("osm_tag=highway", "osm_tag=!highway"),
            ("layer=street", "layer=house"),
            ("countrycode=de", "countrycode=FR"),
        ]:
            kept, dropped = (server.get(f"/api?q={text}&{one}").json()["features"] for one in (keeps, drops))
            assert (bool(kept), dropped) == (True, [])

    def test_a_street_in_a_town_is_that_street_alone(self, server):
        assert names(server, "/structured", street="Oak St", city="Exton") == ["Oak Street"]

    def test_a_shop_is_no_answer_to_a_town(self, server):
        assert [names(server, "/structured", city=name) for name in ("Exton", "Atmos")] == [["Exton"], []]

    def test_names_follow_the_language(self, server):
        assert names(server, "/api", q="quill", lang="de") == ["Quillon-Bücherei"]

    def test_reverse_takes_filters_and_a_radius(self, server, town):
        at = town.at("s")._asdict()
        assert names(server, "/reverse", **at, osm_tag="amenity:pharmacy") == ["Halvard Pharmacy"]
        assert names(server, "/reverse", **at, osm_tag="amenity:pharmacy", radius=0.1) == []
        assert names(server, "/reverse", **at, osm_tag="amenity:bench") == ["bench"]
        assert names(server, "/reverse", **at, layer="city") == ["Exton"]
        assert names(server, "/reverse", **at, radius=0.01) == []
        assert len(names(server, "/reverse", **at, limit=3)) == 3


class TestNominatim:
    def test_geopy_finds_a_place_with_its_address(self, nominatim, town):
        found = nominatim.geocode("Quillon Library", addressdetails=True)
        assert is_at(found, town.at("l"))
        assert found.address == "Quillon Library, 7, West 42nd Street, Exton, 80331, Germany"
        assert (
            found.raw["address"].items()
            >= {"house_number": "7", "road": "West 42nd Street", "country_code": "de"}.items()
        )
        assert (found.raw["class"], found.raw["type"], found.raw["osm_type"]) == (
            "amenity",
            "library",
            "node",
        )
        south, north, west, east = map(float, found.raw["boundingbox"])
        assert south < found.latitude < north and west < found.longitude < east

    def test_a_structured_query(self, nominatim, town):
        query = {"street": "1 W 42nd St", "city": "Exton", "postalcode": "80331", "country": "Germany"}
        assert is_at(nominatim.geocode(query), town.at("h"))
        assert nominatim.geocode(query | {"country": "France"}) is None
        assert is_at(nominatim.geocode({"city": "Exton", "country": "Germany"}), town.at("t"))
        assert nominatim.geocode({"city": "Atmos"}) is None

    def test_a_viewbox_prefers_and_bounded_restricts(self, nominatim, town):
        ask = partial(
            nominatim.geocode,
            "Cafe Brewmont",
            viewbox=[town.point(8, 45), town.point(5, 60)],
            exactly_one=False,
            limit=5,
        )
        assert is_at(ask()[0], town.at("e"))
        assert (len(ask()), len(ask(limit=2)), len(ask(bounded=True))) == (3, 2, 1)
        assert ask(viewbox=[(1, 1), (2, 2)], bounded=True) is None

    def test_an_unfinished_name_is_no_match(self, nominatim):
        assert nominatim.geocode("Quil") is None

    def test_the_language_comes_from_the_query_or_the_header(self, nominatim, server):
        assert nominatim.geocode("Oak Street", language="de").raw["name"] == "Eichenstraße"
        headers = {"Accept-Language": "fr;q=0.2, de-AT;q=0.9"}
        assert (
            server.get("/search?q=Quillon+Library", headers=headers).json()[0]["name"] == "Quillon-Bücherei"
        )

    def test_reverse_follows_the_zoom(self, nominatim, town):
        found = [nominatim.reverse(town.at("l"), zoom=zoom).raw["name"] for zoom in (18, 16, 10, 3)]
        assert found == ["Quillon Library", "West 42nd Street", "Exton", "Germany"]
        assert nominatim.reverse(town.at("h")).address.startswith("1, West 42nd Street, Exton")
        # It has no address of its own, and the town has no outline.
        assert nominatim.reverse(town.at("j"), zoom=10).raw["name"] == "Exton"
        assert nominatim.reverse((1, 1)) is None

    @pytest.mark.parametrize("path", ["/nominatim/search?q=Atmos", "/nominatim/reverse?lat={}&lon={}"])
    def test_the_other_formats(self, server, town, path):
        v2, geojson = (
            server.get(f"{path.format(*town.at('u'))}&format={name}").json() for name in ("jsonv2", "geojson")
        )
        assert (v2[0] if "search" in path else v2)["category"] == "shop"
        table = geopandas.GeoDataFrame.from_features(geojson)
        assert table.name.tolist() == ["Atmos"]
        assert distance_m((table.geometry.y[0], table.geometry.x[0]), town.at("u")) < 1

    @pytest.mark.parametrize(
        ("query", "cause"),
        [
            ("", "nothing to search"),
            ("q=a&city=b", "either q"),
            ("q=a&format=xml", "jsonv2"),
            ("q=a&viewbox=1,nan,2,3", "viewbox"),
        ],
    )
    def test_a_bad_query_names_the_cause(self, server, query, cause):
        assert cause in refused(server.get(f"/search?{query}"))


@pytest.mark.parametrize("provider", [Photon, Nominatim])
def test_geopandas_geocodes_both_ways(provider, settings, town):
    table = geopandas.tools.geocode(["Halvard Pharmacy", "qwxz vbnm"], provider=provider, **settings)
    assert distance_m((table.geometry.y[0], table.geometry[0].x), town.at("p")) < 5
    assert table.geometry[1].is_empty
    back = geopandas.tools.reverse_geocode(table.geometry[:1], provider=provider, **settings)
    assert back.address[0].startswith("Halvard Pharmacy")


@pytest.mark.parametrize(
    ("geocoder", "text"),
    [
        ("photon({serviceUrl: url + 'api/', reverseUrl: url + 'reverse/'})", "quill"),
        ("nominatim({serviceUrl: url})", "the library north of Rockefeller Center"),
    ],
    ids=["photon", "nominatim"],
)
def test_leaflets_search_box_finds_a_place_from_afar(browser, server, site, town, geocoder, text):  # noqa: F811
    if not MODULES.exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Leaflet is not installed: run `npm install` in tests/clients")
    with browser.new_page() as page:
        page.goto(f"{site}/leaflet.html")
        page.evaluate(f"url => addSearchBox(L.Control.Geocoder.{geocoder}, {text!r})", server.url)
        page.get_by_role("searchbox").press("Enter")
        expect(page.locator(".leaflet-popup")).to_contain_text("West 42nd Street")
        page.wait_for_function(
            "([lat, lon]) => map.getCenter().distanceTo([lat, lon]) < 20", arg=list(town.at("l"))
        )
        back = page.evaluate(
            "([lat, lng]) => geocoder.reverse({lat, lng}, 256 * 2 ** 18)", list(town.at("p"))
        )
        assert back[0]["name"].startswith("Halvard Pharmacy")


def test_the_web_maps_box_suggests_names(browser, server):  # noqa: F811
    with browser.new_page() as page:
        page.goto(server.url)
        box, options = page.get_by_label("Description"), page.locator("#suggestions li")
        expect(page.locator("#map canvas")).to_be_visible()
        box.fill("rockef")
        expect(options).to_contain_text(["Rockefeller Center", "Rockefeller Gifts"])
        for key in ("ArrowDown", "ArrowDown", "Enter"):
            box.press(key)
        expect(page.locator("#answer")).to_contain_text("Rockefeller Gifts")
        expect(options).to_have_count(0)
