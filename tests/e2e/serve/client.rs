//! An HTTP client that lets a test write any bytes, and stop at any of them.

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

use serde_json::Value;

use crate::fetching::assert_fails;

/// `headers` replace the usual ones of the same name, and an empty value leaves one out.
pub fn open(address: &str, start: &str, headers: &[(&str, &str)], body: &[u8]) -> TcpStream {
    let length = body.len().to_string();
    let usual = [("host", address), ("connection", "close"), ("content-length", &length)];
    let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(other, _)| other != name));
    let lines = usual.chain(headers).filter(|(_, value)| !value.is_empty());
    let lines: String = lines.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let mut stream = TcpStream::connect(address).unwrap();
    // The limit only keeps a broken test from hanging.
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream
        .write_all(&[format!("{start} HTTP/1.1\r\n{lines}\r\n").as_bytes(), body].concat())
        .unwrap();
    stream
}

#[derive(Default)]
pub struct Upload(Vec<u8>);

impl Upload {
    pub const TYPE: (&str, &str) = ("content-type", "multipart/form-data; boundary=Zx9");

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.part(&format!("name=\"file\"; filename=\"{name}\""), content.as_ref())
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        self.part(&format!("name=\"{name}\""), value.as_bytes())
    }

    pub fn bytes(self) -> Vec<u8> {
        [&self.0[..], b"--Zx9--\r\n"].concat()
    }

    fn part(mut self, names: &str, content: &[u8]) -> Self {
        let head = format!("--Zx9\r\ncontent-disposition: form-data; {names}\r\n\r\n");
        self.0.extend_from_slice(&[head.as_bytes(), content, b"\r\n"].concat());
        self
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Reply {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut all = String::new();
        stream.read_to_string(&mut all).unwrap();
        let (head, body) = all.split_once("\r\n\r\n").expect("an answer");
        let is_chunked = head.contains("transfer-encoding: chunked");
        let body = if is_chunked { joined(body) } else { body.into() };
        Self { status: head[9..12].parse().unwrap(), head: head.into(), body }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The JSON of a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(
            (self.status, self.header("content-type")),
            (200, Some("application/json")),
            "{self:?}"
        );
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn lines(&self) -> Vec<Value> {
        assert_eq!(
            (self.status, self.header("content-type")),
            (200, Some("application/x-ndjson")),
            "{self:?}"
        );
        self.body.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The error of a failed record, whose message holds each of `words`.
    #[track_caller]
    pub fn fails(&self, status: u16, kind: &str, words: &[&str]) -> Value {
        assert_eq!(self.status, status, "{self:?}");
        let mut record: Value = serde_json::from_str(&self.body).unwrap();
        assert_eq!(record["status"], "error");
        assert_fails(&record, kind, words);
        record["error"].take()
    }
}

fn joined(mut chunks: &str) -> String {
    let mut body = String::new();
    loop {
        let (size, rest) = chunks.split_once("\r\n").expect("a last chunk");
        match usize::from_str_radix(size, 16).unwrap() {
            0 => return body,
            size => (body, chunks) = (body + &rest[..size], &rest[size + 2..]),
        }
    }
}
