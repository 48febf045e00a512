"""Starting, cancelling and ending."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import medialens
import pytest
from support import item, wait_until


def child_of(lens):
    return lens._connection._child


def python(script, *arguments):
    """Runs a script as a terminal would, in a process group of its own."""
    command = [sys.executable, "-u", "-c", "import medialens, os, sys\n" + script, *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, text=True, process_group=0, **pipes)


def test_closing_ends_the_child_and_the_calls_of_other_threads(config, provider):
    provider.holds = lambda name: True
    with ThreadPoolExecutor() as threads, medialens.Client(config=config, jobs=1) as lens:
        calls = [threads.submit(lens.describe, item(number)) for number in range(2)]
        wait_until(lambda: provider.asked)
    assert all(isinstance(call.exception(), medialens.Error) for call in calls)
    assert not child_of(lens).is_running() and not os.path.exists(child_of(lens).socket)
    with pytest.raises(medialens.Error, match="closed"):
        lens.read(b"Hello")


def test_a_client_that_is_forgotten_ends_its_child():
    path = child_of(medialens.Client()).socket
    assert not os.path.exists(path)


@pytest.mark.parametrize("is_parent", ["True", "os.fork()"], ids=["alone", "forked"])
def test_the_child_ends_with_a_parent_that_is_killed(is_parent):
    script = f"""
lens = medialens.Client()
if {is_parent}:
    print(lens._connection._child.socket)
sys.stdin.read()
"""
    with python(script) as parent:
        path = parent.stdout.readline().strip()
        assert os.path.exists(path)
        parent.kill()
        wait_until(lambda: not os.path.exists(path))


def test_a_fork_is_told_to_make_its_own_client_and_leaves_the_parents_alone():
    script = """
lens = medialens.Client()
socket = lens._connection._child.socket
if not os.fork():
    try:
        lens.read(b"Hello")
    except medialens.Error as error:
        print(error.hint)
    sys.exit()
os.wait()
print(lens.read(b"Hello").text.strip(), os.path.exists(socket))
"""
    assert python(script).communicate()[0] == "make a client in each process\nHello True\n"


def test_a_child_that_has_crashed_costs_only_its_calls(config, provider):
    def crash(name):
        child_of(lens)._process.kill()
        return True

    with medialens.Client(config=config) as lens:
        provider.holds = crash
        [record] = lens.describe_each([item(1)])
        assert (record.source, record.error.kind) == ("bytes", "unavailable")
        wait_until(lambda: provider.abandoned and not child_of(lens).is_running())
        assert lens.read(b"Hello").ok


def test_ctrl_c_cancels_the_call_and_leaves_the_client_usable(config, provider):
    script = """
import signal
# A shell has its background jobs ignore Ctrl-C, and these tests may be one.
signal.signal(signal.SIGINT, signal.default_int_handler)
lens = medialens.Client(config=sys.argv[1])
try:
    lens.describe(b"This is item-1.")
except KeyboardInterrupt:
    input()
    print(os.path.exists(lens._connection._child.socket), lens.describe(b"This is item-2.").text)
"""
    provider.holds = lambda name: name == "item-1"
    with python(script, config) as user:
        wait_until(lambda: provider.asked)
        os.killpg(user.pid, signal.SIGINT)
        wait_until(lambda: provider.abandoned)
        assert user.communicate("\n")[0] == "True item-2\n"


def test_a_cancelled_task_cancels_its_work_and_no_other(keywords, provider):
    async def collect(records):
        return [record async for record in records]

    async def main():
        async with medialens.AsyncClient(**keywords) as lens:
            calls = [lens.describe(item(1)), collect(lens.describe_each([item(2), item(3)]))]
            *doomed, spared = map(asyncio.create_task, [*calls, lens.describe(item(4))])
            await asyncio.to_thread(wait_until, lambda: len(provider.asked) == 4)
            for task in doomed:
                task.cancel()
            return (await spared).text

    provider.holds = lambda name: name != "item-4" or len(provider.abandoned) < 3
    assert asyncio.run(main()) == "item-4"
    assert sorted(provider.abandoned) == ["item-1", "item-2", "item-3"]


def test_more_calls_than_a_server_has_places_wait_their_turn(keywords):
    async def sources():
        for number in range(300):
            yield item(number)

    async def main():
        async with medialens.AsyncClient(**keywords) as lens:
            at_once = await asyncio.gather(*(lens.read(item(number)) for number in range(300)))
            return at_once, [record async for record in lens.read_each(sources())]

    for records in asyncio.run(main()):
        assert [record.text.strip().encode() for record in records] == [*map(item, range(300))]


def test_a_long_tmpdir_does_no_harm(tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 40)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    assert medialens.Client().read(b"Hello").ok


def test_a_base_url_needs_no_configuration(provider):
    assert medialens.Client(base_url=provider.url).describe(item(7), model="m").text == "item-7"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"config": "wrong.toml"}, "ruotes"),
        ({"jobs": 0}, "jobs"),
        ({"token": "secret"}, "no `url`"),
        ({"url": "localhost:1"}, "address"),
        ({"url": "http://127.0.0.1:1", "cache": False}, "private child"),
        ({"url": "http://127.0.0.1:1", "token": "a\r\nb: c"}, "header"),
    ],
)
def test_a_wrong_option_is_refused_at_once(options, cause):
    Path("wrong.toml").write_text("ruotes = 1")
    with pytest.raises(medialens.Error, match=cause):
        medialens.Client(**options)


def test_a_wrong_token_is_denied(server):
    with pytest.raises(medialens.Error) as raised:
        list(medialens.Client(server["url"], token="wrong").read_each([b"Hello"]))
    assert raised.value.kind == "denied"


LINES = b"200 OK\r\ncontent-type: application/x-ndjson\r\ncontent-length: 999\r\n\r\n"


@pytest.mark.parametrize(
    ("answer", "kinds"),
    [
        (LINES + b'{"source": "bytes/a", "status": "ok"}\n{"sour', [None, "unavailable"]),
        (b"502 Bad Gateway\r\ncontent-type: text/html\r\n\r\n<p>", ["unavailable"]),
        (b'502 Bad Gateway\r\ncontent-type: application/json\r\n\r\n{"a": 1}', ["unavailable"]),
    ],
    ids=["broken off", "a page", "other JSON"],
)
def test_an_answer_that_is_cut_short_or_foreign_is_a_failure(answer, kinds):
    def serve():
        with listener.accept()[0] as connection:
            request = b""
            while not request.endswith(b"--\r\n"):
                request += connection.recv(4096)
            connection.sendall(b"HTTP/1.1 " + answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        lens = medialens.Client(f"http://127.0.0.1:{listener.getsockname()[1]}")
        assert [it.error and it.error.kind for it in lens.read_each(b"Hello")] == kinds
