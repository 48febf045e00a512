//! `serve --private`: the child that the Python package starts for itself.
//!
//! It prints one line of JSON: the `socket` that it listens on, or the record of why it does not.
//! Nobody else can reach that socket, so its caller is trusted as the command line's arguments are.

use std::{
    env,
    fs::Permissions,
    io,
    num::{NonZeroU32, NonZeroU64},
    os::unix::fs::PermissionsExt,
    path::Path,
    time::Duration,
};

use medialens::{ServerSettings, service::AnyRecord};
use rustix::process::{Pid, getppid};
use serde_json::json;
use tempfile::TempDir;
use tokio::{io::AsyncReadExt, net::UnixListener, time::sleep};
use tokio_util::sync::CancellationToken;

use super::{Server, connections, routes};
use crate::{
    args::Asking,
    exit::{self, Exit, Halt, Result},
    session::Session,
    signals,
};

const SOCKET: &str = "socket";

/// The most that `--jobs` allows.
const MAX_REQUESTS: NonZeroU32 = NonZeroU32::new(1024).expect("it is not zero");

/// As good as never, and safe to add to a clock. The parent may sit in a debugger.
const IDLE_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

const PARENT_CHECK_INTERVAL: Duration = Duration::from_millis(250);

pub async fn run(session: &Session, asking: Asking, sharers: NonZeroU32) -> Result<Exit> {
    let parent = getppid();
    let service = match session.service(&asking, Some((settings(), sharers))).await {
        Ok(service) => service,
        Err(Halt::Failed(error)) => {
            return session.console.print_json(&AnyRecord::from(error)).map(|()| Exit::BadUsage);
        }
        Err(halt) => return Err(halt),
    };
    let stop = CancellationToken::new();
    let on_signal = stop.clone();
    signals::watch(move || on_signal.cancel()).map_err(exit::io)?;

    // A socket's path may have only about 100 bytes, which TMPDIR can exceed.
    let (folder, listener) = listen(&env::temp_dir())
        .or_else(|_| listen(Path::new("/tmp")))
        .map_err(|cause| exit::io(cause).context("cannot make a socket"))?;
    session.console.print_json(&json!({"socket": folder.path().join(SOCKET).to_string_lossy()}))?;

    let router = routes::router(Server::new(service.clone(), None));
    tokio::select! {
        () = connections::serve(listener, router, &service.settings, stop) => {}
        () = parent_is_done(parent) => service.host.cancel(),
    }
    Ok(Exit::Success)
}

/// The `[server]` table guards against strangers. The parent bounds its own requests.
fn settings() -> ServerSettings {
    let mut settings = ServerSettings::default();
    settings.max_upload_bytes = NonZeroU64::MAX;
    settings.max_requests = MAX_REQUESTS;
    settings.idle_timeout = IDLE_TIMEOUT;
    settings
}

/// Listens in a new folder that only this user can enter, and that goes when it is dropped.
fn listen(under: &Path) -> io::Result<(TempDir, UnixListener)> {
    let owner_only = Permissions::from_mode(0o700);
    let folder =
        tempfile::Builder::new().prefix("medialens-").permissions(owner_only).tempdir_in(under)?;
    let listener = UnixListener::bind(folder.path().join(SOCKET))?;
    Ok((folder, listener))
}

/// Waits until the parent writes to stdin, closes it or dies. Its forks may keep the pipe open.
async fn parent_is_done(parent: Option<Pid>) {
    let orphaned = async {
        while getppid() == parent {
            sleep(PARENT_CHECK_INTERVAL).await;
        }
    };
    let mut stdin = tokio::io::stdin();
    tokio::select! {
        _ = stdin.read_u8() => {}
        () = orphaned => {}
    }
}
