//! From a provider's name to its plugin and settings, by way of the plugins' aliases.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use medialens_plugin_api::Alias;

use super::Providers;
use crate::{
    config::ProviderSettings,
    error::{self, Error, Result},
    plugin::Origin,
    text,
};

impl Providers {
    /// The plugin behind a provider.
    pub async fn origin(&self, name: &str) -> Result<&Origin> {
        self.resolve(name).await.map(|(origin, _)| origin)
    }

    /// The plugin behind a provider, and the provider's settings. A plugin's id wins over an alias.
    pub(super) async fn resolve(&self, name: &str) -> Result<(&Origin, ProviderSettings)> {
        let mut settings =
            self.env.config.settings.providers.get(name).cloned().unwrap_or_default();
        for model in [&mut settings.model, &mut settings.transcribe_model].into_iter().flatten() {
            *model = self.env.config.model(model);
        }
        let id = settings.plugin.clone().unwrap_or_else(|| name.into());
        if let Some(origin) = self.env.registry.find(&id) {
            return Ok((origin, settings));
        }
        // Linked plugins come first, so that a library is seldom loaded only to be asked.
        let mut origins = Vec::from_iter(&self.env.registry.plugins);
        origins.sort_by_key(|origin| origin.path.is_some());
        for origin in origins {
            if let Some(alias) = self.aliases_of(origin).await.iter().find(|it| it.name == id) {
                return Ok((origin, filled_in(settings, alias)));
            }
        }
        Err(self.unknown(name, &id).await)
    }

    /// The configured providers, the plugins and their aliases.
    pub async fn names_with_aliases(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::from_iter(self.names().into_iter().map(String::from));
        for origin in &self.env.registry.plugins {
            names.extend(self.aliases_of(origin).await.iter().map(|alias| alias.name.clone()));
        }
        names
    }

    /// A plugin that is broken has none.
    async fn aliases_of(&self, origin: &Origin) -> Arc<[Alias]> {
        let ask = async { Ok(self.env.survey(origin).await?.aliases.into()) };
        self.aliases.get(origin.id.clone(), Box::pin(ask)).await.unwrap_or_default()
    }

    async fn unknown(&self, name: &str, id: &str) -> Error {
        let Some(settings) = self.env.config.settings.providers.get(name) else {
            let names = self.names_with_aliases().await;
            return error::config(format!("unknown provider `{name}`")).with_hint(format!(
                "add `[providers.{name}]` to the configuration, or {}",
                text::suggest(name, names.iter().map(String::as_str))
            ));
        };
        let ids = self.env.registry.plugins.iter().map(|origin| origin.id.as_str());
        let how = settings.plugin.as_ref().map_or("set `plugin`; ", |_| "");
        let error = error::config(format!("unknown plugin `{id}`"))
            .with_hint(format!("{how}{}", text::suggest(id, ids)));
        self.env.config.locate(&["providers", name, "plugin"], error)
    }
}

/// The user's settings, and the alias's where the user has none.
fn filled_in(own: ProviderSettings, alias: &Alias) -> ProviderSettings {
    let timeout = alias.timeout_s.map(|seconds| Duration::from_secs(seconds.into()));
    let concurrency = alias.max_concurrency.and_then(|calls| calls.try_into().ok());
    ProviderSettings {
        model: own.model.or_else(|| alias.model.clone()),
        transcribe_model: own.transcribe_model.or_else(|| alias.transcribe_model.clone()),
        timeout: own.timeout.or(timeout),
        max_concurrency: own.max_concurrency.or(concurrency),
        options: alias.options.clone().into_iter().chain(own.options).collect(),
        ..own
    }
}
