//! Records as responses. An error is a record too, and its kind decides the status.

use std::{fmt, io};

use axum::{
    Json,
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::{Stream, StreamExt};
use medialens::{Error, ErrorKind, service::AnyRecord};
use medialens_text::inert_json;
use tokio::task::spawn_blocking;

pub const JSON_LINES: &str = "application/x-ndjson";

/// Why a whole request gets no other answer.
#[derive(Clone, Debug)]
pub struct Refusal(pub StatusCode, pub Error);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.fmt(f)
    }
}

impl std::error::Error for Refusal {}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(status_of(error.kind), error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        respond(self.0, &self.1.into())
    }
}

pub async fn one(answer: AnyRecord) -> Response {
    let status = answer.error().map_or(StatusCode::OK, |error| status_of(error.kind));
    // A long list takes long to write, and to free.
    let written = spawn_blocking(move || respond(status, &answer)).await;
    written.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// Sends each answer as it comes. The status is sent before any, so it says nothing of them.
pub fn lines(answers: impl Stream<Item = AnyRecord> + Send + 'static) -> Response {
    // A reader of lines may also break them at U+2028.
    let line = |answer| serde_json::to_string(&answer).map(|json| inert_json(&json) + "\n");
    let lines = answers.then(move |answer| async move {
        Ok::<_, io::Error>(spawn_blocking(move || line(answer)).await??)
    });
    ([(header::CONTENT_TYPE, JSON_LINES)], Body::from_stream(lines)).into_response()
}

fn respond(status: StatusCode, answer: &AnyRecord) -> Response {
    let will_pass =
        matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
    (status, will_pass.then_some([(header::RETRY_AFTER, "1")]), Json(answer)).into_response()
}

/// 4xx is about the request or its input, and 5xx about this server or its provider.
fn status_of(kind: ErrorKind) -> StatusCode {
    use ErrorKind::*;
    match kind {
        Config => StatusCode::BAD_REQUEST,
        Denied => StatusCode::FORBIDDEN,
        NotFound => StatusCode::NOT_FOUND,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Unsupported => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Corrupt | PasswordRequired | FetchFailed | Refused | OtherDocument => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        RateLimited => StatusCode::TOO_MANY_REQUESTS,
        Auth | Quota | Truncated | InvalidReply | SchemaMismatch => StatusCode::BAD_GATEWAY,
        Unavailable | Cancelled => StatusCode::SERVICE_UNAVAILABLE,
        Timeout => StatusCode::GATEWAY_TIMEOUT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
