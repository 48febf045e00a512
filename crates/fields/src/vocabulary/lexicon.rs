//! Looking words up, however they are spaced, inflected or run together.

use std::{collections::HashMap, ops::Range};

use super::bare;

/// The most words in one spelling.
const MAX_PHRASE: usize = 4;
/// In bytes. A longer word is no compound.
const MAX_COMPOUND: usize = 48;
/// What plurals and adjectives add to a word, and what joins the parts of a compound.
const ENDINGS: [&str; 7] = ["s", "es", "en", "n", "e", "er", "x"];

/// The keys of a file of the vocabulary, by their spellings.
pub(super) struct Lexicon(HashMap<String, &'static str>);

/// A spelling of the lexicon, or else one word.
pub(super) struct Lexeme {
    pub range: Range<usize>,
    /// Without case, accents and spaces.
    pub text: String,
    pub key: Option<&'static str>,
}

impl Lexicon {
    pub fn new(entries: impl Iterator<Item = (&'static str, Vec<&'static str>)>) -> Self {
        let spelled = |spelling| words(spelling).map(|(_, word)| word).collect();
        Self(
            entries
                .flat_map(|(key, all)| all.into_iter().map(move |it| (spelled(it), key)))
                .collect(),
        )
    }

    pub fn spellings(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.0.iter().map(|(spelling, key)| (spelling.as_str(), *key))
    }

    /// Cuts a text into the longest spellings that are known, and the words that are left.
    pub fn phrases(&self, text: &str) -> Vec<Lexeme> {
        let words: Vec<_> = words(text).collect();
        let (mut phrases, mut rest) = (Vec::new(), &words[..]);
        while let [(first, word), ..] = rest {
            let (mut joined, mut longest) = (String::new(), None);
            for (at, (range, word)) in rest.iter().enumerate().take(MAX_PHRASE) {
                let gap = &text[rest[at.saturating_sub(1)].0.end.min(range.start)..range.start];
                if gap.contains(|c: char| c.is_numeric() || ":,;()".contains(c)) {
                    break;
                }
                joined.push_str(word);
                longest = self.0.get(&joined).map(|key| (at, *key)).or(longest);
            }
            let last = longest.map_or(0, |(at, _)| at);
            let (range, key) = (first.start..rest[last].0.end, longest.map(|(_, key)| key));
            phrases.push(Lexeme { range, text: word.clone(), key });
            rest = &rest[last + 1..];
        }
        phrases
    }

    /// The key of a word, with or without an ending.
    fn inflected(&self, word: &str) -> Option<&'static str> {
        let stems = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
        self.0
            .get(word)
            .or_else(|| stems.filter(|it| it.len() > 3).find_map(|it| self.0.get(it)))
            .copied()
    }

    /// The key of a Spanish or Italian word in another gender or number.
    pub fn declined(&self, word: &str) -> Option<&'static str> {
        let stem = word.trim_end_matches('s').strip_suffix(['a', 'e', 'i', 'o'])?;
        let mut forms = ['o', 'a', 'e'].into_iter().filter(|_| stem.len() > 3);
        forms.find_map(|vowel| self.0.get(&format!("{stem}{vowel}"))).copied()
    }

    /// The keys of the fewest parts that make up a word, such as `Rechnungsdatum` or `TOTALDUE`.
    pub fn parts(&self, word: &str) -> Option<Vec<&'static str>> {
        if word.len() > MAX_COMPOUND {
            return None;
        }
        // For each length, the fewest parts that make up that much of the word.
        let mut best: Vec<Option<Vec<&str>>> = vec![None; word.len() + 1];
        best[0] = Some(Vec::new());
        for start in 0..word.len() {
            let Some(before) = best[start].clone() else { continue };
            for (end, best) in best.iter_mut().enumerate().skip(start + 2) {
                let Some(part) = word.get(start..end) else { continue };
                let is_number = matches!(part, "no" | "nr" | "id") && start > 2;
                let key = self.inflected(part).filter(|key| *key != "-");
                let is_better = best.as_ref().is_none_or(|it| it.len() > before.len() + 1);
                if let Some(key) = key.filter(|_| is_better && (part.len() > 2 || is_number)) {
                    *best = Some([&before[..], &[key]].concat());
                }
            }
        }
        best.pop()?
    }

    /// The unknown start and the key of the known end of a word, such as `Kühlraumnummer`.
    pub fn head<'a>(&self, word: &'a str) -> Option<(&'a str, &'static str)> {
        let starts = 3..word.len().min(MAX_COMPOUND);
        starts.filter_map(|at| word.split_at_checked(at)).find_map(|(start, end)| {
            Some((start, *self.0.get(end).filter(|_| end.len() > 4 || end == "nr")?))
        })
    }
}

/// The runs of letters in a text, bare. A number sign is a word too.
fn words(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let is_sign = |c: char| matches!(c, '#' | '№');
        let (start, first) = characters.find(|(_, c)| c.is_alphabetic() || is_sign(*c))?;
        let mut end = start + first.len_utf8();
        if is_sign(first) {
            return Some((start..end, "#".into()));
        }
        while let Some((at, c)) = characters.next_if(|(_, c)| c.is_alphabetic()) {
            end = at + c.len_utf8();
        }
        Some((start..end, bare(&text[start..end])))
    })
}
