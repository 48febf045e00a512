//! `plugin new`.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs, io,
    path::{Path, PathBuf},
};

use clap::Args;
use medialens::Result;
use serde_json::{Value, json};

use crate::{
    exit::{self, Exit},
    session::Session,
};

const PACKAGE_PREFIX: &str = "medialens-plugin-";

/// Cargo would take a folder that holds a real `Cargo.toml` for a package, and leave it out of ours.
const FILES: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("template/Cargo.toml.in")),
    ("src/lib.rs", include_str!("template/lib.rs.in")),
    ("tests/provider.rs", include_str!("template/provider.rs.in")),
    (".gitignore", "/target\n"),
];

#[derive(Args)]
pub struct New {
    /// The folder to make. Its last part gives the plugin's id
    name: PathBuf,
    /// Use the plugin API in this folder, a checkout of medialens or its plugin-api
    #[arg(long, value_name = "DIR")]
    api_path: Option<PathBuf>,
}

impl New {
    pub fn run(&self, session: &Session) -> exit::Result<Exit> {
        let (folder, id) = (&self.name, id_of(&self.name)?);
        let api = self.api_path.as_deref().map_or(Ok(r#""1""#.into()), path_dependency)?;
        let is_vacant = match fs::read_dir(folder) {
            Ok(mut entries) => entries.next().is_none(),
            Err(_) => !folder.exists(),
        };
        if !is_vacant {
            let error = exit::usage(format!("{} already exists", folder.display()));
            return Err(error.with_hint("choose another name, or an empty folder").into());
        }

        let package = format!("{PACKAGE_PREFIX}{}", id.replace('_', "-"));
        for (name, template) in FILES {
            let text = template.replace("@ID@", &id).replace("@PACKAGE@", &package);
            let path = folder.join(name);
            write(&path, &text.replace("@API@", &api))
                .map_err(|cause| exit::io(cause).context(path.display()))?;
        }

        let path = folder.display().to_string();
        if session.json {
            session.console.print_json(&json!({"id": id, "status": "ok", "path": path}))?;
        } else {
            let library = format!("{DLL_PREFIX}{}{DLL_SUFFIX}", package.replace('-', "_"));
            session.console.print(&format!(
                "wrote the plugin `{id}` in {path}. In that folder:\n  \
                 cargo test\n  \
                 cargo build --release\n  \
                 medialens plugin install target/release/{library}\n  \
                 medialens describe photo.jpg --provider {id}"
            ))?;
        }
        if self.api_path.is_none() {
            tracing::info!(
                "hint: if your registry lacks {PACKAGE_PREFIX}api, name a checkout with --api-path"
            );
        }
        Ok(Exit::Success)
    }
}

fn id_of(folder: &Path) -> Result<String> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let id = name.strip_prefix(PACKAGE_PREFIX).unwrap_or(&name).replace('-', "_");
    let is_plain = id.starts_with(|c: char| c.is_ascii_lowercase())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let hint = match &*id {
        "api" => "that is the name of the API's own crate",
        _ if is_plain => return Ok(id),
        _ => "start with a letter, and use only a-z, 0-9, `-` and `_`",
    };
    Err(exit::usage(format!("`{}` cannot name a plugin", folder.display())).with_hint(hint))
}

/// The dependency on the API in `folder`, as TOML.
fn path_dependency(folder: &Path) -> Result<String> {
    let is_api = |folder: &PathBuf| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        toml::from_str::<Value>(&manifest)
            .is_ok_and(|manifest| manifest["package"]["name"] == format!("{PACKAGE_PREFIX}api"))
    };
    let found = [folder.into(), folder.join("plugin-api")].into_iter().find(is_api);
    let path = found.and_then(|path| path.canonicalize().ok()).ok_or_else(|| {
        exit::usage(format!("--api-path: {} does not hold the plugin API", folder.display()))
            .with_hint("name a checkout of medialens, or the folder plugin-api in it")
    })?;
    let path = path.to_str().ok_or_else(|| exit::usage("--api-path: Cargo needs UTF-8"))?;
    // TOML reads JSON's strings.
    Ok(format!("{{ path = {} }}", json!(path)))
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}
