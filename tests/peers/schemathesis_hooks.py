"""Keeps schemathesis from making the server fetch, or even resolve, a URL that it made up."""

from typing import Any

import schemathesis

TEXT_URL = "data:text/plain,Total%209.50"


def without_addresses(value: Any) -> Any:
    """The server fetches only what has `://` in it, whichever field that is in."""
    match value:
        case str() if "://" in value:
            return value.replace("://", ":__")
        case bytes():
            return value.replace(b"://", b":__")
        case list():
            return [without_addresses(item) for item in value]
        case dict():
            return {name: without_addresses(item) for name, item in value.items()}
    return value


def before_call(_context: Any, case: Any, _kwargs: Any) -> None:
    """Also gives each form a `url` that can be read, so that requests reach the work."""
    body = without_addresses(case.body)
    if isinstance(body, dict) and case.media_type == "multipart/form-data":
        body["url"] = [TEXT_URL]
    if body != case.body:
        case.body = body


schemathesis.hook(before_call)
