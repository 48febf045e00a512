//! Ctrl-C, SIGTERM and SIGHUP.

use std::{
    fs,
    io::{self, IsTerminal},
    process, thread,
    time::Duration,
};

use futures_util::future::select_all;
use tokio::{
    runtime,
    signal::unix::{SignalKind, signal},
};

use crate::exit::Exit;

/// How long after a signal the process ends at the latest. Overdue calls are given up before that.
const WIND_DOWN: Duration = Duration::from_secs(5);

/// The first signal calls `wind_down`. A second one ends the process, and so does work that will
/// not stop. This has a thread of its own, because a write to stdout can block the main one.
pub fn watch(wind_down: impl FnOnce() + Send + 'static) -> io::Result<()> {
    watch_allowing(WIND_DOWN, wind_down)
}

/// As [`watch`], with this long to wind down.
pub fn watch_allowing(time: Duration, wind_down: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let hangup = (!is_under_nohup()).then(SignalKind::hangup);
    let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
    let mut signals = {
        let _inside = runtime.enter();
        kinds.map(signal).collect::<io::Result<Vec<_>>>()?
    };
    let watch = async move {
        let mut next =
            async || drop(select_all(signals.iter_mut().map(|it| Box::pin(it.recv()))).await);
        next().await;
        wind_down();
        let _ = tokio::time::timeout(time, next()).await;
        process::exit(Exit::Interrupted as i32)
    };
    thread::Builder::new().spawn(move || runtime.block_on(watch)).map(drop)
}

/// Whether SIGHUP is being ignored, which a handler would undo. Without `/proc` to ask, a process
/// that writes to no terminal is taken to be.
fn is_under_nohup() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask & 1 == 1,
        None => !io::stderr().is_terminal(),
    }
}
