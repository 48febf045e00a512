"""Uses every tool through the official MCP client, in the current protocol and the one before.

The argument is the program, or the URL of a server. tests/e2e/serve/peers.rs has the configuration.
"""

import asyncio
import os
import sys
import wave
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

TOOLS = ["read", "search", "describe", "extract", "transcribe", "inspect", "outline", "picture"]

# This only keeps a broken test from hanging.
PATIENCE_S = 120


@asynccontextmanager
async def connect(server: str, mode: str) -> AsyncIterator[Any]:
    """A client on the transport that `server` calls for."""
    bearer = {"Authorization": f"Bearer {os.environ['MEDIALENS_TOKEN']}"}
    async with httpx2.AsyncClient(headers=bearer, timeout=PATIENCE_S) as http:
        if server.startswith("http://"):
            transport = streamable_http_client(server, http_client=http)
        else:
            transport = StdioServerParameters(command=server, args=["mcp"])
        async with Client(transport, mode=mode) as client:
            yield client


async def record(client: Any, tool: str, **arguments: object) -> Any:
    """The structured result of a success. The client checks it against the tool's schema."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.structured_content


async def check_listing(client: Any) -> None:
    """The tools describe themselves."""
    tools = (await client.list_tools()).tools
    assert [tool.name for tool in tools] == TOOLS
    for tool in tools:
        assert tool.description and tool.annotations.read_only_hint
        assert bool(tool.output_schema) == (tool.name != "picture")
        assert set(tool.input_schema["required"]) - {"query"} == {"source"}
        assert all(field["description"] for field in tool.input_schema["properties"].values())


async def check_answers(client: Any) -> None:
    """Each tool answers, and a failure has its kind and hint."""
    assert (await record(client, "inspect", source="a.png"))["width"] == 48
    assert "Total 9.50" in (await record(client, "read", source="a.pdf"))["text"]
    for tool, source in [("describe", "a.png"), ("transcribe", "a.wav")]:
        assert "```untrusted-content" in (await record(client, tool, source=source))["text"]
    extracted = await record(client, "extract", source="a.pdf", schema="total float", evidence=True)
    assert extracted["data"] == {"total": 9.5}
    assert extracted["evidence"]["/total"]["status"] == "found"

    failed = await client.call_tool("read", {"source": "../outside.pdf"})
    error = failed.structured_content["error"]
    assert failed.is_error and error["kind"] == "denied"
    assert "denied" in failed.content[0].text and error["hint"] in failed.content[0].text


async def check_parts(client: Any) -> None:
    """A long text comes in parts."""
    first = await record(client, "read", source="long.txt")
    second = await record(client, "read", source="long.txt", cursor=first["next_cursor"])
    assert "Line 0 " in first["text"] and "Line 0 " not in second["text"]


async def check_citing(client: Any) -> None:
    """One call finds a fact in a long PDF, and a second confirms it on its page."""
    query = "What did the lighthouse cost?"
    best = (await record(client, "search", source="report.pdf", query=query))["hits"][0]
    assert "48,250.00" in best["text"]
    pages = ",".join(map(str, best["pages"]))
    text = (await record(client, "read", source="report.pdf", pages=pages))["text"]
    assert text.partition("48,250.00")[0].rpartition("<!-- page ")[2].startswith("87 -->")

    assert (await record(client, "outline", source="report.pdf"))["outline"] == []
    shown = await client.call_tool("picture", {"source": "report.pdf", **best["boxes"][0]})
    assert shown.content[1].mime_type.startswith("image/")


async def check_progress(client: Any) -> None:
    """A long job says how far it is, in numbers that rise."""
    reports: list[tuple[float, str | None]] = []

    async def hear(progress: float, _total: float | None, message: str | None) -> None:
        reports.append((progress, message))

    arguments = {"source": "long.txt", "provider": "slow"}
    assert not (await client.call_tool("describe", arguments, progress_callback=hear)).is_error
    numbers = [number for number, _ in reports]
    assert numbers == sorted(set(numbers))
    assert any(" of " in (message or "") for _, message in reports), reports


async def check_cancelling(client: Any) -> None:
    """A call that is cancelled gives up its download, and the next call is answered."""
    asked, abandoned = asyncio.Event(), asyncio.Event()

    async def stall(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readuntil(b"\r\n\r\n")
        asked.set()
        await reader.read()
        abandoned.set()
        writer.close()

    async with await asyncio.start_server(stall, "127.0.0.1", 0) as web:
        url = f"http://127.0.0.1:{web.sockets[0].getsockname()[1]}/a.png"
        call = asyncio.create_task(client.call_tool("describe", {"source": url}))
        await asked.wait()
        call.cancel()
        await abandoned.wait()
    await record(client, "inspect", source="a.png")


async def main(server: str) -> None:
    """Runs every check, and prints the versions of the protocol that were spoken."""
    lines = (f"Line {number} of a long text.\n\n" for number in range(3000))
    Path("long.txt").write_text("".join(lines), encoding="utf-8")
    with wave.open("a.wav", "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes((b"\x20" * 32 + b"\xe0" * 32) * 100)

    for mode in ["auto", "legacy"]:
        async with asyncio.timeout(PATIENCE_S), connect(server, mode) as client:
            await check_listing(client)
            await check_answers(client)
            await check_parts(client)
            await check_citing(client)
            await check_progress(client)
            await check_cancelling(client)
            print(client.protocol_version)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
