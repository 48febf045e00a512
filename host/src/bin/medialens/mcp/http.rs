//! The tools at the server's `/mcp`.
//!
//! Nothing is kept between requests, so each call is bounded, and ends with its connection, as any
//! request does. Clients from before protocol 2026-07-28 cancel by a second request instead. They
//! get a session id, which serves only to tell their calls from those of others.

use std::sync::Arc;

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderValue, request::Parts},
    response::Response,
};
use futures_util::StreamExt;
use medialens::service::{MAX_TEXT_BYTES, Service};
use rmcp::transport::{
    StreamableHttpServerConfig, StreamableHttpService,
    streamable_http_server::session::never::NeverSessionManager,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::broadcast::{self, error::RecvError};

use super::tools::Tools;

const SESSION: &str = "mcp-session-id";

#[derive(Clone)]
pub struct OverHttp {
    tools: StreamableHttpService<Tools, NeverSessionManager>,
    cancellations: broadcast::Sender<CallId>,
}

/// The hash of a session's id and a request's.
type CallId = blake3::Hash;

/// As much of a message as says which call it starts or cancels.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    method: String,
    id: Value,
    params: Params,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    request_id: Value,
}

impl OverHttp {
    pub fn new(service: Arc<Service>) -> Self {
        // A server's working directory is not meant for its callers.
        let takes_paths = service.host.config().has_allowed_dirs();
        let tools = Tools::new(service, takes_paths);
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_max_request_body_bytes(MAX_TEXT_BYTES)
            // The server's gate has checked `Host` and `Origin`, by its own settings.
            .disable_allowed_hosts();
        let tools = StreamableHttpService::new(move || Ok(tools.clone()), Arc::default(), config);
        Self { tools, cancellations: broadcast::Sender::new(1024) }
    }

    pub async fn answer(&self, head: Parts, body: Vec<u8>) -> Response {
        let Envelope { method, id, params } = serde_json::from_slice(&body).unwrap_or_default();
        let (session, cancellations) =
            (head.headers.get(SESSION).cloned(), self.cancellations.subscribe());
        let request = Request::from_parts(head, Body::from(body));
        let mut response = self.tools.handle(request).await.map(Body::new);
        match (method.as_str(), session) {
            ("initialize", _) => {
                if let Some(session) = new_session() {
                    response.headers_mut().insert(SESSION, session);
                }
            }
            ("notifications/cancelled", Some(session)) => {
                let _ = self.cancellations.send(call_id(&session, &params.request_id));
            }
            // The call is cancelled when its stream is dropped.
            ("tools/call", Some(session)) => {
                let cancelled = cancelled(cancellations, call_id(&session, &id));
                return response
                    .map(|body| Body::from_stream(body.into_data_stream().take_until(cancelled)));
            }
            _ => {}
        }
        response
    }
}

async fn cancelled(mut cancellations: broadcast::Receiver<CallId>, call: CallId) {
    loop {
        match cancellations.recv().await {
            Ok(id) if id == call => return,
            Ok(_) | Err(RecvError::Lagged(_)) => {}
            Err(RecvError::Closed) => std::future::pending().await,
        }
    }
}

fn new_session() -> Option<HeaderValue> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).ok()?;
    format!("{:032x}", u128::from_be_bytes(random)).try_into().ok()
}

fn call_id(session: &HeaderValue, request: &Value) -> CallId {
    blake3::hash(format!("{session:?} {request}").as_bytes())
}
