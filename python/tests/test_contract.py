"""What every face shares: its settings, its records, and a person's corrections."""

import dataclasses
import json
import os
import shutil
import subprocess
import typing
from urllib.request import Request, urlopen

import medialens
import pytest
from medialens import _record, _settings

KEYWORDS = {
    "read": _settings.Reading,
    "search": _settings.Searching,
    "describe": _settings.Describing,
    "extract": _settings.Extracting,
    "transcribe": _settings.Transcribing,
    "inspect": _settings.Inspecting,
    "understand": _settings.Messaging,
}
ARGUMENTS = {"file", "url", "message", "schema", "query"}
ONLY_OF_A_CHILD = {"extract": {"corrections", "lessons", "examples"}, "read": {"figures"}}


@pytest.fixture
def openapi(server):
    headers = {"Authorization": f"Bearer {server['token']}"}
    with urlopen(Request(f"{server['url']}/openapi.json", headers=headers)) as response:
        return json.load(response)


def choices(hint):
    literals = [it for it in typing.get_args(hint) if typing.get_origin(it) is typing.Literal]
    return [choice for literal in literals for choice in typing.get_args(literal)]


def test_the_keywords_are_the_servers_settings(openapi):
    for task, keywords in KEYWORDS.items():
        [form] = openapi["paths"][f"/v1/{task}"]["post"]["requestBody"]["content"].values()
        fields, hints = form["schema"]["properties"], typing.get_type_hints(keywords)
        only_of_a_child = ONLY_OF_A_CHILD.get(task, set())
        assert hints.keys() == fields.keys() - ARGUMENTS | only_of_a_child, task
        for name in hints.keys() - only_of_a_child - {"preset"}:
            assert choices(hints[name]) == fields[name].get("enum", []), name


def test_a_record_has_the_servers_fields(openapi):
    fields = openapi["components"]["schemas"]["Record"]["properties"]
    assert {it.name for it in dataclasses.fields(medialens.Record)} == fields.keys() | {"json"}
    for own, schema in [
        (_record.Evidence, fields["evidence"]["additionalProperties"]),
        (_record.Chunk, fields["chunks"]["items"]),
        (_record.Hit, fields["hits"]["items"]),
        (_record.Check, fields["checks"]["items"]),
        (_record.Segment, fields["segments"]["items"]),
    ]:
        assert own.__annotations__.keys() == schema["properties"].keys()


def test_a_value_that_was_corrected_in_a_review_comes_back(tmp_path, monkeypatch):
    (tmp_path / "bill.txt").write_text("Invoice No: 7710\nTotal: 108.43\n")
    command = [shutil.which("medialens"), "extract", "bill.txt", "--schema", "total float"]
    command += ["--output", "bills.csv", "--review"]
    # Without a PATH, no browser is found to open.
    environment = {**os.environ, "PATH": ""}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as review:
        try:
            address = review.stdout.readline().strip()
            edit = {"revision": 0, "field": "/total", "action": "type", "text": "180.43"}
            headers = {"Content-Type": "application/json"}
            urlopen(Request(f"{address}records/0", json.dumps(edit).encode(), headers)).close()
        finally:
            review.kill()

    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    with medialens.Client() as lens:
        monkeypatch.chdir(tmp_path)
        assert lens.extract("bill.txt", "total float").data == {"total": 108.43}
        record = lens.extract("bill.txt", "total float", corrections="bills.corrections.jsonl")
        assert (record.data, record.corrected) == ({"total": 180.43}, ["/total"])
