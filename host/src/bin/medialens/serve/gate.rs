//! What every request passes: the checks of its site and its token, CORS, the count and the log.

use std::{sync::Arc, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use medialens::{Error, ErrorKind, ServerSettings};
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::{Server, paths::HEALTH, reply::Refusal};
use crate::guard;

/// The status that proxies log for a caller who hung up.
const HUNG_UP: u16 = 499;

/// Counts a request, and refuses one that another site's page has made.
pub async fn check_site(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Response {
    let route = request.extensions().get::<MatchedPath>().cloned();
    let mut visit = Visit { server: &server, route, started: Instant::now(), status: HUNG_UP };
    let ServerSettings { allowed_hosts, allowed_origins, .. } = server.settings();
    let response = match guard::check_site(request.headers(), allowed_hosts, allowed_origins) {
        Ok(()) => next.run(request).await,
        Err(error) => {
            let hint =
                "see `server.allowed_hosts` and `server.allowed_origins` in the configuration";
            Refusal::from(error.with_hint(hint)).into_response()
        }
    };
    visit.end(response.status());
    response
}

/// It comes before the token, since a browser sends none when it asks whether it may.
pub fn cors(origins: &[String]) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(Vec::from_iter(origins.iter().flat_map(|origin| origin.parse())))
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::RETRY_AFTER])
}

pub async fn check_token(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Response {
    if request.uri().path() == HEALTH || has_token(&server, request.headers()) {
        return next.run(request).await;
    }
    let error = Error::new(ErrorKind::Denied, "the token is missing or wrong")
        .with_hint("send the header `Authorization: Bearer TOKEN`");
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    (challenge, Refusal(StatusCode::UNAUTHORIZED, error)).into_response()
}

fn has_token(server: &Server, headers: &HeaderMap) -> bool {
    let Some(token) = &server.token else { return true };
    let given = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer") && guard::is_token(token, given.trim())
    })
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
