"""A URI without its credentials, for rows and messages."""

import re
from urllib.parse import quote, unquote

_PARTS = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*)://((?P<user>[^/?]*)@)?(?P<host>[^/?]*)"
    r"(?P<path>[^?]*)(\?(?P<query>.*))?",
    re.IGNORECASE | re.DOTALL,
)
# As in a record's `source`.
_SECRET = re.compile("auth|credential|hmac|jwt|key|pass|pwd|secret|sig|token", re.IGNORECASE)


class Uri:
    """Only `for_arrow` gives the credentials."""

    def __init__(self, parts: re.Match[str]) -> None:
        self.scheme, self.host, self.path = parts["scheme"].lower(), parts["host"], parts["path"]
        self._user: str = parts["user"] or ""
        self._options: list[str] = parts["query"].split("&") if parts["query"] else []

    @classmethod
    def of(cls, text: str) -> "Uri | None":
        parts = _PARTS.fullmatch(text)
        return cls(parts) if parts else None

    def __repr__(self) -> str:
        return self.server + self.path

    @property
    def server(self) -> str:
        # Azure has the container or the account in the user's place.
        name = self._user.partition(":")[0] if self.scheme in ("abfs", "abfss") else ""
        return f"{self.scheme}://{name}{'@' if name else ''}{self.host}"

    @property
    def query(self) -> str:
        """With its `?`, and with the values masked that look like secrets."""
        names = [option.partition("=")[0] for option in self._options]
        pairs = zip(names, self._options, strict=True)
        options = [f"{name}=…" if _SECRET.search(name) else option for name, option in pairs]
        return "?" + "&".join(options) if options else ""

    @property
    def has_a_slash_in_its_password(self) -> bool:
        """The rest of it then passes for a path, which would be shown."""
        port = self.host.rpartition("]")[2].partition(":")[2]
        has_no_ports = self.scheme in ("s3", "gs", "gcs")
        return "@" in self.path and ":" in self.host and (has_no_ports or not port.isdecimal())

    def for_arrow(self, path: str) -> str:
        """Arrow refuses a space in a path, and cuts it at `#`."""
        user = self._user + "@" if self._user else ""
        query = "?" + "&".join(self._options) if self._options else ""
        return f"{self.scheme}://{user}{self.host}{quote(unquote(path))}{query}"

    def hidden_in(self, message: object) -> str:
        """Arrow's errors quote what it was given."""
        name, _, password = self._user.partition(":")
        options = (option.partition("=") for option in self._options)
        secrets = [value for name, _, value in options if _SECRET.search(name)]
        secrets += [password, name if password and name not in self.server else ""]
        text = str(message)
        for secret in filter(None, secrets):
            text = text.replace(secret, "…").replace(unquote(secret), "…")
        return text


def shown(path: str) -> str:
    """A path as it is, and a URL without its secrets."""
    uri = Uri.of(path)
    if uri is None:
        return path
    if uri.has_a_slash_in_its_password:
        return f"{uri.scheme}://{uri.path.partition('@')[2]}"
    return f"{uri}{uri.query}"
