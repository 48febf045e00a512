//! `plugin list` and `plugin inspect`. Libraries are opened in a worker, so none can crash these.

use medialens::{Error, PluginInfo};
use medialens_plugin_api::{Capability, Manifest};
use serde_json::{Map, Value, json};

use crate::{
    exit::{Exit, Result},
    session::Session,
};

pub async fn list(session: &Session) -> Result<Exit> {
    let host = session.builder()?.build()?;
    let folders = host.plugins().folders().iter().map(|folder| {
        format!("\n  {}{}", folder.display(), if folder.is_dir() { "" } else { " (not there)" })
    });
    let folders = format!("folders searched:{}", folders.collect::<String>());
    if session.json {
        tracing::info!("{folders}");
    } else {
        session.console.print(&format!("{folders}\n\nplugins:"))?;
    }

    let print_failure = |id: Option<&str>, path: &str, error: &Error| {
        let record = json!({"id": id, "status": "error", "path": path, "error": error});
        session.show(&record, &format!("  {:10} failed  {path}: {error}", id.unwrap_or("-")))
    };
    for plugin in host.plugins().list().await {
        match &plugin.manifest {
            Ok(manifest @ Manifest { id, version, tasks, .. }) => {
                let tasks = Vec::from_iter(tasks.iter().map(|it| it.task.to_string())).join(", ");
                let line = format!("  {id:10} {version:7} {tasks:30} {}", location(&plugin));
                session.show(&record(&plugin, manifest), &line)?;
            }
            Err(error) => print_failure(Some(&plugin.id), &location(&plugin), error)?,
        }
    }
    for (path, error) in host.plugins().rejected() {
        print_failure(None, &path.display().to_string(), error)?;
    }
    Ok(Exit::Success)
}

pub async fn inspect(name: &str, session: &Session) -> Result<Exit> {
    let plugin = session.builder()?.build()?.plugins().inspect(name).await?;
    let manifest = plugin.manifest.clone().map_err(|cause| cause.context(location(&plugin)))?;
    let limits =
        Map::from_iter(plugin.limits.iter().map(|(task, it)| (task.to_string(), json!(it))));
    let mut record = record(&plugin, &manifest);
    (record["manifest"], record["limits"]) = (json!(manifest), json!(limits));
    session.show(&record, &describe(&plugin, &manifest, &limits)).map(|()| Exit::Success)
}

fn location(plugin: &PluginInfo) -> String {
    plugin.path.as_ref().map_or("linked in".into(), |path| path.display().to_string())
}

fn record(plugin: &PluginInfo, manifest: &Manifest) -> Value {
    let tasks: Vec<_> = manifest.tasks.iter().map(|offer| offer.task).collect();
    let path = plugin.path.as_ref().map(|path| path.display().to_string());
    json!({"id": plugin.id, "status": "ok", "path": path, "version": manifest.version, "tasks": tasks})
}

fn describe(plugin: &PluginInfo, manifest: &Manifest, limits: &Map<String, Value>) -> String {
    let Manifest { id, version, description, max_concurrency, timeout_s, .. } = manifest;
    let mut lines = vec![
        format!("{id} {version}: {description}"),
        format!(
            "from: {}\nmost calls at once: {max_concurrency}\ndefault deadline: {timeout_s} s",
            location(plugin)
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
