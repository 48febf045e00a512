//! Optional outside programs, such as `tesseract`: finding them, and running them within bounds.

use std::{
    env, fs,
    io::{self, Read, Seek},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::{
    error::{self, Result},
    run::Deadline,
    text,
};

/// The program of this name on `PATH`. Relative entries are skipped: the working directory may
/// hold a stranger's files.
pub(crate) fn find(name: &str) -> Option<PathBuf> {
    let is_executable = |path: &PathBuf| {
        fs::metadata(path)
            .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .filter(|dir| dir.is_absolute())
        .map(|dir| dir.join(name))
        .find(is_executable)
}

/// A file's size and date, which stand in for its version without running it.
pub(crate) fn stamp(path: &Path) -> String {
    fs::metadata(path)
        .map(|file| format!("{} {:?}", file.len(), file.modified().ok()))
        .unwrap_or_default()
}

/// Runs a program to its end and returns its stdout. If it fails, the input is taken to be
/// `corrupt`, and the message has the program's last words.
pub(crate) fn run(
    command: &mut Command,
    stdin: Stdio,
    max_output_bytes: u64,
    deadline: &Deadline,
) -> Result<Vec<u8>> {
    let name =
        Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let broken = |cause: io::Error| error::unsupported(format!("cannot run {name}: {cause}"));
    // Files instead of pipes: nothing can block, so no thread has to drain them.
    let (mut stdout, mut stderr) =
        (tempfile::tempfile().map_err(broken)?, tempfile::tempfile().map_err(broken)?);
    command.stdout(stdout.try_clone().map_err(broken)?).stderr(stderr.try_clone().map_err(broken)?);
    let mut running = Running(command.stdin(stdin).process_group(0).spawn().map_err(broken)?);

    let mut nap = Duration::from_micros(500);
    let status = loop {
        let status = running.0.try_wait().map_err(broken)?;
        let written = stdout
            .stream_position()
            .map_err(broken)?
            .max(stderr.stream_position().map_err(broken)?);
        if written > max_output_bytes {
            return Err(error::too_large(format!(
                "{name} wrote over {}",
                text::size(max_output_bytes)
            )));
        }
        if let Some(status) = status {
            break status;
        }
        deadline.check()?;
        thread::sleep(nap);
        nap = (nap * 2).min(Duration::from_millis(5));
    };

    let mut output = Vec::new();
    let wanted = if status.success() { &mut stdout } else { &mut stderr };
    wanted.rewind().and_then(|()| wanted.read_to_end(&mut output)).map_err(broken)?;
    if status.success() {
        return Ok(output);
    }
    let complaint = String::from_utf8_lossy(&output);
    let last_words =
        complaint.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or("no message");
    Err(error::corrupt(format!("{name} failed ({status}): {last_words:.300}")))
}

/// Ends the program, and all that it started, on any way out.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}
