"""The examples in the docs run, and their types check."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support import ROOT, zipped

REPLY = {"vendor": "Shop", "total": 9.5}
BILL = b"Shop\nTotal 9.50\n"


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert found
    return found


@pytest.fixture
def bills(config, provider, monkeypatch):
    """What the examples name."""
    provider.reply = json.dumps(REPLY)
    monkeypatch.setenv("MEDIALENS_CONFIG", str(config))
    Path("bills").mkdir()
    for name in ("bill.html", "bills/a.html", "bills/b.html"):
        Path(name).write_bytes(b"<!doctype html><p>" + BILL)
    Path("march.zip").write_bytes(zipped({"a.txt": BILL}))


def test_the_client_examples_run(bills, server, monkeypatch):
    monkeypatch.setenv("MEDIALENS_TOKEN", server["token"])
    script = "\n".join(examples("python.md", "python"))
    script = script.replace("http://127.0.0.1:8787", server["url"])
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "Shop 9.5" in printed and "march.zip/a.txt" in printed and "not_found" in printed
    assert "'page': 1" in printed and "source: bill.html" in printed
    assert "found in march.zip/a.txt [1]" in printed and "found in bill.html [1]" in printed


def test_the_client_examples_are_typed():
    mistake = "with medialens.Client() as lens:\n    lens.extract(b'', Bill).data.totl\n"
    Path("example.py").write_text("\n".join([*examples("python.md", "python"), mistake]))
    command = [sys.executable, "-m", "mypy", "--strict", "example.py"]
    report = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert '"Bill" has no attribute "totl"' in report and "Found 1 error" in report, report


def test_the_ray_examples_run(bills, cluster, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    [command] = examples("ray.md", "sh")
    subprocess.run(command, shell=True, check=True)
    for script in examples("ray.md", "python"):
        exec(script.replace("/data", os.getcwd()), {})  # noqa: S102
    for folder in ("bills-out", "rows"):
        assert [*map(json.loads, pq.read_table(folder)["data"].to_pylist())] == [REPLY] * 2
