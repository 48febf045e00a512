//! Downloads a URL within limits of size and time.

use std::{env, error::Error as _, iter, sync::OnceLock};

use percent_encoding::percent_decode_str;
use reqwest::{
    Client, Response,
    dns::Resolve,
    header::{CONTENT_DISPOSITION, CONTENT_TYPE, HeaderName, LOCATION},
    redirect,
};
use url::Url;

use super::{
    Admission, Content, FetchSettings, Media, client_builder, denied, failed, guard::Guard,
    input::url_for_logs,
};
use crate::{
    error::{self, Error, ErrorKind, Result},
    text,
};

const MAX_REDIRECTS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// For a host that the user named. Proxy variables apply.
    Anywhere,
    /// Only addresses that pass the guard, and never through a proxy, which would resolve the
    /// name by itself.
    Guarded,
}

pub(super) struct Downloader {
    settings: FetchSettings,
    guard: Guard,
    /// One for each [`Access`], so that they share no connection.
    clients: [OnceLock<Result<Client>>; 2],
}

impl Downloader {
    pub fn new(settings: FetchSettings, resolver: impl Resolve + 'static) -> Self {
        let guard = Guard::new(&settings.allowed_hosts, resolver);
        Self { settings, guard, clients: Default::default() }
    }

    pub async fn get(&self, url: Url, access: Access) -> Result<Media> {
        let limit = self.settings.timeout_s.0;
        let transfer = async { self.receive(self.follow(url, access).await?).await };
        let media = tokio::time::timeout(limit, transfer).await.map_err(|_| {
            let seconds = limit.as_secs_f64();
            let message =
                format!("the download took over {seconds} s, the limit in `fetch.timeout_s`");
            Error::new(ErrorKind::Timeout, message)
                .with_hint("raise `fetch.timeout_s` in the configuration")
        })??;
        self.admit(media)
    }

    /// Refuses a download, or a file in one, whose type is not allowed.
    pub fn admit(&self, mut media: Media) -> Result<Media> {
        media.nesting.admission = Admission::Download;
        let allowed = &self.settings.allowed_types;
        if !allowed.is_empty() && !allowed.iter().any(|pattern| pattern.matches(media.mime)) {
            return Err(denied(format!(
                "it is {}, which is not in `fetch.allowed_types`",
                media.mime
            )));
        }
        Ok(media)
    }

    /// Follows redirects to a successful response.
    async fn follow(&self, mut url: Url, mut access: Access) -> Result<Response> {
        for redirects in 0..=MAX_REDIRECTS {
            let response = self.request(&url, access).await.map_err(|error| match redirects {
                0 => error,
                _ => error.context(format!("redirected to {}", url_for_logs(url.as_str()))),
            })?;
            let status = response.status();
            let location = match header(&response, LOCATION) {
                Some(location) if status.is_redirection() => location,
                _ if status.is_success() => return Ok(response),
                _ => {
                    let reason = status.canonical_reason().unwrap_or_default();
                    let message = format!("the server answered HTTP {} {reason}", status.as_u16());
                    return Err(failed(message.trim_end()));
                }
            };
            let next = url.join(&location).map_err(|_| failed("redirected to an invalid URL"))?;
            if next.host() != url.host() {
                access = Access::Guarded;
            }
            url = next;
        }
        Err(failed(format!("too many redirects: the limit is {MAX_REDIRECTS}")))
    }

    async fn request(&self, url: &Url, access: Access) -> Result<Response> {
        if !matches!(url.scheme(), "http" | "https") {
            let message = format!("only http and https can be downloaded, not {}", url.scheme());
            return Err(if access == Access::Guarded {
                denied(message)
            } else {
                error::unsupported(message)
            });
        }
        if access == Access::Guarded {
            self.guard.check_literal(url)?;
        }
        tracing::debug!("GET {}", url_for_logs(url.as_str()));
        self.client(access)?
            .get(url.clone())
            .send()
            .await
            .map_err(|cause| request_error(cause, access))
    }

    async fn receive(&self, mut response: Response) -> Result<Media> {
        let limit = self.settings.max_bytes;
        // A declared length allows a quick refusal, but only what arrives is believed.
        limit.check(response.content_length().unwrap_or(0), "fetch.max_bytes")?;
        let mut body = Vec::new();
        let broke_off = |cause| failed(format!("the download broke off: {}", reason(cause)));
        while let Some(chunk) = response.chunk().await.map_err(broke_off)? {
            limit.check_so_far((body.len() + chunk.len()) as u64, "fetch.max_bytes")?;
            body.extend_from_slice(&chunk);
        }
        let name = file_name(header(&response, CONTENT_DISPOSITION).as_deref(), response.url());
        let content_type = header(&response, CONTENT_TYPE);
        Media::identify(Content::Memory(body.into()), name, content_type.as_deref())
    }

    fn client(&self, access: Access) -> Result<&Client> {
        let build = || {
            let mut builder = client_builder().redirect(redirect::Policy::none());
            if let Some(user_agent) = &self.settings.user_agent {
                builder = builder.user_agent(user_agent.0.clone());
            }
            if access == Access::Guarded {
                builder = builder.no_proxy().dns_resolver(self.guard.clone());
            }
            builder.build().map_err(|cause| failed(reason(cause)))
        };
        self.clients[access as usize].get_or_init(build).as_ref().map_err(Error::clone)
    }
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

fn reason(cause: reqwest::Error) -> String {
    text::root_cause(&cause.without_url())
}

fn request_error(cause: reqwest::Error, access: Access) -> Error {
    let mut causes = iter::successors(cause.source(), |&cause| cause.source());
    if let Some(refusal) = causes.find_map(|cause| cause.downcast_ref::<Error>()) {
        return refusal.clone();
    }
    let error = failed(format!("the request failed: {}", reason(cause)));
    let is_proxy = |name: &str| {
        ["http_proxy", "https_proxy", "all_proxy"].contains(&&*name.to_ascii_lowercase())
    };
    if access == Access::Guarded
        && env::vars_os().any(|(name, _)| name.to_str().is_some_and(is_proxy))
    {
        return error.with_hint(
            "proxy variables do not apply to a URL from a message or to a redirect to another \
             host, because its address could not be checked",
        );
    }
    error
}

/// The name that the server gives, or else the end of the URL: one path component, fit to show.
fn file_name(disposition: Option<&str>, url: &Url) -> Option<String> {
    let decode = |name: &str| text::decode(&Vec::from_iter(percent_decode_str(name))).into_owned();
    let given = |key| parameter(disposition?, key);
    // `filename*` has the form `UTF-8'language'percent-encoded`.
    let name = given("filename*")
        .and_then(|name| name.splitn(3, '\'').nth(2).map(decode))
        .or_else(|| given("filename"))
        .or_else(|| url.path_segments()?.next_back().map(decode))?;
    let name = text::printable(name.rsplit(['/', '\\']).next()?).replace(['\n', '\t'], " ");
    let name = name.trim();
    // The end is what is kept of an overlong name, because it holds the extension.
    let name = &name[name.ceil_char_boundary(name.len().saturating_sub(200))..];
    (!matches!(name, "" | "." | "..")).then(|| name.into())
}

/// The value of `key` in a header such as `attachment; key="a; b"`.
fn parameter(header: &str, key: &str) -> Option<String> {
    let mut quoted = false;
    let mut parameters = header.split(|c| {
        quoted ^= c == '"';
        c == ';' && !quoted
    });
    parameters.find_map(|parameter| {
        let (name, value) = parameter.split_once('=')?;
        let value = value.trim().replace("\\\"", "").replace('"', "");
        (name.trim().eq_ignore_ascii_case(key) && !value.is_empty()).then_some(value)
    })
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader, Write},
        net::TcpListener,
        thread,
    };

    use super::*;
    use crate::fetch::guard::tests::Fixed;

    #[tokio::test]
    async fn the_connection_goes_to_the_address_that_was_checked() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        // Only the injected resolver knows this name.
        let url = format!("http://photos.invalid:{}/a", listener.local_addr().unwrap().port());
        thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            stream.write_all(b"HTTP/1.0 200 OK\r\n\r\nhello").unwrap();
        });
        let get = async |settings| {
            let settings = toml::from_str(settings).unwrap();
            let downloader = Downloader::new(settings, Fixed(&["127.0.0.1"]));
            downloader.get(url.parse().unwrap(), Access::Guarded).await
        };
        assert_eq!(get("").await.unwrap_err().kind, ErrorKind::Denied);
        let media = get("allowed_hosts = ['photos.invalid']").await.unwrap();
        assert_eq!(media.content.bytes().unwrap(), "hello");
    }

    #[test]
    fn the_file_name_is_one_harmless_component() {
        let url = "https://e.com/x/my%20photo.png?sig=1".parse().unwrap();
        for (disposition, name) in [
            ("inline", "my photo.png"),
            ("attachment; FileName=a.png; size=1", "a.png"),
            ("attachment; filename=\"a; b.png\"", "a; b.png"),
            ("attachment; filename=a.png; filename*=UTF-8''%E6%9C%88.png", "月.png"),
            ("attachment; filename=\"../..\\\\a.png\"", "a.png"),
            ("attachment; filename*=UTF-8''a%1B%0D%0Ab.png", "a b.png"),
        ] {
            assert_eq!(file_name(Some(disposition), &url).as_deref(), Some(name));
        }
        assert_eq!(file_name(Some("attachment; filename=.."), &url), None);
    }
}
