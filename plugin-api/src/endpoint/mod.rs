//! The options that every provider behind an HTTP API has: where it is, and how to sign in.

mod checks;
mod service;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use self::checks::{check_header, check_url, check_variable};
pub use self::service::{Conventions, Service};
use crate::{Error, ErrorKind, Host, HttpRequest, HttpResponse, Options, Result};

/// A server and its credentials, from the options `base_url`, `api_key_env`, `headers` and
/// `headers_env`.
#[derive(Clone, Debug)]
pub struct Endpoint {
    service: Service,
    conventions: Conventions,
    base_url: String,
    is_from_environment: bool,
    query: Option<String>,
    api_key_env: Option<String>,
    headers: BTreeMap<String, String>,
    headers_env: BTreeMap<String, String>,
}

struct Key<'a> {
    header: &'a str,
    variable: &'a str,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    base_url: Option<String>,
    api_key_env: Option<String>,
    headers: BTreeMap<String, String>,
    headers_env: BTreeMap<String, String>,
}

impl Endpoint {
    /// The schema of the four options. A plugin adds its own to `properties`.
    pub fn options_schema(service: Service) -> Value {
        let table = |description: &str| {
            let values = json!({"type": "string"});
            json!({"description": description, "type": "object", "additionalProperties": values})
        };
        json!({
            "type": "object",
            "additionalProperties": false,
            "properties": {
                "base_url": {
                    "description": "where the API is",
                    "type": "string",
                    "default": service.base_url,
                },
                "api_key_env": {
                    "description": format!(
                        "the variable that holds the key: {} for the default URL, else none",
                        service.api_key_env,
                    ),
                    "type": "string",
                },
                "headers": table("more headers, with their values"),
                "headers_env": table("secret headers, with the variables that hold their values"),
            },
        })
    }

    /// Reads and checks the four options.
    pub fn open(service: Service, options: &Options) -> Result<Self> {
        Self::open_with(service, Conventions::default(), options)
    }

    /// Reads and checks the four options, and the variables that stand in for them.
    pub fn open_with(
        service: Service,
        conventions: Conventions,
        options: &Options,
    ) -> Result<Self> {
        let Settings { base_url, api_key_env, headers, headers_env } = options.parse()?;
        let url_env = conventions.url_env.filter(|_| base_url.is_none());
        let inherited = url_env.and_then(|name| options.variable(name));
        let url = base_url.as_deref().or(inherited.as_deref()).unwrap_or(service.base_url).trim();
        if let Some(name) = url_env.filter(|_| url.is_empty()) {
            return Err(unset(ErrorKind::Config, name, "URL"));
        }
        let (url, query) = url.split_once('?').map_or((url, None), |(url, q)| (url, Some(q)));
        // Guides often give the whole URL of a call.
        let url = url.trim_end_matches('/').trim_end_matches("/chat/completions");
        let base_url = conventions.complete_url.map_or_else(|| url.into(), |it| it(url));
        let source = url_env.filter(|_| inherited.is_some());
        check_url(&base_url).map_err(|error| source.into_iter().fold(error, Error::context))?;

        let mut endpoint = Self {
            service,
            conventions,
            base_url,
            is_from_environment: source.is_some(),
            query: query.map(String::from),
            api_key_env,
            headers,
            headers_env,
        };
        for (name, variable) in conventions.headers_env {
            if let Some(value) = options.variable(variable).filter(|_| endpoint.is_default()) {
                let is_set = endpoint.headers.keys().any(|set| set.eq_ignore_ascii_case(name));
                endpoint.headers.extend((!is_set).then(|| ((*name).into(), value)));
            }
        }
        endpoint.check().map(|()| endpoint)
    }

    fn check(&self) -> Result<()> {
        for variable in self.api_key_env.iter().chain(self.headers_env.values()) {
            check_variable(variable)?;
        }
        self.headers_env.keys().try_for_each(|name| check_header(name, ""))?;
        self.headers.iter().try_for_each(|(name, value)| check_header(name, value))
    }

    /// For [`Provider::fingerprint`](crate::Provider::fingerprint): the URL if a variable gave it,
    /// since the options then do not show whose answers these are.
    pub fn fingerprint(&self) -> String {
        let is_elsewhere = self.is_from_environment && !self.is_default();
        if is_elsewhere { self.url("") } else { String::new() }
    }

    /// Whether this is the maker's own server.
    pub fn is_default(&self) -> bool {
        origin(&self.base_url).eq_ignore_ascii_case(origin(self.service.base_url))
    }

    /// The URL of `path`. If that starts with a version, such as `/v1`, and `base_url` ends in one,
    /// the user's is kept.
    pub fn url(&self, path: &str) -> String {
        let base_path = &self.base_url[origin(&self.base_url).len()..];
        let has_version = base_path.rsplit('/').next().is_some_and(is_version);
        let path = path.trim_start_matches('/');
        let path = match path.split_once('/') {
            Some((first, rest)) if has_version && is_version(first) => rest,
            _ => path,
        };
        match &self.query {
            Some(query) => format!("{}/{path}?{query}", self.base_url),
            None => format!("{}/{path}", self.base_url),
        }
    }

    /// Sends a request with the key and the user's headers. Any status is `Ok`.
    pub fn send(&self, request: HttpRequest, host: &Host) -> Result<HttpResponse> {
        host.http(&self.sign(request, host)?)
    }

    /// Adds the hint that suits an error from this server, unless it has one.
    pub fn explain(&self, error: Error) -> Error {
        match (error.kind, self.key_variable()) {
            _ if error.hint.is_some() => error,
            (ErrorKind::Auth, Some(_)) => {
                let names = Vec::from_iter(self.key_sources().into_iter().map(|(_, name)| name));
                error.with_hint(format!("check the key in {}", names.join(" or, without that, ")))
            }
            (ErrorKind::Auth, None) => {
                error.with_hint("set `api_key_env` to the variable that holds this server's key")
            }
            (ErrorKind::TooLarge, _) => error.with_hint(
                "a lower `limits.max_text_chars` or `limits.max_images` sends it in smaller pieces",
            ),
            (ErrorKind::Quota, _) => error.with_hint("check the account's credit and limits"),
            (ErrorKind::Config, _) => error.with_hint(format!(
                "check the model's name, and that the API is at {} (`base_url`, which mostly ends in /v1)",
                self.base_url,
            )),
            _ => error,
        }
    }

    /// Does the work of [`Provider::ready`](crate::Provider::ready). A server that the user named
    /// is sent `probe`, which must be free. The maker's is sent nothing: a key in the environment
    /// is no sign that the user wants it called.
    pub fn ready(&self, probe: HttpRequest, host: &Host) -> Result<String> {
        let probe = self.sign(probe, host)?;
        let is_makers = self.is_default() && !self.conventions.is_self_hosted;
        if let Some(Key { variable, .. }) = self.key(host)?.filter(|_| is_makers) {
            return Ok(format!("{variable} is set"));
        }
        let response = host.http(&probe).map_err(|error| match error.hint {
            Some(_) => error,
            None => error.with_hint("start the server, or correct `base_url`"),
        })?;
        let url = &self.base_url;
        match response.status {
            200 if response.body.trim_ascii_start().starts_with(b"<") => {
                Err(self.explain(Error::new(ErrorKind::Config, format!("{url} is a web page"))))
            }
            // LM Studio answers every path that it does not have in this way.
            200 if response.json().is_ok_and(|body: Value| !body["error"].is_null()) => {
                Err(self.explain(Error::new(ErrorKind::Config, response.error())))
            }
            200..300 => Ok(format!("{url} answers")),
            // Not every server that can answer has the route that is probed.
            404 | 405 | 501 => Ok(format!(
                "{url} answers, but lists no models; if calls fail, `base_url` may lack its /v1"
            )),
            _ => Err(self.explain(response.error())),
        }
    }

    fn key_variable(&self) -> Option<&str> {
        let is_its_own = self.is_default() || self.conventions.is_self_hosted;
        self.api_key_env.as_deref().or(is_its_own.then_some(self.service.api_key_env))
    }

    /// The headers and variables that may carry the key, in the order in which they are tried.
    fn key_sources(&self) -> Vec<(&str, &str)> {
        let Some(usual) = self.key_variable() else { return Vec::new() };
        let mut sources = vec![(self.service.key_header, usual)];
        sources.extend(self.conventions.other_key.filter(|_| self.api_key_env.is_none()));
        if self.conventions.prefers_other_key {
            sources.reverse();
        }
        sources
    }

    fn key(&self, host: &Host) -> Result<Option<Key<'_>>> {
        let Some(usual) = self.key_variable() else { return Ok(None) };
        for (header, variable) in self.key_sources() {
            if let Some(value) = host.secret(variable)? {
                return Ok(Some(Key { header, variable, value: value.trim().into() }));
            }
        }
        let is_optional = self.conventions.is_key_optional && self.api_key_env.is_none();
        if is_optional { Ok(None) } else { Err(unset(ErrorKind::Auth, usual, "KEY")) }
    }

    fn sign(&self, mut request: HttpRequest, host: &Host) -> Result<HttpRequest> {
        if let Some(Key { header, value, .. }) = self.key(host)? {
            let value = if header == "authorization" { format!("Bearer {value}") } else { value };
            request = request.header(header, &value);
        }
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        for (name, variable) in &self.headers_env {
            request = request.header(name, &secret(variable, host)?);
        }
        Ok(request)
    }
}

fn secret(variable: &str, host: &Host) -> Result<String> {
    let value = host.secret(variable)?.ok_or_else(|| unset(ErrorKind::Auth, variable, "KEY"))?;
    Ok(value.trim().into())
}

fn unset(kind: ErrorKind, variable: &str, what: &str) -> Error {
    Error::new(kind, format!("{variable} is not set"))
        .with_hint(format!("run `export {variable}=YOUR_{what}`"))
}

/// The scheme, host and port.
fn origin(url: &str) -> &str {
    url.match_indices('/').nth(2).map_or(url, |(at, _)| &url[..at])
}

fn is_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
