//! The tables of the configuration file.

use std::{collections::BTreeMap, num::NonZeroU32, time::Duration};

use medialens_plugin_api::MediaKind;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value};

use super::ServerSettings;
use crate::{
    fetch::{FetchSettings, InputLimits, SandboxSettings},
    normalize::Backend,
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub plugin_dirs: Vec<String>,
    pub languages: Vec<String>,
    pub routes: Routes,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub sandbox: SandboxSettings,
    pub fetch: FetchSettings,
    pub limits: InputLimits,
    pub image: ImageSettings,
    pub cache: CacheSettings,
    pub server: ServerSettings,
}

/// The providers to try for each kind of media, in order.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Routes {
    #[serde(deserialize_with = "one_or_more")]
    image: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    document: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    audio: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    video: Vec<String>,
    #[serde(deserialize_with = "one_or_more")]
    ocr: Vec<String>,
}

impl Routes {
    /// What a kind without a route goes to: nothing leaves the machine unasked.
    pub const DEFAULT: &str = "local";

    pub fn of(&self, kind: MediaKind) -> Vec<&str> {
        let route = match kind {
            MediaKind::Image => &self.image,
            MediaKind::Audio => &self.audio,
            MediaKind::Video => &self.video,
            _ => &self.document,
        };
        if route.is_empty() {
            vec![Self::DEFAULT]
        } else {
            route.iter().map(String::as_str).collect()
        }
    }

    pub fn ocr(&self) -> Vec<&str> {
        if self.ocr.is_empty() {
            vec!["ppocr"]
        } else {
            self.ocr.iter().map(String::as_str).collect()
        }
    }

    /// Each route by its key, with its default if it is not set.
    pub fn in_effect(&self) -> [(&'static str, Vec<&str>); 5] {
        [
            ("image", self.of(MediaKind::Image)),
            ("document", self.of(MediaKind::Document)),
            ("audio", self.of(MediaKind::Audio)),
            ("video", self.of(MediaKind::Video)),
            ("ocr", self.ocr()),
        ]
    }

    /// Every provider named, with the key of its route.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, &str)> {
        [
            ("image", &self.image),
            ("document", &self.document),
            ("audio", &self.audio),
            ("video", &self.video),
            ("ocr", &self.ocr),
        ]
        .into_iter()
        .flat_map(|(key, route)| route.iter().map(move |name| (key, name.as_str())))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProviderSettings {
    pub plugin: Option<String>,
    #[serde(deserialize_with = "not_blank")]
    pub model: Option<String>,
    #[serde(deserialize_with = "not_blank")]
    pub transcribe_model: Option<String>,
    #[serde(rename = "timeout_s", deserialize_with = "seconds")]
    pub timeout: Option<Duration>,
    pub retries: u32,
    pub repairs: u32,
    pub max_concurrency: Option<NonZeroU32>,
    pub requests_per_minute: Option<NonZeroU32>,
    pub isolate: bool,
    #[serde(deserialize_with = "room_for_a_worker")]
    pub max_memory_bytes: u64,
    pub prices: Option<Prices>,
    /// Overrides of the plugin's `Limits`.
    pub limits: Map<String, Value>,
    pub options: Map<String, Value>,
}

impl Default for ProviderSettings {
    fn default() -> Self {
        Self {
            plugin: None,
            model: None,
            transcribe_model: None,
            timeout: None,
            retries: 3,
            repairs: 2,
            max_concurrency: None,
            requests_per_minute: None,
            isolate: false,
            max_memory_bytes: 4 << 30,
            prices: None,
            limits: Map::new(),
            options: Map::new(),
        }
    }
}

/// What a million tokens cost, in any currency.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Prices {
    #[serde(deserialize_with = "price")]
    pub input_per_million: f64,
    #[serde(deserialize_with = "price")]
    pub output_per_million: f64,
}

impl Prices {
    pub fn of(self, usage: medialens_plugin_api::Usage) -> f64 {
        let input = usage.input_tokens as f64 * self.input_per_million;
        (input + usage.output_tokens as f64 * self.output_per_million) / 1e6
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ImageSettings {
    pub backend: Backend,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CacheSettings {
    pub max_bytes: u64,
}

impl Default for CacheSettings {
    fn default() -> Self {
        Self { max_bytes: 512 << 20 }
    }
}

fn one_or_more<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a route is a list of provider names")]
    enum Route {
        One(String),
        More(Vec<String>),
    }
    match Route::deserialize(input)? {
        Route::One(name) => Ok(vec![name]),
        Route::More(names) if names.is_empty() => Err(Error::custom("a route needs a provider")),
        Route::More(names) => Ok(names),
    }
}

fn not_blank<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match String::deserialize(input)?.trim() {
        "" => Err(Error::custom("the model's name is blank")),
        name => Ok(Some(name.into())),
    }
}

fn seconds<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    let timeout = Duration::try_from_secs_f64(f64::deserialize(input)?).ok();
    let timeout = timeout.filter(|timeout| !timeout.is_zero());
    timeout.map(Some).ok_or_else(|| Error::custom("expected a number of seconds above zero"))
}

fn room_for_a_worker<'de, D: Deserializer<'de>>(input: D) -> Result<u64, D::Error> {
    let bytes = Some(u64::deserialize(input)?).filter(|bytes| *bytes >= 32 << 20);
    bytes.ok_or_else(|| Error::custom("a worker needs at least 33554432 bytes (32 MiB)"))
}

fn price<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let price = Some(f64::deserialize(input)?).filter(|price| price.is_finite() && *price >= 0.0);
    price.ok_or_else(|| Error::custom("expected a price of zero or more"))
}
