//! The trait that a plugin implements.

use std::path::PathBuf;

use crate::{Host, Limits, Manifest, Options, Reply, Request, Result, Task};

/// A back end. Each configured provider is one instance, and dropping it closes it.
///
/// Methods block, and are called from any thread. Up to
/// [`max_concurrency`](Manifest::max_concurrency) calls of [`run`](Self::run) overlap. A panic is
/// caught and fails that one call.
pub trait Provider: Send + Sync + Sized + 'static {
    /// What the plugin is and can do.
    fn manifest() -> Manifest;

    /// Makes an instance. It must start nothing and download nothing.
    fn open(options: &Options) -> Result<Self>;

    /// What `model` accepts for `task`. It must start nothing and download nothing.
    ///
    /// An `unsupported` error says that this instance, with its options, does not offer the task.
    fn limits(&self, task: Task, model: Option<&str>) -> Result<Limits> {
        let _ = (task, model);
        Ok(Limits::default())
    }

    /// Whatever shapes the answers besides the options, the model's name, the plugin's version and
    /// its [`files`](Self::files). Cached answers are kept apart by it, so it should be the same on
    /// another machine. It is asked once.
    fn fingerprint(&self, task: Task, model: Option<&str>) -> String {
        let _ = (task, model);
        String::new()
    }

    /// The files whose content shapes the answers, such as a script or weights, whether or not they
    /// exist. Cached answers are kept apart by their hashes. When one changes, the host makes a new
    /// instance.
    fn files(&self, task: Task, model: Option<&str>) -> Vec<PathBuf> {
        let _ = (task, model);
        Vec::new()
    }

    /// Checks, without spending a token, that a call could succeed. Returns a line for `doctor`,
    /// or an error whose hint says what to do.
    fn ready(&self, model: Option<&str>, host: &Host) -> Result<String> {
        let _ = (model, host);
        Ok(String::new())
    }

    /// Does one task. Long work should call [`Host::check`] several times a second.
    fn run(&self, request: &Request, host: &Host) -> Result<Reply>;
}
