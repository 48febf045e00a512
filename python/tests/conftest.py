import os
import subprocess

import medialens
import pytest
import ray_cluster
from support import Provider

TOKEN = "0f1e2d3c4b5a6978"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """No test sees the developer's own configuration or cache."""
    monkeypatch.delenv("MEDIALENS_CONFIG", raising=False)
    for kind in ("CONFIG", "CACHE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / f".{kind.lower()}"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider
        provider.shutdown()


@pytest.fixture
def config(provider, tmp_path):
    path = tmp_path / "mock.toml"
    path.write_text(provider.config())
    return path


@pytest.fixture
def server(config):
    """The keywords of a client for a server that wants a token."""
    command = ["medialens", "serve", "--listen", "127.0.0.1:0", "--config", config]
    environment = {**os.environ, "MEDIALENS_TOKEN": TOKEN}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield {"url": process.stderr.readline().split()[-1], "token": TOKEN}
        finally:
            process.kill()


@pytest.fixture(params=["child", "server"])
def keywords(request, config):
    return {"config": config} if request.param == "child" else request.getfixturevalue("server")


@pytest.fixture
def lens(keywords):
    with medialens.Client(**keywords) as lens:
        yield lens


@pytest.fixture(scope="session")
def cluster():
    with ray_cluster.cluster(cpus=1) as cluster:
        yield cluster
