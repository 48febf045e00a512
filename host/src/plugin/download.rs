//! The download service: large files, resumed when cut off and kept under their hash.

use std::{
    collections::HashMap,
    fs::{self, File, TryLockError},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use medialens_plugin_api::Download;
use reqwest::{Client, RequestBuilder, Response, StatusCode, header};
use sha2::{Digest, Sha256};

use super::hub;
use crate::{
    error::{self, Error, ErrorKind, Result},
    fetch, folders,
    run::{Meter, Scope},
    text,
};

/// A connection that is silent for this long is given up and resumed.
const STALL: Duration = Duration::from_secs(60);

/// Tries in a row that may bring no new byte.
const MAX_STALLED_TRIES: u32 = 3;

/// The hub counts requests over five minutes, and asks for no longer wait.
const LONGEST_WAIT: Duration = Duration::from_secs(310);

/// How long a failed download is not tried again.
const FAILURE_MEMORY: Duration = Duration::from_secs(300);

/// The file's path, if it is there. Only a verified file ever gets that name.
pub(super) fn find(file: &Download) -> Result<Option<PathBuf>> {
    let path = destination(&folders::cache()?.join("models"), file)?;
    Ok(is_whole(&path, file).then_some(path))
}

/// The downloads that have failed, by URL. They have had their retries, and a batch must not fetch
/// the same bad gigabyte again for every input.
#[derive(Default)]
pub(super) struct Downloads(Mutex<HashMap<String, (Instant, Error)>>);

impl Downloads {
    pub async fn fetch(&self, file: &Download, scope: &Scope) -> Result<PathBuf> {
        let failures = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        failures().retain(|_, (when, _)| when.elapsed() < FAILURE_MEMORY);
        if let Some((_, error)) = failures().get(&file.url) {
            return Err(error.clone());
        }
        fetch_pinned(&folders::cache()?.join("models"), file, scope).await.map_err(|mut cause| {
            // It is not the user's input that is missing.
            if cause.kind == ErrorKind::NotFound {
                cause.kind = ErrorKind::Unavailable;
            }
            let error = cause.context(format!("downloading {}", file.label)).permanent();
            failures().insert(file.url.clone(), (Instant::now(), error.clone()));
            error
        })
    }
}

async fn fetch_into(folder: &Path, file: &Download, scope: &Scope) -> Result<PathBuf> {
    let path = destination(folder, file)?;
    if is_whole(&path, file) {
        return Ok(path);
    }
    if hub::is_forbidden_offline(&file.url) {
        return Err(unavailable("HF_HUB_OFFLINE is set".into()));
    }
    folders::create_private(folder).map_err(disk)?;
    let _lock = lock(&path.with_extension("lock"), file).await?;
    if is_whole(&path, file) {
        return Ok(path);
    }

    let size = text::size(file.bytes);
    tracing::info!("downloading {} ({size}) to {}", file.label, folder.display());
    let partial_path = path.with_extension("part");
    let mut partial =
        File::options().create(true).read(true).append(true).open(&partial_path).map_err(disk)?;
    let meter = Meter::of_bytes(scope);
    loop {
        let is_resumed = partial.metadata().map_err(disk)?.len() > 0;
        complete(&mut partial, file, &meter).await?;
        if sha256(&mut partial).map_err(disk)?.eq_ignore_ascii_case(&file.sha256) {
            partial.sync_all().and_then(|()| fs::rename(&partial_path, &path)).map_err(disk)?;
            return Ok(path);
        }
        // The fault may lie in what an earlier run left, and then starting over mends it.
        partial.set_len(0).map_err(disk)?;
        if !is_resumed {
            let message = format!("its SHA-256 is not {}, so it was discarded", file.sha256);
            return Err(unavailable(message).with_hint("run the command again"));
        }
    }
}

/// Takes a file from `main` where its commit is not to be had. Its hash is checked all the same.
async fn fetch_pinned(folder: &Path, file: &Download, scope: &Scope) -> Result<PathBuf> {
    let missing = match fetch_into(folder, file, scope).await {
        Err(error) if error.kind == ErrorKind::NotFound => error,
        outcome => return outcome,
    };
    let mut on_main = file.clone();
    on_main.url = hub::on_main(&file.url).ok_or(missing)?;
    let outcome = fetch_into(folder, &on_main, scope).await;
    outcome.map_err(|cause| cause.context("its commit is not there, and on `main`"))
}

fn destination(folder: &Path, file: &Download) -> Result<PathBuf> {
    if file.sha256.len() != 64 || !file.sha256.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(error::plugin_failed("a download needs a SHA-256 in hexadecimal"));
    }
    Ok(folder.join(file.sha256.to_ascii_lowercase()))
}

fn is_whole(path: &Path, file: &Download) -> bool {
    fs::metadata(path).is_ok_and(|found| found.len() == file.bytes)
}

/// Waits for any other process that is fetching the same file.
async fn lock(path: &Path, file: &Download) -> Result<File> {
    let lock = File::create(path).map_err(disk)?;
    let mut announced = false;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(cause)) => return Err(disk(cause)),
            Err(TryLockError::WouldBlock) if std::mem::replace(&mut announced, true) => {}
            Err(TryLockError::WouldBlock) => {
                tracing::info!("waiting for another download of {}", file.label)
            }
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// Appends what is missing, resuming for as long as each try gets further.
async fn complete(partial: &mut File, file: &Download, meter: &Meter) -> Result<()> {
    let client = fetch::client_builder()
        .connect_timeout(STALL)
        .read_timeout(STALL)
        .build()
        .map_err(network)?;
    let (mut furthest, mut stalled) = (0, 0);
    loop {
        let outcome = append(&client, partial, file, meter).await;
        let length = partial.metadata().map_err(disk)?.len();
        stalled = if length > furthest { 0 } else { stalled + 1 };
        furthest = furthest.max(length);
        let cause = match outcome {
            Ok(()) => return Ok(()),
            Err(cause) if cause.permanent || stalled == MAX_STALLED_TRIES => {
                return Err(cause);
            }
            Err(cause) => cause,
        };
        tracing::debug!("resuming {}: {cause}", file.label);
        let asked = cause.retry_after_ms.map(Duration::from_millis);
        if let Some(wait) = asked {
            tracing::info!("waiting {} s, as the server of {} asks", wait.as_secs(), file.label);
        }
        tokio::time::sleep(asked.unwrap_or(Duration::from_millis(500) * stalled)).await;
    }
}

async fn append(client: &Client, partial: &mut File, file: &Download, meter: &Meter) -> Result<()> {
    let mut length = partial.metadata().map_err(disk)?.len();
    if length >= file.bytes {
        return Ok(());
    }
    let ask = |token: Option<&str>| {
        let mut request = client.get(&file.url).header(header::ACCEPT_ENCODING, "identity");
        if length > 0 {
            request = request.header(header::RANGE, format!("bytes={length}-"));
        }
        // A redirect to another server drops it.
        token.into_iter().fold(request, RequestBuilder::bearer_auth).send()
    };
    let set = hub::token(&file.url);
    let saved = set.is_none().then(|| hub::saved_token(&file.url)).flatten();
    let mut response = ask(set.as_deref().or(saved.as_deref())).await.map_err(network)?;
    // A saved token may have expired long ago, and a public model needs none.
    if saved.is_some() && response.status() == StatusCode::UNAUTHORIZED {
        response = ask(None).await.map_err(network)?;
    }
    match response.status() {
        StatusCode::PARTIAL_CONTENT => {}
        // The server ignored the range and starts over.
        StatusCode::OK => length = partial.set_len(0).map(|()| 0).map_err(disk)?,
        _ => return Err(refusal(&response, file)),
    }
    while let Some(chunk) = response.chunk().await.map_err(network)? {
        length += chunk.len() as u64;
        if length > file.bytes {
            partial.set_len(0).map_err(disk)?;
            return Err(unavailable(format!("it is longer than {} bytes", file.bytes)).permanent());
        }
        partial.write_all(&chunk).map_err(disk)?;
        meter.report(&file.label, length, file.bytes);
    }
    if length < file.bytes {
        return Err(unavailable(format!("it ended after {length} of {} bytes", file.bytes)));
    }
    Ok(())
}

fn refusal(response: &Response, file: &Download) -> Error {
    let status = response.status();
    let error = unavailable(format!("HTTP {status}"));
    match (status, hub::wait(response.headers())) {
        (StatusCode::NOT_FOUND | StatusCode::FORBIDDEN, _) => {
            Error::new(ErrorKind::NotFound, error).permanent()
        }
        (StatusCode::UNAUTHORIZED, _) if hub::token(&file.url).is_some() => {
            error.with_hint("check the token in HF_TOKEN").permanent()
        }
        (StatusCode::TOO_MANY_REQUESTS, Some(wait)) if wait > LONGEST_WAIT => {
            error.with_hint(format!("try again in {} s", wait.as_secs())).permanent()
        }
        (StatusCode::TOO_MANY_REQUESTS, Some(wait)) => error.with_retry_after(wait),
        (StatusCode::TOO_MANY_REQUESTS, None) => error,
        _ if status.is_server_error() => error,
        _ => error.permanent(),
    }
}

fn sha256(file: &mut File) -> io::Result<String> {
    file.rewind()?;
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            read => hasher.update(&buffer[..read]),
        }
    }
}

fn unavailable(message: String) -> Error {
    Error::new(ErrorKind::Unavailable, message)
}

fn network(cause: reqwest::Error) -> Error {
    let server = cause.url().map(|url| url.origin().ascii_serialization());
    error::about(server, unavailable(text::root_cause(&cause.without_url())))
}

fn disk(cause: io::Error) -> Error {
    unavailable(format!("cannot write to the cache folder: {cause}")).permanent()
}
