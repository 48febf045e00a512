//! An ONNX network with one input and one output, and the threads that run it.

use std::{
    fmt::Display,
    fs,
    num::NonZero,
    path::Path,
    sync::{Arc, LazyLock},
    thread,
};

use medialens_plugin_api::{Error, ErrorKind, Result};
use rayon::prelude::*;
use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value};

use crate::picture::Planes;

/// Gives the error that ends a call, once there is one.
pub type CancelCheck<'a> = &'a dyn Fn() -> Result<()>;

/// All pictures share these, so that there are never more busy threads than cores.
static POOL: LazyLock<Arc<ThreadPool>> =
    LazyLock::new(|| Arc::new(ThreadPool::with_num_threads(threads())));

/// The networks are too small to gain from more than 16.
pub fn threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(16)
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
    for few in items.chunks(3 * threads()) {
        check()?;
        done.extend(POOL.run(|| few.par_iter().map(&work).collect::<Result<Vec<_>>>())?);
    }
    Ok(done)
}

pub struct Network(Model);

impl Network {
    pub fn load(path: &Path) -> Result<Self> {
        // From bytes, since a download's name has no extension to tell its format by.
        let bytes = fs::read(path).map_err(failed)?;
        ModelOptions::with_all_ops().prepack_weights(true).load(bytes).map(Self).map_err(failed)
    }

    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.0.metadata().get(key)
    }

    /// The shape and the values of the output.
    pub fn run<const N: usize>(&self, input: Planes) -> Result<([usize; N], Vec<f32>)> {
        let shape = [1, 3, input.height, input.width];
        let input = Value::from_shape(shape, input.values).map_err(failed)?;
        let options = RunOptions::default().with_thread_pool(Some(POOL.clone()));
        let output = self.0.run_one(input.into(), Some(options)).map_err(failed)?;
        output.into_shape_vec().map_err(failed)
    }
}

pub fn failed(cause: impl Display) -> Error {
    Error::new(ErrorKind::PluginFailed, cause)
}
