//! The HTTP service: one bounded request, with no redirect for a key to follow.

use std::{
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use medialens_plugin_api::{HttpRequest, HttpResponse};
use reqwest::{Client, Method, header::HeaderMap, redirect};
use url::{Host, Url};

use crate::{
    error::{self, Error, ErrorKind, Result},
    fetch, text,
};

/// Far more than any model writes.
const MAX_RESPONSE_BYTES: usize = 16 << 20;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Clients are built on first use, because loading certificates takes milliseconds.
#[derive(Default)]
pub(super) struct Http {
    remote: OnceLock<Result<Client>>,
    /// Ignores proxy variables: what is meant for this machine must not leave it.
    loopback: OnceLock<Result<Client>>,
}

impl Http {
    pub async fn send(&self, request: &HttpRequest, body: &[u8]) -> Result<HttpResponse> {
        let url =
            Url::parse(&request.url).map_err(|cause| error::config(format!("bad URL: {cause}")))?;
        let method = Method::from_bytes(request.method.as_bytes()).map_err(error::plugin_failed)?;
        let server = url.origin().ascii_serialization();
        let failed = |cause: reqwest::Error| {
            let kind = if cause.is_builder() { ErrorKind::Config } else { ErrorKind::Unavailable };
            Error::new(kind, text::root_cause(&cause.without_url())).context(&server)
        };
        tracing::debug!("{method} {server}{} ({})", url.path(), text::size(body.len() as u64));

        let mut builder = self.client(&url)?.request(method, url).body(body.to_vec());
        for (name, value) in &request.headers {
            builder = builder.header(name, value);
        }
        let mut incoming = builder.send().await.map_err(failed)?;

        let mut response = HttpResponse::new(incoming.status().as_u16(), Vec::new());
        response.retry_after_ms =
            retry_after(incoming.headers()).map(|wait| wait.as_millis() as u64);
        for (name, value) in incoming.headers() {
            let value = String::from_utf8_lossy(value.as_bytes());
            response.headers.push((name.to_string(), value.into()));
        }
        while let Some(chunk) = incoming.chunk().await.map_err(failed)? {
            if response.body.len() + chunk.len() > MAX_RESPONSE_BYTES {
                let limit = text::size(MAX_RESPONSE_BYTES as u64);
                return Err(error::too_large(format!("{server}: the response is over {limit}")));
            }
            response.body.extend_from_slice(&chunk);
        }
        Ok(response)
    }

    fn client(&self, url: &Url) -> Result<Client> {
        let is_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        let build = || {
            let builder = fetch::client_builder().redirect(redirect::Policy::none());
            let builder = if is_loopback { builder.no_proxy() } else { builder };
            builder
                .connect_timeout(CONNECT_TIMEOUT)
                .build()
                .map_err(|cause| error::config(text::root_cause(&cause)))
        };
        if is_loopback { &self.loopback } else { &self.remote }.get_or_init(build).clone()
    }
}

/// The wait that a response asks for.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let date = || {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    };
    number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(headers: &[(&'static str, &str)]) -> Option<Duration> {
        let header = |(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        retry_after(&headers.iter().map(header).collect())
    }

    #[test]
    fn reads_every_form_of_retry_after() {
        assert_eq!(wait(&[("retry-after", "1.5")]), Some(Duration::from_millis(1500)));
        assert_eq!(
            wait(&[("retry-after", "9"), ("retry-after-ms", "250")]),
            Some(Duration::from_millis(250))
        );
        let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        assert!((3000..=3600).contains(&wait(&[("retry-after", &in_an_hour)]).unwrap().as_secs()));
        assert_eq!(wait(&[("retry-after", "-1")]), None);
        assert_eq!(wait(&[("retry-after", "soon")]), None);
    }
}
