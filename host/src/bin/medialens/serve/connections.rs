//! Accepts connections, and ends those that stall.

use std::{pin::pin, time::Duration};

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use medialens::ServerSettings;
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite},
    task::JoinSet,
    time::timeout,
};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;

/// Beyond those that have a slot: connections that are idle, or are being told to come back.
const SPARE_CONNECTIONS: usize = 4096;

/// Each connection and each spooled upload takes a descriptor, and the usual limit is 1,024.
const DESCRIPTORS: u64 = 65_536;

/// How long the rest of a refused upload is thrown away, and the pause that counts as its end.
const LINGER: Duration = Duration::from_secs(10);
const LINGER_PAUSE: Duration = Duration::from_millis(500);

/// Serves until `stop`, and then until the requests that have started are answered.
pub async fn serve(
    mut listener: impl Listener,
    router: Router,
    settings: &ServerSettings,
    stop: CancellationToken,
) {
    allow_more_descriptors();
    let (mut open, most) = (JoinSet::new(), super::slots(settings) + SPARE_CONNECTIONS);
    loop {
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            Some(_) = open.join_next() => {}
            (socket, _) = listener.accept(), if open.len() < most => {
                open.spawn(serve_connection(socket, router.clone(), settings.idle_timeout, stop.clone()));
            }
        }
    }
    drop(listener);
    tracing::info!("finishing what has started; a second signal ends it at once");
    while open.join_next().await.is_some() {}
}

/// When the caller hangs up, this drops the future of its request, which cancels that work.
async fn serve_connection(
    mut socket: impl AsyncRead + AsyncWrite + Unpin,
    router: Router,
    idle_timeout: Duration,
    stop: CancellationToken,
) {
    let outcome = {
        // Reads have their own limits.
        let mut writer = TimeoutWriter::new(&mut socket);
        writer.set_timeout(Some(idle_timeout));
        let io = TokioIo::new(Box::pin(writer));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(idle_timeout);
        let mut connection = pin!(http.serve_connection(io, TowerToHyperService::new(router)));
        match stop.run_until_cancelled(connection.as_mut()).await {
            Some(outcome) => outcome,
            None => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    };
    if outcome.is_ok() {
        let _ = timeout(LINGER, discard_the_rest(socket)).await;
    }
}

/// Closing on a caller that is still sending would reset the connection, and lose it the answer.
async fn discard_the_rest(mut socket: impl AsyncRead + Unpin) {
    let mut rest = vec![0; 16 << 10];
    while let Ok(Ok(1..)) = timeout(LINGER_PAUSE, socket.read(&mut rest)).await {}
}

fn allow_more_descriptors() {
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(DESCRIPTORS).min(DESCRIPTORS);
    limit.current = limit.current.map(|current| current.max(wanted));
    if let Err(cause) = setrlimit(Resource::Nofile, limit) {
        tracing::debug!("cannot raise the limit on open files: {cause}");
    }
}
