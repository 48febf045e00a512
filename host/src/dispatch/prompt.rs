//! Everything that the host says to a model.

use medialens_plugin_api::{MediaKind, Output, Task};
use serde_json::Value;

use crate::{error::Error, evidence::DateOrder, job::Job, schema::Wire};

/// How much of a bad reply is shown to the model again.
const QUOTED_REPLY_CHARS: usize = 4000;

/// What a model replies in place of an answer.
pub(crate) const NOT_ENOUGH: &str = "NOT_ENOUGH";
pub(crate) const NOTHING: &str = "NOTHING";

const CITE: &str =
    "End with a line such as `Pages: 3, 7` that names the pages the answer rests on.";

const TRANSCRIBE: &str = "Transcribe the speech word for word. Return only the transcript.";

/// The prompt for inputs of these kinds. `guidance` says how their parts belong together.
pub(super) fn compose(
    job: &Job,
    kinds: &[MediaKind],
    guidance: &[String],
    wire: Option<&Wire>,
) -> String {
    let noun = noun(kinds);
    let mut lines = vec![match (&job.prompt, job.task(), kinds.len()) {
        (None, Task::Transcribe, _) => TRANSCRIBE.into(),
        (Some(terms), Task::Transcribe, _) => {
            format!("{TRANSCRIBE}\n\nThese names, terms or notes may help with it:\n{terms}")
        }
        (Some(prompt), ..) => prompt.clone(),
        (None, Task::Ocr, _) => "Read the printed words.".into(),
        (None, Task::Describe, 1) => format!("Describe the {noun}."),
        (None, Task::Describe, _) => format!("Describe the {noun}s."),
        (None, ..) => "Extract the data that the schema describes.".into(),
    }];
    if kinds.len() > 1 {
        lines.push(format!("Analyse all {} {noun}s together.", kinds.len()));
    }
    lines.extend_from_slice(guidance);
    if let (Some(language), Task::Transcribe) = (&job.language, job.task()) {
        lines.push(format!("The language spoken has the code `{language}`."));
    }
    if let Some(order) = job.date_order {
        let order = match order {
            DateOrder::Dmy => "day, month, year",
            DateOrder::Mdy => "month, day, year",
            DateOrder::Ymd => "year, month, day",
        };
        lines.push(format!("Dates in the input are written in the order {order}."));
    }
    if let (Some(schema), Some(wire)) = (&job.schema, wire) {
        lines.push(format!(
            "Schema name: {}\nJSON Schema: {}",
            schema.name(),
            wire.prompt_schema()
        ));
        lines.push("Use only what the input shows. Where the schema allows, use null for what it does not.".into());
    }
    match (job.task(), job.output) {
        (Task::Extract, Output::Json) => {
            lines.push("Return only valid JSON, without Markdown fences.".into())
        }
        (Task::Extract, _) => lines.push("Return only the answer, as concise text.".into()),
        _ => {}
    }
    lines.join("\n\n")
}

/// For a question that is put to some passages of a long input.
pub(crate) fn about_passages(has_pages: bool) -> Vec<String> {
    let guidance = format!(
        "The input is long, so you are shown only the passages that share most words with the \
         request. Answer from them alone. If they are not enough for a full answer, or the request \
         is about all of the input, as a summary or a count is, reply only {NOT_ENOUGH}."
    );
    [guidance].into_iter().chain(has_pages.then(|| CITE.into())).collect()
}

/// For a question that is put to each piece of one.
pub(crate) fn about_a_piece() -> String {
    format!(
        "This is one piece of a longer input. Give all that it adds to the answer, with the page of \
         each fact if pages are named. If it adds nothing, reply only {NOTHING}."
    )
}

/// For what was found in the pieces.
pub(crate) fn about_findings(has_pages: bool) -> Vec<String> {
    let guidance = "The input is long, so you are shown what was found in each piece of it. Make \
        one answer of that, and do not speak of the pieces.";
    [guidance].into_iter().chain(has_pages.then_some(CITE)).map(String::from).collect()
}

/// The prompt again, with the checks that its answer failed.
pub(super) fn recheck(prompt: &str, answer: &Value, failures: &[String]) -> String {
    format!(
        "{prompt}\n\nYour last reply was:\n{answer}\n\nThese checks failed on it:\n{}\n\nLook at the \
         input again, and correct any value that you misread or left out. Never work a value out to \
         make a check pass: if the input itself does not add up, give the same reply.",
        failures.join("\n")
    )
}

/// The prompt again, with what was wrong with the last reply.
pub(super) fn repair(prompt: &str, reply: &str, error: &Error) -> String {
    let reply: String = reply.chars().take(QUOTED_REPLY_CHARS).collect();
    format!(
        "{prompt}\n\nYour last reply was:\n{reply}\n\nIt was rejected: {error}\n\nReply again, corrected and complete."
    )
}

fn noun(kinds: &[MediaKind]) -> &'static str {
    match kinds.first().filter(|first| kinds.iter().all(|kind| kind == *first)) {
        Some(MediaKind::Image) => "image",
        Some(MediaKind::Document | MediaKind::Text) => "document",
        Some(MediaKind::Audio) => "recording",
        Some(MediaKind::Video) => "video",
        _ => "input",
    }
}
