//! Keeps a panic from crossing the boundary.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use crate::{Error, ErrorKind, Result};

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, turning a panic into a `plugin_failed` error instead of a trace on stderr.
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // Every library has its own copy of the standard library, and so its own hook.
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let previous = panic::take_hook();
        let wants_trace = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
        panic::set_hook(Box::new(move |panic| {
            if wants_trace || !GUARDED.get() {
                previous(panic);
            }
        }));
    });

    let outer = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    result.unwrap_or_else(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Error::new(ErrorKind::PluginFailed, format!("panicked: {cause}")))
    })
}
