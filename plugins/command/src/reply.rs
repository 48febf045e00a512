//! From what the program printed to the host's reply or error.

use std::process::Output;

use medialens_plugin_api::{Error, ErrorKind, Reply, Result};

use crate::process::STDERR_BYTES;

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

fn last_lines(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    // A first line that was cut may start with half of a secret, which the host could not redact.
    let whole = text.split(['\n', '\r']).skip(usize::from(stderr.len() == STDERR_BYTES));
    let lines: Vec<&str> = whole.map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(QUOTED_LINES)..].join("; ")
}
