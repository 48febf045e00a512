//! A long result, handed out in parts: a client would cut it in silence, or flood its model.
//!
//! The whole is kept for a while, so a part costs no more in a long result than in a short one. A
//! cursor names the result by its hash: if that is gone, the job is done again, and must give the
//! same.

mod lists;
mod text;

use std::{
    collections::VecDeque,
    fmt,
    str::FromStr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use medialens::{Error, Record, Result};
use rmcp::model::{JsonObject, object};
use serde_json::json;

use crate::exit::usage;

/// Some 5,000 tokens of English, and not many more of any other script.
const PART_BYTES: usize = 20_000;

/// How much is kept, besides the latest.
const MAX_KEPT_BYTES: usize = 64 << 20;

/// A part of a result.
#[derive(Clone, Copy)]
pub struct Cursor {
    result_id: u64,
    part: usize,
}

/// The long results that were made last, the latest first.
#[derive(Default)]
pub struct LongResults(Mutex<VecDeque<Arc<LongResult>>>);

struct LongResult {
    id: u64,
    bytes: usize,
    source: String,
    /// The fields that every part has.
    common: JsonObject,
    parts: Vec<Part>,
}

/// Fields of a record, and what a note is to say of them.
#[derive(Default)]
struct Part {
    fields: JsonObject,
    about: Vec<String>,
}

impl LongResults {
    /// The part at `cursor`, if its result is still here.
    pub fn recall(&self, cursor: Cursor, source: &str) -> Option<Result<JsonObject>> {
        let is_it = |it: &&Arc<LongResult>| it.id == cursor.result_id && it.source == source;
        let whole = self.results().iter().find(is_it).cloned()?;
        Some(whole.part(cursor.part))
    }

    /// The part at `cursor`, or else the first, of a record that has just been made.
    pub fn cut(&self, record: Record, cursor: Option<Cursor>) -> Result<JsonObject> {
        let whole = Arc::new(LongResult::of(record));
        if cursor.is_some_and(|cursor| cursor.result_id != whole.id) {
            return Err(wrong_cursor("the result is no longer the one that `cursor` is from"));
        }
        if whole.parts.len() > 1 {
            self.keep(whole.clone());
        }
        whole.part(cursor.map_or(0, |cursor| cursor.part))
    }

    fn keep(&self, latest: Arc<LongResult>) {
        let (mut results, mut bytes) = (self.results(), 0);
        results.retain(|whole| {
            bytes += whole.bytes;
            bytes <= MAX_KEPT_BYTES
        });
        results.push_front(latest);
    }

    fn results(&self) -> MutexGuard<'_, VecDeque<Arc<LongResult>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl LongResult {
    fn of(mut record: Record) -> Self {
        let mut parts = text::parts(&mut record);
        lists::shorten_evidence(&mut record);
        let mut common = object(json!(record));
        let mut lists = lists::parts(&mut common);
        if let ([first, ..], [only]) = (&mut parts[..], &mut lists[..]) {
            first.fields.append(&mut only.fields);
        } else {
            parts.append(&mut lists);
        }
        let mut hasher = blake3::Hasher::new();
        for part in &parts {
            hasher.update(json!(part.fields).to_string().as_bytes());
        }
        let mut id = [0; 8];
        hasher.finalize_xof().fill(&mut id);
        Self {
            id: u64::from_be_bytes(id),
            bytes: hasher.count() as usize,
            source: record.source,
            common,
            parts,
        }
    }

    fn part(&self, at: usize) -> Result<JsonObject> {
        let Part { fields, about } =
            self.parts.get(at).ok_or_else(|| wrong_cursor("`cursor` is no part of the result"))?;
        let mut all = self.common.clone();
        all.extend(fields.clone());
        let (number, count) = (at + 1, self.parts.len());
        let next = (number < count).then_some(Cursor { result_id: self.id, part: number });
        if let Some(notes) =
            all.get_mut("notes").and_then(|it| it.as_array_mut()).filter(|_| count > 1)
        {
            let more =
                next.map(|it| format!("for more, repeat the call with `cursor` set to \"{it}\""));
            let told = [format!("this is part {number} of {count}")]
                .into_iter()
                .chain(about.clone())
                .chain(more);
            notes.push(Vec::from_iter(told).join("; ").into());
        }
        all.extend(next.map(|cursor| ("next_cursor".into(), cursor.to_string().into())));
        Ok(all)
    }
}

fn wrong_cursor(why: &str) -> Error {
    usage(why).with_hint("give `next_cursor` with the same arguments, or start again without it")
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}-{}", self.result_id, self.part)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let cursor = text.split_once('-').and_then(|(id, part)| {
            Some(Self { result_id: u64::from_str_radix(id, 16).ok()?, part: part.parse().ok()? })
        });
        cursor.ok_or_else(|| wrong_cursor("`cursor` is not one that a result gave"))
    }
}
