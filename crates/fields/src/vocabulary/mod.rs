//! The multilingual vocabulary. All of it is data, in the three text files beside this one.

mod lexicon;
mod meaning;

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use lexicon::Lexicon;
pub(crate) use meaning::{Meaning, Term};

const WORDS: &str = include_str!("words.txt");
const NAMES: &str = include_str!("names.txt");
const ROLES: &str = include_str!("roles.txt");

/// The key of names.txt whose spellings end a word, and are no words themselves.
const STREET_ENDING: &str = "street_ending";

static LABELS: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::new(entries(WORDS)));
static MARKS: LazyLock<Lexicon> =
    LazyLock::new(|| Lexicon::new(entries(NAMES).filter(|(key, _)| *key != STREET_ENDING)));
static STREET_ENDINGS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let endings = entries(NAMES).filter(|(key, _)| *key == STREET_ENDING);
    endings.flat_map(|(_, endings)| endings).map(bare).collect()
});
static GROUPS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| entries(ROLES).collect());

/// A list of roles.txt. It is empty if there is none of this name.
pub(crate) fn group(name: &str) -> &'static [&'static str] {
    GROUPS.get(name).map_or(&[], Vec::as_slice)
}

/// The concepts of all the parties that a document may name.
pub(crate) fn parties() -> &'static [&'static str] {
    static ALL: LazyLock<Vec<&str>> =
        LazyLock::new(|| ["issuers", "addressees", "others"].map(group).concat());
    &ALL
}

/// The lists of roles.txt whose names start with this word, in order, by the rest of their names.
pub(crate) fn groups(first: &str) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    entries(ROLES)
        .filter_map(move |(key, list)| Some((key.strip_prefix(first)?.strip_prefix(' ')?, list)))
}

/// A word that shows the type of a name, such as `GmbH` or `Street`.
pub(crate) struct Mark {
    pub range: Range<usize>,
    /// A key of names.txt, such as `legal` or `street`.
    pub sort: &'static str,
}

/// The marks in a text, in order.
pub(crate) fn marks(text: &str) -> Vec<Mark> {
    let mark = |phrase: lexicon::Lexeme| {
        let is_street = |ending: &String| {
            phrase.text.len() > ending.len() + 2 && phrase.text.ends_with(ending.as_str())
        };
        let sort = phrase.key.or_else(|| STREET_ENDINGS.iter().any(is_street).then_some("street"));
        // The `AB` of `LS2 7AB` is no legal form.
        let is_word =
            !text[..phrase.range.start].ends_with(char::is_numeric) || phrase.range.len() > 3;
        Some(Mark { sort: sort.filter(|_| is_word)?, range: phrase.range })
    };
    MARKS.phrases(text).into_iter().filter_map(mark).collect()
}

/// Letters and digits alone, without case and accents, so that two spellings can be compared.
pub(crate) fn bare(text: &str) -> String {
    let mut bare = String::with_capacity(text.len());
    for c in text.chars().filter(|c| c.is_alphanumeric()) {
        match c.is_ascii() {
            true => bare.push(c.to_ascii_lowercase()),
            false => bare.extend(medialens_document::printed::fold(c)),
        }
    }
    bare
}

/// Each `key: item, item` of a file. An indented line goes on with the one before it.
fn entries(file: &'static str) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    let mut lines = file.lines().filter(|line| !line.starts_with('#')).peekable();
    std::iter::from_fn(move || {
        let (key, first) = lines.find_map(|line| line.split_once(": "))?;
        let rest = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' ')));
        let items = std::iter::once(first).chain(rest).flat_map(|line| line.split(','));
        Some((key, items.map(str::trim).filter(|item| !item.is_empty()).collect()))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_spelling_has_two_meanings() {
        for file in [WORDS, NAMES] {
            let (mut meanings, mut clashes) = (HashMap::new(), Vec::new());
            for (key, spellings) in entries(file).filter(|(key, _)| *key != STREET_ENDING) {
                for spelling in spellings {
                    match meanings.insert(bare(spelling), key) {
                        Some(other) if other != key => clashes.push((spelling, key, other)),
                        _ => {}
                    }
                }
            }
            assert_eq!(clashes, []);
        }
    }

    #[test]
    fn roles_name_only_concepts_that_have_spellings() {
        let known: HashSet<_> = entries(WORDS).flat_map(|(key, _)| key.split(' ')).collect();
        let lists = entries(ROLES)
            .filter(|(key, _)| !key.starts_with("home") && !key.starts_with("titles"));
        let used = lists.flat_map(|(_, list)| list).flat_map(|item| item.split(' '));
        assert_eq!(used.filter(|it| !known.contains(it)).collect::<Vec<_>>(), [""; 0]);
    }
}
