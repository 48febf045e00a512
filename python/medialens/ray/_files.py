"""A job's inputs, on this machine or in cloud storage."""

import os
from collections.abc import Iterator
from functools import cache

from pyarrow import fs

from .._input import Bytes, Failing, Input, input_of, unreadable
from .._record import Error


def locate(name: str) -> tuple[fs.FileSystem, str]:
    """The file system of a path or a URI, and the path in it."""
    scheme, is_uri, path = name.partition("://")
    if not is_uri or scheme == "file":
        return fs.LocalFileSystem(), os.path.realpath(path if is_uri else name)
    return _bucket(scheme, path.partition("/")[0]), path.rstrip("/")


def listed(name: str, *, without: str) -> Iterator[str]:
    """The file itself, or those beneath a folder that are neither hidden nor beneath `without`."""
    system, root = locate(name)
    prefix = "" if isinstance(system, fs.LocalFileSystem) else name.partition("://")[0] + "://"
    found = system.get_file_info(root).type
    if found == fs.FileType.NotFound:
        raise Error("config", f"{name}: no such file or folder")
    if found == fs.FileType.File:
        yield prefix + root
        return
    for file in system.get_file_info(fs.FileSelector(root, recursive=True)):
        try:
            path = file.path
        except UnicodeDecodeError as cause:
            message = f"{cause.object!r}: Ray needs a name in UTF-8"
            raise Error("config", message, "rename the file") from cause
        is_hidden = "/." in path[len(root) :]
        if file.is_file and not is_hidden and not path.startswith(without + "/"):
            yield prefix + path


def fetched(name: str) -> Input:
    """The child reads a local file itself. Arrow fetches one from cloud storage."""
    if os.path.isabs(name):
        return input_of(name)
    try:
        system, path = locate(name)
        with system.open_input_stream(path, compression=None) as stream:
            return Bytes(name, stream.read())
    except (OSError, ValueError) as cause:
        return Failing(name, unreadable(name, cause))


@cache
def _bucket(scheme: str, bucket: str) -> fs.FileSystem:
    """Finding a bucket's region takes a request."""
    return fs.FileSystem.from_uri(f"{scheme}://{bucket}")[0]
