//! All languages, with their words indexed.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fmt, mem,
    sync::{Arc, LazyLock, OnceLock},
};

use serde::{Deserialize, de::value::StrDeserializer};
use toml::Spanned;

use crate::{
    Country, Currency, HalfDay, Language, Mistake, NameSort, Words,
    file::Table,
    labels::{Concepts, MISREAD},
    lexicon::{LanguageId, Lexicon, MAX_WORDS},
    numbers::{NumberWord, Numerals},
    script::{bare, is_unspaced, key},
};

/// English comes first.
pub(crate) const FILES: &[&str] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
pub(crate) const ENGLISH: LanguageId = 0;

/// The words in the keys of English's labels.
static CONCEPTS: OnceLock<BTreeSet<String>> = OnceLock::new();

/// The languages that are built in, and those of the user's own files.
#[derive(Default)]
pub struct Languages {
    pub(crate) entries: Vec<Entry>,
    pub(crate) labels: Lexicon<Concepts>,
    pub(crate) names: Lexicon<NameSort>,
    pub(crate) order_titles: HashSet<String>,
    /// The type of document that each title names.
    pub(crate) documents: Lexicon<Arc<str>>,
    document_types: BTreeSet<Arc<str>>,
    pub(crate) months: Lexicon<i8>,
    pub(crate) date_fillers: HashSet<String>,
    /// In small letters, and without a last full stop.
    pub(crate) half_days: Vec<(String, HalfDay)>,
    /// The longer words of numbers, which only help to tell a language.
    pub(crate) others: Lexicon<()>,
    pub(crate) places: Lexicon<Country>,
    /// Each with its spelling as it is printed.
    pub(crate) currencies: Lexicon<(String, Currency)>,
    /// Each with the Western year of its first.
    pub(crate) eras: Vec<(LanguageId, String, i16)>,
    /// Each with its minutes east of Greenwich.
    pub(crate) zones: HashMap<String, i32>,
}

/// One language: its files, and those of its words that only it is asked for, bare.
#[derive(Default)]
pub(crate) struct Entry {
    pub files: Vec<Language>,
    pub endings: Vec<String>,
    pub inflections: Vec<String>,
    pub street_endings: Vec<String>,
    pub months: Vec<(String, i8)>,
    /// The labels that are known even with one wrong letter.
    pub misread: Vec<(String, Concepts)>,
    pub numerals: Numerals,
}

impl Languages {
    /// Those that are built in.
    pub fn built_in() -> Arc<Self> {
        static ALL: LazyLock<Arc<Languages>> = LazyLock::new(|| Languages::read().into());
        ALL.clone()
    }

    /// Those, and the ones that these texts of files add or extend. A mistake comes with the index
    /// of its file.
    pub fn with(files: &[String]) -> Result<Arc<Self>, (usize, Mistake)> {
        if files.is_empty() {
            return Ok(Self::built_in());
        }
        let mut all = Self::read();
        for (at, toml) in files.iter().enumerate() {
            all.add(toml).map_err(|mistake| (at, mistake))?;
        }
        Ok(all.into())
    }

    /// Whether a caption may start with it, in any language that is built in.
    pub fn is_figure_word(word: &str) -> bool {
        static WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
            let all = Languages::built_in();
            let files = all.entries.iter().flat_map(|entry| &entry.files);
            files.flat_map(|file| file.prose.figures.iter()).map(bare).collect()
        });
        WORDS.contains(&bare(word))
    }

    /// The code of each.
    pub fn codes(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.files[0].code.as_str())
    }

    /// The keys of `[documents]`.
    pub fn document_types(&self) -> impl Iterator<Item = &str> + Clone {
        self.document_types.iter().map(|name| &**name)
    }

    /// The words that the keys of `[labels]` are made of.
    pub fn concepts() -> impl Iterator<Item = &'static str> {
        Self::built_in();
        CONCEPTS.get().into_iter().flatten().map(String::as_str)
    }

    fn read() -> Self {
        let mut all = Self::default();
        FILES.iter().for_each(|toml| all.add(toml).expect("a test has read each built-in file"));
        all
    }

    pub(crate) fn add(&mut self, toml: &str) -> Result<(), Mistake> {
        let mut file = Language::parse(toml)?;
        let known = self.codes().position(|code| code.eq_ignore_ascii_case(&file.code));
        let id = known.unwrap_or(self.entries.len());
        self.entries.resize_with(self.entries.len().max(id + 1), Entry::default);
        self.add_labels(toml, id, &mut file)?;
        self.add_dates(toml, id, &mut file)?;

        let snake_case = |key: &str| {
            let is_so = key.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
            is_so.then(|| Arc::<str>::from(key))
        };
        for (title, name) in
            read(toml, &mut file.documents, "name such as `credit_note`", snake_case)?
        {
            self.documents.add(key(&title), id, name.clone());
            self.document_types.insert(name);
        }

        for (spelling, place) in read(toml, &mut file.places, "country", |it| it.parse().ok())? {
            self.places.add(key(&spelling), id, place);
        }
        for (spelling, code) in read(toml, &mut file.currencies, "currency", Currency::from_code)? {
            self.currencies.add(key(&spelling), id, (spelling, code));
        }
        let (entry, numbers) = (&mut self.entries[id], &mut file.numbers);
        let value = |key: &str| key.parse().ok().map(NumberWord::Value);
        let scale = |key: &str| key.parse().ok().filter(|it| *it >= 10).map(NumberWord::Scale);
        let places =
            |key: &str| ["0.1", "0.01", "0.001"].into_iter().zip(1..).find(|it| it.0 == key);
        let words = [
            read(toml, &mut numbers.words, "whole number", value)?,
            read(toml, &mut numbers.scales, "scale", scale)?,
        ];
        let fractions = read(toml, &mut numbers.fractions, "fraction", |it| Some(places(it)?.1))?;
        let scales = words[1].iter().map(|(word, _)| word.as_str());
        for word in scales.chain(numbers.credit.iter()).chain(numbers.debit.iter()).map(key) {
            if word.len() > 4 {
                self.others.add(word, id, ());
            }
        }
        entry.numerals.extend(words.concat(), fractions, numbers);
        entry.endings.extend(file.endings.iter().map(key));
        entry.inflections.extend(file.inflections.iter().map(key));
        // What a later file says of the language holds for all of it.
        for earlier in &mut entry.files {
            earlier.decimal_mark = file.decimal_mark.or(earlier.decimal_mark);
            earlier.currency = file.currency.or(earlier.currency);
            if !file.date_order.is_empty() {
                earlier.date_order.clone_from(&file.date_order);
            }
        }
        entry.files.push(file);
        Ok(())
    }

    fn add_labels(
        &mut self,
        toml: &str,
        id: LanguageId,
        file: &mut Language,
    ) -> Result<(), Mistake> {
        let names = file.labels.keys().flat_map(|it| it.get_ref().split(' '));
        let known = CONCEPTS.get_or_init(|| names.map(String::from).collect());
        let concepts = |key: &str| -> Option<Concepts> {
            let names = key.split_whitespace().filter(|name| *name != "-");
            names.map(|name| known.get(name).map(String::as_str)).collect()
        };
        let mut seen = foldhash::HashMap::default();
        for (name, words) in in_order(&mut file.labels) {
            let mistake = |message: String| Mistake::at(toml, Some(name.span()), message);
            let concepts = concepts(name.get_ref()).ok_or_else(|| {
                let nearness = |it: &&String| strsim::levenshtein(it, name.get_ref());
                let nearest = known.iter().min_by_key(nearness).map_or("", String::as_str);
                mistake(format!("`{name}` is no concept; the nearest is `{nearest}`"))
            })?;
            let may_be_misread = MISREAD.contains(&name.get_ref().as_str());
            for spelling in words.iter() {
                let bare = usable(spelling).map_err(mistake)?;
                if seen.insert(bare.clone(), name.span()).is_some_and(|it| it != name.span()) {
                    return Err(mistake(format!("`{spelling}` also stands under another key")));
                }
                if bare.len() > 4 && may_be_misread {
                    self.entries[id].misread.push((bare.clone(), concepts.clone()));
                }
                self.labels.add(bare, id, concepts.clone());
            }
        }
        let sort = |key: &str| {
            NameSort::deserialize(StrDeserializer::<serde::de::value::Error>::new(key)).ok()
        };
        for (spelling, sort) in read(toml, &mut file.names, "sort of name", sort)? {
            match sort {
                NameSort::StreetEnding => self.entries[id].street_endings.push(key(&spelling)),
                NameSort::OrderTitle => {
                    self.order_titles.insert(key(&spelling));
                    self.documents.add(key(&spelling), id, "order".into());
                }
                _ => self.names.add(key(&spelling), id, sort),
            }
        }
        Ok(())
    }

    fn add_dates(
        &mut self,
        toml: &str,
        id: LanguageId,
        file: &mut Language,
    ) -> Result<(), Mistake> {
        let dates = &mut file.dates;
        if let Some(months) = dates.months.take() {
            if months.get_ref().len() != 12 {
                return Err(Mistake::at(toml, Some(months.span()), "there must be twelve months"));
            }
            for (month, names) in (1..).zip(months.get_ref()) {
                for name in names.iter() {
                    let name =
                        usable(name).map_err(|it| Mistake::at(toml, Some(months.span()), it))?;
                    self.entries[id].months.push((name.clone(), month));
                    self.months.add(name, id, month);
                }
            }
        }
        for (words, half) in
            [(&dates.morning, HalfDay::Morning), (&dates.afternoon, HalfDay::Afternoon)]
        {
            self.half_days
                .extend(words.iter().map(|it| (it.trim_end_matches('.').to_lowercase(), half)));
        }
        self.date_fillers.extend(dates.fillers.iter().map(key));
        let year = |key: &str| key.parse().ok().filter(|year| (1..9000).contains(year));
        let eras = read(toml, &mut dates.eras, "year", year)?;
        self.eras.extend(eras.into_iter().map(|(name, year)| (id, name, year)));
        self.zones.extend(read(toml, &mut dates.zones, "offset such as \"+01:00\"", offset)?);
        Ok(())
    }
}

/// Each spelling of a table with what its key means, in the order of the file.
fn read<T: Clone>(
    toml: &str,
    table: &mut Table,
    what: &str,
    meaning: impl Fn(&str) -> Option<T>,
) -> Result<Vec<(String, T)>, Mistake> {
    let mut all = Vec::new();
    for (key, words) in in_order(table) {
        let mistake = |message: String| Mistake::at(toml, Some(key.span()), message);
        let meaning =
            meaning(key.get_ref()).ok_or_else(|| mistake(format!("`{key}` is no {what}")))?;
        for spelling in words.iter() {
            usable(spelling).map_err(mistake)?;
            all.push((spelling.into(), meaning.clone()));
        }
    }
    Ok(all)
}

/// Takes a table's entries, in the order of its file.
fn in_order(table: &mut Table) -> Vec<(Spanned<String>, Words)> {
    let mut entries = Vec::from_iter(mem::take(table));
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

/// The key of a spelling, unless no text could match it.
fn usable(spelling: &str) -> Result<String, String> {
    let is_cut = spelling.contains(|c: char| matches!(c, '0'..='9' | ':' | ';' | '(' | ')'));
    if spelling.split(' ').count() > MAX_WORDS && !spelling.contains(is_unspaced) {
        return Err(format!("`{spelling}` has more than {MAX_WORDS} words"));
    }
    let bare = Some(key(spelling)).filter(|bare| !bare.is_empty() && !is_cut);
    bare.ok_or_else(|| format!("`{spelling}` must have letters, and no digit, colon or bracket"))
}

fn offset(text: &str) -> Option<i32> {
    let (hours, minutes) = text.strip_prefix(['+', '-'])?.split_once(':')?;
    let minutes =
        i32::from(hours.parse::<u8>().ok()?) * 60 + i32::from(minutes.parse::<u8>().ok()?);
    Some(if text.starts_with('-') { -minutes } else { minutes })
}

impl fmt::Debug for Languages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.codes()).finish()
    }
}
