//! The options that every provider behind an HTTP API has: where it is, and how to sign in.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Error, ErrorKind, Host, HttpRequest, HttpResponse, Options, Result};

/// A maker's own service, which a plugin talks to unless its options name another server.
#[derive(Clone, Copy, Debug)]
pub struct Service {
    /// The default `base_url`.
    pub base_url: &'static str,
    /// The default `api_key_env`. No other server is sent its value unless the user asks.
    pub api_key_env: &'static str,
    /// The header that carries the key. In `authorization` it is a bearer token.
    pub key_header: &'static str,
}

/// A server and its credentials, from the options `base_url`, `api_key_env`, `headers` and
/// `headers_env`.
#[derive(Clone, Debug)]
pub struct Endpoint {
    service: Service,
    base_url: String,
    query: Option<String>,
    api_key_env: Option<String>,
    headers: BTreeMap<String, String>,
    headers_env: BTreeMap<String, String>,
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
        let Settings { base_url, api_key_env, headers, headers_env } = options.parse()?;
        let url = base_url.as_deref().unwrap_or(service.base_url).trim();
        let (url, query) = url.split_once('?').map_or((url, None), |(url, q)| (url, Some(q)));
        check_url(url)?;
        for variable in api_key_env.iter().chain(headers_env.values()) {
            check_variable(variable)?;
        }
        let secret_headers = headers_env.keys().map(|name| (name, ""));
        for (name, value) in
            headers.iter().map(|(name, value)| (name, &**value)).chain(secret_headers)
        {
            check_header(name, value)?;
        }
        // Guides often give the whole URL of a call.
        let base_url = url.trim_end_matches('/').trim_end_matches("/chat/completions").into();
        let query = query.map(String::from);
        Ok(Self { service, base_url, query, api_key_env, headers, headers_env })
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
            (ErrorKind::Auth, Some(name)) => error.with_hint(format!("check the key in {name}")),
            (ErrorKind::Auth, None) => {
                error.with_hint("set `api_key_env` to the variable that holds this server's key")
            }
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
        if let Some(name) = self.key_variable().filter(|_| self.is_default()) {
            return Ok(format!("{name} is set"));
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
            200..300 => Ok(format!("{url} answers")),
            // Not every server that can answer has the route that is probed.
            404 | 405 | 501 => Ok(format!(
                "{url} answers, but lists no models; if calls fail, `base_url` may lack its /v1"
            )),
            _ => Err(self.explain(response.error())),
        }
    }

    fn key_variable(&self) -> Option<&str> {
        self.api_key_env.as_deref().or(self.is_default().then_some(self.service.api_key_env))
    }

    fn sign(&self, mut request: HttpRequest, host: &Host) -> Result<HttpRequest> {
        if let Some(variable) = self.key_variable() {
            let (name, key) = (self.service.key_header, secret(variable, host)?);
            let value = if name == "authorization" { format!("Bearer {key}") } else { key };
            request = request.header(name, &value);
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
    let value = host.secret(variable)?.ok_or_else(|| {
        Error::new(ErrorKind::Auth, format!("{variable} is not set"))
            .with_hint(format!("put the key into the environment variable {variable}"))
    })?;
    Ok(value.trim().into())
}

/// The scheme, host and port.
fn origin(url: &str) -> &str {
    url.match_indices('/').nth(2).map_or(url, |(at, _)| &url[..at])
}

fn is_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

// The checks never quote a value, which may be a secret in the wrong place.

fn check_header(name: &str, value: &str) -> Result<()> {
    let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    let fault = if name.is_empty() || !name.chars().all(is_token) {
        "is not a valid name"
    } else if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
        "has a line break or another control character in its value"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Config, format!("the header {name:?} {fault}")))
}

fn check_url(url: &str) -> Result<()> {
    let origin = origin(url).to_ascii_lowercase();
    match origin.split_once("://") {
        Some((_, server)) if server.contains('@') => {
            Err(Error::new(ErrorKind::Config, "`base_url` holds a user name or password")
                .with_hint("name a variable in `api_key_env` or `headers_env` instead"))
        }
        Some(("http" | "https", server)) if !server.is_empty() => Ok(()),
        _ => Err(Error::new(ErrorKind::Config, "`base_url` is not an http or https URL")
            .with_hint("write it in full, as in http://127.0.0.1:8080/v1")),
    }
}

fn check_variable(name: &str) -> Result<()> {
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let looks_like_a_key = name.len() >= 32 && name.contains(|c: char| c.is_ascii_lowercase());
    if is_name && !looks_like_a_key {
        return Ok(());
    }
    let message = "`api_key_env` and `headers_env` take the name of an environment variable";
    Err(Error::new(ErrorKind::Config, message)
        .with_hint("put the key into a variable, and write its name alone, as in \"WORK_KEY\""))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    const SERVICE: Service = Service {
        base_url: "https://api.example.com/v1",
        api_key_env: "EXAMPLE_KEY",
        key_header: "authorization",
    };

    fn open(options: Value) -> Result<Endpoint> {
        Endpoint::open(SERVICE, &Options::new(options, Path::new("")))
    }

    #[test]
    fn only_the_makers_origin_gets_the_default_key() {
        for (url, expected) in [
            ("https://api.example.com/v1/", Some("EXAMPLE_KEY")),
            ("https://API.example.com/v2", Some("EXAMPLE_KEY")),
            ("http://api.example.com/v1", None),
            ("https://api.example.com:8443/v1", None),
            ("https://api.example.com.test/v1", None),
            ("https://other.test/https://api.example.com/v1", None),
        ] {
            assert_eq!(open(json!({"base_url": url})).unwrap().key_variable(), expected, "{url}");
        }
    }

    #[test]
    fn joins_a_path_to_the_url_as_people_write_it() {
        for (base_url, path, expected) in [
            ("http://a/v1/", "/chat", "http://a/v1/chat"),
            ("http://a/v1/chat/completions", "/models", "http://a/v1/models"),
            ("http://a", "/v1/chat", "http://a/v1/chat"),
            ("http://v1", "/v1/chat", "http://v1/v1/chat"),
            ("http://a/v1beta", "/v1/chat", "http://a/v1beta/chat"),
            ("http://a/vision", "/v1/chat", "http://a/vision/v1/chat"),
            ("http://a/b?api-version=7", "/chat", "http://a/b/chat?api-version=7"),
        ] {
            assert_eq!(open(json!({"base_url": base_url})).unwrap().url(path), expected);
        }
    }

    #[test]
    fn refuses_a_misplaced_secret_without_repeating_it() {
        for options in [
            json!({"api_key_env": "sk-hunter2"}),
            json!({"api_key_env": "AIzahunter2hunter2hunter2hunter2hunter2"}),
            json!({"headers_env": {"api-key": "hunter2=="}}),
            json!({"base_url": "https://me:hunter2@a/v1"}),
            json!({"base_url": "hunter2:8080/v1"}),
        ] {
            let error = open(options).unwrap_err();
            assert_eq!(error.kind, ErrorKind::Config);
            assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
        }
    }
}
