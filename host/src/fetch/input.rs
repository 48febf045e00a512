//! An input: where its bytes are, whether it is trusted, and its name with secrets removed.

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
    pub(super) location: Location,
    pub(super) selection: Option<Arc<Selection>>,
    /// The media, if a batch has fetched it already and still holds it.
    fetched: Weak<Media>,
}

#[derive(Clone)]
pub(super) enum Location {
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
    Member(Arc<MemberPath>),
    /// Fetching this input fails with this error.
    Failing(Arc<(Input, Error)>),
}

/// The path of a file inside an archive, a mail or a PDF.
pub(crate) struct MemberPath {
    pub container: Input,
    pub path: String,
}

impl Input {
    fn new(location: Location) -> Self {
        Self { location, selection: None, fetched: Weak::new() }
    }

    /// A file on this machine.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::new(Location::Path(path.into()))
    }

    /// An `http`, `https`, `file` or `data` URL. An invalid one fails when it is fetched.
    pub fn url(url: &str) -> Self {
        let url = url.trim();
        let is_data = has_prefix(url, "data:");
        Self::new(if is_data { Location::DataUrl(url.into()) } else { Location::Url(url.into()) })
    }

    /// Bytes in memory. The name labels the result; the bytes decide the type.
    pub fn bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(Location::Bytes { name: name.into(), bytes: bytes.into().into() })
    }

    /// All of a regular file that is open already, such as an upload. The name labels the result.
    pub fn file(name: &str, file: File) -> Self {
        Self::new(Location::File { name: name.into(), file: Arc::new(file) })
    }

    /// An INPUT of the command line: `-`, a URL or a path.
    pub(crate) fn from_argument(argument: &OsStr) -> Self {
        match argument.to_str() {
            Some("-") => Self::new(Location::Stdin),
            Some(url) if looks_like_url(url) && !Path::new(url).exists() => Self::url(url),
            _ => Self::path(argument),
        }
    }

    /// A reference that [`parse`](crate::parse()) found, which is not trusted.
    pub(crate) fn from_message(reference: &str) -> Self {
        if has_prefix(reference, "http://") || has_prefix(reference, "https://") {
            Self::new(Location::MessageUrl(reference.into()))
        } else if has_prefix(reference, "data:") {
            Self::url(reference)
        } else {
            Self::new(Location::MessagePath(reference.into()))
        }
    }

    /// The same input under the rules for an untrusted caller. Bytes name nothing, and stay usable.
    pub(crate) fn distrusted(&self, may_name_files: bool) -> Self {
        let denied = |why| self.clone().failing(Error::new(ErrorKind::Denied, why));
        match &self.location {
            Location::Path(_) | Location::MessagePath(_) if !may_name_files => {
                denied("this caller may name no file; send its bytes, or a URL")
            }
            Location::Path(path) => Self::new(Location::MessagePath(path.to_string_lossy().into())),
            Location::Url(url) => match Self::from_message(url) {
                web @ Self { location: Location::MessageUrl(_), .. } => web,
                _ => denied("only http and https URLs are fetched for this caller"),
            },
            Location::Stdin => denied("standard input is not this caller's"),
            _ => self.clone(),
        }
    }

    pub(crate) fn failing(self, error: Error) -> Self {
        match self.location {
            Location::Failing(_) => self,
            _ => Self::new(Location::Failing(Arc::new((self, error)))),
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
        let member = MemberPath { container: self.clone(), path: path.into() };
        Self::new(Location::Member(member.into()))
    }

    pub(crate) fn as_member(&self) -> Option<&MemberPath> {
        if let Location::Member(member) = &self.location { Some(member) } else { None }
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
        match &self.location {
            Location::Path(path) => path.to_string_lossy().into_owned(),
            Location::Url(url) | Location::MessageUrl(url) => url_for_logs(url),
            Location::DataUrl(url) => {
                let header: String = url.chars().take_while(|&c| c != ',').take(64).collect();
                format!("{header},…")
            }
            Location::Bytes { name, .. }
            | Location::File { name, .. }
            | Location::MessagePath(name) => name.clone(),
            Location::Stdin => "-".into(),
            Location::Member(member) => format!("{}/{}", member.container.name(), member.path),
            Location::Failing(failing) => failing.0.name(),
        }
    }

    /// The input as a record names it. A URL loses its credentials, and the values in its query
    /// that look like secrets; the rest may be all that tells two inputs apart.
    pub fn source(&self) -> String {
        let url = match &self.location {
            Location::Url(url) | Location::MessageUrl(url) => url,
            Location::Member(member) => {
                return format!("{}/{}", member.container.source(), member.path);
            }
            Location::Failing(failing) => return failing.0.source(),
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
        match &self.location {
            Location::Path(path) => Some(path),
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
