//! The words of the languages that one document is written in.

use std::{cell::LazyCell, fmt, ops::Range, sync::Arc};

use crate::{
    Country, Currency, Language, Languages, NameSort, Words,
    identify::identify,
    languages::Entry,
    lexicon::{self, LanguageId, Lexicon, Phrase},
    script::{self, letters},
};

/// A word of a language that is not the document's counts if it has so many letters: a label, and
/// a word of a name or an address, which are foreign more often.
pub(crate) const FOREIGN_LABEL: usize = 5;
pub(crate) const FOREIGN_NAME: usize = 4;
/// The same for a title, on which more depends.
const FOREIGN_TITLE: usize = 7;
/// A language leads plainly if it knows so many more letters of a text, and this share more.
const PLAIN_LEAD: f32 = 16.0;
const PLAIN_SHARE: f32 = 0.4;

/// Some languages in order of preference. A word means what the first one that has it says.
#[derive(Clone)]
pub struct Vocabulary {
    pub(crate) all: Arc<Languages>,
    pub(crate) own: Vec<LanguageId>,
    /// The letters of the text that each of all languages knows.
    scores: Vec<usize>,
}

impl Vocabulary {
    /// The languages that a text is written in, and English.
    pub fn of(text: &str, all: &Arc<Languages>) -> Self {
        let (own, scores) = identify(all, text);
        Self { all: all.clone(), own, scores }
    }

    /// For a text that speaks of the document, such as a schema: its own languages, and then these.
    #[must_use]
    pub fn after(&self, text: &str) -> Self {
        let mut first = Self::of(text, &self.all);
        let further = Vec::from_iter(self.own.iter().filter(|id| !first.own.contains(id)));
        first.own.extend(further);
        first
    }

    /// The files of its languages, the chief one's first.
    pub fn languages(&self) -> impl Iterator<Item = &Language> {
        self.entries().flat_map(|entry| &entry.files)
    }

    /// One list of each of its languages.
    pub fn words(&self, list: fn(&Language) -> &Words) -> impl Iterator<Item = &str> {
        self.languages().flat_map(move |language| list(language).iter())
    }

    /// Whether such a list has a word, whatever its case.
    pub fn has(&self, list: fn(&Language) -> &Words, word: &str) -> bool {
        let lower = || word.chars().flat_map(char::to_lowercase);
        self.words(list).any(|own| own.chars().flat_map(char::to_lowercase).eq(lower()))
    }

    /// From -1 to 1, how plainly the text is in a language of which something is so, and not in
    /// one of which it is not.
    pub fn lead(&self, is_so: impl Fn(&Language) -> bool) -> f32 {
        self.lead_of(|id| self.all.entries[id].files.iter().any(&is_so))
    }

    pub(crate) fn lead_of(&self, is_so: impl Fn(LanguageId) -> bool) -> f32 {
        let mut best = [0.0_f32; 2];
        for (id, score) in self.scores.iter().enumerate() {
            let side = &mut best[usize::from(is_so(id))];
            *side = side.max(*score as f32);
        }
        let [other, own] = best;
        ((own - other) / PLAIN_LEAD.max(PLAIN_SHARE * own.max(other))).clamp(-1.0, 1.0)
    }

    /// The decimal mark of each language whose writers pay in a currency.
    pub fn decimal_marks_of(&self, currency: Currency) -> impl Iterator<Item = char> {
        let files = self.all.entries.iter().flat_map(|entry| &entry.files);
        files.filter(move |it| it.currency == Some(currency)).filter_map(|it| it.decimal_mark)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.own.iter().map(|id| &self.all.entries[*id])
    }

    /// What a word means in the first of its own languages that has it.
    pub(crate) fn own<'a, T>(&self, lexicon: &'a Lexicon<T>, bare: &str) -> Option<&'a T> {
        let entries = Some(lexicon.get(bare)).filter(|entries| !entries.is_empty())?;
        let (_, meaning) = self.own.iter().find_map(|id| entries.iter().rfind(|it| it.0 == *id))?;
        Some(meaning)
    }

    /// What it means in the language that fits the text best, of all that have it.
    pub(crate) fn foreign<'a, T>(&self, lexicon: &'a Lexicon<T>, bare: &str) -> Option<&'a T> {
        let best = lexicon.get(bare).iter().rev().max_by_key(|(id, _)| self.scores[*id]);
        best.map(|(_, meaning)| meaning)
    }

    /// The words of a text that show what a name is, such as `GmbH` and `Street`.
    pub fn name_words(&self, text: &str) -> Vec<(Range<usize>, NameSort)> {
        let look_up = |bare: &str, range: Range<usize>| {
            // A firm keeps its legal form abroad, where the same letters may be a word.
            let is_form = || {
                let printed = &text[range];
                let is_word = letters(bare) > 2 && !printed.contains(' ');
                printed.contains(char::is_uppercase) && (is_word || printed.contains(['.', '/']))
            };
            let foreign = || self.foreign(&self.all.names, bare).copied();
            self.own(&self.all.names, bare).copied().or_else(|| match foreign()? {
                sort if letters(bare) >= FOREIGN_NAME => Some(sort),
                sort => (sort == NameSort::Legal && is_form()).then_some(sort),
            })
        };
        let sorted = |phrase: Phrase<NameSort>| {
            let is_street = |(id, entry): (LanguageId, &Entry)| {
                entry.street_endings.iter().any(|ending| {
                    phrase.bare.len() > ending.len() + 2
                        && phrase.bare.ends_with(ending)
                        && (ending.len() > FOREIGN_NAME || self.own.contains(&id))
                })
            };
            let street = || self.all.entries.iter().enumerate().any(is_street);
            Some((phrase.range, phrase.meaning.or_else(|| street().then_some(NameSort::Street))?))
        };
        phrases(text, look_up).into_iter().filter_map(sorted).collect()
    }

    /// The types of document that a text names, such as `credit_note`, each with its bytes.
    pub fn document_types(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let look_up = |bare: &str, _| {
            let foreign = || self.foreign(&self.all.documents, bare);
            let own = self.own(&self.all.documents, bare);
            own.or_else(|| foreign().filter(|_| letters(bare) >= FOREIGN_TITLE)).map(|it| &**it)
        };
        // A title may have a space after each letter.
        match look_up(&script::key(text), 0..0).filter(|_| !text.contains(char::is_numeric)) {
            Some(name) => vec![(0..text.trim_end_matches([':', ' ']).len(), name)],
            None => {
                let named = phrases(text, look_up).into_iter();
                named.filter_map(|phrase| Some((phrase.range, phrase.meaning?))).collect()
            }
        }
    }

    /// Whether a text is the title of a buyer's order.
    pub fn is_order_title(&self, text: &str) -> bool {
        self.all.order_titles.contains(&script::key(text))
    }

    /// The countries that the words of a text point to, once for each word.
    pub fn places(&self, text: &str) -> Vec<Country> {
        let is_name_or_address = LazyCell::new(|| {
            self.name_words(text).iter().any(|(_, sort)| *sort != NameSort::Country)
        });
        let look_up = |bare: &str, range: Range<usize>| {
            let foreign = || self.foreign(&self.all.places, bare);
            let place = self.own(&self.all.places, bare);
            let place = place.or_else(|| foreign().filter(|_| letters(bare) >= FOREIGN_LABEL));
            let is_named = || {
                // `Canada Dry` is a drink, and `Acme Canada Inc.` is in Canada.
                let next = text[range.end..].strip_prefix(' ').and_then(|it| it.split(' ').next());
                let is_word = |it: &str| it.contains(char::is_lowercase) && !*is_name_or_address;
                !text[range.clone()].starts_with(char::is_lowercase) && !next.is_some_and(is_word)
            };
            place.filter(|_| is_named()).copied()
        };
        phrases(text, look_up).into_iter().filter_map(|phrase| phrase.meaning).collect()
    }
}

pub(crate) fn phrases<T>(
    text: &str,
    look_up: impl Fn(&str, Range<usize>) -> Option<T>,
) -> Vec<Phrase<T>> {
    lexicon::phrases(text, &Vec::from_iter(script::words(text)), look_up)
}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.languages().map(|language| &language.code)).finish()
    }
}
