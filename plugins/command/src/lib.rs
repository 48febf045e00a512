//! Any program as a provider: it is given the media as files, and what it prints is the answer.

mod limits;
mod reply;
mod request;
mod template;
#[cfg(test)]
mod tests;

use std::{env, path::PathBuf, thread};

use medialens_plugin_api::{
    Error, ErrorKind, Host, Limits, Manifest, MediaKind, Options, Provider, Reply, Request, Result,
    Task, json,
};
use serde::Deserialize;

use crate::{request::Invocation, template::Template};

medialens_plugin_api::export!("command", Command);

const KINDS: &[MediaKind] =
    &[MediaKind::Image, MediaKind::Document, MediaKind::Audio, MediaKind::Video, MediaKind::Text];
const MAX_OUTPUT_BYTES: usize = 16 << 20;

struct Command {
    /// Missing in the instance that every plugin gets under its own name.
    template: Option<Template>,
    settings: Settings,
}

#[derive(Deserialize)]
struct Settings {
    command: Option<Vec<String>>,
    tasks: Option<Vec<Task>>,
    accepts: Option<Vec<String>>,
    max_output_bytes: Option<usize>,
}

impl Provider for Command {
    fn manifest() -> Manifest {
        let list = |description: &str, items| json!({"description": description, "type": "array", "minItems": 1, "items": items});
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Manifest::new("command", env!("CARGO_PKG_VERSION"))
            .answers_as("0.1.0")
            .description("any program, such as tesseract, whisper-cli or a script")
            .task(Task::Describe, KINDS, None)
            .task(Task::Extract, KINDS, None)
            .task(Task::Transcribe, &[MediaKind::Audio], None)
            .max_concurrency(u32::try_from(cores).unwrap_or(u32::MAX))
            .timeout_s(300)
            .options_schema(json!({
                "type": "object",
                "additionalProperties": false,
                "properties": {
                    "command": list(
                        "the program and its arguments, with {file}, {prompt}, {schema} and more",
                        json!({"type": "string"}),
                    ),
                    "tasks": list(
                        "what the program does; all three by default",
                        json!({"enum": ["describe", "extract", "transcribe"]}),
                    ),
                    "accepts": list(
                        "the MIME types that it reads; JPEG and PNG, or WAV to transcribe",
                        json!({"type": "string", "pattern": "^[A-Za-z]+/[A-Za-z0-9.+-]+$"}),
                    ),
                    "max_output_bytes": {
                        "description": "how much it may print",
                        "type": "integer",
                        "minimum": 1,
                        "default": MAX_OUTPUT_BYTES,
                    },
                },
            }))
    }

    fn open(options: &Options) -> Result<Self> {
        let settings: Settings = options.parse()?;
        let template = settings.command.as_deref().map(|words| Template::parse(words, options));
        Ok(Self { template: template.transpose()?, settings })
    }

    fn limits(&self, task: Task, _: Option<&str>) -> Result<Limits> {
        limits::of(task, &self.settings, self.template()?)
    }

    /// The program, and each argument that may be a file, as a script or a model is.
    fn files(&self, _: Task, _: Option<&str>) -> Vec<PathBuf> {
        self.template.iter().flat_map(Template::paths).collect()
    }

    fn ready(&self, _: Option<&str>, _: &Host) -> Result<String> {
        Ok(format!("runs {}", self.template()?.locate()?.display()))
    }

    fn run(&self, request: &Request, host: &Host) -> Result<Reply> {
        let template = self.template()?;
        hide_keys(host)?;
        let takes_text = limits::takes_text_files(&self.settings, template);
        let invocation = Invocation::new(template, request, takes_text)?;
        let max_bytes = self.settings.max_output_bytes.unwrap_or(MAX_OUTPUT_BYTES);
        let output =
            medialens_process::output(invocation.command, max_bytes, || host.check().map(drop))
                .map_err(|failure| reply::explain(failure, max_bytes))?;
        let mut reply = reply::read(&template.name(), &output)?;
        // Asking again is for a model. A program such as tesseract would only say the same.
        if reply.text.is_empty() && request.task == Task::Describe {
            let message = format!("{} printed nothing", template.name());
            return Err(Error::new(ErrorKind::InvalidReply, message).permanent());
        }
        reply.notes = invocation.notes;
        Ok(reply)
    }
}

impl Command {
    fn template(&self) -> Result<&Template> {
        self.template.as_ref().ok_or_else(|| {
            Error::new(ErrorKind::Config, "no program is configured").with_hint(
                "set `command` under [providers.command.options], \
                 as in command = [\"tesseract\", \"{file}\", \"-\"]",
            )
        })
    }
}

/// The program inherits the environment and may print it, so the host is told what to redact.
fn hide_keys(host: &Host) -> Result<()> {
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names
        .filter(|name| name.ends_with("_API_KEY"))
        .try_for_each(|name| host.secret(&name).map(drop))
}
