//! The words of the languages that one document is written in.

use std::{fmt, ops::Range, sync::Arc};

use crate::{
    Country, Currency, Language, Languages, NameSort, Words,
    identify::identify,
    languages::Entry,
    lexicon::{self, LanguageId, Lexicon, Phrase},
    script::{self, is_currency_sign, letters},
};

/// A word of a language that is not the document's counts if it has so many letters: a label, and
/// a word of a name or an address, which are foreign more often.
pub(crate) const FOREIGN_LABEL: usize = 5;
const FOREIGN_NAME: usize = 4;
/// A month's name or a currency's of so few letters is an abbreviation.
const ABBREVIATION: usize = 3;
/// A foreign abbreviation of a month is believed if so many languages share it.
const WIDESPREAD: usize = 3;
/// A language leads plainly if it knows so many more letters of a text, and this share more.
const PLAIN_LEAD: f32 = 16.0;
const PLAIN_SHARE: f32 = 0.4;

/// What a sign may stand for, the usual one first. Each comes with how far the text's language speaks
/// for it, from 0 to 1.
pub type Codes = Vec<(Currency, f32)>;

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

    fn lead_of(&self, is_so: impl Fn(LanguageId) -> bool) -> f32 {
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

    /// Whether a text is the title of a buyer's order.
    pub fn is_order_title(&self, text: &str) -> bool {
        self.all.order_titles.contains(&script::key(text))
    }

    /// The countries that the words of a text point to, once for each word.
    pub fn places(&self, text: &str) -> Vec<Country> {
        let look_up = |bare: &str, range: Range<usize>| {
            let foreign = || self.foreign(&self.all.places, bare);
            let place = self.own(&self.all.places, bare);
            let place = place.or_else(|| foreign().filter(|_| letters(bare) >= FOREIGN_LABEL));
            place.filter(|_| !text[range].starts_with(char::is_lowercase)).copied()
        };
        phrases(text, look_up).into_iter().filter_map(|phrase| phrase.meaning).collect()
    }

    /// The months that a bare word may name, from 1: as a rule one. `is_tied` if marks tie the word
    /// to the numbers around it, as in `14-okt-26`.
    pub fn months(&self, word: &str, is_tied: bool) -> Vec<i8> {
        let all = self.all.months.get(word);
        let of_own = || {
            let names = self.entries().flat_map(|entry| &entry.months);
            names.filter(|(name, _)| letters(word) >= ABBREVIATION && name.starts_with(word))
        };
        let mut months = match self.own(&self.all.months, word) {
            // `listopad` is October in Croatian, and November in Polish.
            Some(own) => {
                let is_open = |month: i8| self.lead_of(|id| all.contains(&(id, month))) > -0.5;
                let others = all.iter().map(|it| it.1).filter(|it| it != own && is_open(*it));
                [*own].into_iter().chain(others).collect()
            }
            None if of_own().next().is_some() => Vec::from_iter(of_own().map(|it| it.1)),
            None if is_tied || letters(word) > ABBREVIATION || all.len() >= WIDESPREAD => {
                all.iter().map(|(_, month)| *month).collect()
            }
            None => Vec::new(),
        };
        let first = months.first().copied();
        months.sort_by_key(|month| (Some(*month) != first, *month));
        months.dedup();
        months
    }

    /// Whether two bare words name one month in one of its languages.
    pub fn is_month_of_two_words(&self, first: &str, second: &str) -> bool {
        first.len().min(second.len()) > ABBREVIATION
            && self.own(&self.all.months, &[first, second].concat()).is_some()
    }

    /// Whether a bare word may stand within a date, as `de` and `th` do.
    pub fn is_date_filler(&self, word: &str) -> bool {
        self.all.date_fillers.contains(word)
    }

    /// The bytes of the name of an era at the end of a text, and the Western year of its first.
    pub fn era_at_end(&self, text: &str) -> Option<(usize, i16)> {
        let mut eras = self.all.eras.iter().filter(|(id, ..)| self.own.contains(id));
        let is_named = |name: &str| {
            text.strip_suffix(name)
                .is_some_and(|it| !it.ends_with(|c: char| c.is_ascii_alphanumeric()))
        };
        eras.find(|(_, name, _)| is_named(name)).map(|(_, name, year)| (name.len(), *year))
    }

    /// The minutes east of Greenwich of a zone's abbreviation.
    pub fn zone(&self, name: &str) -> Option<i32> {
        self.all.zones.get(name).copied()
    }

    /// The signs, codes and names of currencies in a text.
    pub fn currencies(&self, text: &str) -> Vec<(Range<usize>, Codes)> {
        let look_up = |bare: &str, range: Range<usize>| {
            let (printed, entries) = (&text[range.clone()], self.all.currencies.get(bare));
            if let Some(code) = Currency::from_code(printed).filter(|it| !it.is_special()) {
                return Some(vec![(code, 0.0)]);
            }
            let is_spelled = |(id, (spelling, _)): &&(LanguageId, (String, Currency))| {
                let (spelling, is_own) = (spelling.trim_end_matches('.'), self.own.contains(id));
                let is_sign = spelling.contains(is_currency_sign);
                match letters(bare) {
                    _ if is_sign && printed.chars().count() == 1 => true,
                    letters if letters > ABBREVIATION && !is_sign => {
                        is_own || letters > FOREIGN_NAME
                    }
                    1 if !is_own => false,
                    _ => {
                        text[range.start..].starts_with(spelling) && spelling.len() >= printed.len()
                            || (is_own
                                && printed.to_lowercase() == spelling.to_lowercase()
                                && !printed.starts_with(char::is_lowercase))
                    }
                }
            };
            let spelled = Vec::from_iter(entries.iter().filter(is_spelled));
            let mut codes = Codes::new();
            for (_, (_, code)) in &spelled {
                let has_it = |id| spelled.iter().any(|it| (it.0, it.1.1) == (id, *code));
                if codes.iter().all(|(known, _)| known != code) {
                    codes.push((*code, self.lead_of(has_it).max(0.0)));
                }
            }
            Some(codes).filter(|codes| !codes.is_empty())
        };
        phrases(text, look_up).into_iter().filter_map(|it| Some((it.range, it.meaning?))).collect()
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
