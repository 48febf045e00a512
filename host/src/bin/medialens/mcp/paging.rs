//! A long text, handed out in parts so that it never floods a model's context.
//!
//! The whole is kept for a while, so a part costs no more in a long text than in a short one. A
//! cursor names the text by its hash: if that is gone, the job is done again, and must give the
//! same text.

use std::{
    collections::VecDeque,
    fmt,
    str::FromStr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use medialens::{Error, Record, Result};

use crate::exit::usage;

/// Some 5,000 tokens of English, and not many more of any other script.
pub const PART_BYTES: usize = 20_000;

/// How much text is kept, besides the latest.
const MAX_KEPT_BYTES: usize = 64 << 20;

/// A place in a text.
#[derive(Clone, Copy)]
pub struct Cursor {
    text_id: u64,
    offset: usize,
}

/// A record with one part of its text.
pub struct TextPart {
    pub record: Record,
    pub next: Option<Cursor>,
}

/// The long texts that were made last, the latest first.
#[derive(Default)]
pub struct LongTexts(Mutex<VecDeque<Arc<LongText>>>);

struct LongText {
    id: u64,
    text: String,
    /// Without its text.
    record: Record,
}

impl LongTexts {
    /// The part at `cursor`, if its text is still here.
    pub fn recall(&self, cursor: Cursor, source: &str) -> Option<Result<TextPart>> {
        let is_it =
            |whole: &&Arc<LongText>| whole.id == cursor.text_id && whole.record.source == source;
        let whole = self.texts().iter().find(is_it).cloned()?;
        Some(whole.part(cursor.offset))
    }

    /// The part at `cursor`, or else the first, of a record that has just been made.
    pub fn cut(&self, mut record: Record, cursor: Option<Cursor>) -> Result<TextPart> {
        (record.page_details, record.segments) = Default::default();
        let is_long = |text: &mut String| text.len() > PART_BYTES || cursor.is_some();
        let Some(text) = record.text.take_if(is_long) else {
            return Ok(TextPart { record, next: None });
        };
        let whole = Arc::new(LongText { id: id_of(&text), text, record });
        if cursor.is_some_and(|cursor| cursor.text_id != whole.id) {
            return Err(wrong_cursor("the text is no longer the one that `cursor` is from"));
        }
        self.keep(whole.clone());
        whole.part(cursor.map_or(0, |cursor| cursor.offset))
    }

    fn keep(&self, latest: Arc<LongText>) {
        let (mut texts, mut bytes) = (self.texts(), 0);
        texts.retain(|whole| {
            bytes += whole.text.len();
            bytes <= MAX_KEPT_BYTES
        });
        texts.push_front(latest);
    }

    fn texts(&self) -> MutexGuard<'_, VecDeque<Arc<LongText>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl LongText {
    fn part(&self, offset: usize) -> Result<TextPart> {
        let rest = self.text.get(offset..).filter(|rest| !rest.is_empty());
        let part =
            first_part(rest.ok_or_else(|| wrong_cursor("`cursor` is no place in the text"))?);
        let (end, total) = (offset + part.len(), self.text.len());
        let next = (end < total).then_some(Cursor { text_id: self.id, offset: end });
        let mut record = self.record.clone();
        record.text = Some(part.into());
        record.notes.push(match next {
            Some(next) => format!(
                "the text goes on: this is bytes {offset} to {end} of {total}; for more, repeat \
                 the call with `cursor` set to \"{next}\""
            ),
            None => format!("this is the last part of the text, from byte {offset} of {total}"),
        });
        Ok(TextPart { record, next })
    }
}

/// It ends with a paragraph, a line or a word, if one ends in its second half.
fn first_part(text: &str) -> &str {
    if text.len() <= PART_BYTES {
        return text;
    }
    let most = &text[..text.floor_char_boundary(PART_BYTES)];
    let end = |gap: &str| Some(most.rfind(gap)? + gap.len()).filter(|end| *end > PART_BYTES / 2);
    ["\n\n", "\n", " "].into_iter().find_map(end).map_or(most, |end| &most[..end])
}

fn id_of(text: &str) -> u64 {
    let mut id = [0; 8];
    blake3::Hasher::new().update(text.as_bytes()).finalize_xof().fill(&mut id);
    u64::from_be_bytes(id)
}

fn wrong_cursor(why: &str) -> Error {
    usage(why).with_hint("give `next_cursor` with the same arguments, or start again without it")
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}-{}", self.text_id, self.offset)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let cursor = text.split_once('-').and_then(|(id, offset)| {
            Some(Self { text_id: u64::from_str_radix(id, 16).ok()?, offset: offset.parse().ok()? })
        });
        cursor.ok_or_else(|| wrong_cursor("`cursor` is not one that a result gave"))
    }
}
