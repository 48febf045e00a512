//! The routes. Each that does work holds a slot from before its body until its answer is made.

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
use medialens::{
    Command, Error, ErrorKind, Input, Status, Understanding,
    service::{Form, is_on},
};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Server,
    body::Incoming,
    gate, openapi,
    paths::{self, HEALTH, METRICS, OPENAPI, PROVIDERS},
    reply::{self, Refusal},
    upload,
};
use crate::{exit::usage, mcp::OverHttp};

type ServerState = State<Arc<Server>>;

pub fn router(server: Arc<Server>) -> Router {
    let tools = OverHttp::new(server.service.clone());
    let document = Json(openapi::document(&server.service, server.token.is_some()));
    let form = |command| Arc::new(upload::form(&server.service, command));
    let mut router = Router::new();
    for (command, form) in Command::OF_MEDIA.map(|command| (command, form(command))) {
        let route = post(move |server, request| media(server, command, form, request));
        router = router.route(&paths::of(command), route);
    }
    let form = form(Command::Understand);
    router = router
        .route(
            &paths::of(Command::Understand),
            post(move |server, request| understand(server, form, request)),
        )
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
        .layer(middleware::from_fn_with_state(server.clone(), gate::check_token));
    if let origins @ [_, ..] = &server.settings().allowed_origins[..] {
        router = router.layer(gate::cors(origins));
    }
    router
        .layer(middleware::from_fn_with_state(server.clone(), gate::check_site))
        .with_state(server)
}

async fn media(
    State(server): ServerState,
    command: Command,
    form: Arc<Form>,
    request: Request,
) -> Result<Response, Refusal> {
    refuse_query(&request)?;
    let slot = server.admit()?;
    let (inputs, mut settings) = upload::read(request, &form, server.settings()).await?;
    let together = settings.remove("together") == Some(true.into()) || command == Command::Search;
    let is_single =
        inputs.len() == 1 && !is_on(&settings, "per_page") && !is_on(&settings, "per_attachment");
    let accepted = server.service.accept(server.call(), command, settings).await?;
    if together {
        return Ok(reply::one(accepted.together(&inputs).await).await);
    }
    let only = inputs.first().filter(|_| is_single).map(Input::source);
    let (mut answers, mut first) = (accepted.each(inputs), None);
    // Only its first answer shows whether one input is an archive or a stack.
    if let Some(source) = only {
        first = answers.next().await;
        if let Some(answer) = first.take_if(|answer| answer.is_all_of(&source)) {
            return Ok(reply::one(answer).await);
        }
    }
    Ok(reply::lines(stream::iter(first).chain(answers).inspect(move |_| {
        let _held_to_the_end = &slot;
    })))
}

async fn understand(
    State(server): ServerState,
    form: Arc<Form>,
    request: Request,
) -> Result<Response, Refusal> {
    #[derive(Serialize)]
    struct Understood {
        status: Status,
        #[serde(flatten)]
        understanding: Understanding,
    }

    refuse_query(&request)?;
    let _slot = server.admit()?;
    let body = Incoming::new(request.into_body(), server.settings())?.whole().await?;
    let object = serde_json::from_slice(&body).map_err(|cause| {
        usage(cause).with_hint(r#"the body must be a JSON object such as {"message": "text"}"#)
    })?;
    drop(body);
    let mut settings = form.read(object)?;
    let message = settings.remove("message").unwrap_or_default();
    let max_chars = settings.remove("max_chars").and_then(|it| serde_json::from_value(it).ok());
    let accepted = server.service.accept(server.call(), Command::Understand, settings).await?;
    let understanding =
        accepted.understand(message.as_str().unwrap_or_default(), max_chars).await?;
    Ok(Json(Understood { status: Status::Ok, understanding }).into_response())
}

async fn call_tools(
    State(server): ServerState,
    tools: OverHttp,
    request: Request,
) -> Result<Response, Refusal> {
    let (mut head, body) = request.into_parts();
    // The head goes with the tool's call, which outlives this function.
    head.extensions.insert(Arc::new(server.admit()?));
    let body = Incoming::new(body, server.settings())?.whole().await?;
    Ok(tools.answer(head, body).await)
}

async fn providers(State(server): ServerState) -> Json<Value> {
    let entry = |(provider, routes)| json!({"provider": provider, "routes": routes});
    Json(json!({"providers": Value::from_iter(server.service.providers().into_iter().map(entry))}))
}

async fn metrics(State(server): ServerState) -> impl IntoResponse {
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
