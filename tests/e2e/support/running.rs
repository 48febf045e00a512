//! A run of the binary that a test watches, signals or kills.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process};

use super::Run;

/// Polls until something has happened. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}

pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// Reads stderr up to and including a line that holds `text`.
    #[track_caller]
    pub fn wait_for_line(&mut self, text: &str) {
        let stderr = BufReader::with_capacity(1, self.0.stderr.as_mut().unwrap());
        assert!(stderr.lines().any(|line| line.unwrap().contains(text)), "it never said {text:?}");
    }

    pub fn interrupt(self) -> Run {
        kill_process(Pid::from_child(&self.0), Signal::INT).unwrap();
        self.finish()
    }

    pub fn kill(mut self) -> Run {
        self.0.kill().unwrap();
        self.finish()
    }

    /// Waits for the process, and for every other one that holds its stdout or stderr.
    pub fn finish(self) -> Run {
        self.0.wait_with_output().unwrap().into()
    }
}
