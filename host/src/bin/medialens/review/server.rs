//! The page's routes. All of them start with the token, so the page can use relative addresses.

use std::{io, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{Path, Query, Request, State},
    http::{HeaderName, HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use medialens::{
    Error, PreparedPart,
    review::{Edit, Focus, LiveReview, Refusal, Subject, Viewer},
};
use serde::{Deserialize, Serialize};
use tokio::time;
use tokio_util::sync::CancellationToken;

use super::assets;
use crate::{exit, guard};

/// Nothing is loaded from anywhere else, nothing inline runs, and the token is told to nobody.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' blob:; media-src blob:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// How long Finish waits for the last corrections to improve other records. The next run does the rest.
const LEARNING_GRACE: Duration = Duration::from_secs(10);

pub struct PageState {
    pub token: String,
    pub finished: CancellationToken,
    review: LiveReview,
    viewer: Viewer,
}

#[derive(Deserialize)]
struct Indices {
    record: usize,
    #[serde(default)]
    input: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Position {
    page: Option<u32>,
    /// Of a picture in a page of text.
    index: usize,
    at_s: f64,
    field: String,
}

#[derive(Deserialize)]
struct Since {
    since: Option<u64>,
}

#[derive(Deserialize)]
struct Finishing {
    /// The person has been told that the output cannot be written.
    #[serde(default)]
    anyway: bool,
}

type App = State<Arc<PageState>>;
type Reply = Result<Response, Refused>;

struct Refused(Refusal);

impl PageState {
    pub fn new(review: LiveReview, viewer: Viewer) -> medialens::Result<Self> {
        let mut token = [0; 16];
        getrandom::fill(&mut token)
            .map_err(|cause| exit::io(io::Error::other(cause.to_string())))?;
        let token = format!("{:032x}", u128::from_ne_bytes(token));
        Ok(Self { token, finished: CancellationToken::new(), review, viewer })
    }

    async fn subject(&self, Indices { record, input }: Indices) -> Result<Subject, Refusal> {
        self.review.subject(record, input).await
    }
}

pub fn router(shared: Arc<PageState>) -> Router {
    Router::new()
        .route("/{token}/", get(async || file("index.html")))
        .route("/{token}/{name}", get(async |Path((_, name)): Path<(String, String)>| file(&name)))
        .route("/{token}/changes", get(changes))
        .route("/{token}/finish", post(finish))
        .route("/{token}/records/{record}", get(form).post(decide))
        .route("/{token}/records/{record}/preview", post(preview))
        .route("/{token}/records/{record}/inputs/{input}", get(outline))
        .route("/{token}/records/{record}/inputs/{input}/words", get(words))
        .route("/{token}/records/{record}/inputs/{input}/text", get(text))
        .route("/{token}/records/{record}/inputs/{input}/place", get(place))
        .route("/{token}/records/{record}/inputs/{input}/picture", get(picture))
        .route("/{token}/records/{record}/inputs/{input}/sound", get(sound))
        .layer(middleware::from_fn_with_state(shared.clone(), admit))
        .with_state(shared)
}

async fn admit(State(app): App, request: Request, next: Next) -> Response {
    let given = request.uri().path().split('/').nth(1).unwrap_or_default();
    let mut response = match guard::check_site(request.headers(), &[], &[]) {
        Ok(()) if guard::is_token(&app.token, given) => next.run(request).await,
        Ok(()) => {
            (StatusCode::FORBIDDEN, "Open the address that medialens printed.").into_response()
        }
        Err(cause) => (StatusCode::FORBIDDEN, cause.message).into_response(),
    };
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn file(name: &str) -> Response {
    match assets::find(name) {
        Some((mime, content)) => ([(header::CONTENT_TYPE, mime)], content).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn changes(State(app): App, Query(Since { since }): Query<Since>) -> Reply {
    json(app.review.changes(since).await)
}

/// The review goes on if the output cannot be written, since the person may be able to mend that.
async fn finish(State(app): App, Json(Finishing { anyway }): Json<Finishing>) -> Reply {
    let _ = time::timeout(LEARNING_GRACE, app.review.learn()).await;
    if app.review.write().await.is_ok() || anyway {
        app.finished.cancel();
    }
    json(app.review.report().await)
}

async fn form(State(app): App, Path(at): Path<Indices>, Query(focus): Query<Focus>) -> Reply {
    json(app.review.form(at.record, focus).await?)
}

async fn preview(State(app): App, Path(at): Path<Indices>, Json(edit): Json<Edit>) -> Reply {
    json(app.review.preview(at.record, edit).await?)
}

async fn decide(State(app): App, Path(at): Path<Indices>, Json(edit): Json<Edit>) -> Reply {
    json(app.review.decide(at.record, edit).await?)
}

async fn outline(State(app): App, Path(at): Path<Indices>) -> Reply {
    json(app.viewer.outline(&app.subject(at).await?).await?)
}

async fn words(State(app): App, Path(at): Path<Indices>, Query(within): Query<Position>) -> Reply {
    json(app.viewer.words(&app.subject(at).await?, within.page).await?)
}

async fn text(State(app): App, Path(at): Path<Indices>, Query(within): Query<Position>) -> Reply {
    json(app.viewer.text(&app.subject(at).await?, within.page).await?)
}

async fn place(State(app): App, Path(at): Path<Indices>, Query(within): Query<Position>) -> Reply {
    json(app.viewer.place(&app.subject(at).await?, &within.field).await?)
}

async fn picture(
    State(app): App,
    Path(at): Path<Indices>,
    Query(within): Query<Position>,
) -> Reply {
    Ok(content(app.viewer.picture(&app.subject(at).await?, within.page, within.index).await?))
}

async fn sound(State(app): App, Path(at): Path<Indices>, Query(within): Query<Position>) -> Reply {
    let (piece, start_s) = app.viewer.sound(&app.subject(at).await?, within.at_s).await?;
    Ok(([("medialens-start-s", start_s.to_string())], content(piece)).into_response())
}

fn json(reply: impl Serialize) -> Reply {
    Ok(Json(reply).into_response())
}

fn content(part: PreparedPart) -> Response {
    ([(header::CONTENT_TYPE, part.mime.unwrap_or_default())], part.content).into_response()
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (StatusCode::UNPROCESSABLE_ENTITY, Json(self.0)).into_response()
    }
}
