//! `plugin list` and `plugin inspect`. Libraries are opened in a worker, so none can crash these.

use std::path::Path;

use medialens_plugin_api::{Capability, Manifest, Output};
use serde_json::{Map, Value, json};

use crate::{
    Job,
    cli::{Exit, Session},
    dispatch::{Model, Providers},
    error::{Error, Result},
    plugin::{Origin, exported_id},
};

pub(super) fn list(session: &Session) -> Result<Exit> {
    let host = session.builder()?.build()?;
    let (providers, console) = (&host.0.providers, &session.console);
    let registry = &providers.registry;
    let folders = registry.folders.iter().map(|folder| {
        format!("\n  {}{}", folder.display(), if folder.is_dir() { "" } else { " (not there)" })
    });
    let folders = format!("folders searched:{}", folders.collect::<String>());
    if session.json {
        tracing::info!("{folders}")
    } else {
        console.print(&format!("{folders}\n\nplugins:"))?
    }

    let print_failure = |id: Option<&str>, path: &Path, error: &Error| {
        match session.json {
        true => console.print_json(&json!({"id": id, "status": "error", "path": path.display().to_string(), "error": error})),
        false => console.print(&format!("  {:10} failed  {}: {error}", id.unwrap_or("-"), path.display())),
    }
    };
    for origin in &registry.plugins {
        match providers.survey(origin) {
            Ok(manifest) if session.json => console.print_json(&record(origin, &manifest)),
            Ok(Manifest { id, version, tasks, .. }) => {
                let tasks: Vec<String> = tasks.iter().map(|offer| offer.task.to_string()).collect();
                console.print(&format!(
                    "  {id:10} {version:7} {:30} {}",
                    tasks.join(", "),
                    origin.place()
                ))
            }
            Err(error) => print_failure(Some(&origin.id), origin.place().as_ref(), &error),
        }?;
    }
    registry.rejected.iter().try_for_each(|(path, error)| print_failure(None, path, error))?;
    Ok(Exit::Success)
}

pub(super) fn inspect(name: &str, session: &Session) -> Result<Exit> {
    let host = session.builder()?.build()?;
    let providers = &host.0.providers;
    let is_file =
        !providers.names().contains(name) && (name.contains('/') || Path::new(name).is_file());
    let origin = match is_file {
        true => Origin {
            id: exported_id(name.as_ref()).map_err(|cause| cause.context(name))?,
            path: Some(name.into()),
        },
        false => providers.origin(name)?.clone(),
    };
    let manifest = providers.survey(&origin).map_err(|cause| cause.context(origin.place()))?;
    let limits = if is_file { Map::new() } else { limits(providers, name, &manifest) };

    if session.json {
        let mut record = record(&origin, &manifest);
        record["manifest"] = json!(manifest);
        record["limits"] = limits.into();
        session.console.print_json(&record)?;
    } else {
        session.console.print(&describe(&origin, &manifest, &limits))?;
    }
    Ok(Exit::Success)
}

fn record(origin: &Origin, manifest: &Manifest) -> Value {
    let tasks: Vec<_> = manifest.tasks.iter().map(|offer| offer.task).collect();
    let path = origin.path.as_ref().map(|path| path.display().to_string());
    json!({"id": origin.id, "status": "ok", "path": path, "version": manifest.version, "tasks": tasks})
}

/// The limits of each task that this provider offers as it is configured.
fn limits(providers: &Providers, name: &str, manifest: &Manifest) -> Map<String, Value> {
    let of = |offer: &Capability| {
        let model =
            Model::of(&providers.get(name).ok()?, &Job::new(offer.task, Output::Text)).ok()?;
        Some((offer.task.to_string(), json!(model.limits())))
    };
    manifest.tasks.iter().filter_map(of).collect()
}

fn describe(origin: &Origin, manifest: &Manifest, limits: &Map<String, Value>) -> String {
    let Manifest { id, version, description, max_concurrency, timeout_s, .. } = manifest;
    let mut lines = vec![
        format!("{id} {version}: {description}"),
        format!(
            "from: {}\nmost calls at once: {max_concurrency}\ndefault deadline: {timeout_s} s",
            origin.place()
        ),
    ];
    for Capability { task, kinds, default_model, .. } in &manifest.tasks {
        let kinds: Vec<String> = kinds.iter().map(ToString::to_string).collect();
        lines.push(format!("\n{task}: {}", kinds.join(", ")));
        lines.extend(default_model.as_ref().map(|model| format!("  default model: {model}")));
        let limits = limits.get(&task.to_string()).and_then(Value::as_object).into_iter().flatten();
        let set = limits.filter(|(_, value)| !value.is_null() && **value != false);
        lines.extend(set.map(|(name, value)| format!("  {name} = {value}")));
    }
    lines.push("\noptions:".into());
    match manifest.options_schema["properties"].as_object() {
        Some(options) => lines.extend(options.iter().map(|(name, schema)| {
            format!("  {name:16} {}", schema["description"].as_str().unwrap_or(""))
        })),
        None => lines.push("  none".into()),
    }
    lines.join("\n")
}
