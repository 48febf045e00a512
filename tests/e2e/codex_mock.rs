//! The real Codex CLI, tied to a loopback mock of the Responses API.

use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::support::{
    Home, Run, pictures,
    server::{Request, Server, response},
};

/// A stream of these events.
pub fn stream(events: &[Value]) -> Vec<u8> {
    let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    response(200, &[("content-type", "text/event-stream")], body)
}

/// A whole response of one item.
pub fn output(item: Value, usage: Value) -> Vec<u8> {
    stream(&[
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "r", "usage": usage}}),
    ])
}

pub fn usage() -> Value {
    json!({"input_tokens": 100, "output_tokens": 10, "total_tokens": 110})
}

pub fn answer(text: &str) -> Vec<u8> {
    let content = [json!({"type": "output_text", "text": text})];
    output(json!({"type": "message", "role": "assistant", "content": content}), usage())
}

/// Tools can be offered at the top of a request, or as an item of its input.
#[track_caller]
pub fn assert_tool_free(request: &Request) {
    let body = request.json();
    assert!(body["tools"].as_array().is_none_or(Vec::is_empty), "{}", body["tools"]);
    let input = body["input"].as_array().unwrap();
    let items: Value = input.iter().map(|item| json!([item["type"], item["role"]])).collect();
    assert_eq!(items, json!([["message", "developer"], ["message", "user"]]));
}

/// A home with the plugin's library, `a.png`, and a `codex` that can reach only the mock.
pub struct Rig {
    pub home: Home,
    pub mock: Server,
}

impl Rig {
    /// With the mock as a custom endpoint.
    pub fn custom(mock: Server, options: &str) -> Self {
        let options = format!("base_url = '{}'\n{options}", mock.url("/v1"));
        Self::built_in(mock, &options)
    }

    /// With Codex's own provider, which the launcher points at the mock.
    pub fn built_in(mock: Server, options: &str) -> Self {
        let rig = Self { home: Home::new(), mock };
        rig.home.install("medialens_plugin_codex");
        rig.home.write("a.png", pictures::png(64, 48));
        fs::create_dir(rig.temporary()).unwrap();
        rig.launch_with("");
        let command = rig.launcher();
        rig.home.config(format!("[providers.codex.options]\ncommand = {command:?}\n{options}"));
        rig
    }

    /// Writes the launcher. It notes each start, and stands in for an administrator: it adds
    /// `managed.toml` to the configuration, and gives the app server these arguments too.
    pub fn launch_with(&self, arguments: &str) {
        let codex = env::var("MEDIALENS_TEST_CODEX").expect("MEDIALENS_TEST_CODEX names Codex");
        let (root, url) = (self.home.root().display(), self.mock.url("/v1"));
        let script = format!(
            "#!/bin/sh\n\
             [ \"$1\" = app-server ] || exec '{codex}' \"$@\"\n\
             echo $$ >> '{root}/starts'\n\
             cat '{root}/managed.toml' >> \"$CODEX_HOME/config.toml\" 2> /dev/null\n\
             exec '{codex}' \"$@\" -c 'openai_base_url=\"{url}\"' {arguments}\n"
        );
        let launcher = self.home.write(self.launcher(), script);
        fs::set_permissions(launcher, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn launcher(&self) -> PathBuf {
        self.home.root().join("codex")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.home.command(args);
        command.args(["--provider", "codex", "--json"]).env("TMPDIR", self.temporary());
        command
    }

    /// Runs the binary, and checks that it left nothing behind.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Run {
        let run = Run::of(self.command(args).env("KEY", "sk-from-variable"));
        self.assert_cleared();
        run
    }

    /// How often the app server was started.
    pub fn starts(&self) -> usize {
        fs::read_to_string(self.home.root().join("starts")).unwrap().lines().count()
    }

    /// The processes whose `CODEX_HOME` is one of this rig's.
    pub fn processes(&self) -> usize {
        let marker = format!("CODEX_HOME={}", self.temporary().canonicalize().unwrap().display());
        environments().iter().filter(|it| String::from_utf8_lossy(it).contains(&marker)).count()
    }

    #[track_caller]
    pub fn assert_cleared(&self) {
        eventually("Codex's exit", || self.processes() == 0);
        assert_eq!(self.leftovers(), 0);
    }

    pub fn leftovers(&self) -> usize {
        fs::read_dir(self.temporary()).unwrap().count()
    }

    fn temporary(&self) -> PathBuf {
        self.home.root().join("tmp")
    }
}

/// The environment of each process that this user may look at.
fn environments() -> Vec<Vec<u8>> {
    if cfg!(target_os = "macos") {
        let listed = Command::new("/bin/ps").args(["-AEww", "-o", "command="]).output().unwrap();
        return listed.stdout.split(|byte| *byte == b'\n').map(Vec::from).collect();
    }
    let processes = fs::read_dir("/proc").unwrap();
    processes.filter_map(|entry| fs::read(entry.ok()?.path().join("environ")).ok()).collect()
}

#[track_caller]
pub fn eventually(what: &str, has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "still waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
