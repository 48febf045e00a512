//! Keeps plugins, and the programs that they start, off the stream that carries a worker's orders.

use std::{
    fs::File,
    io,
    os::fd::{AsFd, OwnedFd},
};

use rustix::stdio::dup2_stdin;

/// From now on, stdin is empty. Returns the real stdin.
pub(crate) fn take_stdin() -> io::Result<OwnedFd> {
    let real = io::stdin().as_fd().try_clone_to_owned()?;
    dup2_stdin(File::open("/dev/null")?)?;
    Ok(real)
}
