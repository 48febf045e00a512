//! The page's routes. All of them start with the token, so the page can use relative addresses.

use std::{
    io,
    path::Path as FilePath,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::{
    Json, Router,
    extract::{Path, Query, Request, State},
    http::{HeaderName, HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use medialens::{
    Error, Input, PreparedPart,
    review::{Edit, Refusal, Review, Viewer},
};
use serde::{Deserialize, Serialize};
use tokio::{sync::Notify, task::block_in_place};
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

pub struct PageState {
    pub token: String,
    /// Told of each decision, for the output to follow.
    pub decided: Notify,
    pub finished: CancellationToken,
    review: Mutex<Review>,
    viewer: Viewer,
    output: Mutex<Output>,
}

/// How far the output has followed.
#[derive(Clone, Default, Serialize)]
pub struct Output {
    name: String,
    /// The review's, when it was last written.
    #[serde(skip)]
    revision: u64,
    pub is_behind: bool,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Indices {
    record: usize,
    #[serde(default)]
    input: usize,
}

#[derive(Deserialize)]
struct Position {
    page: Option<u32>,
    #[serde(default)]
    at_s: f64,
}

type App = State<Arc<PageState>>;
type Reply = Result<Response, Refused>;

struct Refused(Refusal);

impl PageState {
    pub fn new(review: Review, viewer: Viewer, output: &FilePath) -> medialens::Result<Self> {
        let mut token = [0; 16];
        getrandom::fill(&mut token)
            .map_err(|cause| exit::io(io::Error::other(cause.to_string())))?;
        let name = output.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self {
            token: format!("{:032x}", u128::from_ne_bytes(token)),
            decided: Notify::new(),
            finished: CancellationToken::new(),
            review: review.into(),
            viewer,
            output: Output { name, ..Output::default() }.into(),
        })
    }

    pub fn review(&self) -> MutexGuard<'_, Review> {
        self.review.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn output(&self) -> Output {
        let output = self.output.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Output { is_behind: output.revision < self.review().revision(), ..output }
    }

    pub fn note_written(&self, revision: u64, error: Option<&Error>) {
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        output.error = error.map(Error::to_string);
        if error.is_none() {
            output.revision = revision;
        }
    }

    /// One of a record's inputs, and the hash that it had if it is the only one.
    fn input(
        &self,
        Indices { record, input }: Indices,
    ) -> Result<(Input, Option<String>), Refusal> {
        self.review().input(record, input)
    }

    /// The review waits for the disk, and a long list takes it a while.
    fn in_review<T: Serialize>(
        &self,
        work: impl FnOnce(&mut Review) -> Result<T, Refusal>,
    ) -> Reply {
        block_in_place(|| Ok(Json(work(&mut self.review())?).into_response()))
    }
}

pub fn router(shared: Arc<PageState>) -> Router {
    Router::new()
        .route("/{token}/", get(async || file("index.html")))
        .route("/{token}/{name}", get(async |Path((_, name)): Path<(String, String)>| file(&name)))
        .route("/{token}/output", get(output))
        .route("/{token}/finish", post(finish))
        .route("/{token}/records", get(records))
        .route("/{token}/records/{record}", get(form).post(decide))
        .route("/{token}/records/{record}/preview", post(preview))
        .route("/{token}/records/{record}/inputs/{input}", get(outline))
        .route("/{token}/records/{record}/inputs/{input}/words", get(words))
        .route("/{token}/records/{record}/inputs/{input}/text", get(text))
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

async fn output(State(app): App) -> Json<Output> {
    Json(app.output())
}

async fn finish(State(app): App) -> Json<()> {
    app.finished.cancel();
    Json(())
}

async fn records(State(app): App) -> Reply {
    app.in_review(|review| Ok(review.summaries()))
}

async fn form(State(app): App, Path(at): Path<Indices>) -> Reply {
    app.in_review(|review| review.form(at.record))
}

async fn preview(State(app): App, Path(at): Path<Indices>, Json(edit): Json<Edit>) -> Reply {
    app.in_review(|review| review.preview(at.record, edit))
}

async fn decide(State(app): App, Path(at): Path<Indices>, Json(edit): Json<Edit>) -> Reply {
    app.in_review(|review| review.decide(at.record, edit)).inspect(|_| app.decided.notify_one())
}

async fn outline(State(app): App, Path(at): Path<Indices>) -> Reply {
    let (input, _) = app.input(at)?;
    Ok(Json(app.viewer.outline(&input).await?).into_response())
}

async fn words(
    State(app): App,
    Path(at): Path<Indices>,
    Query(position): Query<Position>,
) -> Reply {
    let (input, digest) = app.input(at)?;
    Ok(Json(app.viewer.words(&input, position.page, digest).await?).into_response())
}

async fn text(State(app): App, Path(at): Path<Indices>, Query(position): Query<Position>) -> Reply {
    let (input, digest) = app.input(at)?;
    Ok(Json(app.viewer.text(&input, position.page, digest).await?).into_response())
}

async fn picture(
    State(app): App,
    Path(at): Path<Indices>,
    Query(position): Query<Position>,
) -> Reply {
    let (input, _) = app.input(at)?;
    Ok(content(app.viewer.picture(&input, position.page).await?))
}

async fn sound(
    State(app): App,
    Path(at): Path<Indices>,
    Query(position): Query<Position>,
) -> Reply {
    let (input, _) = app.input(at)?;
    let (piece, start_s) = app.viewer.sound(&input, position.at_s).await?;
    Ok(([("medialens-start-s", start_s.to_string())], content(piece)).into_response())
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
        Self(error.message.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (StatusCode::UNPROCESSABLE_ENTITY, Json(self.0)).into_response()
    }
}
