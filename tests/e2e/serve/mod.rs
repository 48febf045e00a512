//! `serve` and `mcp`, through real sockets and pipes.

mod budget;
mod client;
mod guards;
mod jobs;
mod limits;
mod peers;
mod private;
mod retrieval;
mod tools;

use std::{
    fs::{self, File},
    io::{Read, Write},
    net::TcpStream,
    process::{Child, Command},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use client::{Reply, Upload};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::{
    providers::mock,
    support::{
        Home,
        pdf::{Pdf, text_at},
        pictures::png,
        running::wait_until,
        server::Server,
    },
};

const SERVE: [&str; 3] = ["serve", "--listen", "127.0.0.1:0"];
const TOKEN: &str = "0f1e2d3c4b5a69788796a5b4c3d2e1f0";

/// Every kind of media goes to `echo`.
const ECHO: &str =
    "routes = {image = 'echo', document = 'echo', audio = 'echo', video = 'echo', ocr = 'echo'}\n";

/// A running server, which is killed with the test.
struct Served {
    home: Home,
    process: Child,
    address: String,
}

impl Served {
    fn start(config: &str) -> Self {
        Self::with(config, |command| command)
    }

    fn with(config: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let home = Home::new();
        let mut command = home.config(config).command(&SERVE);
        command.env("TEST_KEY", mock::KEY).stderr(File::create(home.root().join("log")).unwrap());
        let process = adjust(&mut command).spawn().unwrap();
        let mut served = Self { home, process, address: String::new() };
        wait_until(|| {
            let log = served.log();
            assert!(served.process.try_wait().unwrap().is_none(), "{}", served.log());
            let line = log.split_once("listening on http://").and_then(|it| it.1.split_once('\n'));
            line.map(|(address, _)| served.address = address.into()).is_some()
        });
        served
    }

    fn log(&self) -> String {
        fs::read_to_string(self.home.root().join("log")).unwrap()
    }

    /// Sends a request's head and the start of its body. `start` is such as `GET /healthz`.
    fn open(&self, start: &str, headers: &[(&str, &str)], body: &[u8]) -> TcpStream {
        client::open(&self.address, start, headers, body)
    }

    fn send(&self, start: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        Reply::read(self.open(start, headers, body))
    }

    fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), &[], b"")
    }

    fn begin(&self, task: &str, upload: Upload) -> TcpStream {
        self.open(&format!("POST /v1/{task}"), &[Upload::TYPE], &upload.bytes())
    }

    fn post(&self, task: &str, upload: Upload) -> Reply {
        Reply::read(self.begin(task, upload))
    }

    fn understand(&self, body: Value) -> Reply {
        self.send("POST /v1/understand", &[], body.to_string().as_bytes())
    }

    fn wait_for_metric(&self, line: &str) {
        wait_until(|| {
            self.get("/metrics").body.lines().any(|it| it == format!("medialens_{line}"))
        });
    }

    fn terminate(&self) {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A provider on the image route that answers `HELD`, but only once it is let.
struct Held {
    server: Server,
    is_let: Arc<AtomicBool>,
    abandoned: Arc<AtomicUsize>,
}

impl Held {
    fn new() -> Self {
        let (is_let, abandoned) = <(Arc<AtomicBool>, Arc<AtomicUsize>)>::default();
        let (may_answer, count) = (is_let.clone(), abandoned.clone());
        let server = Server::raw(move |request, stream| {
            stream.set_read_timeout(Some(Duration::from_millis(5))).unwrap();
            while !may_answer.load(SeqCst) {
                if matches!(stream.read(&mut [0]), Ok(0)) {
                    count.fetch_add(1, SeqCst);
                    return;
                }
            }
            let _ = stream.write_all(&mock::answer(request, "HELD"));
        });
        Self { server, is_let, abandoned }
    }

    /// `settings` are keys at the top of the file.
    fn config(&self, settings: &str) -> String {
        format!("routes.image = 'p'\n{settings}\n{}", mock::provider("p", "openai", &self.server))
    }

    fn wait_for_calls(&self, calls: usize) {
        wait_until(|| self.server.requests().len() == calls);
    }

    fn wait_for_abandoned(&self, calls: usize) {
        wait_until(|| self.abandoned.load(SeqCst) == calls);
    }

    fn answer(&self) {
        self.is_let.store(true, SeqCst);
    }
}

/// An upload of one picture, which differs with its width.
fn picture(width: u32) -> Upload {
    Upload::default().file("a.png", png(width, 32))
}

fn picture_url() -> String {
    format!("data:image/png;base64,{}", STANDARD.encode(png(48, 32)))
}

fn pdf(pages: &[&str]) -> Vec<u8> {
    pages.iter().fold(Pdf::default(), |pdf, text| pdf.page(&text_at(72, 400, text))).bytes()
}
