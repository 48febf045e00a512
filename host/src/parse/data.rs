//! Media that a message carries in itself, as `data:` URLs.

use std::sync::LazyLock;

use regex::Regex;

/// The start of one, up to its content.
const HEADER: &str = r"(?i-u)data:[[:graph:]--,]{0,128},";

/// Whether `MEDIA:data:…` is a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DataUrls {
    AreText,
    AreMedia,
}

impl DataUrls {
    pub(super) fn is_at_start(self, text: &str) -> bool {
        static START: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!("^{HEADER}")).expect("the pattern is valid"));
        self == Self::AreMedia && START.is_match(text)
    }

    /// How many bytes of `message` may be media, and not its text.
    pub(super) fn bytes_in(self, message: &str) -> usize {
        static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!("{HEADER}[a-z0-9+/=%_-]+")).expect("the pattern is valid")
        });
        match self {
            Self::AreText => 0,
            Self::AreMedia => WHOLE.find_iter(message).map(|url| url.len()).sum(),
        }
    }
}
