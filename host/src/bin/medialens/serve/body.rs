//! A request's body, within limits of size and time.

use std::time::Duration;

use axum::{
    body::{Body, BodyDataStream, Bytes, HttpBody},
    http::StatusCode,
};
use futures_util::StreamExt;
use medialens::{Error, ErrorKind, ServerSettings, service::MAX_TEXT_BYTES};
use medialens_text as text;
use tokio::time::timeout;

use super::reply::Refusal;
use crate::exit::usage;

/// Slower than any real connection. Without it, a byte now and then would hold a place for ever.
const SLOWEST_BYTES_PER_S: f64 = 1024.0;

pub struct Incoming {
    chunks: BodyDataStream,
    received: u64,
    max_bytes: u64,
    /// How long the next chunk may take. Waiting uses it up, and bytes earn it back.
    credit: Duration,
    idle_timeout: Duration,
}

impl Incoming {
    /// Refuses at once what is declared too large.
    pub fn new(body: Body, settings: &ServerSettings) -> Result<Self, Refusal> {
        let (max_bytes, idle_timeout) = (settings.max_upload_bytes.get(), settings.idle_timeout);
        check_size(body.size_hint().lower(), max_bytes)?;
        let chunks = body.into_data_stream();
        Ok(Self { chunks, received: 0, max_bytes, credit: idle_timeout, idle_timeout })
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>, Refusal> {
        let asked = std::time::Instant::now();
        let next = timeout(self.credit, self.chunks.next()).await.map_err(|_| too_slow())?;
        let next = next.transpose().map_err(|cause| usage(cause).context("the body broke off"))?;
        let Some(chunk) = next else { return Ok(None) };
        let earned = Duration::from_secs_f64(chunk.len() as f64 / SLOWEST_BYTES_PER_S);
        self.credit = (self.credit.saturating_sub(asked.elapsed()) + earned).min(self.idle_timeout);
        self.received += chunk.len() as u64;
        check_size(self.received, self.max_bytes)?;
        Ok(Some(chunk))
    }

    /// All of a body that is text, in memory.
    pub async fn whole(mut self) -> Result<Vec<u8>, Refusal> {
        let mut whole = Vec::new();
        while let Some(chunk) = self.next().await? {
            check_text_size(whole.len() + chunk.len())?;
            whole.extend_from_slice(&chunk);
        }
        Ok(whole)
    }
}

pub fn check_text_size(bytes: usize) -> medialens::Result<()> {
    if bytes <= MAX_TEXT_BYTES {
        return Ok(());
    }
    let limit = text::size(MAX_TEXT_BYTES as u64);
    Err(Error::new(ErrorKind::TooLarge, format!("the request has over {limit} of text"))
        .with_hint("send large media as a `file` part, or by its URL"))
}

fn check_size(bytes: u64, limit: u64) -> medialens::Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let message = format!("the request is over the limit of {}", text::size(limit));
    Err(Error::new(ErrorKind::TooLarge, message)
        .with_hint("raise `server.max_upload_bytes` in the configuration"))
}

fn too_slow() -> Refusal {
    let error = Error::new(ErrorKind::Timeout, "the body stopped coming, or came too slowly")
        .with_hint("raise `server.idle_timeout_s` in the configuration");
    Refusal(StatusCode::REQUEST_TIMEOUT, error)
}
