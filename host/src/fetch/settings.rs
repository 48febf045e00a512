//! The `[fetch]`, `[sandbox]` and `[limits]` tables of the configuration.
//!
//! Each value is checked as it is read, so that the error can point at its line.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use medialens_plugin_api::MediaKind;
use regex::bytes::Regex;
use reqwest::header::HeaderValue;
use serde::Deserialize;

use super::{Media, guard::AllowedHost};
use crate::{
    error::{self, Error, Result},
    text,
};

const MIB: u64 = 1 << 20;

/// How URLs are downloaded.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FetchSettings {
    pub(super) allowed_hosts: Vec<AllowedHost>,
    /// Empty means every type.
    pub(super) allowed_types: Vec<TypePattern>,
    pub(super) max_bytes: ByteLimit,
    pub(super) timeout_s: Seconds,
    pub(super) user_agent: Option<UserAgent>,
}

impl Default for FetchSettings {
    fn default() -> Self {
        Self {
            allowed_hosts: Vec::new(),
            allowed_types: Vec::new(),
            max_bytes: ByteLimit(25 * MIB),
            timeout_s: Seconds(Duration::from_secs(30)),
            user_agent: None,
        }
    }
}

/// Which files a message may name.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SandboxSettings {
    /// When absent, the working directory.
    pub(crate) allowed_dirs: Option<Vec<AllowedFolder>>,
    pub(super) denied_patterns: Vec<PathPattern>,
    pub(super) max_bytes: ByteLimit,
    pub(super) allow_text: bool,
    /// Mail and CSV count as documents.
    #[serde(skip)]
    pub(crate) allows_mail_and_csv: bool,
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self {
            allowed_dirs: None,
            denied_patterns: Vec::new(),
            max_bytes: ByteLimit(25 * MIB),
            allow_text: false,
            allows_mail_and_csv: false,
        }
    }
}

/// How large an input that the user named may be.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct InputLimits {
    max_image_bytes: ByteLimit,
    max_document_bytes: ByteLimit,
    max_recording_bytes: ByteLimit,
    max_archive_bytes: ByteLimit,
    /// Those that values are looked for in at once.
    pub max_words: NonZeroUsize,
}

impl Default for InputLimits {
    fn default() -> Self {
        Self {
            max_image_bytes: ByteLimit(100 * MIB),
            max_document_bytes: ByteLimit(100 * MIB),
            max_recording_bytes: ByteLimit(2048 * MIB),
            max_archive_bytes: ByteLimit(8192 * MIB),
            max_words: const { NonZeroUsize::new(2_000_000).expect("it is not zero") },
        }
    }
}

impl InputLimits {
    /// The limit for media of this type, and the name of its setting.
    pub(super) fn limit_for(self, media: &Media) -> (ByteLimit, &'static str) {
        match media.kind {
            _ if media.is_archive() => (self.max_archive_bytes, "limits.max_archive_bytes"),
            MediaKind::Image => (self.max_image_bytes, "limits.max_image_bytes"),
            MediaKind::Audio | MediaKind::Video => {
                (self.max_recording_bytes, "limits.max_recording_bytes")
            }
            _ => (self.max_document_bytes, "limits.max_document_bytes"),
        }
    }

    /// Checks the size before anything is loaded.
    pub(super) fn admit(self, media: Media) -> Result<Media> {
        let (limit, setting) = self.limit_for(&media);
        limit.check(media.content.len(), setting).map(|()| media)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
pub(super) struct ByteLimit(pub u64);

impl ByteLimit {
    /// Checks a size that is known in full.
    pub fn check(self, size: u64, setting: &str) -> Result<()> {
        if size > self.0 { Err(self.exceeded("is", size, setting)) } else { Ok(()) }
    }

    /// Checks how much of a stream has come so far.
    pub fn check_so_far(self, size: u64, setting: &str) -> Result<()> {
        if size > self.0 { Err(self.exceeded("is at least", size, setting)) } else { Ok(()) }
    }

    fn exceeded(self, verb: &str, size: u64, setting: &str) -> Error {
        let exact = |bytes: u64| match bytes {
            ..1024 => text::size(bytes),
            _ => format!("{} ({bytes} bytes)", text::size(bytes)),
        };
        let (size, limit) = (exact(size), exact(self.0));
        error::too_large(format!("it {verb} {size}, over the limit of {limit} in `{setting}`"))
            .with_hint(format!("raise `{setting}` in the configuration"))
    }
}

impl TryFrom<i64> for ByteLimit {
    type Error = &'static str;

    fn try_from(bytes: i64) -> Result<Self, Self::Error> {
        let bytes = u64::try_from(bytes).ok().filter(|&bytes| bytes > 0);
        bytes.map(Self).ok_or("a size must be at least 1 byte")
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
        time.map(Self).ok_or("a timeout must be a number of seconds above 0")
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct UserAgent(pub HeaderValue);

impl TryFrom<String> for UserAgent {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let header = HeaderValue::try_from(name).ok().filter(|header| !header.is_empty());
        header.map(Self).ok_or("a user agent must be one line of text")
    }
}

/// A MIME type, or a family such as `image/*`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct TypePattern(String);

impl TypePattern {
    pub fn matches(&self, mime: &str) -> bool {
        match self.0.strip_suffix('*') {
            Some("*/") => true,
            Some(family) => mime.starts_with(family),
            None => mime == self.0,
        }
    }
}

impl TryFrom<String> for TypePattern {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        match typed.trim().split_once('/') {
            Some((family, name)) if !family.is_empty() && !name.is_empty() => {
                Ok(Self(typed.trim().to_ascii_lowercase()))
            }
            _ => Err(format!("`{typed}` is not a MIME type such as `image/png` or `image/*`")),
        }
    }
}

/// A folder, with `~` and variables expanded.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct AllowedFolder(pub PathBuf);

impl TryFrom<String> for AllowedFolder {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        match shellexpand::full(&typed) {
            Ok(path) if path.is_empty() => Err("the name of a folder cannot be empty".into()),
            Ok(path) => Ok(Self(path.into_owned().into())),
            Err(cause) => Err(format!("the variable `{}` is not set", cause.var_name)),
        }
    }
}

/// A regular expression that is searched for in an absolute path.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct PathPattern(pub Regex);

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        // Where the file system ignores case, another spelling would open the same file.
        let pattern = regex::bytes::RegexBuilder::new(&typed).case_insensitive(true).build();
        pattern.map(Self).map_err(|cause| {
            let cause = cause.to_string();
            let reason = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("`{typed}` is not a regular expression: {reason}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_values_are_refused_as_they_are_read() {
        let fetch = |toml| toml::from_str::<FetchSettings>(toml).unwrap_err().to_string();
        assert!(fetch("timeout_s = 0").contains("above 0"));
        assert!(fetch("max_bytes = -1").contains("at least 1 byte"));
        assert!(fetch("user_agent = \"a\\r\\nb: c\"").contains("one line"));
        assert!(fetch("allowed_types = ['png']").contains("not a MIME type"));
        assert!(fetch("allowed_hosts = ['http://nas/']").contains("not a host name"));

        let sandbox = |toml| toml::from_str::<SandboxSettings>(toml).unwrap_err().to_string();
        assert!(sandbox("denied_patterns = ['*.png']").contains("not a regular expression"));
        assert!(sandbox("allowed_dirs = ['$MEDIALENS_UNSET/a']").contains("`MEDIALENS_UNSET`"));
    }

    #[test]
    fn a_type_pattern_names_one_type_or_a_family() {
        let matches =
            |pattern: &str| TypePattern::try_from(pattern.to_owned()).unwrap().matches("image/png");
        assert_eq!(["Image/PNG", "image/*", "*/*"].map(matches), [true; 3]);
        assert_eq!(["image/jpeg", "audio/*", "image/p"].map(matches), [false; 3]);
    }
}
