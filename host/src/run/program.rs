//! Optional outside programs, such as `tesseract`: finding them, and running them within bounds.

use std::{
    mem,
    path::Path,
    process::{Command, Stdio},
};

use medialens_process::Failure;
pub(crate) use medialens_process::find_installed as find;

use super::Deadline;
use crate::{
    error::{self, Result},
    text,
};

/// Runs a program to its end and returns its stdout. If it fails, the input is taken to be
/// `corrupt`, and the message has the last line of its stderr. `command` is left without arguments.
pub(crate) fn run(
    command: &mut Command,
    stdin: Stdio,
    max_output_bytes: u64,
    deadline: &Deadline,
) -> Result<Vec<u8>> {
    let bare = Command::new(command.get_program());
    let name = Path::new(bare.get_program()).file_name().unwrap_or_default().display().to_string();
    let command = mem::replace(command.stdin(stdin), bare);
    let check = || deadline.check().map(drop);
    let explain = |failure| match failure {
        Failure::NotStarted(cause) | Failure::Broken(cause) => {
            error::unsupported(format!("cannot run {name}: {cause}"))
        }
        Failure::TooMuchOutput => {
            error::too_large(format!("{name} wrote over {}", text::size(max_output_bytes)))
        }
        Failure::Stopped(error) => error,
    };
    let output =
        medialens_process::output(command, max_output_bytes as usize, check).map_err(explain)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let last_words =
        stderr.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or("no message");
    Err(error::corrupt(format!("{name} failed ({}): {last_words:.300}", output.status)))
}
