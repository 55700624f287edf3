"""The HTTP API of a real server on loopback."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from geopy.exc import GeocoderQueryError
from geopy.geocoders import Photon
from hypothesis import given
from hypothesis import strategies as st
from openlocationcode import openlocationcode
from servers import point, refused, serving

from rendezvous import Locator
from rendezvous.geo import distance_m

FRIEND = "https://dispatch.example"


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


@pytest.fixture(scope="module")
def server(folder, town, far_town):
    with serving(folder, "--map", town.path, "--map", far_town.path, "--allow-origin", FRIEND) as server:
        yield server


@pytest.fixture(scope="module")
def photon(server):
    return Photon(domain=server.base_url.netloc.decode(), scheme="http", timeout=60, proxies={})


class TestLocate:
    def test_32_clients_at_once_get_the_answers_of_the_library(self, server, locator, town):
        texts = ["Quillon Library", "the cafe north of Zentro Bank", "Oak Street and Baker Avenue", "qwxz"]
        questions = [(text, town.point(row, 30)) for text in texts for row in range(8)]
        expected = [locator.locate(text, start=start).to_dict() for text, start in questions]
        assert len({point(answer) for answer in expected}) >= 4

        with ThreadPoolExecutor(32) as clients:
            answers = clients.map(lambda asked: server.locate(asked[0], start=asked[1]), questions * 3)
            assert list(answers) == expected * 3

    @pytest.mark.parametrize("start", ["47.999, 11.001", "geo:47.999,11.001", {"lat": 47.999, "lon": 11.001}])
    def test_a_start_is_read_in_any_form(self, server, locator, start):
        assert server.locate("a cafe", start=start) == locator.locate("a cafe", (47.999, 11.001)).to_dict()

    def test_a_short_plus_code_is_completed_from_the_map_that_holds_it(self, server, locator, far_town):
        code = openlocationcode.encode(47.999, 11.001)
        assert server.locate("a cafe", start=code[4:]) == locator.locate("a cafe", code).to_dict()
        far = openlocationcode.encode(*far_town.at("l"))
        assert server.describe(far[4:]) == server.describe(far)
        assert "no map" in refused(server.post("/v1/locate", json={"text": "a cafe", "start": "GGGG+GG"}))

    def test_the_options_reach_the_locator(self, server, town):
        assert [len(server.locate("Brewmont", map="exton", top=top)["alternatives"]) for top in (1, 2)] == [
            1,
            2,
        ]
        near = server.locate("Brewmont", start=town.at("s"), radius_m=250)
        found = [near, *near["alternatives"]]
        assert max(distance_m(point(one), town.at("s")) for one in found) <= 250

    @pytest.mark.parametrize(
        ("body", "cause"),
        [
            ("{}", "text: field required"),
            ('{"text": " "}', "empty"),
            ('{"text": 7}', "text:"),
            (json.dumps({"text": "\N{HOT BEVERAGE}" * 5001}), "5,000"),
            ('{"text": "a cafe", "strat": [48, 11]}', "strat: no such field"),
            ('{"text": "a cafe", "\\ud800": 1}', "JSON object"),
            ('{"text": "a cafe", "start": [48]}', "start:"),
            ('{"text": "a cafe", "start": 48}', "start:"),
            ('{"text": "a cafe", "start": [NaN, 11]}', "start:"),
            ('{"text": "a cafe", "start": {"lat": 48}}', "start:"),
            ('{"text": "a cafe", "start": [11, 48]}', "swapped"),
            ('{"text": "a cafe", "start": [0, 0]}', "exton is around 48.00,11.01"),
            ('{"text": "a cafe", "radius_m": 1e9}', "radius_m:"),
            ('{"text": "a cafe", "top": 1000}', "top:"),
            ('{"text": "a cafe", "map": "atlantis"}', "exton, farville"),
            ('["a cafe"]', "JSON object"),
            ("a cafe", "not JSON"),
            ("[" * 30_000, "body"),
        ],
        ids=lambda value: value[:40],
    )
    def test_bad_input_is_a_400_that_names_the_cause(self, server, body, cause):
        response = server.post("/v1/locate", content=body, headers={"Content-Type": "application/json"})
        assert cause in refused(response)

    def test_a_form_is_told_to_send_json(self, server):
        assert "Content-Type: application/json" in refused(server.post("/v1/locate", data={"text": "a cafe"}))

    @pytest.mark.parametrize("send", [bytes, lambda body: iter([body])], ids=["sized", "chunked"])
    def test_a_large_body_is_refused(self, server, send):
        body = json.dumps({"text": "Quillon Library"}).encode() + b" " * 70_000
        response = server.post("/v1/locate", content=send(body), headers={"Content-Type": "application/json"})
        assert response.status_code == 413

    def test_the_longest_description_fits_however_it_is_escaped(self, server):
        body = json.dumps({"text": "\N{SLICE OF PIZZA}" * 5000})
        response = server.post("/v1/locate", content=body, headers={"Content-Type": "application/json"})
        assert response.json()["status"] == "not_found"

    @given(
        st.fixed_dictionaries(
            {"text": st.text(st.characters(exclude_categories=())) | st.just("the cafe")},
            optional=dict.fromkeys(
                ("start", "radius_m", "top", "map"),
                st.recursive(st.none() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3),
            ),
        )
    )
    def test_no_body_makes_the_server_fail(self, server, body):
        headers = {"Content-Type": "application/json"}
        assert server.post("/v1/locate", content=json.dumps(body), headers=headers).status_code in (200, 400)

    def test_the_schema_has_the_answer_and_no_422(self, server, locator):
        schema = server.get("/openapi.json").json()
        assert set(schema["paths"]) == {
            *("/v1/locate", "/v1/describe", "/status", "/api", "/structured", "/reverse"),
            *("/search", "/nominatim/search", "/nominatim/reverse"),
        }
        assert set(schema["paths"]["/v1/locate"]["post"]["responses"]) == {"200", "4XX"}
        fields = schema["components"]["schemas"]["Answer"]["properties"]
        assert list(fields) == list(locator.locate("a cafe").to_dict())
        assert set(schema["components"]["schemas"]["Description"]["properties"]) == {
            *fields,
            "text",
            "error_m",
        }


class TestDescribe:
    def test_clients_at_once_get_the_descriptions_of_the_library(self, server, locator, town):
        questions = [(town.at(letter), start) for letter in "cdls" for start in (None, town.at("e"))]
        expected = [locator.describe(*question).to_dict() for question in questions]
        assert len({description["text"] for description in expected}) == 8
        with ThreadPoolExecutor(8) as clients:
            assert (
                list(clients.map(lambda asked: server.describe(asked[0], start=asked[1]), questions))
                == expected
            )

    def test_it_writes_in_the_language_asked_for(self, server, town):
        description = server.describe(town.at("l"), language="it")
        assert (description["text"][:10], description["language"]) == ("Ci vediamo", "it")
        assert "no language 'fi'" in refused(
            server.post("/v1/describe", json={"at": [48, 11], "language": "fi"})
        )

    def test_the_point_picks_the_map_and_has_two_names(self, server, far_town):
        description = server.describe("{}, {}".format(*far_town.at("l")))
        assert description["text"].startswith("Meet me at the Orlop Theatre")
        assert server.post("/v1/describe", json={"point": far_town.at("l")._asdict()}).json() == description

    @pytest.mark.parametrize(
        ("body", "cause"),
        [
            ({}, "at: field required"),
            ({"lat": 48, "lon": 11}, "lat: no such field; the fields are at, start, map"),
            ({"at": "here"}, "at:"),
            ({"at": [11, 48]}, "the point is on no map, but is on exton when swapped"),
            ({"at": [48, 11], "start": [0, 0]}, "the start 0.00000, 0.00000 is off the map"),
            ({"at": [48, 11], "map": "farville"}, "the point 48.00000, 11.00000 is off the map"),
            ([48, 11], '{"at": "..."}'),
        ],
    )
    def test_bad_input_is_a_400_that_names_the_cause(self, server, body, cause):
        assert cause in refused(server.post("/v1/describe", json=body))


class TestSeveralMaps:
    def test_the_start_picks_the_map(self, server, town, far_town):
        for own in (town, far_town):
            assert distance_m(point(server.locate("Zentro Bank", start=own.at("s"))), own.at("b")) < 5

    def test_with_no_start_the_map_that_has_the_name_answers(self, server, far_town):
        answer = server.locate("Orlop Theatre")
        assert answer["status"] == "located"
        assert distance_m(point(answer), far_town.at("l")) < 5

    def test_a_name_on_two_maps_is_ambiguous_until_one_is_named(self, server, town, far_town):
        answer = server.locate("Zentro Bank")
        rival = answer["alternatives"][0]
        assert answer["status"] == "ambiguous"
        assert "exton" in answer["message"]
        assert "farville" in answer["message"]
        assert answer["confidence"] + rival["confidence"] <= 1.001
        assert {round(answer["lat"]), round(rival["lat"])} == {48, -17}
        assert distance_m(point(server.locate("Zentro Bank", map="farville")), far_town.at("b")) < 5
        assert distance_m(point(server.locate("Zentro Bank", map="exton")), town.at("b")) < 5

    def test_a_name_that_is_unique_on_one_map_and_common_on_another_is_ambiguous(self, server):
        assert server.locate("Brewmont", map="farville")["status"] == "located"
        assert server.locate("Brewmont")["status"] == "ambiguous"

    def test_coordinates_in_the_text_pick_the_map(self, server, far_town):
        lat, lon = far_town.at("s")
        assert distance_m(point(server.locate(f"I am at {lat:.5f}, {lon:.5f}")), (lat, lon)) < 5

    def test_status_names_the_maps_and_the_model(self, server, locator, folder):
        response = server.get("/status")
        status = response.json()
        assert status["status"] == "ok"
        assert [(one["name"], one["source"]) for one in status["maps"]] == [
            ("exton", "exton.osm"),
            ("farville", "farville.osm"),
        ]
        assert status["maps"][0]["sha256"] == locator.map.sha256
        assert status["model"]["sha256"] == locator.model_sha256
        assert str(folder) not in response.text


class TestPhoton:
    def test_geopy_finds_a_place_with_its_address(self, photon, town):
        found = photon.geocode("Quillon Library", location_bias=town.at("s"), language="en")
        properties = found.raw["properties"]
        expected = {"name": "Quillon Library", "housenumber": "7", "street": "Elm Street", "city": "Exton"}
        expected |= {"postcode": "012", "osm_type": "N", "osm_key": "amenity", "osm_value": "library"}
        assert distance_m((found.latitude, found.longitude), town.at("l")) < 5
        assert found.address.startswith("Quillon Library, 7, Elm Street")
        assert properties.items() >= (expected | {"status": "located"}).items()
        assert f'<node id="{properties["osm_id"]:d}"' in town.path.read_text("utf-8")

    def test_a_corner_has_a_name_and_no_osm_id(self, photon, town):
        found = photon.geocode("corner of Oak Street and Clark Avenue", location_bias=town.at("s"))
        assert distance_m((found.latitude, found.longitude), town.point(4, 40)) < 5
        assert set(found.raw["properties"]["name"].split(" & ")) == {"Oak Street", "Clark Avenue"}
        assert "osm_id" not in found.raw["properties"]

    def test_branches_come_nearest_first_up_to_the_limit(self, photon, town):
        found = photon.geocode("Brewmont", location_bias=town.at("s"), exactly_one=False, limit=2)
        assert len(found) == 2
        assert distance_m(tuple(found[0].point)[:2], town.at("c")) < 5

    def test_nothing_found_is_none(self, photon):
        assert photon.geocode("qwxz vbnm") is None

    def test_a_box_keeps_what_is_inside_it(self, photon, town):
        found = photon.geocode("Brewmont", bbox=[town.point(8, 45), town.point(5, 60)], exactly_one=False)
        assert distance_m(tuple(found[0].point)[:2], town.at("e")) < 5
        assert all(one.latitude < town.point(5, 60).lat for one in found)
        assert photon.geocode("Brewmont", bbox=[(10, 10), (11, 11)]) is None

    @pytest.mark.parametrize(
        ("tags", "is_kept"),
        [
            ("amenity", True),
            ("amenity:library", True),
            (":library", True),
            (["shop", "amenity:library"], True),
            ("!shop", True),
            ("amenity:!cafe", True),
            ("shop", False),
            ("!amenity", False),
            ("!amenity:library", False),
            (":!library", False),
            ("amenity:!library", False),
            ("shop:!bakery", False),
        ],
    )
    def test_tags_filter_the_results(self, photon, tags, is_kept):
        found = photon.geocode("Quillon Library", osm_tag=tags)
        assert (found is not None and found.raw["properties"]["name"] == "Quillon Library") == is_kept

    def test_geopy_reads_bad_input_as_a_query_error(self, photon):
        with pytest.raises(GeocoderQueryError):
            photon.geocode("")

    @pytest.mark.parametrize(
        ("query", "cause"),
        [
            ("lat=48&lon=11", "q: field required"),
            ("q=cafe&lat=48", "both lat and lon"),
            ("q=cafe&lat=north&lon=11", "lat:"),
            ("q=cafe&lat=nan&lon=11", "lat:"),
            ("q=cafe&limit=0", "limit:"),
            ("q=cafe&bbox=1,2,3", "box"),
        ],
    )
    def test_a_bad_query_names_the_cause(self, server, query, cause):
        assert cause in refused(server.get(f"/api?{query}"))

    def test_geopy_reverses_a_place_to_its_address_and_a_description_that_leads_back(self, photon, town):
        found = photon.reverse(town.at("l"), language="en", limit=3)
        properties = found.raw["properties"]
        assert found.address.startswith("Quillon Library, 7, Elm Street")
        assert (properties["osm_type"], properties["status"]) == ("N", "located")
        assert distance_m(tuple(photon.geocode(properties["description"]).point)[:2], town.at("l")) < 5

    @pytest.mark.parametrize(
        ("lang", "opening"),
        [("es", "Nos vemos"), ("de-AT", "Wir treffen"), ("fi", "Meet me"), ("default", "Meet me")],
    )
    def test_a_reverse_is_described_in_its_language_or_else_in_english(self, photon, town, lang, opening):
        assert (
            photon.reverse(town.at("l"), language=lang).raw["properties"]["description"].startswith(opening)
        )

    def test_geopy_reverses_a_bare_point_and_finds_nothing_off_the_map(self, photon, town):
        found = photon.reverse(town.point(3.7, 38))
        assert (found.latitude, found.longitude) == town.point(3.7, 38)
        assert found.raw["properties"]["name"] == "Oak Street & Clark Avenue"
        assert "Oak Street" in found.raw["properties"]["description"]
        assert photon.reverse((1, 1)) is None

    @pytest.mark.parametrize(("query", "cause"), [("lat=48", "lon: field required"), ("lat=91&lon=11", "91")])
    def test_a_bad_reverse_query_names_the_cause(self, server, query, cause):
        assert cause in refused(server.get(f"/reverse?{query}"))

    def test_photons_other_parameters_change_nothing(self, server):
        plain = server.get("/api?q=Quillon+Library").json()
        assert plain["features"]
        assert server.get("/api/?q=Quillon+Library&lang=de&zoom=14&location_bias_scale=0.2").json() == plain


class TestPrivacy:
    def test_the_log_has_no_description_or_coordinate(self, server):
        server.locate("Quillon Library", start=[47.9991, 11.0012])
        server.get("/api?q=Quillon+Library&lat=47.9991&lon=11.0012").raise_for_status()
        refused(server.get("/api?q=Quillon+Library&lat=47.9991"))
        assert server.log == f"Serving exton, farville at {server.url} until Ctrl+C\n"

    def test_answers_are_not_cached(self, server):
        assert server.get("/api?q=cafe").headers["Cache-Control"] == "no-store"

    def test_only_an_allowed_site_may_read_answers(self, server):
        def permission(origin):
            asking = {
                "Access-Control-Request-Method": "POST",
                "Access-Control-Request-Headers": "content-type",
            }
            response = server.options("/v1/locate", headers={"Origin": origin} | asking)
            return response.headers.get("Access-Control-Allow-Origin")

        assert (permission(FRIEND), permission("https://other.example")) == (FRIEND, None)
