//! Many inputs: listing them, working on several at once, and writing the results in order.

mod inputs;
mod list;
mod output_file;
mod table;

use std::{ops::ControlFlow, sync::Arc, thread};

pub(crate) use inputs::{Entry, Filter, Inputs};
pub(crate) use output_file::OutputFile;
pub(crate) use table::Table;
use tokio::sync::{Semaphore, mpsc};

use crate::error::{self, Result};

/// How many finished results may wait behind one slow input before the work pauses.
const REORDER_BUFFER: usize = 512;

/// Runs `work` on up to `window` entries at once, and hands the results to `sink` in order.
///
/// When `sink` breaks or fails, no more work is started; `wind_down` is called, and what is
/// running is waited for.
pub(crate) async fn run<T, F>(
    entries: impl Iterator<Item = Entry> + Send + 'static,
    window: usize,
    work: impl Fn(Entry) -> F,
    mut sink: impl FnMut(T) -> Result<ControlFlow<()>>,
    wind_down: impl Fn(),
    interrupted: impl Future<Output = ()>,
) -> Result<()>
where
    T: Send + 'static,
    F: Future<Output = T> + Send + 'static,
{
    // Listing blocks, on a slow disk or on stdin.
    let (listed, mut waiting) = mpsc::channel(window);
    thread::spawn(move || {
        entries.into_iter().try_for_each(|entry| listed.blocking_send(entry).ok())
    });

    let room = Arc::new(Semaphore::new(window));
    let (started, mut running) = mpsc::channel(REORDER_BUFFER.max(window));
    let start = async move {
        while let Some(entry) = waiting.recv().await {
            let (Ok(place), Ok(seat)) =
                (started.reserve().await, room.clone().acquire_owned().await)
            else {
                break;
            };
            let work = work(entry);
            place.send(tokio::spawn(async move { (work.await, drop(seat)).0 }));
        }
    };
    let start = async {
        tokio::select! { () = start => {}, () = interrupted => {} }
    };
    let finish = async {
        let mut outcome = Ok(ControlFlow::Continue(()));
        while let Some(task) = running.recv().await {
            let result = task.await.map_err(error::plugin_failed);
            if let Ok(ControlFlow::Continue(())) = outcome {
                outcome = result.and_then(&mut sink);
            }
            if !matches!(outcome, Ok(ControlFlow::Continue(()))) {
                running.close();
                wind_down();
                // A place that is reserved but never filled would keep the channel open.
                if running.is_empty() {
                    break;
                }
            }
        }
        outcome.map(drop)
    };
    tokio::pin!(finish);
    tokio::select! {
        outcome = &mut finish => outcome,
        () = start => finish.await,
    }
}
