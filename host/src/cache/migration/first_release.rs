//! The answers that the first release cached, found by the keys that it made.
//!
//! Those keys held file times and the output of `Debug`, which are spelled out here as they were.

use std::{fs, path::Path, sync::LazyLock};

use blake3::Hash;
use medialens_plugin_api::{MediaKind, Task, Usage, abi::guard};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    cache::Claimed,
    dispatch::{Answer, Attempt, Body, Model, Trail, check_all_was_read},
    fetch::{Content, Media},
    note::Note,
    run::program,
    schema,
    stages::Context,
    store::{FileStamp, Key},
};

/// The part of a stored record that was paid for.
#[derive(Deserialize)]
struct Stored {
    provider: String,
    model: Option<String>,
    text: Option<String>,
    data: Option<Value>,
    usage: Option<Usage>,
    notes: Vec<String>,
    attempts: Vec<Attempt>,
}

pub(super) async fn recall(claimed: &Claimed<'_>, model: &Model) -> Option<Answer> {
    let Claimed { cx, store, ref contents, ref transcribers, .. } = *claimed;
    let has_rules = cx.job.schema.as_ref().is_some_and(|schema| !schema.rules().is_empty());
    // Its transcripts had no times.
    if has_rules || cx.job.format.is_subtitles() {
        return None;
    }
    let settings = settings(cx) + &transcribers.iter().map(identity).collect::<String>();
    let mut questions = vec![
        question(&settings, contents, stamps),
        question(&settings, contents, |_| String::new()),
    ];
    questions.dedup();
    let (identity, variants) = (identity(model), evidence_variants(cx));
    let keys = questions.iter().flat_map(|question| {
        let key = |variant| {
            blake3::keyed_hash(question.as_bytes(), [&*identity, variant].concat().as_bytes())
        };
        variants.iter().map(move |variant| Key::Answer(key(variant.as_str())))
    });
    let keys = keys.collect();
    let stored = store.get(keys).await.filter(|stored| is_sound(stored, contents, model))?;
    let Stored { provider, model: name, text, data, usage, notes, attempts } = stored;
    for (media, _) in contents {
        if is_now_sent_otherwise(cx, media, model).await {
            return None;
        }
    }
    let body = text.map_or(Body::Data(data.unwrap_or_default()), Body::Text);
    let trail = Trail { notes: notes.into_iter().filter_map(note).collect(), attempts, usage };
    Some(Answer {
        cited_pages: Vec::new(),
        provider,
        model: name,
        body,
        citations: Default::default(),
        segments: Vec::new(),
        trail,
        is_cached: true,
        is_provisional: false,
    })
}

/// That version took any empty transcript for silence, left models' marks in, and did not notice
/// when a server dropped the input.
fn is_sound(stored: &Stored, contents: &[(&Media, Hash)], model: &Model) -> bool {
    let said = stored.text.clone().unwrap_or_else(|| json!(stored.data).to_string());
    let is_clean = schema::after_reasoning(&schema::without_marks(&said)) == Ok(&*said);
    let texts = contents.iter().filter_map(|(media, _)| match (&media.content, media.kind) {
        (Content::Memory(bytes), MediaKind::Text) => str::from_utf8(bytes).ok(),
        _ => None,
    });
    let is_empty = model.task == Task::Transcribe && said.trim().is_empty();
    is_clean && !is_empty && check_all_was_read(texts, stored.usage).is_ok()
}

/// Whether a correction has changed what the model would be sent, so that the old answer may be
/// wrong: a PDF's pages, text in a legacy encoding, a picture whose pixels are not square, or sound
/// that needs mixing. Nor is a model that only quotes sent a question now.
async fn is_now_sent_otherwise(cx: Context<'_>, media: &Media, model: &Model) -> bool {
    if cx.job.question().is_some() && model.limits().only_quotes {
        return true;
    }
    if matches!(media.kind, MediaKind::Audio | MediaKind::Video) {
        return cx.stages.normalizer.needs_mixing(media, cx.scope).await.unwrap_or(false);
    }
    let Content::Memory(bytes) = &media.content else { return false };
    match media.kind {
        MediaKind::Document if !model.limits().takes(media.mime) => true,
        MediaKind::Document => {
            let target = model.target(cx.job.preparation.clone());
            let sent = cx.stages.normalizer.prepare(media, &target, cx.scope).await;
            !sent.is_ok_and(|sent| sent.parts.iter().all(|part| part.kind == MediaKind::Document))
        }
        MediaKind::Text => {
            str::from_utf8(bytes).is_err() && encoding_rs::Encoding::for_bom(bytes).is_none()
        }
        _ if !matches!(media.mime, "image/tiff" | "image/jpeg" | "image/png") => false,
        _ => guard(|| medialens_imaging::probe(bytes, media.mime))
            .is_ok_and(|it| !it.has_square_pixels()),
    }
}

fn settings(Context { job, stages, .. }: Context<'_>) -> String {
    let ranges = job.preparation.pages.ranges().iter();
    let ranges = Vec::from_iter(ranges.map(|range| format!("{}..={}", range.start(), range.end())));
    let preparation = format!(
        "(Auto, None, {}, Pages([{}])) {} {}",
        job.preparation.no_tiles,
        ranges.join(", "),
        variant(json!(stages.normalizer.backend).as_str().unwrap_or("")),
        job.date_order
            .map_or("None".into(), |order| format!("Some({})", variant(&order.to_string()))),
    );
    let schema = job.schema.as_ref().map(|schema| (schema.name(), schema.value()));
    json!([
        "0.1.0",
        job.task(),
        job.prompt,
        schema,
        job.output,
        job.max_tokens,
        job.language,
        preparation
    ])
    .to_string()
}

fn question(
    settings: &str,
    contents: &[(&Media, Hash)],
    programs: fn(MediaKind) -> String,
) -> Hash {
    let mut all = blake3::Hasher::new();
    all.update(settings.as_bytes());
    if contents.len() > 1 {
        let names = Vec::from_iter(contents.iter().map(|(media, _)| &media.file_name));
        all.update(json!(names).to_string().as_bytes());
    }
    for (media, digest) in contents {
        all.update(digest.as_bytes()).update(media.mime.as_bytes());
        all.update(programs(media.kind).as_bytes());
    }
    all.finalize()
}

/// The sizes and times of the programs that might take part in reading this kind.
fn stamps(kind: MediaKind) -> String {
    static IMAGE: LazyLock<String> =
        LazyLock::new(|| ["vips", "sips"].into_iter().filter_map(stamp_of).collect());
    static SOUND: LazyLock<String> = LazyLock::new(|| stamp_of("ffmpeg").unwrap_or_default());
    match kind {
        MediaKind::Image => IMAGE.clone(),
        MediaKind::Audio | MediaKind::Video => SOUND.clone(),
        _ => String::new(),
    }
}

/// Searching `PATH` is too slow to do for every input, so callers keep the result.
fn stamp_of(name: &str) -> Option<String> {
    program::find(name).as_deref().map(stamp)
}

fn identity(model: &Model) -> String {
    let (provider, manifest) = (&model.provider, &model.provider.manifest);
    let identity = &model.identity;
    let files = identity.files.iter().map(|(file, _)| file);
    let mut limits = model.declared_limits().clone();
    (limits.max_upload_bytes, limits.max_small_images, limits.max_small_side) = (None, None, None);
    (limits.max_media_bytes, limits.only_quotes, limits.takes_excerpt) = (None, false, false);
    json!([
        provider.name,
        manifest.id,
        manifest.answers_as.as_ref().unwrap_or(&manifest.version),
        provider.origin.path.as_deref().map(stamp),
        provider.settings.options,
        model.name,
        limits,
        identity.fingerprint.clone() + &stamps_of_files(&manifest.id, files),
    ])
    .to_string()
}

/// Three plugins knew their files by size and date, each in a form of its own.
fn stamps_of_files<'a>(plugin: &str, files: impl Iterator<Item = &'a FileStamp>) -> String {
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let stamps = files.enumerate().filter_map(|(index, FileStamp { path, len, changed, .. })| {
        Some(match (plugin, path.display()) {
            ("command", name) => format!("{name} {len} {:?};", modified(path)),
            ("codex", name) if index == 0 => format!("{name} {len} {}.{}", changed.0, changed.1),
            ("local", _) => format!("{:?}", (len, modified(path)?)),
            _ => return None,
        })
    });
    stamps.collect()
}

fn stamp(path: &Path) -> String {
    let stamp = |file: fs::Metadata| format!("{} {:?}", file.len(), file.modified().ok());
    fs::metadata(path).map(stamp).unwrap_or_default()
}

/// An answer with evidence had a key of its own, though it was the same answer.
fn evidence_variants(Context { job, .. }: Context<'_>) -> Vec<String> {
    static TESSERACT: LazyLock<Option<String>> = LazyLock::new(|| stamp_of("tesseract"));
    let mut variants = vec![String::new()];
    if job.task() != Task::Extract {
        return variants;
    }
    let quoted =
        |text: Option<String>| text.map_or("None".into(), |it| format!("Some({})", json!(it)));
    let language = quoted(job.ocr_language.clone());
    let mut tesseracts = vec![TESSERACT.clone(), None];
    tesseracts.dedup();
    for tesseract in tesseracts.into_iter().map(quoted) {
        variants
            .extend(["Auto", "Always", "Never"].map(|ocr| format!("{ocr} {language} {tesseract}")));
    }
    variants
}

/// `dmy` as `Dmy`.
fn variant(name: &str) -> String {
    name.split_at_checked(1).map_or(String::new(), |(first, rest)| first.to_uppercase() + rest)
}

/// Notes had no type, so only their wording tells it. One was about evidence, which is made anew.
fn note(text: String) -> Option<Note> {
    const LEFT_OUT: [&str; 5] = ["left out", "not read", "damaged", "used only", "skipped"];
    match text {
        _ if text.starts_with("no text was found") => None,
        _ if LEFT_OUT.iter().any(|words| text.contains(words)) => Some(Note::left_out(text)),
        _ => Some(text.into()),
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    /// These held absolute paths, so no recorded cache can show them.
    #[test]
    fn files_are_spelled_as_that_release_did() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_modified(SystemTime::UNIX_EPOCH + Duration::new(7, 0)).unwrap();
        let (stamp, name) = (FileStamp::of(file.path()).unwrap(), file.path().display());
        let (time, changed) = ("SystemTime { tv_sec: 7, tv_nsec: 0 }", stamp.changed);
        let twice = |plugin| stamps_of_files(plugin, [&stamp; 2].into_iter());
        assert_eq!(twice("command"), format!("{name} 0 Some({time});").repeat(2));
        assert_eq!(twice("local"), format!("(0, {time})").repeat(2));
        assert_eq!(twice("codex"), format!("{name} 0 {}.{}", changed.0, changed.1));
    }
}
