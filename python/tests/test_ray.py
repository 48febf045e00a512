"""On a real cluster, whose head has one CPU."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import medialens.ray
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ray
import ray_cluster
from medialens.ray import _pool
from medialens.ray.__main__ import main
from support import docket, item, items, wait_until, whole_job, zipped


def run(config, *more):
    return main(["describe", "in", "--output", "out", f"--config={config}", "--no-cache", *more])


def answers():
    rows = pq.read_table("out").to_pylist()
    return sorted((Path(row["path"]).name, row["text"]) for row in rows)


def failures():
    rows = pq.read_table("out").to_pylist()
    return {Path(row["source"]).name: row["error_kind"] for row in rows if row["error_kind"]}


def expected(count):
    return [(f"{number:03}.txt", f"item-{number}") for number in range(count)]


def test_ray_is_not_started_without_its_settings(monkeypatch):
    monkeypatch.delenv("RAY_DATA_USAGE_DISABLED", raising=False)
    with pytest.raises(RuntimeError, match="may start only"), ray_cluster.cluster(cpus=1):
        pass


@pytest.mark.parametrize(
    "batch_of",
    [pa.table, pd.DataFrame, lambda it: {name: np.array(it[name], dtype=object) for name in it}],
    ids=["pyarrow", "pandas", "numpy"],
)
def test_every_batch_gives_the_same_columns(batch_of):
    Path("a.txt").write_text("Hello")
    read = medialens.ray.Read(actors=1)
    good, bad, empty = (read(batch_of({"path": it})) for it in (["a.txt"], ["b.txt", None], []))
    assert good.schema == bad.schema == empty.schema == medialens.ray.SCHEMA
    assert good["text"][0].as_py().strip() == "Hello"
    assert bad["error_kind"].to_pylist() == ["not_found"] * 2


def test_a_dataset_without_inputs_is_refused():
    with pytest.raises(medialens.Error, match="neither"):
        medialens.ray.Read(actors=1)({"item": ["a.txt"]})


def test_actors_share_the_requests_of_a_minute(config, provider):
    # Alone it may call every 10 ms, and as one of a million about every three hours.
    config.write_text(provider.config("requests_per_minute = 6000"))
    alone, sharing = (medialens.ray.Describe(config=config, actors=n) for n in (1, 1_000_000))
    with ThreadPoolExecutor() as threads:
        threads.submit(sharing, {"bytes": [item(100), item(101)]})
        wait_until(lambda: provider.asked)
        alone({"bytes": [item(number) for number in range(20)]})
        sharing._blocking.close()
    assert len(provider.asked) == 21


def test_map_batches_gives_a_row_for_each_member_and_each_bad_file(cluster, config, provider):
    provider.reply = '{"total": 3.5}'
    items(Path("in"), 1)
    Path("in/bad.pdf").write_bytes(b"%PDF-1.4 cut")
    Path("in/two.zip").write_bytes(zipped({"a.txt": item(1), "b.txt": item(2)}))
    files = ray.data.read_binary_files(os.path.abspath("in"), include_paths=True).materialize()
    keywords = {"schema": "total float", "config": config, "cache": False}
    rows = files.map_batches(medialens.ray.Extract, fn_constructor_kwargs=keywords).take_all()
    names = ["000.txt", "bad.pdf", "two.zip/a.txt", "two.zip/b.txt"]
    rows = {row["source"].split("/in/")[1]: row for row in rows}
    assert sorted(rows) == names
    assert rows.pop("bad.pdf")["error_kind"] == "corrupt"
    assert [json.loads(row["data"]) for row in rows.values()] == [{"total": 3.5}] * 3


def test_a_job_uses_the_lessons_that_a_client_has_learned(cluster):
    for name, text in {"examples/a.txt": docket(1), "in/b.txt": docket(2)}.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text)
    Path("examples/a.json").write_text('{"invoice_number": "D-1"}')
    with medialens.Client() as lens:
        assert lens.extract("in/b.txt", "invoice_number").data == {"invoice_number": "C-5"}
        record = lens.extract("in/b.txt", "invoice_number", examples="examples", lessons="l.jsonl")
        assert record.evidence["/invoice_number"]["lesson"].endswith("a.txt")

    flags = ["--schema=invoice_number", "--lessons=l.jsonl", "--output=out"]
    assert main(["extract", "in", *flags]) == 0
    assert json.loads(pq.read_table("out")["data"][0].as_py()) == {"invoice_number": "D-2"}


def test_a_job_stops_without_credit_and_goes_on_from_there(cluster, config, provider, capsys):
    items(Path("in"), 40)
    provider.has_credit = lambda name: len(provider.asked) <= 16
    assert run(config, "--batch-size=4") == 1
    assert "spent" in capsys.readouterr().err and len(provider.asked) < 40
    written = answers()
    assert written and set(written) < set(expected(40))

    provider.has_credit, provider.asked = lambda name: True, []
    assert run(config) == 0
    assert answers() == expected(40) and len(provider.asked) == 40 - len(written)
    assert run(config) == 0 and len(provider.asked) == 40 - len(written)

    assert run(config, "--prompt=Other") == 2
    assert "another prompt" in capsys.readouterr().err


def test_a_second_run_tries_again_what_failed_for_a_passing_cause(cluster, config, provider):
    config.write_text(provider.config("retries = 0"))
    items(Path("in"), 12)
    Path("in/bad.pdf").write_bytes(b"%PDF-1.4 cut")
    Path("in/two.zip").write_bytes(zipped({"a.txt": item(20), "b.txt": item(21)}))
    provider.failures = {"item-1": 429, "item-2": 400, "item-9": 503, "item-21": 503}
    assert run(config) == 1
    assert failures() == {
        "001.txt": "rate_limited",
        "002.txt": "unsupported",
        "009.txt": "unavailable",
        "b.txt": "unavailable",
        "bad.pdf": "corrupt",
    }
    sources = sorted(pq.read_table("out")["source"].to_pylist())
    assert len(sources) == 15

    # The member that had an answer gets none this time, and keeps the one that it has.
    provider.failures = {"item-20": 503, "item-21": 503}
    assert run(config) == 1
    assert set(failures()) == {"002.txt", "b.txt", "bad.pdf"}

    provider.failures, provider.asked = {}, []
    assert run(config) == 1
    assert failures() == {"002.txt": "unsupported", "bad.pdf": "corrupt"}
    assert sorted(provider.asked) == ["item-20", "item-21"]
    assert sorted(pq.read_table("out")["source"].to_pylist()) == sources
    assert run(config) == 1 and len(provider.asked) == 2


def test_a_second_run_that_is_killed_loses_no_row(cluster, config, provider):
    config.write_text(provider.config("retries = 0"))
    items(Path("in"), 8)
    provider.failures = {"item-0": 503, "item-7": 503}
    assert run(config) == 1
    provider.failures, provider.holds = {}, lambda name: name == "item-7"
    with whole_job(cluster, "describe", "in", "-o", "out", "--config", config, "--no-cache") as job:
        try:
            wait_until(
                lambda: set(failures()) == {"007.txt"} and provider.asked.count("item-7") > 1
            )
        finally:
            job.kill()
    assert answers() == [*expected(7), ("007.txt", None)]
    wait_until(lambda: provider.abandoned)
    provider.holds = lambda name: False
    assert run(config) == 0 and answers() == expected(8)


def test_a_wrong_setting_is_refused_before_anything_is_written(config, capsys):
    items(Path("in"), 1)
    assert run(config, "--pages=first") == 2
    assert "counted from 1" in capsys.readouterr().err and not Path("out").exists()


def test_a_batch_that_keeps_killing_its_actor_is_given_up(cluster, tmp_path):
    class Crashing:
        def __call__(self, batch):
            with open(tmp_path / "tries", "a") as tries:
                tries.write("x")
            os._exit(1)

    with pytest.raises(ray.exceptions.RayError, match="lost 4 times"):
        _pool.on_actors(ray.data.from_items([1]), Crashing, 1, 1, {}).take_all()
    assert (tmp_path / "tries").read_text() == "xxxx"


def test_each_row_comes_once_when_a_node_is_killed(cluster, config, provider):
    items(Path("in"), 60)
    node = cluster.add_node(num_cpus=1, **ray_cluster.NODE)
    # After the first batches, each actor is held with its one call open.
    provider.holds = lambda name: int(name[5:]) >= 20
    with ThreadPoolExecutor() as threads:
        job = threads.submit(run, config, "--actors=2", "--jobs=1", "--batch-size=5")
        try:
            wait_until(lambda: sum(map(provider.holds, provider.asked)) == 2 or job.done())
            cluster.remove_node(node, allow_graceful=False)
            wait_until(lambda: provider.abandoned or job.done())
        finally:
            provider.holds = lambda name: False
    assert job.result() == 0
    assert answers() == expected(60)
    assert provider.asked.count(provider.abandoned[0]) == 2
