//! One call's cancellation, deadline, progress and trust.

use std::{
    future,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    runtime::{Handle, RuntimeFlavor},
    task::block_in_place,
};
use tokio_util::sync::CancellationToken;

use super::{Progress, budget::Share};
use crate::error::{Error, ErrorKind, Result};

type ProgressListener = Arc<dyn Fn(Progress<'_>) + Send + Sync>;

/// What every stage is handed. The default never ends, reports to nobody and trusts its caller.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub cancellation: CancellationToken,
    /// When the whole call must be over.
    pub ends_at: Option<Instant>,
    /// The time for one request or one decoding, where the job has set it.
    pub step_timeout: Option<Duration>,
    pub listener: Option<ProgressListener>,
    /// A stranger named the inputs and the model.
    pub is_untrusted: bool,
    /// That stranger may name no path, not even in the sandbox.
    pub is_without_files: bool,
    /// That stranger has named a model, which is downloaded only if it is the configured one.
    pub names_model: bool,
    /// In a server, its part in the memory of all requests.
    pub share: Option<Share>,
    /// Its input has a large part of that, and keeps off the threads of small ones.
    pub is_large: bool,
}

impl Scope {
    /// A scope that ends with this one, and can be cancelled by itself.
    pub fn child(&self) -> Self {
        Self { cancellation: self.cancellation.child_token(), ..self.clone() }
    }

    pub fn report(&self, progress: Progress<'_>) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }

    /// The time left, or why there is none.
    pub fn check(&self) -> Result<Duration> {
        if self.cancellation.is_cancelled() {
            return Err(Error::new(ErrorKind::Cancelled, "interrupted"));
        }
        let Some(end) = self.ends_at else { return Ok(Duration::MAX) };
        let left = end.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        left.ok_or_else(|| match self.share {
            Some(_) => Error::new(ErrorKind::Timeout, "the request's deadline passed")
                .with_hint("raise `server.request_timeout_s` in the configuration"),
            None => Error::new(ErrorKind::Timeout, "the call's deadline passed"),
        })
    }

    /// Waits until [`check`](Self::check) fails.
    pub async fn ended(&self) -> Error {
        loop {
            if let Err(error) = self.check() {
                return error;
            }
            let time_is_up = async {
                match self.ends_at {
                    Some(end) => tokio::time::sleep_until(end.into()).await,
                    None => future::pending().await,
                }
            };
            self.cancellation.run_until_cancelled(time_is_up).await;
        }
    }

    /// Gives up on `work` when the scope ends.
    pub async fn within<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            error = self.ended() => Err(error),
            result = work => result,
        }
    }

    /// Does `work` without holding up other tasks. With a large input, even the steps between its
    /// waits are long.
    pub async fn unblocking<T>(&self, work: impl Future<Output = T>) -> T {
        let may_block =
            self.is_large && Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread;
        let mut work = Box::pin(work);
        future::poll_fn(|cx| match may_block {
            true => block_in_place(|| work.as_mut().poll(cx)),
            false => work.as_mut().poll(cx),
        })
        .await
    }
}
