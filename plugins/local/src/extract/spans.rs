//! How far a text value reaches from its first word.

use std::{collections::HashSet, ops::Range};

use super::{
    choose::{Choice, Source},
    field::Field,
    page::Page,
};
use crate::{failure::Outcome, smolvlm::Conversation};

/// How much sooner the model must stop than go on, for a value to end inside a phrase.
const STOP_ODDS: f32 = 2.0;

/// The share of the model's belief in its best line that, put in the lines around it, shows that
/// they are one value.
const SPREAD: f32 = 0.1;

/// The log probability under which the model sees no way to start an answer with a line.
const UNRELATED: f32 = -10.5;

const MAX_WORDS: usize = 60;
const MAX_LINES_EACH_WAY: usize = 4;

/// From `first` to where the model would stop copying, and at most to the end of the cell.
pub fn from(
    first: usize,
    field: &Field,
    page: &Page,
    conversation: &mut Conversation,
) -> Outcome<Range<usize>> {
    let words = &page.words[first..page.words[first].cell.end.min(first + MAX_WORDS)];
    let words: Vec<&str> = words.iter().map(|word| word.text).collect();
    Ok(first..first + conversation.words_before_stop(&field.question(), &words, STOP_ODDS)?)
}

/// Grows a span over the running text around it, if that is one value on several lines.
///
/// Asked for such a value, the model answers with any one of its lines. So the sign of one is a
/// belief that is spread over neighbouring lines, or a comma that ties them.
pub fn grown(
    span: Range<usize>,
    choice: &Choice,
    page: &Page,
    taken: &HashSet<usize>,
) -> Range<usize> {
    let home = page.words[span.start].line;
    let starting_in = |line: usize| {
        choice.0.iter().filter(move |candidate| matches!(candidate.source, Source::From(word) if page.words[word].line == line))
    };
    let is_open = |line: usize| {
        page.lines.get(line).is_some_and(|line| {
            line.is_plain
                && line.words.clone().all(|word| span.contains(&word) || !taken.contains(&word))
        })
    };
    if !is_open(home) {
        return span;
    }
    let ends_in_comma = |line: usize| {
        page.words[page.lines[line].words.clone()]
            .last()
            .is_some_and(|word| word.text.ends_with(','))
    };
    let is_related = |line: usize| {
        starting_in(line).any(|candidate| candidate.opening > UNRELATED && matches!(candidate.source, Source::From(word) if word == page.lines[line].words.start))
    };
    let above = (0..home)
        .rev()
        .take(MAX_LINES_EACH_WAY)
        .take_while(|line| is_open(*line) && (ends_in_comma(*line) || is_related(*line)));
    let below = (home + 1..)
        .take(MAX_LINES_EACH_WAY)
        .take_while(|line| is_open(*line) && (ends_in_comma(line - 1) || is_related(*line)));
    let (top, bottom) = (above.last().unwrap_or(home), below.last().unwrap_or(home));

    let belief_in =
        |line: usize| starting_in(line).map(|candidate| candidate.belief.exp()).sum::<f32>();
    let around: f32 = (top..=bottom).filter(|line| *line != home).map(belief_in).sum();
    let is_tied = (top < home && ends_in_comma(home - 1)) || (bottom > home && ends_in_comma(home));
    if is_tied || around > SPREAD * belief_in(home) {
        page.lines[top].words.start..page.lines[bottom].words.end
    } else {
        span
    }
}
