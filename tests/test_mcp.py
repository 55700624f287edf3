"""`rendezvous mcp`, through the official SDK's client."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters, stdio_client

from rendezvous import Locator
from rendezvous.geo import distance_m


def test_a_model_can_locate_answer_a_question_and_describe(town):
    command = ["-m", "rendezvous", "mcp", "--map", str(town.path)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    locator, start = Locator.from_file(town.path), list(town.point(4, 50))

    async def converse():
        async with Client(stdio_client(server)) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            tools = (await client.list_tools()).tools
            assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [
                ("locate", True),
                ("describe", True),
            ]
            assert "exton.osm" in client.instructions

            options = {"start": start, "start_accuracy_m": 300, "heading_deg": 90}
            doubtful = await call("locate", text="Brewmont", **options)
            assert doubtful == locator.locate("Brewmont", **options).to_dict()
            options["replies"] = [doubtful["question"]["options"][-1]["id"]]
            answered = await call("locate", text="Brewmont", **options)
            assert doubtful != answered == locator.locate("Brewmont", **options).to_dict()

            said = await call("describe", at="{}, {}".format(*town.at("e")))
            back = await call("locate", text=said["text"])
            assert distance_m((back["lat"], back["lon"]), town.at("e")) < 5
            assert (await call("describe", at=list(town.at("e")), language="fr"))["text"].startswith(
                "Rendez-vous"
            )

            refused = await client.call_tool("locate", {"text": "a cafe", "start": start[::-1]})
            assert refused.is_error and "swapped" in refused.content[0].text

    asyncio.run(converse())
