//! What a person is told of a record as a whole, each with what can be done about it.

use std::ptr;

use serde::Serialize;

use super::{
    Review,
    edit::{Offer, Operation},
    item::Item,
};
use crate::{
    corrections::Replayed,
    doubt,
    error::ErrorKind,
    record::Record,
    schema::{Check, CheckStatus, FailedCheck, Schema},
    text,
};

#[derive(Serialize)]
pub struct Notice {
    tone: Tone,
    text: String,
    /// The values that it is about.
    fields: Vec<String>,
    offers: Vec<Offer>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Tone {
    /// It keeps the record from being checked.
    Bad,
    Doubtful,
    Plain,
    Good,
}

impl Notice {
    fn new(tone: Tone, text: &str, offers: Vec<Offer>) -> Self {
        Self { tone, text: text::sentence(text), fields: Vec::new(), offers }
    }
}

pub fn all(
    review: &Review,
    item: &Item,
    Replayed { record, draft, misfits, .. }: &Replayed,
) -> Vec<Notice> {
    let schema = review.schema();
    if draft.excluded {
        let offers = vec![Offer::new("Put it back", Operation::Include)];
        return vec![Notice::new(Tone::Plain, "this record is left out of the sheet", offers)];
    }
    let mut notices = Vec::from_iter(failure(schema, record));
    notices.extend(draft.duplicate_of.iter().map(|earlier| {
        let offers = vec![leave_out(), Offer::new("Keep it", Operation::KeepDuplicate)];
        Notice::new(Tone::Bad, &doubt::duplicate(earlier), offers)
    }));
    notices.extend(draft.open_checks(schema).into_iter().map(
        |FailedCheck { rule, failure, sentence }| {
            let offers = vec![Offer::new("Accept it anyway", Operation::AcceptCheck { rule })];
            Notice { fields: failure.pointers, ..Notice::new(Tone::Bad, &sentence, offers) }
        },
    ));
    let remarks = draft.left_out.iter().chain(misfits.iter().filter(|_| record.error.is_none()));
    notices.extend(remarks.map(|it| Notice::new(Tone::Doubtful, it, Vec::new())));
    notices.extend(copy(review, item));
    notices.extend(lapsed_checks(schema, &item.answer, draft));
    notices.extend(settled_checks(draft));
    notices
}

fn failure(schema: &Schema, record: &Record) -> Option<Notice> {
    let (error, cause) = record.error.as_ref().zip(cause(record))?;
    let (advice, mut offers) = match error.kind {
        _ if record.digest.0.is_none() => {
            (format!("this could not be opened: {cause}"), Vec::new())
        }
        ErrorKind::OtherDocument => {
            let offer = |name: &String| {
                let label = format!("It is {}", doubt::type_in_words(name));
                Offer::new(label, Operation::ReadAs { name: name.clone() })
            };
            (cause.into(), schema.document().types.iter().map(offer).collect())
        }
        _ => {
            (format!("this could not be read ({cause}), so fill in all that it needs"), Vec::new())
        }
    };
    offers.push(leave_out());
    let all =
        [Some(&advice), error.hint.as_ref()].into_iter().flatten().map(|it| text::sentence(it));
    Some(Notice::new(Tone::Bad, &Vec::from_iter(all).join(" "), offers))
}

/// Why a record has failed. What a model was told of its mistakes means nothing to a person.
pub fn cause(record: &Record) -> Option<&str> {
    match record.error.as_ref()?.kind {
        ErrorKind::SchemaMismatch => Some("a value that it needs was not found"),
        ErrorKind::InvalidReply => Some("the model's answer could not be understood"),
        _ => record.cause(),
    }
}

/// Decisions go by a file's content, which a person would not expect of two files.
fn copy(review: &Review, item: &Item) -> Option<Notice> {
    let mut all = review.listed().filter(|it| !ptr::eq(*it, item) && it.is_copy_of(item));
    let other = all.next().filter(|_| item.record.duplicate_of.is_none())?.record.name();
    Some(Notice::new(
        Tone::Plain,
        &format!("the file {other} is an exact copy, so what you do here holds for both"),
        Vec::new(),
    ))
}

/// The checks that can no longer be made.
fn lapsed_checks(schema: &Schema, answer: &Record, draft: &Record) -> Option<Notice> {
    let mut both = answer.checks.iter().zip(&draft.checks);
    let (_, lapsed) =
        both.find(|(then, now)| then.status != now.status && now.status == CheckStatus::Skipped)?;
    let text = format!(
        "a value is empty now, so {} can no longer be checked",
        schema.checked_by(&lapsed.rule)?
    );
    Some(Notice::new(Tone::Doubtful, &text, Vec::new()))
}

/// How the checks stand, if none is open.
fn settled_checks(Record { checks, .. }: &Record) -> Option<Notice> {
    let count = |status| checks.iter().filter(|it| it.status == status).count();
    let (tone, text) = match (count(CheckStatus::Failed), count(CheckStatus::Passed)) {
        _ if checks.iter().any(Check::is_open) => return None,
        (0, 0) => return None,
        (0, passed) if passed == checks.len() => (Tone::Good, "the checks pass".into()),
        (0, passed) => (
            Tone::Plain,
            format!("checks: {passed} passed, {} skipped for empty values", checks.len() - passed),
        ),
        _ => (Tone::Plain, "a check fails, and that is accepted".into()),
    };
    Some(Notice::new(tone, &text, Vec::new()))
}

fn leave_out() -> Offer {
    Offer::new("Leave it out", Operation::Exclude)
}
