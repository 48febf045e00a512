//! The configuration that leaves the model no tools and none of the user's context.
//!
//! A read-only sandbox is not enough: in one, a model can still read any file and send it upstream.

use std::{fs, os::unix::fs::symlink, path::Path};

use medialens_plugin_api::{Error, ErrorKind, Result, Value, json};

use crate::{failure, settings::Settings};

/// How a custom endpoint's key reaches Codex.
pub(crate) const KEY_VARIABLE: &str = "MEDIALENS_CODEX_KEY";

/// Settings that are turned off, by their dotted names.
const OFF: &[&str] = &[
    // Each of these gives the model tools.
    "agents.enabled",
    "features.apps",
    "features.goals",
    "features.image_generation",
    "features.shell_tool",
    "features.tool_suggest",
    "features.view_image",
    "tools.experimental_request_user_input.enabled",
    "tools.update_plan.enabled",
    // These run programs, or add to the prompt.
    "features.hooks",
    "features.memories",
    "features.shell_snapshot",
    "include_environment_context",
    "include_permissions_instructions",
    "skills.bundled.enabled",
    "skills.include_instructions",
    // These talk to hosts other than the model's.
    "analytics.enabled",
    "check_for_update_on_startup",
    "features.plugins",
    "feedback.enabled",
];

/// Settings by their dotted names.
pub(crate) struct IsolationConfig(Vec<(&'static str, Value)>);

impl IsolationConfig {
    /// Fills the private `CODEX_HOME`, given the output of `codex debug models --bundled`.
    pub fn install(
        home: &Path,
        settings: &Settings,
        bundled: &[u8],
        has_key: bool,
    ) -> Result<Self> {
        let catalog = home.join("catalog.json");
        fs::write(&catalog, without_tools(bundled)?.to_string()).map_err(failure::folder)?;

        let mut config: Vec<_> = OFF.iter().map(|name| (*name, json!(false))).collect();
        config.extend([
            ("model_catalog_json", json!(catalog.to_string_lossy())),
            ("web_search", json!("disabled")),
            ("notify", json!([])),
            ("project_doc_max_bytes", json!(0)),
            ("project_root_markers", json!([])),
            // Or finished threads pile up in memory.
            ("thread_unload_delay_secs", json!(0)),
            ("features.unbounded_connection_retries", json!(false)),
        ]);
        if let Some(base_url) = &settings.base_url {
            config.extend(custom_provider(base_url, has_key));
        }
        match settings.login_file().map(fs::canonicalize) {
            // A link, because a refreshed token replaces the old one and must reach the user's file.
            Some(Ok(login)) => symlink(login, home.join("auth.json")).map_err(failure::folder)?,
            // Codex will say that it is logged out.
            Some(Err(_)) => {}
            None => config.push(("cli_auth_credentials_store", json!("ephemeral"))),
        }
        // These values read the same in JSON and in TOML.
        let toml: String =
            config.iter().map(|(name, value)| format!("{name} = {value}\n")).collect();
        fs::write(home.join("config.toml"), toml).map_err(failure::folder)?;
        Ok(Self(config))
    }

    /// Checks that no administrator overrules it. Their files show in the configuration that Codex
    /// reports, except for their requirements, which it reports apart.
    pub fn verify(&self, reported: &Value, requirements: &Value) -> Result<()> {
        let required = json!({
            "features": requirements["featureRequirements"],
            "model_catalog_json": requirements["modelCatalogJson"],
            "model_provider": requirements["modelProvider"],
            "cli_auth_credentials_store": requirements["cliAuthCredentialsStore"],
        });
        for (name, wanted) in &self.0 {
            for source in [reported, &required] {
                // Codex does not report every setting.
                let found = name.split('.').fold(source, |table, key| &table[key]);
                if !found.is_null() && found != wanted {
                    return Err(not_isolatable(&format!(
                        "a managed configuration sets `{name}` to {found}"
                    )));
                }
            }
        }
        Ok(())
    }
}

/// The overrides for each thread that keep an administrator's MCP servers from starting.
pub(crate) fn thread_config(reported: &Value) -> Value {
    let servers = reported["mcp_servers"].as_object().into_iter().flatten();
    let off: Value = servers.map(|(name, _)| (name, json!({"enabled": false}))).collect();
    json!({"mcp_servers": off})
}

/// A model's entry in the catalog adds tools that no setting removes.
fn without_tools(bundled: &[u8]) -> Result<Value> {
    let mut catalog: Value = serde_json::from_slice(bundled).unwrap_or_default();
    let models = catalog.get_mut("models").and_then(Value::as_array_mut);
    let models = models.ok_or_else(|| not_isolatable("its model catalog has an unknown form"))?;
    for model in models.iter_mut().filter(|model| model.is_object()) {
        model["tool_mode"] = Value::Null;
        model["apply_patch_tool_type"] = Value::Null;
        model["experimental_supported_tools"] = json!([]);
    }
    Ok(catalog)
}

/// Retries and the deadline are left to the host.
fn custom_provider(base_url: &str, has_key: bool) -> impl Iterator<Item = (&'static str, Value)> {
    const DAY_MS: u32 = 24 * 60 * 60 * 1000;
    let key = has_key.then(|| ("model_providers.custom.env_key", json!(KEY_VARIABLE)));
    let provider = [
        ("model_provider", json!("custom")),
        ("model_providers.custom.name", json!("custom")),
        ("model_providers.custom.base_url", json!(base_url)),
        ("model_providers.custom.wire_api", json!("responses")),
        ("model_providers.custom.request_max_retries", json!(0)),
        ("model_providers.custom.stream_max_retries", json!(0)),
        ("model_providers.custom.stream_idle_timeout_ms", json!(DAY_MS)),
    ];
    provider.into_iter().chain(key)
}

fn not_isolatable(cause: &str) -> Error {
    Error::new(ErrorKind::Unsupported, cause)
}
