//! What clients of Hugging Face's hub are expected to do.

use std::{env, time::Duration};

use medialens_plugin_api::abi::wire;
use reqwest::header::HeaderMap;

use super::http;

const REVISION_MARK: &str = "/resolve/";

/// The hub and its mirrors are known by the form of their URLs.
pub(super) fn is_forbidden_offline(url: &str) -> bool {
    let offline = env::var("HF_HUB_OFFLINE").unwrap_or_default().to_ascii_lowercase();
    url.contains(REVISION_MARK) && matches!(offline.as_str(), "1" | "true" | "yes" | "on")
}

/// The user's token, if the URL is on the user's own hub.
pub(super) fn token(url: &str) -> Option<String> {
    let token = env::var("HF_TOKEN").ok().filter(|_| is_on_hub(url))?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}

/// The same file on `main`, if the URL names a commit. Many mirrors keep nothing else.
pub(super) fn on_main(url: &str) -> Option<String> {
    let (repository, rest) = url.split_once(REVISION_MARK).filter(|_| is_on_hub(url))?;
    let (revision, file) = rest.split_once('/')?;
    (revision != "main").then(|| format!("{repository}{REVISION_MARK}main/{file}"))
}

/// The wait in `Retry-After`, or else in a header such as `RateLimit: "resolvers";r=0;t=55`.
pub(super) fn wait(headers: &HeaderMap) -> Option<Duration> {
    http::retry_after(headers).or_else(|| {
        let mut fields = headers.get("ratelimit")?.to_str().ok()?.split([';', ',']);
        let seconds = fields.find_map(|field| field.trim().strip_prefix("t="))?;
        seconds.parse().ok().map(Duration::from_secs)
    })
}

fn is_on_hub(url: &str) -> bool {
    url.strip_prefix(&wire::hub()).is_some_and(|path| path.starts_with('/'))
}
