"""What a study keeps from whom: goals, names, maps and other people's pages."""

import json

from servers import refused
from studies import Person, blank, clock, done, goal_of, ok, site, token_in, town

from rendezvous.geo import distance_m

# Fixtures, which pytest finds by name.
__all__ = ["blank", "clock", "site", "town"]


def test_what_a_follower_is_sent_does_not_depend_on_the_goal_or_on_the_pin(site):
    writer = site.qualified()
    writer.write()
    writer.write()
    followers = [site.follower() for _ in range(3)]
    visits = [follower.visit() for follower in followers]
    tasks = [visit["task"] for visit in visits]
    assert len({goal_of(site.path, task["key"]) for task in tasks}) == 2
    assert all(task.keys() == {"key", "kind", "text", "start"} for task in tasks)
    assert all(task["start"].keys() == {"lat", "lon"} for task in tasks)

    def impersonal(visit):
        return visit | {"task": None, "you": visit["you"] | {"pseudonym": None}}

    assert impersonal(visits[0]) == impersonal(visits[2])
    maps = [follower.tiles(task) for follower, task in zip(followers, tasks, strict=True)]
    assert maps[0] == maps[2]
    assert {"Quillon Library", "Kofoo"} <= {feature["properties"].get("name") for feature in maps[0]}

    hit, miss = followers[0].pinning(tasks[0], 0), followers[1].pinning(tasks[1], 2100)
    assert (ok(hit), hit.headers) == (ok(miss), miss.headers)
    assert impersonal(followers[0].visit()) == impersonal(followers[1].visit())


def test_a_writer_is_sent_no_name_from_within_200_m_of_the_goal(site, town):
    names = {
        "l": "Quillon",
        "b": "Zentro",
        "p": "Halvard",
        "r": "Kofoo",
        "w": "Orlop",
        "x": "Vexillum",
        "e": "Fryzo",
    }
    # A name is withheld if either branch of a chain is near, or any part of a park.
    spots = {name: [town.at(letter)] for letter, name in names.items()} | {
        "Brewmont": [town.at("c"), town.at("d")],
        "Tarragon": [town.point(row, column) for row in (0.6, 1, 2, 2.4) for column in (22.6, 26, 29.4)],
    }
    writer, withheld, shown = site.trainee(), set(), set()
    for _ in range(12):
        visit = writer.visit()
        task, tiles = visit["task"], writer.tiles(visit["task"])
        sent = json.dumps([visit, tiles])
        for name, points in spots.items():
            away_m = min(distance_m(point, goal_of(site.path, task["key"])) for point in points)
            if abs(away_m - 200) > 5:
                assert (name in sent) == (away_m > 200), name
                (shown if name in sent else withheld).add(name)
        assert "osm_id" not in sent
        assert "Oak Street" in sent
        assert {"cuisine": "korean"} in [feature["properties"].get("tags") for feature in tiles]
        ok(writer.post("skip", task))
    assert withheld == shown == spots.keys()


def test_a_writer_has_no_other_map(site):
    person = site.invite()
    practised = [person.pin() for _ in range(3)]
    (tile, *_) = ok(
        site.client.get(f"/web/maps/{person.task()['key']}/view?west=10&south=47&east=12&north=49")
    )
    for name in (practised[-1]["key"], "town", person.token):
        assert "closed" in refused(site.client.get(f"/web/maps/{name}/{tile}"), 404)
    assert "no such tile" in refused(site.client.get(f"/web/maps/{person.task()['key']}/full/{10**30}"), 404)
    for path in ("/web/maps", "/api?q=cafe", "/reverse?lat=48&lon=11", "/status", "/openapi.json"):
        assert site.client.get(path).status_code == 404


def test_a_link_opens_only_its_own_pages_until_it_is_replaced_or_revoked(site):
    person = site.invite()
    for act in ("progress", "description", "verdict"):
        for secret in ("", person.token):
            response = site.post(act, secret=secret, description=1, revision=0, is_good=True)
            assert "secret" in refused(response, 403)
    assert "link" in refused(Person(site, "", person.token[:-1] + "\ud83d").post("next"), 403)
    stored = site.path.read_bytes()
    assert person.token.encode() not in stored
    assert site.secret.encode() not in stored

    task = person.task()
    again = Person(site, "", token_in(done("study", "relink", site.path, person.pseudonym.lower()).out))
    refused(person.post("next"), 403)
    assert again.task() == task
    done("study", "revoke", site.path, person.pseudonym)
    refused(again.post("next"), 403)

    secret = token_in(done("study", "secret", site.path).out)
    refused(site.post("progress"), 403)
    assert ok(site.post("progress", secret=secret))["participants"][0]["is_revoked"]


def test_pages_carry_the_servers_protective_headers(site):
    for response in (site.client.get("/"), site.client.get("/review"), site.invite().post("next")):
        assert response.status_code == 200
        assert response.headers["referrer-policy"] == "no-referrer"
        assert "default-src 'self'" in response.headers["content-security-policy"]
    assert response.headers["cache-control"] == "no-store"
