//! What a person is told of a record as a whole, each with what can be done about it.

use serde::Serialize;

use super::edit::{Offer, Operation};
use crate::{
    corrections::Replayed,
    doubt,
    error::ErrorKind,
    record::Record,
    schema::{CheckStatus, FailedCheck, Schema},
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

pub fn all(schema: &Schema, Replayed { record, draft, misfits, .. }: &Replayed) -> Vec<Notice> {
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
    notices.extend(settled_checks(draft));
    notices
}

fn failure(schema: &Schema, record: &Record) -> Option<Notice> {
    let (error, cause) = record.error.as_ref().zip(record.cause())?;
    let (advice, mut offers) = match error.kind {
        _ if record.digest.0.is_none() => {
            return Some(Notice::new(
                Tone::Bad,
                &format!("this could not be opened: {cause}"),
                Vec::new(),
            ));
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
    Some(Notice::new(Tone::Bad, &advice, offers))
}

/// How the checks stand, if none is open.
fn settled_checks(Record { checks, .. }: &Record) -> Option<Notice> {
    let (tone, text) = match checks.iter().find(|it| it.status == CheckStatus::Failed) {
        _ if checks.iter().any(|it| it.status == CheckStatus::Failed && !it.accepted) => {
            return None;
        }
        Some(_) => (Tone::Plain, "a check fails, and that is accepted"),
        None if checks.iter().all(|it| it.status == CheckStatus::Skipped) => return None,
        None => (Tone::Good, "the checks pass"),
    };
    Some(Notice::new(tone, text, Vec::new()))
}

fn leave_out() -> Offer {
    Offer::new("Leave it out", Operation::Exclude)
}
