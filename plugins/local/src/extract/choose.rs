//! Ranks what a document prints as answers to one field's question.

use std::collections::{BTreeMap, HashSet};

use super::{
    dates,
    field::{Field, Kind},
    numbers,
    page::{Page, Word},
};
use crate::{
    failure::Outcome,
    smolvlm::{Belief, Conversation, Depth},
};

// What layout adds to a candidate's log probability.

/// For standing under a label that is the field's name. One that half is counts a quarter.
const LABELLED: f32 = 3.0;
/// For text that starts in the middle of a phrase, or is itself a label.
const MID_PHRASE: f32 = -2.0;
/// For a percentage, unless the field is a rate: `VAT 20%` is the label of an amount.
const PERCENTAGE: f32 = -12.0;

const RATE_WORDS: [&str; 4] = ["rate", "percent", "pct", "%"];

/// Under this log probability, the model would sooner say something that is not printed.
const UNWANTED: f32 = -5.0;

/// Scores that are this close are a toss-up.
const NEAR_TIE: f32 = 0.7;

pub enum Source {
    /// A date or a number.
    Typed(String),
    /// Text that starts at this word.
    From(usize),
}

pub struct Candidate {
    pub source: Source,
    /// The model's log probability.
    pub belief: f32,
    /// The same, of its first token alone.
    pub opening: f32,
    /// With what layout adds.
    score: f32,
}

/// Candidates, the best first.
pub struct Choice(pub Vec<Candidate>);

impl Choice {
    pub fn confidence(&self) -> f32 {
        self.0.first().map_or(f32::MIN, |best| best.score)
    }

    /// The best that is free. A field that may be absent takes no second best: a model that finds
    /// nothing to say points at whatever looks most like an answer, and that is another field's.
    pub fn best(&self, taken: &HashSet<usize>, may_be_absent: bool) -> Option<&Source> {
        let is_free = |candidate: &&Candidate| !matches!(&candidate.source, Source::From(word) if taken.contains(word));
        let first = self.0.first()?;
        let best = self.0.iter().find(is_free)?;
        let is_wanted = match best.source {
            Source::Typed(_) => !may_be_absent || best.score > 2.0 * UNWANTED,
            Source::From(_) if may_be_absent => best.score > UNWANTED.max(first.score - NEAR_TIE),
            Source::From(_) => first.score > UNWANTED,
        };
        is_wanted.then_some(&best.source)
    }
}

pub fn rank(field: &Field, page: &Page, conversation: &mut Conversation) -> Outcome<Choice> {
    let mut candidates = match field.kind {
        _ if page.is_blank() => Vec::new(),
        Kind::Text => text(field, page, conversation)?,
        Kind::Other => Vec::new(),
        _ => typed(field, page, conversation)?,
    };
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(Choice(candidates))
}

/// Every word is a possible start.
fn text(field: &Field, page: &Page, conversation: &mut Conversation) -> Outcome<Vec<Candidate>> {
    const WORDS_TO_TELL_APART: usize = 5;
    let starts = page.words.iter().enumerate();
    let openings: Vec<String> = starts
        .clone()
        .map(|(index, word)| page.text(index..word.cell.end.min(index + WORDS_TO_TELL_APART)))
        .collect();
    let beliefs = conversation.rank(&field.question(), &openings, Depth::UntilDistinct)?;
    let candidate = |((index, word), belief): ((usize, &Word), Belief)| {
        let likeness = page.label_likeness(index, 0, &field.words);
        let is_label = page.words[word.cell.end - 1].text.ends_with(':');
        let is_phrase_start = (index == word.cell.start || likeness == 1.0) && !is_label;
        let score = belief.whole
            + LABELLED * likeness.powi(2)
            + if is_phrase_start { 0.0 } else { MID_PHRASE };
        Candidate {
            // To point at a label is to mean its value.
            source: Source::From(page.value_labelled_by(index).unwrap_or(index)),
            belief: belief.whole,
            opening: belief.opening,
            score,
        }
    };
    Ok(starts.zip(beliefs).map(candidate).collect())
}

/// Each distinct date or number, with the best of its labels.
fn typed(field: &Field, page: &Page, conversation: &mut Conversation) -> Outcome<Vec<Candidate>> {
    let (mut layout, mut spellings) =
        (BTreeMap::<String, f32>::new(), BTreeMap::<String, String>::new());
    let is_rate = RATE_WORDS.iter().any(|word| field.phrase.contains(word));
    for (index, word) in page.words.iter().enumerate() {
        // A date may take several words, but starts in this one.
        let phrase = page.text(index..word.cell.end.min(index + 3));
        let found: Vec<(usize, &str)> = match field.kind {
            Kind::Number => numbers::find(word.text).collect(),
            Kind::Integer => numbers::find(word.text)
                .filter(|(_, text)| {
                    numbers::value(text, page.has_decimal_comma).is_some_and(|value| value.is_i64())
                })
                .collect(),
            _ => dates::find(&phrase).filter(|(byte, _)| *byte < word.text.len()).collect(),
        };
        for (byte, text) in found {
            let is_percentage =
                word.text.get(byte + text.len()..).is_some_and(|rest| rest.starts_with('%'));
            let bonus = LABELLED * page.label_likeness(index, byte, &field.words).powi(2)
                + if is_percentage && !is_rate { PERCENTAGE } else { 0.0 };
            layout.entry(text.into()).and_modify(|best| *best = best.max(bonus)).or_insert(bonus);
            // The model may give it with its currency, and ends its answer with a full stop.
            for spelling in [text, word.text.get(..byte + text.len()).unwrap_or(text)] {
                spellings.extend([
                    (spelling.into(), text.into()),
                    (format!("{spelling}."), text.into()),
                ]);
            }
        }
    }
    let answers = Vec::from_iter(spellings.keys().cloned());
    let beliefs = conversation.rank(&field.question(), &answers, Depth::Whole)?;
    let candidate = |(text, bonus): (String, f32)| {
        let own = spellings.values().zip(&beliefs).filter(|(meant, _)| **meant == text);
        let belief = own.map(|(_, belief)| f64::from(belief.whole).exp()).sum::<f64>().ln() as f32;
        Candidate { source: Source::Typed(text), belief, opening: belief, score: belief + bonus }
    };
    Ok(layout.into_iter().map(candidate).collect())
}
