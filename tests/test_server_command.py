"""`rendezvous serve`: its defaults, the manual's requests, and what stops it from starting."""

import json
import re
import socket
from pathlib import Path

from commands import refusal
from servers import point, serving


class TestCommand:
    def test_with_no_map_it_serves_the_demo_on_loopback_as_the_manual_shows(self, tmp_path):
        manual = (Path(__file__).parents[1] / "docs" / "server.md").read_text("utf-8")
        body, spot = re.findall(r"-d '(.*)'", manual)
        script, *_ = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
        names = {}
        with serving(tmp_path, "--log-requests") as server:
            assert server.base_url.host == "127.0.0.1"
            answer = server.post("/v1/locate", json=json.loads(body)).json()
            assert server.post("/v1/describe", json=json.loads(spot)).json()["text"]
            exec(script.replace("127.0.0.1:8000", server.base_url.netloc.decode()), names)
        assert answer["place"]["category"] == "amenity=pharmacy"
        assert tuple(names["location"].point)[:2] == point(answer)
        assert "GET /api?q=the+pharmacy" in server.log

    def test_a_port_in_use_is_one_line(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            assert "--port" in refusal("serve", "--port", taken.getsockname()[1])

    def test_a_missing_map_is_one_line(self, tmp_path, monkeypatch):
        monkeypatch.setenv("RENDEZVOUS_MAP", str(tmp_path / "nowhere.rvmap"))
        assert "nowhere.rvmap: no such file" in refusal("serve", "--port", 0)

    def test_two_maps_of_one_name_are_refused(self):
        assert "both be called rome" in refusal("serve", "--map", "a/rome.rvmap", "--map", "rome.osm.pbf")
