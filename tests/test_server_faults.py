"""What the server does when its locator is slow or fails, in this process."""

import asyncio
import threading

import httpx
from servers import refused

from rendezvous import Locator
from rendezvous.server.app import create_app
from rendezvous.server.map_set import MapSet
from rendezvous.server.workers import MOST_WAITING


def in_process(locator):
    return httpx.AsyncClient(
        transport=httpx.ASGITransport(create_app({"town": locator})), base_url="http://app"
    )


def test_a_full_queue_refuses_at_once_and_then_recovers(town, monkeypatch):
    slow, gate = Locator.from_file(town.path), threading.Event()
    answer = slow.locate("Quillon Library")
    monkeypatch.setattr(MapSet, "locate", lambda *_, **__: gate.wait(60) and ("town", answer))

    async def crowd():
        async with in_process(slow) as client:
            asked = [asyncio.create_task(client.get("/api?q=x")) for _ in range(MOST_WAITING + 1)]
            first = await next(asyncio.as_completed(asked))
            health = await client.get("/status")
            gate.set()
            return first, health, [*await asyncio.gather(*asked), await client.get("/api?q=x")]

    first, health, everyone = asyncio.run(crowd())
    assert "busy" in refused(first, 429)
    assert (first.headers["Retry-After"], health.status_code) == ("1", 200)
    assert [response.status_code for response in everyone].count(200) == MOST_WAITING + 1


class TestPrivacy:
    def test_a_fault_is_logged_without_the_description(self, town, caplog, monkeypatch):
        broken = Locator.from_file(town.path)
        monkeypatch.setattr(MapSet, "locate", lambda _, text, *__, **___: {}[text])

        async def ask():
            async with in_process(broken) as client:
                return await client.get("/api", params={"q": "Quillon Library"})

        assert "log" in refused(asyncio.run(ask()), 500)
        assert "KeyError" in caplog.text
        assert "Quillon" not in caplog.text
