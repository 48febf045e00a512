//! `mcp`: the tasks as tools for an agent, on stdin and stdout or at the server's `/mcp`.

mod http;
mod kinds;
mod paging;
mod progress;
mod result;
mod tools;

use std::{fs, io, os::fd::AsFd};

use clap::Args;
pub use http::OverHttp;
use medialens::service::MAX_TEXT_BYTES;
use rmcp::{ServiceExt, service::ServerInitializeError, transport::async_rw::AsyncRwTransport};
use tokio::fs::File;
use tokio_util::sync::CancellationToken;
use tools::Tools;

use crate::{
    args::Asking,
    exit::{self, Exit, Result},
    session::Session,
    signals,
};

#[derive(Args)]
pub struct Mcp {
    #[command(flatten)]
    asking: Asking,
}

impl Mcp {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        // First: once there is a host, stdout leads to stderr, so that no plugin can print to it.
        let stdout = fs::File::from(io::stdout().as_fd().try_clone_to_owned().map_err(exit::io)?);
        let service = session.service(&self.asking, None).await?;
        let stop = CancellationToken::new();
        let (host, on_signal) = (service.host.clone(), stop.clone());
        signals::watch(move || on_signal.cancel()).map_err(exit::io)?;

        let transport = AsyncRwTransport::new_server(tokio::io::stdin(), File::from(stdout))
            .with_max_line_length(MAX_TEXT_BYTES);
        let tools = Tools::new(service, true);
        let outcome = match tools.serve_with_ct(transport, stop.child_token()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(exit::io),
            Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {
                Ok(())
            }
            Err(cause) => Err(exit::usage(cause).context("the client did not start a session")),
        };
        host.cancel();
        outcome?;
        Ok(if stop.is_cancelled() { Exit::Interrupted } else { Exit::Success })
    }
}
