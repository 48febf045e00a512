//! Running a program to its end, within bounds.

use std::{
    io::{self, PipeReader, Read},
    os::fd::AsFd,
    process::{Command, Output},
};

use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, poll},
};

use crate::Child;

/// How much of the end of standard error is kept.
pub const STDERR_BYTES: usize = 4096;

/// The longest wait between two calls of `check`.
const PATIENCE_MS: u8 = 10;

/// Why a program did not run to its end.
#[derive(Debug)]
pub enum Failure<E> {
    /// The system would not start it.
    NotStarted(io::Error),
    /// It could not be waited for, or its output could not be read.
    Broken(io::Error),
    /// It printed more than it may.
    TooMuchOutput,
    /// The caller's check failed.
    Stopped(E),
}

/// Runs a program while `check` passes and it prints no more than `max_bytes`. It does not wait for
/// what the program left running, but ends that.
pub fn output<E>(
    mut command: Command,
    max_bytes: usize,
    mut check: impl FnMut() -> Result<(), E>,
) -> Result<Output, Failure<E>> {
    let (stdout, stdout_end) = io::pipe().map_err(Failure::Broken)?;
    let (stderr, stderr_end) = io::pipe().map_err(Failure::Broken)?;
    command.stdout(stdout_end).stderr(stderr_end);
    let mut child = Child::spawn(command).map_err(Failure::NotStarted)?;
    let mut streams = [stdout, stderr].map(|pipe| Stream { pipe: Some(pipe), bytes: Vec::new() });
    loop {
        check().map_err(Failure::Stopped)?;
        // Asked first, so that the last reads see all that it wrote.
        let status = child.try_wait().map_err(Failure::Broken)?;
        let patience_ms = match status {
            Some(_) => 0,
            // It is about to end.
            None if streams.iter().all(|stream| stream.pipe.is_none()) => 1,
            None => PATIENCE_MS,
        };
        let has_read = read_some(&mut streams, patience_ms).map_err(Failure::Broken)?;
        let [stdout, stderr] = &mut streams;
        stderr.bytes.drain(..stderr.bytes.len().saturating_sub(STDERR_BYTES));
        if stdout.bytes.len() > max_bytes {
            return Err(Failure::TooMuchOutput);
        }
        if let (Some(status), false) = (status, has_read) {
            let [stdout, stderr] = streams.map(|stream| stream.bytes);
            return Ok(Output { status, stdout, stderr });
        }
    }
}

struct Stream {
    /// `None` after its end.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

/// Reads once from each pipe that is ready in time, and says whether any was.
fn read_some(streams: &mut [Stream], patience_ms: u8) -> io::Result<bool> {
    let pipes = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut watched: Vec<_> =
        pipes.map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLIN)).collect();
    while let Err(cause) = poll(&mut watched, patience_ms) {
        if cause != Errno::EINTR {
            return Err(cause.into());
        }
    }
    let ready: Vec<bool> = watched.iter().map(|pipe| pipe.any() != Some(false)).collect();
    let open = streams.iter_mut().filter(|stream| stream.pipe.is_some());
    for (stream, _) in open.zip(&ready).filter(|(_, is_ready)| **is_ready) {
        let mut buffer = [0; 64 << 10];
        match stream.pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer))? {
            0 => stream.pipe = None,
            count => stream.bytes.extend_from_slice(&buffer[..count]),
        }
    }
    Ok(ready.contains(&true))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(script: &str, max_bytes: usize) -> Result<Output, Failure<()>> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        output(command, max_bytes, || Ok(()))
    }

    #[test]
    fn keeps_all_of_stdout_and_the_end_of_stderr() {
        let script = "head -c 300000 /dev/zero | tee /dev/stderr; echo end >&2; exit 3";
        let output = run(script, 300_000).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(3), 300_000));
        assert!(output.stderr.len() == STDERR_BYTES && output.stderr.ends_with(b"end\n"));
        assert!(matches!(run(script, 299_999), Err(Failure::TooMuchOutput)));
    }

    #[test]
    fn does_not_wait_for_what_the_program_left_running() {
        assert_eq!(run("sleep 1000 & echo done", 99).unwrap().stdout, b"done\n");
    }
}
