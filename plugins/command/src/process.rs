//! Runs a program within the deadline and a bound on its output, and leaves nothing running.

use std::{
    io::{self, PipeReader, PipeWriter, Read},
    os::unix::process::CommandExt,
    process::{Child, Command, Output},
    thread,
    time::Duration,
};

use medialens_plugin_api::{Error, ErrorKind, Host, Result};
use rustix::{
    fs::{OFlags, fcntl_setfl},
    process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid},
};

const POLL: Duration = Duration::from_millis(5);
/// The most that is read between two looks at the deadline. A pipe holds no more than this.
const GULP_BYTES: u64 = 1 << 20;
/// How much of the end of standard error is kept.
pub(crate) const STDERR_BYTES: usize = 4096;

pub(crate) fn run(command: &mut Command, max_bytes: usize, host: &Host) -> Result<Output> {
    let (out, out_writer) = pipe().map_err(failed)?;
    let (err, err_writer) = pipe().map_err(failed)?;
    command.stdout(out_writer).stderr(err_writer).process_group(0);
    let mut child = command.spawn().map_err(not_started)?;
    let watched = watch(&child, &out, &err, max_bytes, host);
    // The child has not been reaped, so its id is still that of its group and of no other.
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    let _ = child.kill();
    let status = child.wait().map_err(failed)?;
    watched.map(|(stdout, stderr)| Output { status, stdout, stderr })
}

/// Collects both outputs until the program ends, even if something that it started holds them open.
fn watch(
    child: &Child,
    out: &PipeReader,
    err: &PipeReader,
    max_bytes: usize,
    host: &Host,
) -> Result<(Vec<u8>, Vec<u8>)> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    loop {
        host.check()?;
        // Asked first, so that the last reads see all that it wrote.
        let ended = has_ended(child).map_err(failed)?;
        let read = gulp(out, &mut stdout)? + gulp(err, &mut stderr)?;
        stderr.drain(..stderr.len().saturating_sub(STDERR_BYTES));
        if stdout.len() > max_bytes {
            let printed = stdout.len();
            let message = format!("the program printed {printed} bytes; the limit is {max_bytes}");
            return Err(Error::new(ErrorKind::TooLarge, message)
                .with_hint("raise its option `max_output_bytes`"));
        }
        if ended {
            return Ok((stdout, stderr));
        }
        if read == 0 {
            thread::sleep(POLL);
        }
    }
}

fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    fcntl_setfl(&reader, OFlags::NONBLOCK)?;
    Ok((reader, writer))
}

/// Reads what is there now, and says how much that was.
fn gulp(pipe: &PipeReader, bytes: &mut Vec<u8>) -> Result<usize> {
    let before = bytes.len();
    match pipe.take(GULP_BYTES).read_to_end(bytes) {
        Err(cause) if cause.kind() != io::ErrorKind::WouldBlock => Err(failed(cause)),
        _ => Ok(bytes.len() - before),
    }
}

fn has_ended(child: &Child) -> io::Result<bool> {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(waitid(WaitId::Pid(Pid::from_child(child)), peek)?.is_some())
}

fn not_started(cause: io::Error) -> Error {
    let error = match cause.kind() {
        io::ErrorKind::ArgumentListTooLong => Error::new(ErrorKind::TooLarge, cause)
            .with_hint("use {prompt_file} and {schema_file} in place of {prompt} and {schema}"),
        _ => Error::new(ErrorKind::Config, cause)
            .with_hint("a script needs a first line that names its interpreter, with no CR in it"),
    };
    error.context("cannot start the program")
}

fn failed(cause: io::Error) -> Error {
    Error::new(ErrorKind::PluginFailed, cause).context("cannot run the program")
}
