//! Keeps plugins, and the programs that they start, off the streams that carry the host's data.
#![allow(unsafe_code, reason = "the plugin boundary")]

use std::{
    fs::File,
    io,
    mem::ManuallyDrop,
    os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd},
};

/// From now on, whatever is printed to stdout goes to stderr. Returns the real stdout.
pub(crate) fn take_stdout() -> io::Result<OwnedFd> {
    replace(io::stdout(), io::stderr())
}

/// From now on, stdin is empty. Returns the real stdin.
pub(crate) fn take_stdin() -> io::Result<OwnedFd> {
    replace(io::stdin(), File::open("/dev/null")?)
}

fn replace(standard: impl AsFd, stand_in: impl AsFd) -> io::Result<OwnedFd> {
    let real = standard.as_fd().try_clone_to_owned()?;
    // SAFETY: the standard streams are always open, and this one is never closed: `dup2` changes
    // what it leads to in one step.
    let mut slot = ManuallyDrop::new(unsafe { OwnedFd::from_raw_fd(standard.as_fd().as_raw_fd()) });
    rustix::io::dup2(stand_in, &mut slot)?;
    Ok(real)
}
