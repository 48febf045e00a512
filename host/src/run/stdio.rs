//! Keeps plugins, and the programs that they start, off the streams that carry the host's data.

use std::{
    fs::File,
    io,
    os::fd::{AsFd, OwnedFd},
};

use rustix::stdio::{dup2_stdin, dup2_stdout};

/// From now on, whatever is printed to stdout goes to stderr. Returns the real stdout.
pub(crate) fn take_stdout() -> io::Result<OwnedFd> {
    let real = io::stdout().as_fd().try_clone_to_owned()?;
    dup2_stdout(io::stderr())?;
    Ok(real)
}

/// From now on, stdin is empty. Returns the real stdin.
pub(crate) fn take_stdin() -> io::Result<OwnedFd> {
    let real = io::stdin().as_fd().try_clone_to_owned()?;
    dup2_stdin(File::open("/dev/null")?)?;
    Ok(real)
}
