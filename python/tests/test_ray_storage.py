"""Inputs and outputs behind a URI. The only server is one on loopback that the test starts."""

import io
import os
import subprocess
from pathlib import Path

import medialens.ray
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ray
import ray_cluster
from medialens.ray import _files
from medialens.ray.__main__ import main
from pyarrow import fs
from s3 import KEY_ID, S3, SECRET
from support import item, items, whole_job

NAMES = ["a.txt", "deep/b c#1?%41.txt", "ü.txt"]


@pytest.fixture
def s3():
    assert ray_cluster.is_contained(), "Arrow could reach more than this server"
    with S3() as s3:
        s3.objects = {f"my bills/{name}": item(number) for number, name in enumerate(NAMES)}
        s3.objects["my bills/.hidden"] = item(9)
        yield s3
        s3.shutdown()


def rows_in(s3):
    parts = [content for key, content in s3.objects.items() if key.endswith(".parquet")]
    rows = pa.concat_tables(pq.read_table(io.BytesIO(part)) for part in parts).to_pylist()
    return sorted(rows, key=lambda row: row["path"])


def has_a_secret(text):
    return KEY_ID in text or "hunter2" in text


def test_a_job_keeps_to_its_endpoint_and_its_credentials_are_written_nowhere(cluster, config, s3):
    def run():
        arguments = ["describe", s3.uri("my bills/"), "-o", s3.uri("my bills/out")]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with whole_job(cluster, *arguments, "--config", config, "--no-cache", **pipes) as job:
            said = job.communicate()[0]
        assert "succeeded" in said and not has_a_secret(said), said
        assert not has_a_secret(str(rows_in(s3)) + str(s3.objects))
        return job.returncode

    s3.forbidden = {"my bills/a.txt"}
    assert run() == 1
    assert [row["error_kind"] for row in rows_in(s3)] == ["fetch_failed", None, None]

    s3.forbidden = set()
    assert run() == 0
    assert [(row["path"], row["text"]) for row in rows_in(s3)] == [
        (f"s3://bucket/my bills/{name}", f"item-{number}") for number, name in enumerate(NAMES)
    ]
    assert s3.signers == {KEY_ID}
    assert not has_a_secret(str(ray._private.state.jobs()))
    logs = [it for it in Path(os.environ["RAY_TMPDIR"]).glob("ray/*/logs/**/*") if it.is_file()]
    assert logs and not [log for log in logs if has_a_secret(log.read_text(errors="replace"))]


def test_a_path_column_takes_such_a_uri(s3):
    paths = [s3.uri("my bills/a.txt"), s3.uri("gone.txt"), s3.uri("a.txt", f"{KEY_ID}:hunter2/x")]
    rows = medialens.ray.Read(actors=1)({"path": paths}).to_pylist()
    assert [row["error_kind"] for row in rows] == [None, "not_found", "unsupported"]
    assert rows[0]["path"] == paths[0].replace(f"{KEY_ID}:{SECRET}@", "")
    assert "item-0" in rows[0]["text"] and not has_a_secret(str(rows))


def test_a_web_address_in_a_path_column_stays_as_it_is_for_joining():
    urls = [f"https://files.invalid/get?key={name}.txt" for name in "ab"]
    rows = medialens.ray.Read(actors=1)({"path": urls, "bytes": [item(1), item(2)]}).to_pylist()
    assert [row["path"] for row in rows] == urls


@pytest.mark.parametrize(
    ("uri", "name"),
    [
        ("s3://bucket/bills", "s3://bucket/bills"),
        ("s3://anonymous@bucket/bills?region=eu-west-1", "s3://bucket/bills"),
        ("gs://anonymous@bucket/bills", "gs://bucket/bills"),
        ("hdfs://node.invalid:8020/bills?replication=2", "hdfs://node.invalid:8020/bills"),
        ("abfs://box:hunter2@me.invalid/bills?sig=hunter2", "abfs://box@me.invalid/bills"),
    ],
)
def test_arrow_is_given_the_whole_uri(uri, name, tmp_path, monkeypatch):
    """Nothing is dialled: a folder stands in for what Arrow would open."""
    items(tmp_path / "bills", 1)
    monkeypatch.setattr(_files, "_opened", {uri: (fs.LocalFileSystem(), f"{tmp_path}/bills")}.get)
    location = _files.Location(uri)
    assert location.files() == [f"{name}/000.txt"]
    assert location.fetched(f"{name}/000.txt").content == item(0)


def test_a_uri_that_is_refused_is_not_quoted(s3, capsys):
    for uri in (s3.uri("a") + "&wrong=1", s3.uri("a", f"{KEY_ID}:hunter2/x"), f"odd{s3.uri('a')}"):
        assert main(["read", uri, "-o", "out"]) != 0
        said = capsys.readouterr().err
        assert "bucket/a" in said and not has_a_secret(said)


def test_one_name_on_two_servers_is_refused(s3, capsys):
    with S3() as other:
        other.objects = s3.objects
        assert main(["read", s3.uri("my bills"), other.uri("my bills"), "-o", "out"]) == 2
        other.shutdown()
    assert "two inputs" in capsys.readouterr().err
