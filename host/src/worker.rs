//! The program as its own worker.

use std::{env, process::ExitCode};

use medialens_plugin_api::abi::Entry;

use crate::{
    normalize::DecoderWorker,
    plugin::PluginWorker,
    run::worker::{self, Role},
};

/// If this process was started as a [worker](crate::Builder::worker), serves its host and gives the
/// status to exit with. A program that calls this first in `main` can be its own worker.
pub fn serve_as_worker(linked: &[&'static Entry]) -> Option<ExitCode> {
    let (role, max_memory_bytes) = Role::from_arguments(env::args_os().skip(1))?;
    let served = match role {
        Role::Decoder => {
            medialens_office::heed_warnings();
            let mut decoder = DecoderWorker::default();
            worker::serve(max_memory_bytes, |request, blobs, host| {
                decoder.handle(request, blobs, host)
            })
        }
        Role::Plugin => {
            let mut plugin = PluginWorker::new(linked);
            worker::serve(max_memory_bytes, |request, blobs, host| {
                Ok((plugin.handle(request, &blobs, host)?, Vec::new()))
            })
        }
    };
    Some(served.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}
