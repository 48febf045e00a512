//! The worker's side: filling orders until the host goes away.

use std::{
    io,
    os::unix::net::UnixStream,
    process,
    sync::{Mutex, PoisonError},
    thread,
    time::Duration,
};

use medialens_plugin_api::abi::{Entry, Instance, Services, wire};
use rustix::process::{Resource, Rlimit, Signal, getpid, getppid, kill_process_group, setrlimit};

use super::{Order, Report, frame};
use crate::{
    error::{self, Result},
    plugin,
};

pub(crate) fn serve(max_memory_bytes: u64, linked: &[&'static Entry]) -> io::Result<()> {
    // The data limit leaves out mapped files, such as a model's weights. A system that refuses it
    // has a lower limit already.
    let limit = |value| Rlimit { current: Some(value), maximum: Some(value) };
    let _ = setrlimit(Resource::Data, limit(max_memory_bytes));
    let _ = setrlimit(Resource::Core, limit(0));
    thread::spawn(exit_when_orphaned);

    let socket = UnixStream::from(plugin::take_stdin()?);
    let host = RemoteHost(Mutex::new(&socket));
    let mut provider = None;
    while let Ok((order, blobs)) = frame::read(&socket) {
        match fill(order, blobs, &mut provider, &host, linked) {
            Ok((json, blobs)) => frame::write(&socket, &Report::Done(Ok(json)), &blobs)?,
            Err(error) => frame::write(&socket, &Report::Done(Err(error)), &[[]])?,
        }
    }
    Ok(())
}

fn fill(
    order: Order,
    mut blobs: Vec<Vec<u8>>,
    provider: &mut Option<Instance>,
    host: &RemoteHost,
    linked: &[&'static Entry],
) -> Result<(String, Vec<bytes::Bytes>)> {
    let json = match order {
        Order::Decode(decoding) => return decoding.fill(blobs.pop().unwrap_or_default().into()),
        Order::Manifest(origin) => wire::encode(&origin.load(linked)?.1)?,
        Order::Check(check, trial) => wire::encode(&trial.run(check, host)?)?,
        Order::Open { origin, options } => {
            *provider = Some(origin.load(linked)?.0.open(&options)?);
            String::new()
        }
        Order::Call { origin, options, method, json } => {
            let instance = match provider {
                Some(instance) => instance,
                None => provider.insert(origin.load(linked)?.0.open(&options)?),
            };
            let media: Vec<&[u8]> = blobs.iter().map(Vec::as_slice).collect();
            instance.call(&method, &json, &media, host)?
        }
    };
    Ok((json, Vec::new()))
}

/// A worker that is stuck in an order would not notice its socket closing.
fn exit_when_orphaned() {
    let host = getppid();
    while getppid() == host {
        thread::sleep(Duration::from_millis(250));
    }
    // An idle worker is closing its provider by now; give it the time.
    thread::sleep(Duration::from_secs(1));
    // The worker leads a group, which holds whatever it started.
    let _ = kill_process_group(getpid(), Signal::KILL);
    process::exit(1);
}

/// The host's services, across the socket. A plugin's threads take turns.
struct RemoteHost<'a>(Mutex<&'a UnixStream>);

impl Services for RemoteHost<'_> {
    fn serve(&self, name: &str, json: &str, bytes: &[u8]) -> Result<(String, Vec<u8>)> {
        let socket = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let asked = frame::write(
            *socket,
            &Report::Service { name: name.into(), json: json.into() },
            &[bytes],
        );
        let (answer, mut blobs): (Result<String>, _) = asked
            .and_then(|()| frame::read(*socket))
            .map_err(|cause| error::plugin_failed(format!("the host is gone: {cause}")))?;
        Ok((answer?, blobs.pop().unwrap_or_default()))
    }
}
