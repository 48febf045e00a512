//! The checks of an endpoint's options. None quotes a value, which may be a misplaced secret.

use super::origin;
use crate::{Error, ErrorKind, Result};

pub(super) fn check_header(name: &str, value: &str) -> Result<()> {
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

pub(super) fn check_url(url: &str) -> Result<()> {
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

pub(super) fn check_variable(name: &str) -> Result<()> {
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let looks_like_a_key = name.len() >= 32 && name.contains(|c: char| c.is_ascii_lowercase());
    if is_name && !looks_like_a_key {
        return Ok(());
    }
    let message = "`api_key_env` and `headers_env` take the name of an environment variable";
    Err(Error::new(ErrorKind::Config, message)
        .with_hint("put the key into a variable, and write its name alone, as in \"WORK_KEY\""))
}
