"""The only way that tests and benchmarks start Ray: with nothing but loopback to talk to.

Usage: ray_cluster.py COMMAND...   (runs it in a network namespace of its own; Linux only)

Left alone, Ray asks the clouds' metadata addresses where it is, and posts a report, even with its
usage statistics off. `cluster` refuses to start outside such a command.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

# The namespace is new, so the port is free.
REPORT_PORT = 8099
SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    "RAY_USAGE_STATS_REPORT_URL": f"http://127.0.0.1:{REPORT_PORT}/",
    # Or it takes the machine's address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Or Arrow's client for S3 may ask the metadata address too.
    "AWS_EC2_METADATA_DISABLED": "true",
}
# With this in its home, the head does not ask which cloud it is on.
BOOTSTRAP = "ray_bootstrap_config.yaml"
NODE = {"node_ip_address": "127.0.0.1", "include_dashboard": False}
INSIDE = "--inside"


def is_contained() -> bool:
    """Whether this process has the namespace, the home and the settings that Ray needs."""
    bootstrap = Path.home() / BOOTSTRAP
    return (
        has_only_loopback()
        and SETTINGS.items() <= os.environ.items()
        and bootstrap.is_file()
        and bootstrap.read_text() == "{}"
    )


def has_only_loopback() -> bool:
    return [name for _, name in socket.if_nameindex()] == ["lo"]


@contextlib.contextmanager
def cluster(cpus: int) -> Iterator[Any]:
    """A cluster of one node, which this process is connected to. `add_node` takes `**NODE`."""
    if not is_contained():
        raise RuntimeError(f"Ray may start only in a command that {__file__} runs")
    import ray
    from ray.cluster_utils import Cluster

    nodes = Cluster(initialize_head=True, head_node_args={"num_cpus": cpus, **NODE})
    try:
        ray.init(address=nodes.address, _node_ip_address=NODE["node_ip_address"])
        yield nodes
    finally:
        ray.shutdown()
        nodes.shutdown()


def contain(command: Sequence[str]) -> None:
    """Replaces this process with one that runs the command in a new namespace."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    os.execvp("unshare", ["unshare", "--net", *as_root, sys.executable, __file__, INSIDE, *command])


class Reports(BaseHTTPRequestHandler):
    """Takes the report that says that reports are off."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.send_response_only(200)
        self.end_headers()


def run_inside(command: Sequence[str]) -> int:
    if not has_only_loopback():
        sys.exit("error: the namespace has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    reports = HTTPServer(("127.0.0.1", REPORT_PORT), Reports)
    threading.Thread(target=reports.serve_forever, daemon=True).start()
    # Ray's sockets go in here too, and their paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        Path(home, BOOTSTRAP).write_text("{}")
        kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        environment = {**kept, **SETTINGS, "HOME": home, "RAY_TMPDIR": home}
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    if sys.argv[1:2] == [INSIDE]:
        sys.exit(run_inside(sys.argv[2:]))
    contain(sys.argv[1:])
