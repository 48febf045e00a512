//! What the program takes, as far as its options and placeholders tell.

use medialens_plugin_api::{Error, ErrorKind, Limits, Result, SchemaDialect, Task};

use crate::{
    Settings,
    template::{Placeholder, Template},
};

const TEXT: &str = "text/plain";
const WAV: &str = "audio/wav";

pub(crate) fn of(task: Task, settings: &Settings, template: &Template) -> Result<Limits> {
    let not_offered = |option: &str| {
        Error::new(ErrorKind::Unsupported, format!("{} is not set up to {task}", template.name()))
            .with_hint(format!("if it can, add to its option `{option}`"))
    };
    if settings.tasks.as_ref().is_some_and(|tasks| !tasks.contains(&task)) {
        return Err(not_offered("tasks"));
    }

    let mut limits = Limits::default();
    match &settings.accepts {
        Some(types) => limits.accepts = types.iter().map(|mime| mime.to_lowercase()).collect(),
        None if task == Task::Transcribe => limits.accepts = vec![WAV.into()],
        None => {}
    }
    limits.accepts.retain(|mime| mime != TEXT);
    let audio: Vec<&String> = limits.accepts.iter().filter(|t| t.starts_with("audio/")).collect();
    if task == Task::Transcribe && audio.is_empty() {
        return Err(not_offered("accepts"));
    }
    // Programs that read only WAV mostly read only this kind, as whisper-cli does.
    limits.pcm_audio_only = audio == [WAV];
    if template.uses(Placeholder::File) {
        limits.max_images = 1;
    }
    if template.names_files() && !takes_text_files(settings, template) {
        limits.max_text_chars = Some(0);
    }
    if !template.uses(Placeholder::Schema) && !template.uses(Placeholder::SchemaFile) {
        limits.schema_dialect = SchemaDialect::PromptOnly;
    }
    Ok(limits)
}

/// Whether `{file}` may name a text file. Not for every program: tesseract would take the text
/// for a list of images to open.
pub(crate) fn takes_text_files(settings: &Settings, template: &Template) -> bool {
    let mut types = settings.accepts.iter().flatten();
    template.names_prompt() || types.any(|mime| mime.eq_ignore_ascii_case(TEXT))
}
