"""As much of S3 as Arrow needs, on loopback and in memory."""

import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote
from xml.sax.saxutils import escape

KEY_ID, SECRET = "AKIDOFTHETEST", "hunter2%2Fhunter2"


class S3(ThreadingHTTPServer):
    """It has one bucket, whatever that is called. `signers` are the key ids that it has seen."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.objects, self.uploads, self.signers = {}, {}, set()
        self.forbidden = set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def uri(self, path, user=f"{KEY_ID}:{SECRET}"):
        options = f"endpoint_override=127.0.0.1:{self.server_port}&scheme=http&region=us-east-1"
        return f"s3://{user}@bucket/{path}?{options}"


def unchunked(stream):
    content = b""
    while size := int(stream.readline(), 16):
        content += stream.read(size + 2)[:size]
    stream.readline()
    return content


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def parse_request(self):
        is_sound = super().parse_request()
        path, _, query = self.path.partition("?")
        self.key = unquote(path)[1:].partition("/")[2]
        self.query = dict(parse_qsl(query, keep_blank_values=True))
        credential = self.headers.get("authorization", "").partition("Credential=")[2]
        self.server.signers.add(credential.partition("/")[0] or None)
        return is_sound

    def do_GET(self):
        content = self.server.objects.get(self.key)
        if not self.key:
            self.answer(200, self.listing())
        elif content is None or self.key in self.server.forbidden:
            self.answer(404 if content is None else 403)
        elif span := self.headers.get("range"):
            first, last = map(int, span.removeprefix("bytes=").split("-"))
            found = {"content-range": f"bytes {first}-{last}/{len(content)}"}
            self.answer(206, content[first : last + 1], found)
        else:
            self.answer(200, content)

    do_HEAD = do_GET

    def do_PUT(self):
        store = self.server.uploads if "uploadId" in self.query else self.server.objects
        store[self.key] = self.body()
        self.answer(200)

    def do_POST(self):
        self.body()
        result = "InitiateMultipartUploadResult"
        if "uploadId" in self.query:
            self.server.objects[self.key] = self.server.uploads.pop(self.key)
            result = "CompleteMultipartUploadResult"
        self.answer(200, f"<{result}><UploadId>1</UploadId></{result}>".encode())

    def listing(self):
        prefix, delimiter = self.query.get("prefix", ""), self.query.get("delimiter")
        entries = set()
        for key, content in list(self.server.objects.items()):
            folder, is_deeper, _ = key.removeprefix(prefix).partition(delimiter or "\0")
            if key.startswith(prefix) and is_deeper:
                entry = f"<Prefix>{escape(prefix + folder)}/</Prefix>"
                entries.add(f"<CommonPrefixes>{entry}</CommonPrefixes>")
            elif key.startswith(prefix):
                entry = f"<Key>{escape(key)}</Key><Size>{len(content)}</Size>"
                entries.add(f"<Contents>{entry}</Contents>")
        listed = f"<KeyCount>{len(entries)}</KeyCount>{''.join(sorted(entries))}"
        return f"<ListBucketResult>{listed}</ListBucketResult>".encode()

    def body(self):
        if "chunked" in self.headers.get("transfer-encoding", ""):
            content = unchunked(self.rfile)
        else:
            content = self.rfile.read(int(self.headers.get("content-length", 0)))
        is_chunked_again = "aws-chunked" in self.headers.get("content-encoding", "")
        return unchunked(io.BytesIO(content)) if is_chunked_again else content

    def answer(self, status, content=b"", headers=None):
        self.send_response_only(status)
        for name, value in {
            "content-length": len(content),
            "etag": '"1"',
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass
