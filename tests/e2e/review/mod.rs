//! `--review`, and the corrections that come of it.

mod browser;
mod corrections;
mod decisions;
mod history;
mod improving;
mod records;
mod serving;

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Command,
};

use serde_json::{Value, json};

use crate::support::{Home, Run, running::Running};

const BILL: &str = "Kiosk\n\nTea 2.00\nCake 4.50\nTotal 7.75\n";
const SCHEMA: &str = "shop, items [name, price float], total float";

/// Its total is not printed.
fn answer() -> Value {
    let items = json!([{"name": "Tea", "price": 2.0}, {"name": "Cake", "price": 4.5}]);
    json!({"shop": "Kiosk", "items": items, "total": 9.0})
}

/// A folder with one bill, and a provider that gives `answer`.
fn home(answer: &Value) -> Home {
    let home = Home::new();
    home.write("in/a.txt", BILL);
    answering(&home, answer);
    home
}

fn answering(home: &Home, answer: &Value) {
    home.config(format!("providers.echo.options.replies = [{}]", json!(answer.to_string())));
}

/// Without a `PATH`, no browser is found to open.
fn extract(home: &Home, schema: &str, more: &[&str]) -> Command {
    let output = if more.contains(&"-o") { &[][..] } else { &["-o", "out.jsonl"] };
    let mut command =
        home.command(&[&["extract", "in", "-p", "echo", "-s", schema], output, more].concat());
    command.env("PATH", home.root().join("bin"));
    command
}

fn written(home: &Home) -> Vec<Value> {
    let lines = fs::read_to_string(home.path("out.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A run without a review, and its first record.
fn later(home: &Home, schema: &str) -> (Run, Value) {
    (Run::of(&mut extract(home, schema, &["--evidence"])), written(home).remove(0))
}

fn doubts(record: &Value) -> Vec<&str> {
    let entries = record["evidence"].as_object().unwrap().iter();
    let doubtful =
        entries.filter(|(_, it)| it["status"] == "not_found" || it["review"].is_string());
    doubtful.map(|(pointer, _)| pointer.as_str()).collect()
}

/// A running review, used as its page would.
pub struct Review {
    running: Option<Running>,
    address: String,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Review {
    fn start(home: &Home, schema: &str, more: &[&str]) -> Self {
        Self::of(extract(home, schema, more).arg("--review"))
    }

    pub fn of(command: &mut Command) -> Self {
        let (mut running, mut address) = (Running::start(command), String::new());
        BufReader::new(running.0.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        assert!(address.starts_with("http://127.0.0.1:"), "{:#?}", running.kill());
        Self { running: Some(running), address: address.trim().into() }
    }

    fn host(&self) -> &str {
        self.address.split('/').nth(2).unwrap()
    }

    fn token(&self) -> &str {
        self.address.split('/').nth(3).unwrap()
    }

    /// `head` lacks only the length.
    fn send(&self, head: &str, body: &str) -> Reply {
        let (mut stream, mut reply) = (TcpStream::connect(self.host()).unwrap(), Vec::new());
        let more = "connection: close\r\ncontent-type: application/json\r\ncontent-length";
        stream
            .write_all(format!("{head}\r\n{more}: {}\r\n\r\n{body}", body.len()).as_bytes())
            .unwrap();
        stream.read_to_end(&mut reply).unwrap();
        let body = reply.split_off(reply.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(reply).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }

    fn request(&self, method: &str, path: &str, body: &str) -> Reply {
        self.send(
            &format!("{method} /{}/{path} HTTP/1.1\r\nhost: {}", self.token(), self.host()),
            body,
        )
    }

    fn get(&self, path: &str) -> Value {
        self.request("GET", path, "").json()
    }

    /// `path` is `0` or `0/preview`. The error is the refusal.
    fn post(&self, path: &str, mut edit: Value) -> Result<Value, Value> {
        if edit["revision"].is_null() {
            edit["revision"] = self.get(&format!("records/{}", &path[..1]))["revision"].take();
        }
        let reply = self.request("POST", &format!("records/{path}"), &edit.to_string());
        if reply.status == 200 { Ok(reply.json()) } else { Err(reply.json()) }
    }

    /// In the first record.
    #[track_caller]
    fn act(&self, action: &str, field: &str) {
        self.post("0", json!({"action": action, "field": field})).unwrap();
    }

    #[track_caller]
    fn type_in(&self, field: &str, text: &str) {
        self.post("0", json!({"action": "type", "field": field, "text": text})).unwrap();
    }

    /// Enter on each of these fields of a record, after typing the text if there is one.
    #[track_caller]
    pub fn enter(&self, record: u8, fields: &[(&str, Option<&str>)]) {
        for (field, text) in fields {
            let edit = match text {
                Some(text) => json!({"action": "type", "field": field, "text": text}),
                None => json!({"action": "accept", "field": field}),
            };
            self.post(&record.to_string(), edit).unwrap();
        }
    }

    fn running(mut self) -> Running {
        self.running.take().unwrap()
    }

    pub fn finish(self) -> Run {
        self.request("POST", "finish", r#"{"anyway": true}"#);
        self.running().finish()
    }
}

/// A test that fails must not leave its server behind.
impl Drop for Review {
    fn drop(&mut self) {
        self.running.take().map(Running::kill);
    }
}

impl Reply {
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_slice(&self.body)
            .unwrap_or_else(|_| panic!("{}{}", self.head, self.body.escape_ascii()))
    }
}
