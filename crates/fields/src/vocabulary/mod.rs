//! The concepts that labels are translated into, and the part that each plays, which roles.txt gives.

mod meaning;

use std::{collections::HashMap, ops::Range, sync::LazyLock};

pub(crate) use meaning::{Likeness, Meaning};
pub(crate) use medialens_language::{NameSort, Term, Vocabulary, script::bare};

const ROLES: &str = include_str!("roles.txt");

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
    pub sort: NameSort,
}

/// The marks in a text, in order.
pub(crate) fn marks(text: &str, vocabulary: &Vocabulary) -> Vec<Mark> {
    // The `AB` of `LS2 7AB` is no legal form, nor is the Saturday of `Mo.-Sa.`.
    let is_word = |at: &Range<usize>| {
        let before = &text[..at.start];
        let is_day = before.trim_end().strip_suffix('-').is_some_and(|it| {
            it.trim_end_matches(['.', ' ']).rsplit(' ').next().is_some_and(|it| it.len() < 3)
        });
        !(before.ends_with(char::is_numeric) || is_day) || at.len() > 3
    };
    let words = vocabulary.name_words(text).into_iter().filter(|(range, _)| is_word(range));
    words.map(|(range, sort)| Mark { range, sort }).collect()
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
    use medialens_language::Languages;

    use super::*;

    #[test]
    fn roles_name_only_concepts() {
        let used = entries(ROLES).flat_map(|(_, list)| list).flat_map(|item| item.split(' '));
        let unknown =
            Vec::from_iter(used.filter(|it| !Languages::concepts().any(|own| own == *it)));
        assert_eq!(unknown, [""; 0]);
    }
}
