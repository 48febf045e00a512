"""The private server that a client starts for itself."""

import contextlib
import importlib.metadata
import json
import os
import shutil
import subprocess
import weakref
from collections.abc import Sequence

from ._record import Error, record_of, succeeded

# It ends at once when told to, unless a plugin hangs while it is closed.
_PATIENCE_S = 10


class Child:
    """It ends when it is stopped or collected, and with this process, even if that is killed."""

    def __init__(self, flags: Sequence[str], folder: str) -> None:
        self._process = subprocess.Popen(
            [_program(), "serve", *flags],
            cwd=folder,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C at a terminal or in a notebook is for one call, and must not reach the child.
            start_new_session=True,
        )
        self.stop = weakref.finalize(self, _stop, self._process, os.getpid())
        try:
            self.socket = self._greeting()
        except BaseException:
            self.stop()
            raise

    def is_running(self) -> bool:
        return self._process.poll() is None

    def _greeting(self) -> str:
        assert self._process.stdout
        with self._process.stdout as stdout:
            line = stdout.readline()
        if not line:
            message = f"the medialens program ended with status {self._process.wait()}"
            raise Error("unavailable", message, "its stderr says why")
        greeting = json.loads(line)
        if "error" in greeting:
            succeeded(record_of(greeting))
        return str(greeting["socket"])


def _stop(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() != owner:
        return
    assert process.stdin
    # Closing alone would not do, since a fork of this process may hold the pipe too.
    with process.stdin as stdin, contextlib.suppress(BrokenPipeError):
        stdin.write(b"\n")
    try:
        process.wait(_PATIENCE_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _program() -> str:
    """The program that came in this package's wheel, or else the one on PATH."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("medialens") or []:
            if file.name == "medialens" and os.path.isfile(path := str(file.locate())):
                return path
    if found := shutil.which("medialens"):
        return found
    raise Error("config", "the medialens program is not installed", "install this package's wheel")
