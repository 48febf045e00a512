"""What can be given as media, and the part of a request that each kind becomes."""

import io
import os
import re
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from aiohttp import MultipartWriter, hdrs

from ._record import Error


@runtime_checkable
class Readable(Protocol):
    """A file that is open in binary mode."""

    def read(self) -> bytes: ...


Source = str | os.PathLike[str] | bytes | bytearray | memoryview | Readable
"""A path, a URL, the bytes themselves, or a file that is open in binary mode."""

_URL = re.compile(r"(https?|file)://|data:", re.IGNORECASE)
_NOT_IN_A_HEADER = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]|\\$")


@dataclass(frozen=True)
class Url:
    url: str

    @property
    def name(self) -> str:
        """Without the credentials and the query, which may be secrets, and without any data."""
        return re.sub(r"//[^/]*@", "//", re.split(r"[?#,]", self.url, maxsplit=1)[0], count=1)

    def add_to(self, form: MultipartWriter, child_folder: str | None) -> None:
        add_field(form, "url", self.url.encode(errors="replace"))


@dataclass(frozen=True)
class Path:
    name: str
    absolute: str

    def add_to(self, form: MultipartWriter, child_folder: str | None) -> None:
        """A child reads the file itself, from its own working directory. A server gets a copy."""
        if child_folder is None:
            _add_file(form, self.name, self._open())
        else:
            is_found_by_name = os.path.join(child_folder, self.name) == self.absolute
            add_field(form, "path", os.fsencode(self.name if is_found_by_name else self.absolute))

    def _open(self) -> io.BufferedReader:
        try:
            if not stat.S_ISREG(os.stat(self.absolute).st_mode):
                raise Error("unsupported", f"{self.name}: it is not a regular file")
            return open(self.absolute, "rb")
        except (OSError, ValueError) as cause:
            raise unreadable(self.name, cause) from cause


@dataclass(frozen=True)
class Bytes:
    name: str
    content: bytes

    def add_to(self, form: MultipartWriter, child_folder: str | None) -> None:
        _add_file(form, self.name, io.BytesIO(self.content))


@dataclass(frozen=True)
class Failing:
    """It is known already why this one cannot be sent."""

    name: str
    error: Error

    def add_to(self, form: MultipartWriter, child_folder: str | None) -> None:
        raise self.error


@dataclass(frozen=True)
class Several:
    """Inputs that go in one request."""

    inputs: list["Input"]

    @property
    def name(self) -> str:
        return "; ".join(it.name for it in self.inputs)

    def add_to(self, form: MultipartWriter, child_folder: str | None) -> None:
        for one in self.inputs:
            one.add_to(form, child_folder)


Input = Url | Path | Bytes | Failing | Several


def input_of(source: Source) -> Input:
    """Fixes what a source means now: its owner may then close it, refill it or change folder."""
    if isinstance(source, str) and _URL.match(source):
        return Url(source)
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        return Path(path, path if os.path.isabs(path) else os.path.join(os.getcwd(), path))
    if isinstance(source, bytes | bytearray | memoryview):
        return Bytes("bytes", bytes(source))
    if isinstance(source, io.TextIOBase):
        raise TypeError("a file must be open in binary mode, as with open(path, 'rb')")
    if not isinstance(source, Readable):
        given = type(source).__name__
        raise TypeError(f"expected a path, a URL, bytes or a binary file, not {given}")
    name = getattr(source, "name", None)
    name = name if isinstance(name, str) and name else "bytes"
    try:
        return Bytes(name, source.read())
    except (OSError, ValueError) as cause:
        return Failing(name, unreadable(name, cause))


def each_of(sources: Source | Iterable[Source]) -> Iterable[Source]:
    """A lone source stands for itself, and not for its letters, bytes or lines."""
    if isinstance(sources, str | os.PathLike | bytes | bytearray | memoryview | Readable):
        return [sources]
    return sources


def unreadable(name: str, cause: Exception) -> Error:
    """The error that the program would give for a file that it cannot read."""
    kinds: dict[type, str] = {FileNotFoundError: "not_found", PermissionError: "denied"}
    why = getattr(cause, "strerror", None) or cause
    return Error(kinds.get(type(cause), "fetch_failed"), f"{name}: {why}")


def add_field(form: MultipartWriter, name: str, value: bytes) -> None:
    form.append(io.BytesIO(value)).set_content_disposition("form-data", name=name)


def _add_file(form: MultipartWriter, name: str, content: io.BufferedIOBase) -> None:
    # aiohttp would percent-encode the name or double its backslashes, which the server would keep.
    quoted = _NOT_IN_A_HEADER.sub("\N{REPLACEMENT CHARACTER}", name).replace('"', r"\"")
    disposition = f'form-data; name="file"; filename="{quoted}"'
    form.append(content, {hdrs.CONTENT_DISPOSITION: disposition})
