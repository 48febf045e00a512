//! Where a name of several words ends, and its type starts.

use super::{SCALARS, scalar};

/// More words are a description that lacks its colon.
const MAX_WORDS: usize = 16;
/// The types that are no everyday words, so that no name has them or a slip of them.
const TERMS: [&str; 8] =
    ["str", "string", "int", "integer", "float", "bool", "boolean", "datetime"];
/// What other languages call a type.
const FOREIGN: [&str; 5] = ["bigint", "decimal", "double", "numeric", "varchar"];

/// The length of the unquoted name that `text` starts with.
///
/// It stops before a word that looks like a mistake, which the parser then reports as a type.
pub(super) fn length(text: &str) -> usize {
    let mut end = word(text).len();
    // `due_date total` lacks a comma, as `vendor; total` does.
    let is_whole = |word: &str| word.contains('_') || word.ends_with(';');
    for count in 1..MAX_WORDS {
        let rest = skip_spaces(&text[end..]);
        let is_done = end == 0 || is_whole(&text[..end]);
        let Some(next) = next_word(rest, count == 1).filter(|_| !is_done) else { break };
        end = text.len() - rest.len() + next.len();
    }
    end
}

/// The word or the aside in parentheses at the start of `text`, if it is more of a name.
fn next_word(text: &str, is_second: bool) -> Option<&str> {
    if text.starts_with('(') {
        let aside = &text[..=text.find([')', '|', '\n'])?];
        let is_choice = is_second && ends_field(&text[aside.len()..]);
        return (aside.ends_with(')') && !is_choice).then_some(aside);
    }
    let (word, after) = text.split_at(word(text).len());
    let is_type = match () {
        _ if word.contains(['|', '_']) || skip_spaces(after).starts_with('|') => true,
        _ if TERMS.contains(&word) => true,
        // In `Purchase order number` it is part of the name.
        _ if word == "number" && !is_second => false,
        _ => ends_field(after) && (scalar(word).is_some() || is_misspelt(word)),
    };
    (!is_type && !word.is_empty()).then_some(word)
}

fn is_misspelt(word: &str) -> bool {
    let lower = word.to_lowercase();
    let is_slip = |name: &&str| {
        // `rate` and `in` are one letter from a type too.
        let has_its_letters = lower.len() > 2 && lower.chars().all(|it| name.contains(it));
        let is_term = name.len() > 4 && TERMS.contains(name);
        word.len() < 12 && strsim::osa_distance(&lower, name) == 1 && (has_its_letters || is_term)
    };
    let is_a_word = ["data", "flat", "spring", "tie", "tim"].contains(&&*lower);
    let is_other = TERMS.iter().chain(&FOREIGN).any(|it| *it == lower);
    is_other || (!is_a_word && SCALARS.iter().chain(&TERMS).any(is_slip))
}

fn word(text: &str) -> &str {
    &text[..text.find(|c: char| c.is_whitespace() || ",:?[]{}".contains(c)).unwrap_or(text.len())]
}

fn ends_field(text: &str) -> bool {
    let text = skip_spaces(text);
    let text = text.strip_prefix('?').map_or(text, skip_spaces);
    text.chars().next().is_none_or(|c| ",:]}\n".contains(c))
}

fn skip_spaces(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n')
}
