//! `serve`: the library's jobs and records over HTTP.
//!
//! A request passes [`connections`], the [`gate`] and its route in [`routes`].

mod body;
mod connections;
mod gate;
mod openapi;
mod paths;
mod private;
mod reply;
mod routes;
mod upload;

use std::{
    env,
    net::SocketAddr,
    num::{NonZeroU32, NonZeroUsize},
    sync::Arc,
    time::Duration,
};

use axum::serve::ListenerExt;
use clap::Args;
use medialens::{Call, Error, ErrorKind, ServerSettings, service::Service};
use tokio::{
    net::TcpListener,
    sync::{OwnedSemaphorePermit, Semaphore},
};
use tokio_util::sync::CancellationToken;

use crate::{
    args::Asking,
    exit::{self, Exit, Result},
    session::Session,
    signals,
};

const TOKEN_ENV: &str = "MEDIALENS_TOKEN";

/// A call for each request that is in work by default.
const JOBS: Option<NonZeroUsize> = NonZeroUsize::new(64);

#[derive(Args)]
#[command(mut_arg("jobs", |jobs| jobs.help("How many calls may be in flight [default: 64]")))]
pub struct Serve {
    /// Where to listen. Any address but loopback needs a token in MEDIALENS_TOKEN
    #[arg(long, value_name = "ADDRESS", value_parser = address, default_value = "127.0.0.1:8787")]
    listen: SocketAddr,
    /// Serve only the parent process, as one of N that share each `requests_per_minute`
    #[arg(long, hide = true, value_name = "N", conflicts_with = "listen")]
    private: Option<NonZeroU32>,
    #[command(flatten)]
    asking: Asking,
}

/// What all requests share.
struct Server {
    service: Arc<Service>,
    token: Option<String>,
    /// One for each request that may be in work, uploading or queued.
    slots: Arc<Semaphore>,
}

impl Serve {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let Self { listen, private, mut asking } = self;
        asking.calls.jobs = asking.calls.jobs.or(JOBS);
        if let Some(sharers) = private {
            return private::run(session, asking, sharers).await;
        }
        let service = session.service(&asking, None).await?;
        let settings = service.settings.clone();
        let token = token(&settings, listen)?;
        let router = routes::router(Server::new(service, token));

        let stop = CancellationToken::new();
        let on_signal = stop.clone();
        signals::watch_allowing(Duration::MAX, move || on_signal.cancel()).map_err(exit::io)?;
        let cannot_listen = |cause| exit::io(cause).context(format!("cannot listen on {listen}"));
        let listener = TcpListener::bind(listen).await.map_err(cannot_listen)?;
        tracing::info!("listening on http://{}", listener.local_addr().map_err(cannot_listen)?);
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        connections::serve(listener, router, &settings, stop).await;
        Ok(Exit::Success)
    }
}

impl Server {
    fn new(service: Arc<Service>, token: Option<String>) -> Arc<Self> {
        let slots = Arc::new(Semaphore::new(slots(&service.settings)));
        Arc::new(Self { service, token, slots })
    }

    fn settings(&self) -> &ServerSettings {
        &self.service.settings
    }

    /// A call that trusts its caller as far as is due.
    fn call(&self) -> Call {
        let call = self.service.host.call();
        if self.service.is_private { call } else { call.without_files() }
    }

    /// Takes a slot, before the body is read.
    fn admit(&self) -> medialens::Result<OwnedSemaphorePermit> {
        self.slots.clone().try_acquire_owned().map_err(|_| {
            Error::new(ErrorKind::Unavailable, "the server is busy, and its queue is full")
                .with_hint("try again soon, or raise `server.max_queue` in the configuration")
        })
    }

    /// How many requests have a slot.
    fn admitted(&self) -> usize {
        slots(self.settings()) - self.slots.available_permits()
    }
}

fn slots(settings: &ServerSettings) -> usize {
    settings.max_requests.get() as usize + settings.max_queue as usize
}

/// The token that requests must bear. Only loopback may go without one.
fn token(settings: &ServerSettings, listen: SocketAddr) -> medialens::Result<Option<String>> {
    let token = env::var_os(settings.token_env.as_deref().unwrap_or(TOKEN_ENV)).unwrap_or_default();
    match token.to_string_lossy().trim() {
        // The name is not repeated, since it may be the token in the wrong place.
        "" if settings.token_env.is_some() => {
            Err(exit::usage("the variable that `server.token_env` names is not set, or is empty"))
        }
        "" if listen.ip().to_canonical().is_loopback() => Ok(None),
        "" => Err(exit::usage(format!("other machines can reach {listen}, so it needs a token"))
            .with_hint(format!("set {TOKEN_ENV} to a long random text"))),
        token if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Some(token.into())),
        _ => Err(exit::usage("the token must be ASCII without spaces, to fit in a header")),
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = text.replacen("localhost:", "127.0.0.1:", 1).parse();
    address.map_err(|_| "expected an address and a port, such as 127.0.0.1:8787 or [::1]:8787")
}
