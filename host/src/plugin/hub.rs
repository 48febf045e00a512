//! What clients of Hugging Face's hub are expected to do.

use std::{env, fs, path::PathBuf, time::Duration};

use etcetera::{BaseStrategy, base_strategy::Xdg};
use medialens_plugin_api::abi::wire;
use reqwest::header::HeaderMap;

use super::http;

const REVISION_MARK: &str = "/resolve/";

/// The hub and its mirrors are known by the form of their URLs.
pub(super) fn is_forbidden_offline(url: &str) -> bool {
    url.contains(REVISION_MARK) && is_switched_on("HF_HUB_OFFLINE")
}

/// The token that the user has set, if the URL is on the user's own hub.
pub(super) fn token(url: &str) -> Option<String> {
    let set = || ["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"].into_iter().find_map(variable);
    is_on_hub(url).then(set)?
}

/// The token that `hf auth login` has saved, if the URL is on the user's own hub.
pub(super) fn saved_token(url: &str) -> Option<String> {
    if !is_on_hub(url) || is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    let path = path_in("HF_TOKEN_PATH")
        .or_else(|| Some(path_in("HF_HOME")?.join("token")))
        .or_else(|| Some(Xdg::new().ok()?.cache_dir().join("huggingface/token")));
    let saved = fs::read_to_string(path?);
    let is_token = |text: &String| !text.is_empty() && text.bytes().all(|it| it.is_ascii_graphic());
    Some(saved.ok()?.trim().to_owned()).filter(is_token)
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

fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

fn is_switched_on(name: &str) -> bool {
    variable(name).is_some_and(|it| matches!(&*it.to_lowercase(), "1" | "true" | "yes" | "on"))
}

fn path_in(name: &str) -> Option<PathBuf> {
    let path = variable(name)?;
    match path.strip_prefix("~/") {
        Some(rest) => Some(env::home_dir()?.join(rest)),
        None => Some(path.into()),
    }
}

fn is_on_hub(url: &str) -> bool {
    url.strip_prefix(&wire::hub()).is_some_and(|path| path.starts_with('/'))
}
