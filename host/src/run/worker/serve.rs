//! The worker's side: handling requests until the host goes away.

use std::{
    alloc::{Layout, handle_alloc_error},
    fs::File,
    io,
    os::{fd::AsFd, unix::net::UnixStream},
    sync::{Mutex, PoisonError},
};

use bytes::Bytes;
use medialens_plugin_api::abi::Services;
use medialens_process::when_memory_exceeds;
use rustix::{
    process::{Resource, Rlimit, setrlimit},
    stdio::dup2_stdin,
};
use serde::de::DeserializeOwned;

use super::{Report, frame};
use crate::error::{self, Result};

/// `handle` takes a request and its bytes, and gives JSON and bytes.
pub(crate) fn serve<Request: DeserializeOwned>(
    max_memory_bytes: u64,
    mut handle: impl FnMut(Request, Vec<Vec<u8>>, &dyn Services) -> Result<(String, Vec<Bytes>)>,
) -> io::Result<()> {
    // The data limit leaves out mapped files, such as a model's weights. If Linux refuses it, there
    // is a lower limit already.
    let limit = |value| Rlimit { current: Some(value), maximum: Some(value) };
    if setrlimit(Resource::Data, limit(max_memory_bytes)).is_err() && cfg!(target_os = "macos") {
        // macOS refuses it. The worker then ends itself, as a failed allocation would end it.
        when_memory_exceeds(max_memory_bytes, || handle_alloc_error(Layout::new::<u8>()));
    }
    let _ = setrlimit(Resource::Core, limit(0));

    // The socket came as stdin, where plugins and the programs that they start must not find it.
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    dup2_stdin(File::open("/dev/null")?)?;
    let host = RemoteHost(Mutex::new(&socket));
    while let Ok((request, blobs)) = frame::read(&socket) {
        match handle(request, blobs, &host) {
            Ok((json, blobs)) => frame::write(&socket, &Report::Done(Ok(json)), &blobs)?,
            Err(error) => frame::write(&socket, &Report::Done(Err(error)), &[[]])?,
        }
    }
    Ok(())
}

/// The host's services, across the socket. A plugin's threads take turns.
struct RemoteHost<'a>(Mutex<&'a UnixStream>);

impl Services for RemoteHost<'_> {
    fn serve(&self, name: &str, json: &str, bytes: &[u8]) -> Result<(String, Vec<u8>)> {
        let socket = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let request = Report::Service { name: name.into(), json: json.into() };
        let (answer, mut blobs): (Result<String>, _) = frame::write(*socket, &request, &[bytes])
            .and_then(|()| frame::read(*socket))
            .map_err(|cause| error::plugin_failed(format!("the host is gone: {cause}")))?;
        Ok((answer?, blobs.pop().unwrap_or_default()))
    }
}
