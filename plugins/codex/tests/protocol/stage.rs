//! Sets up the stand-in, and looks at what it was sent.

use std::{
    env,
    fs::{self, File},
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use medialens_plugin_api::{
    Reply, Request, Result, Task, Value, json,
    testing::{Harness, image},
};
use medialens_plugin_codex::Codex;
use tempfile::TempDir;

/// A folder with the stand-in in it. It also serves as the user's own Codex folder.
pub struct Stage(TempDir);

impl Stage {
    pub fn new(quirk: &str) -> Self {
        let stage = Self(tempfile::tempdir().unwrap());
        symlink(env::current_exe().unwrap(), stage.path().join("codex")).unwrap();
        fs::write(stage.path().join("quirk"), quirk).unwrap();
        stage
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn open(&self) -> Harness {
        open(self.path(), json!({}))
    }

    pub fn log(&self) -> Vec<Value> {
        let log = fs::read_to_string(self.path().join("heard.jsonl")).unwrap_or_default();
        // The last line may be half written.
        log.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The parameters of each call of `method` so far.
    pub fn heard(&self, method: &str) -> Vec<Value> {
        let calls = self.log().into_iter().filter(|message| message["method"] == method);
        calls.map(|message| message["params"].clone()).collect()
    }

    pub fn await_call(&self, method: &str) {
        eventually(method, || !self.heard(method).is_empty());
    }

    /// The `CODEX_HOME` that the first stand-in was given.
    pub fn private_home(&self) -> PathBuf {
        self.heard("start")[0]["env"]["CODEX_HOME"].as_str().unwrap().into()
    }

    pub fn config(&self) -> String {
        fs::read_to_string(self.private_home().join("config.toml")).unwrap()
    }

    pub fn await_exit(&self) {
        let alive = File::open(self.path().join("alive")).unwrap();
        eventually("the stand-in's exit", || alive.try_lock().is_ok());
    }

    #[track_caller]
    pub fn assert_cleared(&self) {
        self.await_exit();
        assert!(!self.private_home().parent().unwrap().exists());
    }
}

pub fn open(stage: &Path, mut options: Value) -> Harness {
    options["command"] = json!(stage.join("codex"));
    options["codex_home"] = json!(stage);
    Harness::open::<Codex>(options).unwrap()
}

/// Sends one image, with a prompt that tells the stand-in what to do.
pub fn ask(codex: &Harness, prompt: &str) -> Result<Reply> {
    codex.run(&Request::new(Task::Describe, prompt, vec![image()]))
}

pub fn eventually(what: &str, has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "still waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
