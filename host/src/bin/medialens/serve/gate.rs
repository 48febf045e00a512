//! What every request passes: the checks of its site and its token, CORS, the count and the log.

use std::{sync::Arc, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use medialens::{Error, ErrorKind};

use super::{Server, reply::Refusal, routes::HEALTH};
use crate::guard;

/// The status that proxies log for a caller who hung up.
const HUNG_UP: u16 = 499;

pub async fn pass(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().cloned();
    let mut visit = Visit { server: &server, route, started: Instant::now(), status: HUNG_UP };
    let response = answer(&server, request, next).await;
    visit.end(response.status());
    response
}

async fn answer(server: &Server, request: Request, next: Next) -> Response {
    let (settings, headers) = (server.settings(), request.headers());
    if let Err(error) =
        guard::check_site(headers, &settings.allowed_hosts, &settings.allowed_origins)
    {
        let hint = "see `server.allowed_hosts` and `server.allowed_origins` in the configuration";
        return Refusal::from(error.with_hint(hint)).into_response();
    }
    let is_listed = |origin: &&HeaderValue| settings.allowed_origins.iter().any(|it| it == *origin);
    let origin = headers.get(header::ORIGIN).filter(is_listed).cloned();
    let mut response = if origin.is_some() && request.method() == Method::OPTIONS {
        preflight(headers)
    } else if request.uri().path() == HEALTH || has_token(server, headers) {
        next.run(request).await
    } else {
        let error = Error::new(ErrorKind::Denied, "the token is missing or wrong")
            .with_hint("send the header `Authorization: Bearer TOKEN`");
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        (challenge, Refusal(StatusCode::UNAUTHORIZED, error)).into_response()
    };
    if let Some(origin) = origin {
        response.headers_mut().extend([
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, header::RETRY_AFTER.into()),
            (header::VARY, header::ORIGIN.into()),
        ]);
    }
    response
}

fn has_token(server: &Server, headers: &HeaderMap) -> bool {
    let Some(token) = &server.token else { return true };
    let given = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer") && guard::is_token(token, given.trim())
    })
}

/// A browser asks this before it sends a token, and so without one.
fn preflight(headers: &HeaderMap) -> Response {
    let asked = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let asked = asked.map(|names| [(header::ACCESS_CONTROL_ALLOW_HEADERS, names)]);
    let methods = [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST")];
    (StatusCode::NO_CONTENT, asked, methods, ()).into_response()
}

/// Counts and logs a request when it is dropped, so also one that was never answered. Of what the
/// caller wrote, it keeps nothing.
struct Visit<'a> {
    server: &'a Server,
    route: Option<MatchedPath>,
    started: Instant,
    status: u16,
}

impl Visit<'_> {
    fn end(&mut self, status: StatusCode) {
        self.status = status.as_u16();
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let route = self.route.as_ref().map_or("other", MatchedPath::as_str);
        let (status, took) = (self.status, self.started.elapsed());
        self.server.service.metrics.count_request(route, status, took);
        tracing::debug!("{route} {status} {} ms", took.as_millis());
    }
}
