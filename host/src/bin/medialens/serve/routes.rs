//! The routes. Each that does work holds a place from before its body until its answer is made.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{StatusCode, header},
    middleware,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures_util::{StreamExt, stream};
use medialens::{Error, ErrorKind, Input, Status, Understanding};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Server,
    body::Incoming,
    gate, openapi,
    reply::{self, Refusal},
    upload::{self, PATH, PER_ATTACHMENT, PER_PAGE, TOGETHER},
};
use crate::{
    exit::usage,
    mcp::OverHttp,
    service::{Field, Form, Kind, Task},
};

pub const HEALTH: &str = "/healthz";
pub const METRICS: &str = "/metrics";
pub const OPENAPI: &str = "/openapi.json";
pub const PROVIDERS: &str = "/v1/providers";

const MESSAGE: Field =
    Field::new("message", Kind::Required, "A chat message, whose MEDIA: tokens hold URLs.");
const MAX_CHARS: Field =
    Field::new("max_chars", Kind::Count, "Cut each description or transcript to this length.");

type Shared = State<Arc<Server>>;

pub fn path(task: Task) -> String {
    format!("/v1/{}", task.name())
}

pub fn message_form() -> Form {
    Form::new([MESSAGE, MAX_CHARS].into_iter().chain(Task::Understand.settings()))
}

pub fn router(server: Arc<Server>) -> Router {
    let tools = OverHttp::new(server.service.clone());
    let document = Json(openapi::document(server.token.is_some()));
    let of_media = Task::OF_MEDIA.into_iter().fold(Router::new(), |router, task| {
        router.route(&path(task), post(move |server, request| media(server, task, request)))
    });
    of_media
        .route(&path(Task::Understand), post(understand))
        .route("/mcp", post(move |server, request| call_tools(server, tools, request)))
        .route(PROVIDERS, get(providers))
        .route(HEALTH, get(Json(json!({"status": Status::Ok}))))
        .route(METRICS, get(metrics))
        .route(OPENAPI, get(document))
        .fallback(async || no_route(StatusCode::NOT_FOUND, ErrorKind::NotFound, "no such route"))
        .method_not_allowed_fallback(async || {
            let why = "this route takes another method";
            no_route(StatusCode::METHOD_NOT_ALLOWED, ErrorKind::Unsupported, why)
        })
        // `Incoming` has the limits.
        .layer(DefaultBodyLimit::disable())
        .layer(middleware::from_fn_with_state(server.clone(), gate::pass))
        .with_state(server)
}

async fn media(State(server): Shared, task: Task, request: Request) -> Result<Response, Refusal> {
    refuse_query(&request)?;
    let place = server.admit()?;
    let form = upload::form(task).and(server.service.is_private.then_some(PATH));
    let (inputs, mut form) = upload::read(request, form, server.settings()).await?;
    form.check_not_both(TOGETHER, PER_PAGE)?;
    form.check_not_both(TOGETHER, PER_ATTACHMENT)?;
    let together = form.take(TOGETHER) == Some(true);
    let is_single = inputs.len() == 1 && !form.is_on(PER_PAGE) && !form.is_on(PER_ATTACHMENT);
    let order = server.service.order(server.call(), task, form).await?;
    if together {
        return Ok(order.together(&inputs).await.into_response());
    }
    let only = inputs.first().filter(|_| is_single).map(Input::source);
    let (mut answers, mut first) = (order.each(inputs), None);
    // Only its first answer shows whether one input is an archive.
    if let Some(source) = only {
        first = answers.next().await;
        if let Some(answer) = first.take_if(|answer| answer.source() == source) {
            return Ok(answer.into_response());
        }
    }
    Ok(reply::lines(stream::iter(first).chain(answers).inspect(move |_| {
        let _held_to_the_end = &place;
    })))
}

async fn understand(State(server): Shared, request: Request) -> Result<Response, Refusal> {
    #[derive(Serialize)]
    struct Understood {
        status: Status,
        #[serde(flatten)]
        understanding: Understanding,
    }

    refuse_query(&request)?;
    let _place = server.admit()?;
    let body = Incoming::new(request.into_body(), server.settings())?.whole().await?;
    let object = serde_json::from_slice(&body).map_err(|cause| {
        usage(cause).with_hint(r#"the body must be a JSON object such as {"message": "text"}"#)
    })?;
    drop(body);
    let mut form = message_form().filled(object)?;
    let (message, max_chars) =
        (form.take::<String>(MESSAGE).unwrap_or_default(), form.take(MAX_CHARS));
    let order = server.service.order(server.call(), Task::Understand, form).await?;
    let understanding = order.understand(&message, max_chars).await?;
    Ok(Json(Understood { status: Status::Ok, understanding }).into_response())
}

async fn call_tools(
    State(server): Shared,
    tools: OverHttp,
    request: Request,
) -> Result<Response, Refusal> {
    let (mut head, body) = request.into_parts();
    // The head goes with the tool's call, which outlives this function.
    head.extensions.insert(Arc::new(server.admit()?));
    let body = Incoming::new(body, server.settings())?.whole().await?;
    Ok(tools.answer(head, body).await)
}

async fn providers(State(server): Shared) -> Json<Value> {
    let entry = |(provider, routes)| json!({"provider": provider, "routes": routes});
    Json(json!({"providers": Value::from_iter(server.service.providers().into_iter().map(entry))}))
}

async fn metrics(State(server): Shared) -> impl IntoResponse {
    let in_work = server.service.in_work();
    let text = server.service.metrics.text(in_work, server.admitted().saturating_sub(in_work));
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}

/// A setting there would otherwise be ignored in silence.
fn refuse_query(request: &Request) -> medialens::Result<()> {
    match request.uri().query() {
        None | Some("") => Ok(()),
        Some(_) => Err(usage("this route takes no query").with_hint("settings go in the body")),
    }
}

fn no_route(status: StatusCode, kind: ErrorKind, why: &str) -> Refusal {
    Refusal(status, Error::new(kind, why).with_hint(format!("{OPENAPI} lists the routes")))
}
