//! What is to be fetched, who named it, and how to speak of it without giving secrets away.

use std::{
    ffi::OsStr,
    fmt,
    fs::File,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use bytes::Bytes;

use super::{Media, Selection};
use crate::error::{Error, ErrorKind};

/// Parts of the names of query parameters whose values grant access.
const SECRET_PARAMETERS: [&str; 10] =
    ["auth", "credential", "hmac", "jwt", "key", "pass", "pwd", "secret", "sig", "token"];

/// A file, a URL or some bytes to work on.
///
/// An input is trusted: it may be any path or address. Give what a stranger names to an
/// [untrusted call](crate::Call::untrusted), and their messages to
/// [`understand`](crate::Call::understand).
#[derive(Clone)]
pub struct Input {
    pub(super) origin: Source,
    pub(super) selection: Option<Arc<Selection>>,
    /// What a batch has fetched for it, while that batch works on it.
    fetched: Weak<Media>,
}

#[derive(Clone)]
pub(super) enum Source {
    Path(PathBuf),
    Url(String),
    DataUrl(Arc<str>),
    Bytes {
        name: String,
        bytes: Bytes,
    },
    File {
        name: String,
        file: Arc<File>,
    },
    Stdin,
    MessagePath(String),
    MessageUrl(String),
    Member(Arc<Member>),
    /// It is known already why this one will not be fetched.
    Failing(Arc<(Input, Error)>),
}

/// A file in another.
pub(crate) struct Member {
    pub container: Input,
    pub path: String,
}

impl Input {
    fn of(origin: Source) -> Self {
        Self { origin, selection: None, fetched: Weak::new() }
    }

    /// A file on this machine.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::of(Source::Path(path.into()))
    }

    /// An `http`, `https`, `file` or `data` URL. An invalid one fails when it is fetched.
    pub fn url(url: &str) -> Self {
        let url = url.trim();
        let is_data = has_prefix(url, "data:");
        Self::of(if is_data { Source::DataUrl(url.into()) } else { Source::Url(url.into()) })
    }

    /// Bytes in memory. The name labels the result; the bytes decide the type.
    pub fn bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::of(Source::Bytes { name: name.into(), bytes: bytes.into().into() })
    }

    /// All of a regular file that is open already, such as an upload. The name labels the result.
    pub fn file(name: &str, file: File) -> Self {
        Self::of(Source::File { name: name.into(), file: Arc::new(file) })
    }

    /// An INPUT of the command line: `-`, a URL or a path.
    pub(crate) fn from_argument(argument: &OsStr) -> Self {
        match argument.to_str() {
            Some("-") => Self::of(Source::Stdin),
            Some(url) if looks_like_url(url) && !Path::new(url).exists() => Self::url(url),
            _ => Self::path(argument),
        }
    }

    /// A reference that [`parse`](crate::parse()) found, which is not trusted.
    pub(crate) fn from_message(reference: &str) -> Self {
        if has_prefix(reference, "http://") || has_prefix(reference, "https://") {
            Self::of(Source::MessageUrl(reference.into()))
        } else if has_prefix(reference, "data:") {
            Self::url(reference)
        } else {
            Self::of(Source::MessagePath(reference.into()))
        }
    }

    /// The same input, as a stranger's. Bytes name nothing, and so need no trust.
    pub(crate) fn distrusted(&self, may_name_files: bool) -> Self {
        let denied = |why| self.clone().failing(Error::new(ErrorKind::Denied, why));
        match &self.origin {
            Source::Path(_) | Source::MessagePath(_) if !may_name_files => {
                denied("this caller may name no file; send its bytes, or a URL")
            }
            Source::Path(path) => Self::of(Source::MessagePath(path.to_string_lossy().into())),
            Source::Url(url) => match Self::from_message(url) {
                web @ Self { origin: Source::MessageUrl(_), .. } => web,
                _ => denied("only http and https URLs are fetched for this caller"),
            },
            Source::Stdin => denied("standard input is not this caller's"),
            _ => self.clone(),
        }
    }

    pub(crate) fn failing(self, error: Error) -> Self {
        match self.origin {
            Source::Failing(_) => self,
            _ => Self::of(Source::Failing(Arc::new((self, error)))),
        }
    }

    /// What the `source` of a record or of its evidence names, if that is this input, or a member or
    /// an attachment of it at any depth.
    pub fn within(&self, source: &str) -> Option<Self> {
        match source.strip_prefix(&self.source())? {
            "" => Some(self.clone()),
            rest => Some(self.member(rest.strip_prefix('/')?)),
        }
    }

    /// The file at `path` in this container. An empty path is the container itself.
    pub(crate) fn member(&self, path: &str) -> Self {
        if path.is_empty() {
            return self.clone();
        }
        Self::of(Source::Member(Member { container: self.clone(), path: path.into() }.into()))
    }

    pub(crate) fn as_member(&self) -> Option<&Member> {
        if let Source::Member(member) = &self.origin { Some(member) } else { None }
    }

    pub(crate) fn selecting(self, selection: Option<Selection>) -> Self {
        Self { selection: selection.map(Arc::new), ..self }
    }

    pub(crate) fn fetched_as(self, media: &Arc<Media>) -> Self {
        Self { fetched: Arc::downgrade(media), ..self }
    }

    pub(crate) fn fetched(&self) -> Option<Media> {
        self.fetched.upgrade().as_deref().cloned()
    }

    /// The input as typed, fit for logs and errors: a URL loses its credentials and its query.
    pub(crate) fn name(&self) -> String {
        match &self.origin {
            Source::Path(path) => path.to_string_lossy().into_owned(),
            Source::Url(url) | Source::MessageUrl(url) => url_for_logs(url),
            Source::DataUrl(url) => {
                let header: String = url.chars().take_while(|&c| c != ',').take(64).collect();
                format!("{header},…")
            }
            Source::Bytes { name, .. } | Source::File { name, .. } | Source::MessagePath(name) => {
                name.clone()
            }
            Source::Stdin => "-".into(),
            Source::Member(member) => format!("{}/{}", member.container.name(), member.path),
            Source::Failing(failing) => failing.0.name(),
        }
    }

    /// The input as a record names it. A URL loses its credentials, and the values in its query
    /// that look like secrets; the rest may be all that tells two inputs apart.
    pub fn source(&self) -> String {
        let url = match &self.origin {
            Source::Url(url) | Source::MessageUrl(url) => url,
            Source::Member(member) => {
                return format!("{}/{}", member.container.source(), member.path);
            }
            Source::Failing(failing) => return failing.0.source(),
            _ => return self.name(),
        };
        let Some((_, query)) = url.split('#').next().and_then(|url| url.split_once('?')) else {
            return self.name();
        };
        let parameters: Vec<String> = query.split('&').map(mask_secret).collect();
        format!("{}?{}", self.name(), parameters.join("&"))
    }

    /// The path, if this is one that the user named.
    pub(crate) fn as_path(&self) -> Option<&Path> {
        match &self.origin {
            Source::Path(path) => Some(path),
            _ => None,
        }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name()).finish()
    }
}

fn has_prefix(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Any scheme counts, so that `ftp://…` is refused as such and not reported as a missing file.
fn looks_like_url(text: &str) -> bool {
    let is_scheme = |name: &str| name.len() > 1 && name.bytes().all(|c| c.is_ascii_alphanumeric());
    has_prefix(text, "data:")
        || has_prefix(text, "file:/")
        || text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// A URL without its credentials, query and fragment. It need not be a valid one.
pub(super) fn url_for_logs(url: &str) -> String {
    let url = &url[..url.find(['?', '#']).unwrap_or(url.len())];
    let after_scheme = url.split_once(':').map_or(url, |(_, rest)| rest);
    let rest = after_scheme.trim_start_matches('/');
    let authority = &rest[..rest.find('/').unwrap_or(rest.len())];
    let host = authority.rfind('@').map_or(0, |at| at + 1);
    [&url[..url.len() - rest.len()], &rest[host..]].concat()
}

fn mask_secret(parameter: &str) -> String {
    let is_secret = |name: &str| {
        let name = name.to_ascii_lowercase();
        SECRET_PARAMETERS.iter().any(|secret| name.contains(secret))
    };
    match parameter.split_once('=') {
        Some((name, _)) if is_secret(name) => format!("{name}=…"),
        _ => parameter.into(),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn secrets_stay_out_of_names() {
        let input = Input::url("HTTPS://me:p@ss@example.com/a@2x.png?id=4&X-Amz-Signature=abc#top");
        assert_eq!(input.name(), "HTTPS://example.com/a@2x.png");
        assert_eq!(input.source(), "HTTPS://example.com/a@2x.png?id=4&X-Amz-Signature=…");
        assert_eq!(format!("{input:?}"), r#"Input("HTTPS://example.com/a@2x.png")"#);
        assert_eq!(Input::url("data:image/png;base64,AAAA").source(), "data:image/png;base64,…");
    }

    #[test]
    fn an_argument_is_a_path_unless_it_is_a_url_or_a_dash() {
        let is_path =
            |typed: &[u8]| Input::from_argument(OsStr::from_bytes(typed)).as_path().is_some();
        for path in [&b"a.png"[..], b"caf\xe9.png", b"http.png", b"12:30.png", b"./http://a"] {
            assert!(is_path(path), "{}", path.escape_ascii());
        }
        for other in [&b"-"[..], b"HTTP://a/b", b"file:///a", b"Data:,a", b"ftp://a/b"] {
            assert!(!is_path(other), "{}", other.escape_ascii());
        }
    }
}
