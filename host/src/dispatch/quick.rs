//! The calls into a plugin that must start nothing: loading, opening, limits and closing.

use std::{
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use crate::{
    error::{self, Error, ErrorKind, Result},
    run::Deadline,
};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Blocks until `work` is done, or leaves it behind on its thread.
pub(super) fn call<T: Send + 'static>(
    what: &str,
    cancelled: &crate::run::Scope,
    work: impl FnOnce(Arc<Deadline>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let deadline = Arc::new(Deadline::start(TIMEOUT, &cancelled));
    let ((sender, answer), lent) = (mpsc::channel(), deadline.clone());
    let thread = thread::Builder::new().stack_size(8 << 20);
    thread.spawn(move || drop(sender.send(work(lent)))).map_err(error::plugin_failed)?;
    let wait = || loop {
        match answer.recv_timeout(Deadline::POLL) {
            Err(RecvTimeoutError::Timeout) => deadline.check()?,
            answer => return answer.map_err(error::plugin_failed)?,
        };
    };
    // No setting raises this limit, so the usual hint would mislead.
    wait().map_err(|error| match error.kind {
        ErrorKind::Timeout => {
            Error::new(error.kind, format!("`{what}` did not end within {} s", TIMEOUT.as_secs()))
        }
        _ => error,
    })
}
