//! The threads that run the networks.

use std::{num::NonZero, sync::LazyLock, thread};

use medialens_plugin_api::Result;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

/// Gives the error that ends a call, once there is one.
pub type CancelCheck<'a> = &'a dyn Fn() -> Result<()>;

/// All pictures share these, so that there are never more busy threads than cores.
static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(count()).build().ok());

/// The networks are too small to gain from more than 16.
pub fn count() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(16)
}

/// Does `work`, whose parallel parts go to these threads.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Does `work` on several items at once, which wastes less than splitting one small network run.
///
/// A few go at a time: a thread that waits takes up other pictures' work, and if that were a whole
/// page, this call could not stop when it is told to.
pub fn each<T: Sync, U: Send>(
    items: &[T],
    check: CancelCheck,
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let mut done = Vec::with_capacity(items.len());
    for few in items.chunks(6 * count()) {
        check()?;
        done.extend(run(|| few.par_iter().map(&work).collect::<Result<Vec<_>>>())?);
    }
    Ok(done)
}
