"""A job's inputs and its output, on this machine or wherever Arrow can open them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from urllib.parse import unquote

from pyarrow import ArrowException, fs

from .._input import Bytes, Failing, Input, input_of, unreadable
from .._record import Error
from ._uri import Uri, shown

# What Arrow raises about a URI or a server.
_FAULTS = (OSError, ValueError, ImportError, ArrowException)


class Location:
    """A file or a folder. Its `name` has no credentials and no options, so rows are known by it."""

    def __init__(self, given: str) -> None:
        uri = Uri.of(given)
        if uri and uri.has_a_slash_in_its_password:
            raise Error("config", f"{shown(given)}: its password has a `/`", "write that as %2F")
        self._uri = uri if uri and uri.scheme != "file" else None
        if self._uri:
            self.name = self._uri.server + unquote(self._uri.path).rstrip("/")
        else:
            self.name = os.path.realpath(unquote(uri.path) if uri else given)

    def __repr__(self) -> str:
        return self.name

    @property
    def options(self) -> str:
        """They can make one name stand for the files of two servers."""
        return self._uri.query if self._uri else ""

    def open(self) -> tuple[fs.FileSystem, str]:
        """Its file system, and its path in that. Each node opens it with its own variables."""
        if self._uri is None:
            return fs.LocalFileSystem(), self.name
        return _opened(self._uri.for_arrow(self._uri.path.rstrip("/") or "/"))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns what goes wrong with it into an error that holds no credentials."""
        try:
            yield
        except _FAULTS as cause:
            raise self._error(self.name, cause) from None

    def files(self) -> list[str]:
        """The names of the file itself, or of those beneath the folder that are not hidden."""
        with self.explained():
            system, root = self.open()
            found = system.get_file_info(root or "/").type
            if found == fs.FileType.NotFound:
                raise Error("config", f"{self.name}: no such file or folder")
            if found == fs.FileType.File:
                return [self.name]
            beneath = system.get_file_info(fs.FileSelector(root or "/", recursive=True))
        ends = (_path_of(file)[len(root.rstrip("/")) :] for file in beneath if file.is_file)
        return [f"{self.name.rstrip('/')}/{end.lstrip('/')}" for end in ends if "/." not in end]

    def fetched(self, name: str) -> Input:
        """One of its `files`. The child reads a local one itself."""
        if self._uri is None:
            return input_of(name)
        try:
            system, root = self.open()
            path = root + name.removeprefix(self.name)
            with system.open_input_stream(path, compression=None) as stream:
                return Bytes(name, stream.read())
        except _FAULTS as cause:
            return Failing(name, self._error(name, cause))

    def _error(self, name: str, cause: Exception) -> Error:
        error = unreadable(name, cause)
        return Error(error.kind, self._uri.hidden_in(error.message)) if self._uri else error


def named(path: str) -> Input:
    """The input that one row of a dataset names. The child fetches what is on the web."""
    uri = Uri.of(path)
    if uri is None or uri.scheme in ("file", "http", "https"):
        return input_of(path)
    try:
        # By way of its folder, which is opened once for all its files.
        folder, _, file = uri.path.rpartition("/")
        location = Location(uri.for_arrow(folder) if not uri.has_a_slash_in_its_password else path)
    except Error as error:
        return Failing(shown(path), Error("unsupported", error.message, error.hint))
    return location.fetched(f"{location.name}/{unquote(file)}")


@lru_cache(maxsize=64)
def _opened(uri: str) -> tuple[fs.FileSystem, str]:
    """Finding a bucket's region takes a request."""
    system, path = fs.FileSystem.from_uri(uri)
    return system, path.rstrip("/")


def _path_of(file: fs.FileInfo) -> str:
    try:
        return str(file.path)
    except UnicodeDecodeError as cause:
        message = f"{cause.object!r}: Ray needs a name in UTF-8"
        raise Error("config", message, "rename the file") from cause
