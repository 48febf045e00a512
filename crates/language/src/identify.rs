//! Tells which languages a text is written in, by the words that each of them knows.

use std::collections::HashMap;

use crate::{
    Languages,
    labels::Concepts,
    languages::ENGLISH,
    lexicon::{self, LanguageId},
    script::{self, letters},
};

/// A word counts by its letters, up to so many, since short ones are common to many languages.
const LONG: usize = 8;
/// A further language must account for so many letters, and for this share of the first one's.
const LEAST_LETTERS: usize = 8;
const LEAST_SHARE: usize = 10;
/// The fewest letters of a part of a compound.
const PART: usize = 4;
const MAX_COMPOUND: usize = 48;

/// The languages of a text, the chief one first and English always, and the letters of the text
/// that each of all languages knows.
pub(crate) fn identify(all: &Languages, text: &str) -> (Vec<LanguageId>, Vec<usize>) {
    let words = Vec::from_iter(script::words(text));
    // Short words in a row spell something in some language by chance.
    let look_up = |bare: &str, range: std::ops::Range<usize>| {
        let is_chance = letters(bare) < 5 && text[range].contains(char::is_whitespace);
        Some(knowing(all, bare)).filter(|ids| !ids.is_empty() && !is_chance)
    };
    let mut votes = HashMap::new();
    for phrase in lexicon::phrases(text, &words, look_up) {
        let ids = || phrase.meaning.unwrap_or_else(|| knowing_parts(all, &phrase.bare));
        votes.entry(phrase.bare.clone()).or_insert_with(ids);
    }
    let weighed = |(word, ids): (String, Vec<LanguageId>)| match letters(&word) {
        letters @ ..4 => (letters.saturating_sub(1), ids),
        letters => (letters.min(LONG), ids),
    };
    let mut votes = Vec::from_iter(votes.into_iter().map(weighed));
    let tally = |votes: &[(usize, Vec<LanguageId>)]| {
        let mut scores = vec![0; all.entries.len()];
        votes.iter().for_each(|(weight, ids)| ids.iter().for_each(|id| scores[*id] += weight));
        scores
    };

    let scores = tally(&votes);
    let least = LEAST_LETTERS.max(scores.iter().max().map_or(0, |best| best / LEAST_SHARE));
    let mut chosen = Vec::new();
    // Each further language is the one that explains most of what is still unexplained.
    while let Some((id, gain)) = tally(&votes).into_iter().enumerate().rev().max_by_key(|it| it.1)
        && gain >= if chosen.is_empty() { PART } else { least }
    {
        votes.retain(|(_, ids)| !ids.contains(&id));
        chosen.push(id);
    }
    chosen.extend((!chosen.contains(&ENGLISH)).then_some(ENGLISH));
    (chosen, scores)
}

fn knowing(all: &Languages, word: &str) -> Vec<LanguageId> {
    fn ids<T>(entries: &[(LanguageId, T)]) -> impl Iterator<Item = LanguageId> {
        entries.iter().map(|(id, _)| *id)
    }
    let named =
        ids(all.labels.get(word)).chain(ids(all.names.get(word))).chain(ids(all.others.get(word)));
    let currencies = ids(all.currencies.get(word)).filter(|_| letters(word) > 1);
    let mut ids = Vec::from_iter(named.chain(ids(all.months.get(word))).chain(currencies));
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// The languages in which a word is a compound of two labels.
fn knowing_parts(all: &Languages, word: &str) -> Vec<LanguageId> {
    let cuts = PART..word.len().min(MAX_COMPOUND).saturating_sub(1);
    let mut ids = Vec::new();
    for (start, end) in cuts.filter_map(|at| word.split_at_checked(at)) {
        let is_part = |it: &&(_, Concepts)| end.len() >= PART || *it.1 == ["number"];
        for (id, _) in all.labels.get(end).iter().filter(is_part) {
            let stems = all.entries[*id].endings.iter().filter_map(|it| start.strip_suffix(it));
            let is_known = |stem: &str| all.labels.get(stem).iter().any(|(own, _)| own == id);
            ids.extend((stems.chain([start]).any(is_known) && !ids.contains(id)).then_some(*id));
        }
    }
    ids
}
