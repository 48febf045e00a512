//! From what the program printed to the host's reply or error.

use std::{io, process::Output};

use medialens_plugin_api::{Error, ErrorKind, Reply, Result};
use medialens_process::{Failure, STDERR_BYTES};

/// `EX_TEMPFAIL` of sysexits.h, by which a program asks to be run again later.
const TRY_AGAIN: i32 = 75;
const QUOTED_LINES: usize = 3;

pub(crate) fn read(program: &str, output: &Output) -> Result<Reply> {
    let (kind, ending) = match output.status.code() {
        Some(0) => {
            let text = String::from_utf8_lossy(&output.stdout);
            return Ok(Reply::new(text.trim_start_matches('\u{feff}').trim()));
        }
        Some(TRY_AGAIN) => (ErrorKind::Unavailable, "is busy".into()),
        Some(code) => (ErrorKind::PluginFailed, format!("exited with status {code}")),
        None => (ErrorKind::PluginFailed, format!("was killed ({})", output.status)),
    };
    let said = last_lines(&output.stderr);
    let colon = if said.is_empty() { "" } else { ": " };
    Err(Error::new(kind, format!("{program} {ending}{colon}{said}")))
}

/// Why the program did not run to its end.
pub(crate) fn explain(failure: Failure<Error>, max_bytes: usize) -> Error {
    match failure {
        Failure::NotStarted(cause) if cause.kind() == io::ErrorKind::ArgumentListTooLong => {
            Error::new(ErrorKind::TooLarge, cause)
                .with_hint("use {prompt_file} and {schema_file} in place of {prompt} and {schema}")
                .context("cannot start the program")
        }
        Failure::NotStarted(cause) => Error::new(ErrorKind::Config, cause)
            .with_hint("a script needs a first line that names its interpreter, with no CR in it")
            .context("cannot start the program"),
        Failure::Broken(cause) => {
            Error::new(ErrorKind::PluginFailed, cause).context("cannot run the program")
        }
        Failure::TooMuchOutput => {
            let message = format!("the program printed too many bytes; the limit is {max_bytes}");
            Error::new(ErrorKind::TooLarge, message)
                .with_hint("raise its option `max_output_bytes`")
        }
        Failure::Stopped(error) => error,
    }
}

fn last_lines(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    // A first line that was cut may start with half of a secret, which the host could not redact.
    let whole = text.split(['\n', '\r']).skip(usize::from(stderr.len() == STDERR_BYTES));
    let lines: Vec<&str> = whole.map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(QUOTED_LINES)..].join("; ")
}
