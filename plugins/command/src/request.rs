//! From the host's request to a command line and the files that it names.

use std::{
    ffi::OsString,
    fs::{self, File},
    io,
    path::PathBuf,
    process::{Command, Stdio},
};

use medialens_plugin_api::{Error, ErrorKind, Part, Request, Result};
use medialens_process::Folder;

use crate::template::{Placeholder, Template};

/// A command that is ready to run. Its files are removed when this is dropped.
pub(crate) struct Invocation {
    pub(crate) command: Command,
    pub(crate) notes: Vec<String>,
    _scratch: Folder,
}

impl Invocation {
    pub(crate) fn new(template: &Template, request: &Request, takes_text: bool) -> Result<Self> {
        let scratch = Folder::new().map_err(no_scratch)?;
        let texts = texts(request);
        let prompt = [&texts[..], &[&request.prompt]].concat().join("\n\n");
        let schema = request.schema.as_ref().map_or("{}".into(), |schema| schema.value.to_string());
        let files = write_input(&scratch, template, request, takes_text)?;

        let arguments = template.fill(&files, |placeholder| match (placeholder, &files[..]) {
            (Placeholder::File | Placeholder::Files, [file]) => Ok(file.into()),
            (Placeholder::File | Placeholder::Files, _) => Err(too_many(template, files.len())),
            (Placeholder::Prompt, _) => Ok(argument(&prompt)),
            (Placeholder::PromptFile, _) => Ok(write(&scratch, "prompt.txt", &prompt)?.into()),
            (Placeholder::Schema, _) => Ok(argument(&schema)),
            (Placeholder::SchemaFile, _) => Ok(write(&scratch, "schema.json", &schema)?.into()),
            (Placeholder::Model, _) => request.model.as_deref().map(argument).ok_or_else(no_model),
            (Placeholder::Language, _) => {
                Ok(argument(request.language.as_deref().unwrap_or("auto")))
            }
        })?;
        let stdin = if template.names_prompt() {
            Stdio::null()
        } else {
            File::open(write(&scratch, "prompt.txt", &prompt)?).map_err(no_scratch)?.into()
        };
        let mut command = Command::new(template.locate()?);
        command.args(arguments).stdin(stdin).current_dir(&template.folder);
        // A program that is killed cannot remove its own temporary files.
        command.env("TMPDIR", scratch.path());

        let mut notes = Vec::new();
        if request.max_tokens.is_some() {
            notes.push("a program has no tokens, so --max-tokens was ignored".into());
        }
        if !texts.is_empty() && request.media().next().is_some() && !template.names_prompt() {
            notes.push(format!("{} got the input's text on standard input only", template.name()));
        }
        Ok(Self { command, notes, _scratch: scratch })
    }
}

fn write(scratch: &Folder, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
    let path = scratch.path().join(name);
    fs::write(&path, content).map_err(no_scratch)?;
    Ok(path)
}

/// Writes what `{file}` and `{files}` stand for: the media, or else the text.
fn write_input(
    scratch: &Folder,
    template: &Template,
    request: &Request,
    takes_text: bool,
) -> Result<Vec<PathBuf>> {
    if !template.names_files() {
        return Ok(Vec::new());
    }
    if request.media().next().is_some() {
        // Names may repeat when several inputs go together.
        let numbered = request.media().zip(1..);
        return numbered
            .map(|(media, n)| write(scratch, &format!("{n}-{}", media.file_name), media.bytes))
            .collect();
    }
    if !takes_text {
        let message = format!("the input is text, which {} does not take", template.name());
        return Err(Error::new(ErrorKind::Unsupported, message)
            .with_hint("if it does, add \"text/plain\" to its option `accepts`"));
    }
    Ok(vec![write(scratch, "input.txt", texts(request).join("\n\n"))?])
}

fn texts<'a>(request: &'a Request) -> Vec<&'a str> {
    let text = |part: &'a Part| match part {
        Part::Text(text) => Some(text.as_str()),
        Part::Media(_) => None,
    };
    request.parts.iter().filter_map(text).collect()
}

/// An argument cannot hold a NUL, which a PDF's text may.
fn argument(text: &str) -> OsString {
    text.replace('\0', "").into()
}

fn too_many(template: &Template, files: usize) -> Error {
    let message = format!("{} takes one file, and this input makes {files}", template.name());
    Error::new(ErrorKind::Unsupported, message).with_hint("{files} in `command` passes them all")
}

fn no_model() -> Error {
    Error::new(ErrorKind::Config, "`command` has {model}, but no model is named")
        .with_hint("set the provider's `model`, or pass --model")
}

fn no_scratch(cause: io::Error) -> Error {
    Error::new(ErrorKind::PluginFailed, cause)
        .context("cannot write a temporary file")
        .with_hint("set TMPDIR to a folder with room")
}
