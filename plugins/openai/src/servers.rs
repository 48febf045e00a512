//! The servers that are known by name, and how their APIs differ.
//!
//! Source: each maker's guides and clients, December 2026.

use medialens_plugin_api::{Alias, Conventions, Endpoint, Options, Result, Service};
use serde::{Deserialize, Serialize};

/// Which server implements the API.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ServerKind {
    /// OpenAI, or a proxy in front of it.
    Openai,
    /// llama.cpp, vLLM and the like, which take no PDFs and know only the older fields.
    Compatible,
    Azure,
    Groq,
    Lmstudio,
    Mistral,
    Ollama,
    Openrouter,
}

/// Each server that has an alias, with its models for pictures and for speech.
const NAMED: [(&str, ServerKind, &str, Option<&str>); 6] = [
    // Azure takes the name of a deployment, which is the model's unless its owner chose another.
    ("azure", ServerKind::Azure, crate::CHAT_MODEL, None),
    ("groq", ServerKind::Groq, "qwen/qwen3.8-27b", Some("whisper-large-v3-turbo")),
    ("lmstudio", ServerKind::Lmstudio, "qwen/qwen3-vl-8b", None),
    (
        "mistral",
        ServerKind::Mistral,
        "mistral-small-latest",
        Some("voxtral-mini-transcribe-latest"),
    ),
    // The plain tag always thinks, whatever it is told.
    ("ollama", ServerKind::Ollama, "qwen3-vl:8b-instruct", None),
    ("openrouter", ServerKind::Openrouter, "openai/gpt-6.2-sol", None),
];

/// The values of the option `server`.
pub(crate) fn names() -> Vec<&'static str> {
    ["openai", "compatible"].into_iter().chain(NAMED.map(|(name, ..)| name)).collect()
}

pub(crate) fn aliases() -> [Alias; 6] {
    NAMED.map(|(name, server, model, speech_model)| {
        let mut alias = Alias::default();
        alias.name = name.into();
        alias.options.insert("server".into(), name.into());
        alias.model = Some(model.into());
        alias.transcribe_model = speech_model.map(String::from);
        if server.is_local() {
            // It may have no GPU, and a call that waits in its queue uses up the deadline too.
            (alias.timeout_s, alias.max_concurrency) = (Some(900), Some(2));
        }
        alias
    })
}

impl ServerKind {
    pub fn service(self) -> Service {
        let (base_url, api_key_env) = match self {
            Self::Openai | Self::Compatible => ("https://api.openai.com/v1", "OPENAI_API_KEY"),
            Self::Azure => ("", "AZURE_OPENAI_API_KEY"),
            Self::Groq => ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
            Self::Lmstudio => ("http://127.0.0.1:1234/v1", "LM_API_TOKEN"),
            Self::Mistral => ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
            Self::Ollama => ("http://127.0.0.1:11434", "OLLAMA_API_KEY"),
            Self::Openrouter => ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        };
        let key_header = if self == Self::Azure { "api-key" } else { "authorization" };
        Service { base_url, api_key_env, key_header }
    }

    pub fn endpoint(self, options: &Options) -> Result<Endpoint> {
        let mut usual = Conventions::default();
        usual.is_self_hosted = self.is_local() || self == Self::Azure;
        usual.is_key_optional = self.is_local();
        match self {
            Self::Openai | Self::Compatible => {
                usual.url_env = Some("OPENAI_BASE_URL");
                usual.headers_env = &[
                    ("openai-organization", "OPENAI_ORG_ID"),
                    ("openai-project", "OPENAI_PROJECT_ID"),
                ];
            }
            Self::Azure => {
                usual.url_env = Some("AZURE_OPENAI_ENDPOINT");
                usual.complete_url = Some(|url| or_path(url, "/openai/v1"));
                usual.other_key = Some(("authorization", "AZURE_OPENAI_AD_TOKEN"));
                usual.prefers_other_key = true;
            }
            Self::Groq => {
                usual.url_env = Some("GROQ_BASE_URL");
                usual.complete_url = Some(|url| or_path(url, "/openai/v1"));
            }
            Self::Lmstudio | Self::Mistral => usual.complete_url = Some(|url| or_path(url, "/v1")),
            Self::Ollama => {
                usual.url_env = Some("OLLAMA_HOST");
                usual.complete_url = Some(ollama_url);
            }
            Self::Openrouter => usual.complete_url = Some(|url| or_path(url, "/api/v1")),
        }
        Endpoint::open_with(self.service(), usual, options)
    }

    /// Whether only OpenAI's own models are behind it, whatever they are called there.
    pub fn has_openais_models(self) -> bool {
        matches!(self, Self::Openai | Self::Azure)
    }

    /// The level of reasoning that its API has for this one.
    pub fn nearest_effort(self, effort: &str) -> &str {
        match (self, effort) {
            (Self::Groq | Self::Ollama, "minimal") => "low",
            (Self::Groq | Self::Ollama, "xhigh") | (Self::Groq, "max") => "high",
            _ => effort,
        }
    }

    pub fn transcribes(self) -> bool {
        NAMED.iter().all(|(_, server, _, speech_model)| *server != self || speech_model.is_some())
    }

    /// The commands that bring up a server on the user's own machine.
    pub fn how_to_start(self, model: &str) -> Option<String> {
        match self {
            Self::Lmstudio => Some(format!("run `lms get {model}` and `lms server start`")),
            Self::Ollama => Some(format!("run `ollama serve` and `ollama pull {model}`")),
            _ => None,
        }
    }

    fn is_local(self) -> bool {
        matches!(self, Self::Lmstudio | Self::Ollama)
    }
}

/// The URL with `path`, unless it has one.
fn or_path(url: &str, path: &str) -> String {
    if url.matches('/').count() > 2 { url.into() } else { format!("{url}{path}") }
}

/// `OLLAMA_HOST` may lack the scheme, the host or the port, and often says where to listen.
fn ollama_url(address: &str) -> String {
    let address = address.trim_end_matches("/v1").trim_end_matches("/api");
    if let Some(url) = ollama_cloud_url(address) {
        return url;
    }
    let url = if address.contains("://") {
        address.into()
    } else {
        let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        format!("http://{host}{}{path}", if has_port { "" } else { ":11434" })
    };
    let everywhere = ["//0.0.0.0:", "//[::]:", "//:"];
    everywhere.into_iter().fold(url, |url, any| url.replacen(any, "//127.0.0.1:", 1))
}

/// Ollama's own service has only HTTPS, and is sent a key. So it gets that however it is written.
fn ollama_cloud_url(address: &str) -> Option<String> {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let (server, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = server.split(':').next()?.trim_end_matches('.').to_ascii_lowercase();
    let is_cloud = host == "ollama.com" || host.ends_with(".ollama.com");
    is_cloud.then(|| format!("https://{host}{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_ollama_host_as_ollama_does() {
        for (written, url) in [
            ("0.0.0.0", "http://127.0.0.1:11434"),
            (":8080", "http://127.0.0.1:8080"),
            ("[::1]", "http://[::1]:11434"),
            ("box/ollama", "http://box:11434/ollama"),
            ("notollama.com", "http://notollama.com:11434"),
            ("https://box/v1", "https://box"),
        ] {
            assert_eq!(ollama_url(written), url);
        }
    }
}
