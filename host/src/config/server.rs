//! The `[server]` table.

use std::{
    num::{NonZeroU32, NonZeroU64},
    path::PathBuf,
    time::Duration,
};

use serde::{Deserialize, Deserializer, de::Error};
use url::{Host, Url};

use crate::fetch::Seconds;

/// Whom `medialens serve` answers, and how much it takes on.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ServerSettings {
    /// The variable that holds the token, which must then be set.
    pub token_env: Option<String>,
    /// The names that it may be reached by, besides `localhost` and its addresses.
    #[serde(deserialize_with = "hosts")]
    pub allowed_hosts: Vec<String>,
    /// The sites whose pages may use it, spelled as in an `Origin` header.
    #[serde(deserialize_with = "origins")]
    pub allowed_origins: Vec<String>,
    /// The decisions of a review, for every extraction that has a schema.
    pub corrections: Option<PathBuf>,
    /// What has been learned of layouts, for the same. No request adds to it.
    pub lessons: Option<PathBuf>,
    /// The largest body of a request.
    pub max_upload_bytes: NonZeroU64,
    /// How many requests are worked on at once.
    pub max_requests: NonZeroU32,
    /// How many more may be uploading or waiting.
    pub max_queue: u32,
    /// About how much memory the inputs that are in work may take together.
    pub max_memory_bytes: NonZeroU64,
    /// How long a request may wait and be worked on, once its body is there.
    #[serde(rename = "request_timeout_s", deserialize_with = "seconds")]
    pub request_timeout: Duration,
    /// How long a caller may neither send nor receive.
    #[serde(rename = "idle_timeout_s", deserialize_with = "seconds")]
    pub idle_timeout: Duration,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            token_env: None,
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            corrections: None,
            lessons: None,
            max_upload_bytes: const { NonZeroU64::new(512 << 20).expect("it is not zero") },
            max_requests: const { NonZeroU32::new(64).expect("it is not zero") },
            max_queue: 128,
            max_memory_bytes: const { NonZeroU64::new(2 << 30).expect("it is not zero") },
            request_timeout: Duration::from_secs(3600),
            idle_timeout: Duration::from_secs(30),
        }
    }
}

fn hosts<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let name = |typed: &str| Host::parse(typed).ok().map(|host| host.to_string());
    each(input, name, "a host name such as `lens.example.com`, without a scheme, port or `*`")
}

fn origins<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let origin = |typed: &str| {
        let url = Url::parse(typed).ok().filter(|url| url.path() == "/")?;
        url.origin().is_tuple().then(|| url.origin().ascii_serialization())
    };
    each(input, origin, "an origin such as `https://app.example.com`, without a path or `*`")
}

/// A list of names, each spelled as a browser would send it.
fn each<'de, D: Deserializer<'de>>(
    input: D,
    spell: impl Fn(&str) -> Option<String>,
    wanted: &str,
) -> Result<Vec<String>, D::Error> {
    let read = |typed: String| {
        let spelled = spell(&typed).filter(|name| !name.contains('*'));
        spelled.ok_or_else(|| Error::custom(format!("`{typed}` is not {wanted}")))
    };
    Vec::<String>::deserialize(input)?.into_iter().map(read).collect()
}

fn seconds<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    /// As good as never, and safe to add to a clock.
    const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
    Seconds::deserialize(input).map(|seconds| seconds.0.min(LONGEST))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_spelled_as_a_browser_sends_them_or_refused() {
        let read = toml::from_str::<ServerSettings>;
        let settings = read("allowed_origins = ['HTTPS://App.Example:443/']").unwrap();
        assert_eq!(settings.allowed_origins, ["https://app.example"]);
        for wrong in [
            "allowed_origins = ['*']",
            "allowed_origins = ['app.example']",
            "allowed_origins = ['https://app.example/page']",
            "allowed_hosts = ['lens:8787']",
            "allowed_hosts = ['*.example']",
        ] {
            assert!(read(wrong).unwrap_err().message().contains("such as"), "{wrong}");
        }
    }
}
