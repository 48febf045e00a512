//! The calls into a plugin that must start nothing: loading, opening, limits and closing.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use tokio::sync::oneshot;

use crate::{
    error::{self, Error, ErrorKind, Result},
    run::{Deadline, Scope},
};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Waits until `work` is done, or leaves it behind on its thread.
pub(super) async fn call<T: Send + 'static>(
    what: &str,
    work: impl FnOnce(Arc<Deadline>) -> Result<T> + Send + 'static,
) -> Result<T> {
    // The result serves every caller, so no caller's deadline applies.
    let scope = Scope::default();
    let _stop = scope.cancellation.clone().drop_guard();
    let deadline = Arc::new(Deadline::start(TIMEOUT, &scope));
    let ((sender, answer), theirs) = (oneshot::channel(), deadline.clone());
    spawn("plugin", move || drop(sender.send(work(theirs))))?;
    let done = deadline.within(async { answer.await.map_err(error::plugin_failed)? }).await;
    done.map_err(|error| if error.kind == ErrorKind::Timeout { overdue(what) } else { error })
}

/// Blocks until `instance` has been dropped, or leaves it behind.
pub(super) fn close(instance: impl Send + 'static) -> Result<()> {
    let (sender, closed) = mpsc::channel::<()>();
    spawn("plugin", move || drop((instance, sender)))?;
    match closed.recv_timeout(TIMEOUT) {
        Err(mpsc::RecvTimeoutError::Timeout) => Err(overdue("close")),
        _ => Ok(()),
    }
}

/// Starts a thread for a plugin's code, with the stack of a main thread.
pub(super) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = thread::Builder::new().name(name.into()).stack_size(8 << 20);
    thread.spawn(work).map(drop).map_err(error::plugin_failed)
}

/// No setting raises this limit, so the usual hint would mislead.
fn overdue(what: &str) -> Error {
    Error::new(ErrorKind::Timeout, format!("`{what}` did not end within {} s", TIMEOUT.as_secs()))
}
