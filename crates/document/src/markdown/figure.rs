//! A figure as one paragraph: its picture, its caption, and its own words on one line.

use super::{Vocabulary, escape, joined, one_line};
use crate::{Figure, Line};

pub(super) fn write(figure: &Figure, vocabulary: &Vocabulary) -> String {
    let range = |Line { words }: &Line| match &words[..] {
        [first, .., last] => [first, last].map(|it| joined(std::slice::from_ref(it))).join("…"),
        words => joined(words),
    };
    let labels = figure.labels.iter().map(|label| joined(&label.words));
    let words = Vec::from_iter(labels.chain(figure.scales.iter().map(range)));
    let lines = [
        figure.link.as_ref().map(|link| format!("![]({link})")),
        (!figure.caption.is_empty()).then(|| escape::line(one_line(&figure.caption, vocabulary))),
        (!words.is_empty()).then(|| format!("({})", words.join("; "))),
    ];
    Vec::from_iter(lines.into_iter().flatten()).join("  \n")
}
