//! A shell that clears up if this process dies.
//!
//! A parent-death signal would not do. It is Linux's alone, it fires when the spawning thread ends,
//! it reaches a launcher but not what the launcher started, and it removes no file.

use std::{
    ffi::OsStr,
    io::{self, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

/// Waits for the end of a pipe that only this process holds. Dropping it calls it off.
pub(crate) struct Watchdog(Child);

impl Watchdog {
    /// Runs `script` at the end, with `subject` in `$SUBJECT` and what it was told in `$TOLD`.
    ///
    /// Gives none on a system without a shell, where the work matters more than the clearing up.
    pub fn start(script: &str, subject: &OsStr) -> Option<Self> {
        Command::new("/bin/sh")
            .args(["-c", &format!("read -r TOLD; read -r _; {script}")])
            .env_clear()
            .env("SUBJECT", subject)
            // In a group of its own, it is spared the signals that end this one's.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok()
            .map(Self)
    }

    /// Gives it a number that was not known when it started.
    pub fn tell(&mut self, number: u32) -> io::Result<()> {
        self.0
            .stdin
            .iter_mut()
            .try_for_each(|pipe| pipe.write_all(format!("{number}\n").as_bytes()))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
