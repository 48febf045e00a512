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
use medialens::{Error, Input, PreparedPart};
use serde::{Deserialize, Serialize};
use tokio::{sync::Notify, task::block_in_place};
use tokio_util::sync::CancellationToken;

use super::{
    assets,
    desk::{Desk, Edit, Refusal},
    documents::Documents,
};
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

pub struct Shared {
    pub token: String,
    /// Told of each decision, for the output to follow.
    pub decided: Notify,
    pub finished: CancellationToken,
    desk: Mutex<Desk>,
    documents: Documents,
    output: Mutex<Output>,
}

/// How far the output has followed.
#[derive(Clone, Default, Serialize)]
pub struct Output {
    name: String,
    /// The desk's, when it was last written.
    #[serde(skip)]
    revision: u64,
    pub is_behind: bool,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    record: usize,
    #[serde(default)]
    input: usize,
}

#[derive(Deserialize)]
struct Part {
    page: Option<u32>,
    #[serde(default)]
    at_s: f64,
}

type App = State<Arc<Shared>>;
type Reply = Result<Response, Refusal>;

impl Shared {
    pub fn new(desk: Desk, documents: Documents, output: &FilePath) -> medialens::Result<Self> {
        let mut token = [0; 16];
        getrandom::fill(&mut token)
            .map_err(|cause| exit::io(io::Error::other(cause.to_string())))?;
        let name = output.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self {
            token: format!("{:032x}", u128::from_ne_bytes(token)),
            decided: Notify::new(),
            finished: CancellationToken::new(),
            desk: desk.into(),
            documents,
            output: Output { name, ..Output::default() }.into(),
        })
    }

    pub fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn output(&self) -> Output {
        let output = self.output.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Output { is_behind: output.revision < self.desk().revision(), ..output }
    }

    pub fn note_written(&self, revision: u64, error: Option<&Error>) {
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        output.error = error.map(Error::to_string);
        if error.is_none() {
            output.revision = revision;
        }
    }

    /// One of a record's inputs, and the hash that it had if it is the only one.
    fn input(&self, Place { record, input }: Place) -> Result<(Input, Option<String>), Refusal> {
        let desk = self.desk();
        let item = desk.item(record)?;
        let digest = item.answer.digest().filter(|_| item.inputs.len() == 1);
        Ok((item.inputs.get(input).ok_or("there is no such input")?.clone(), digest))
    }

    /// The desk waits for the disk, and a long list takes it a while.
    fn at_desk<T: Serialize>(&self, work: impl FnOnce(&mut Desk) -> Result<T, Refusal>) -> Reply {
        block_in_place(|| Ok(Json(work(&mut self.desk())?).into_response()))
    }
}

pub fn router(shared: Arc<Shared>) -> Router {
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
    app.at_desk(|desk| Ok(desk.summaries()))
}

async fn form(State(app): App, Path(at): Path<Place>) -> Reply {
    app.at_desk(|desk| desk.form(at.record))
}

async fn preview(State(app): App, Path(at): Path<Place>, Json(edit): Json<Edit>) -> Reply {
    app.at_desk(|desk| desk.preview(at.record, edit))
}

async fn decide(State(app): App, Path(at): Path<Place>, Json(edit): Json<Edit>) -> Reply {
    app.at_desk(|desk| desk.decide(at.record, edit)).inspect(|_| app.decided.notify_one())
}

async fn outline(State(app): App, Path(at): Path<Place>) -> Reply {
    let (input, _) = app.input(at)?;
    Ok(Json(app.documents.outline(&input).await.map_err(refusal)?).into_response())
}

async fn words(State(app): App, Path(at): Path<Place>, Query(part): Query<Part>) -> Reply {
    let (input, digest) = app.input(at)?;
    Ok(Json(app.documents.words(&input, part.page, digest).await.map_err(refusal)?).into_response())
}

async fn text(State(app): App, Path(at): Path<Place>, Query(part): Query<Part>) -> Reply {
    let (input, digest) = app.input(at)?;
    Ok(Json(app.documents.text(&input, part.page, digest).await.map_err(refusal)?).into_response())
}

async fn picture(State(app): App, Path(at): Path<Place>, Query(part): Query<Part>) -> Reply {
    let (input, _) = app.input(at)?;
    Ok(content(app.documents.picture(&input, part.page).await.map_err(refusal)?))
}

async fn sound(State(app): App, Path(at): Path<Place>, Query(part): Query<Part>) -> Reply {
    let (input, _) = app.input(at)?;
    let (piece, start_s) = app.documents.sound(&input, part.at_s).await.map_err(refusal)?;
    Ok(([("medialens-start-s", start_s.to_string())], content(piece)).into_response())
}

fn content(part: PreparedPart) -> Response {
    ([(header::CONTENT_TYPE, part.mime.unwrap_or_default())], part.content).into_response()
}

fn refusal(error: Error) -> Refusal {
    error.message.into()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::UNPROCESSABLE_ENTITY, Json(self)).into_response()
    }
}
