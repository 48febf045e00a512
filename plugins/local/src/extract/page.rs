//! A document's text as words, cells and lines.

use std::ops::Range;

use super::{field::words_of, numbers};

/// A word with this many digits is a code or a telephone number, and no part of a sentence.
const CODE_DIGITS: usize = 6;

pub struct Page<'a> {
    pub words: Vec<Word<'a>>,
    pub lines: Vec<Line>,
    pub has_decimal_comma: bool,
}

pub struct Word<'a> {
    pub text: &'a str,
    pub line: usize,
    /// The words that it stands among: up to a wide gap, or a label's colon.
    pub cell: Range<usize>,
}

pub struct Line {
    pub words: Range<usize>,
    /// Running text, which may go on in the next line. A label, a column or a code ends that.
    pub is_plain: bool,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut page = Self {
            words: Vec::new(),
            lines: Vec::new(),
            has_decimal_comma: numbers::has_decimal_comma(text),
        };
        for line in text.lines() {
            page.add_line(line);
        }
        page
    }

    fn add_line(&mut self, text: &'a str) {
        let (first, line) = (self.words.len(), self.lines.len());
        let is_word =
            |word: &&str| word.contains(|c: char| c.is_alphanumeric() || "&,:;-".contains(c));
        for column in text.split(['\t', '|']).flat_map(|column| column.split("  ")) {
            let words: Vec<&str> = column.split_whitespace().filter(is_word).collect();
            for cell in words.split_inclusive(|word| word.ends_with([':', ';'])) {
                let cell: Vec<&str> = cell
                    .iter()
                    .copied()
                    .skip_while(|word| !word.contains(char::is_alphanumeric))
                    .collect();
                let range = self.words.len()..self.words.len() + cell.len();
                self.words.extend(cell.into_iter().map(|text| Word {
                    text,
                    line,
                    cell: range.clone(),
                }));
            }
        }
        let words = &self.words[first..];
        let is_code = |word: &Word| {
            word.text
                .split([',', '/'])
                .any(|part| part.chars().filter(char::is_ascii_digit).count() > CODE_DIGITS)
        };
        let is_aside = words.first().is_some_and(|word| word.text.starts_with(['(', '[']))
            && text.trim_end().ends_with([')', ']']);
        let is_plain = words.iter().all(|word| word.cell.start == first && !is_code(word))
            && words.iter().any(|word| word.text.chars().filter(|c| c.is_alphabetic()).count() > 1)
            && !text.contains(':')
            && !is_aside;
        self.lines.push(Line { words: first..self.words.len(), is_plain });
    }

    pub fn is_blank(&self) -> bool {
        self.words.is_empty()
    }

    /// The words as one line. Lines that run on without a comma get one.
    pub fn text(&self, span: Range<usize>) -> String {
        let lines = self.words[span].chunk_by(|a, b| a.line == b.line);
        let line = |words: &[Word]| {
            words
                .iter()
                .map(|word| word.text)
                .collect::<Vec<_>>()
                .join(" ")
                .trim_end_matches([',', ';', ':', ' '])
                .to_owned()
        };
        lines.map(line).collect::<Vec<_>>().join(", ")
    }

    /// The first word of the value, if this word starts a label: one with a colon, or a short one
    /// in the left of two columns that go on above or below.
    pub fn value_labelled_by(&self, index: usize) -> Option<usize> {
        let Word { cell, line, .. } = &self.words[index];
        let has_two_columns = |line: Option<usize>| {
            let words = line
                .and_then(|line| self.lines.get(line))
                .map_or(&[][..], |line| &self.words[line.words.clone()]);
            words.chunk_by(|a, b| a.cell == b.cell).count() == 2
        };
        let is_in_a_form = has_two_columns(Some(*line))
            && [line.checked_sub(1), Some(line + 1)].into_iter().any(has_two_columns);
        let is_short =
            cell.len() <= 2 && self.text(cell.clone()).chars().all(|c| !c.is_ascii_digit());
        let is_label = self.words[cell.end - 1].text.ends_with(':') || (is_in_a_form && is_short);
        (index == cell.start && is_label && self.words.get(cell.end)?.line == *line)
            .then_some(cell.end)
    }

    /// Whether some cell reads much like these words.
    pub fn has_label(&self, name: &[String]) -> bool {
        self.words.iter().enumerate().any(|(index, word)| {
            word.cell.start == index && likeness(name, &self.text(word.cell.clone())) >= 0.5
        })
    }

    /// How much the label of a value that starts in this word, at this byte, reads like `name`:
    /// from 0 to 1. A label stands before its value, or else alone on the line above.
    pub fn label_likeness(&self, index: usize, byte: usize, name: &[String]) -> f32 {
        let word = &self.words[index];
        let has_letters = |text: &String| text.chars().filter(|c| c.is_alphabetic()).count() > 2;
        let in_cell = format!("{} {}", self.text(word.cell.start..index), &word.text[..byte]);
        let before = word.cell.start.checked_sub(1).map(|last| &self.words[last]);
        let before = before.filter(|before| {
            before.line == word.line || before.cell.start == self.lines[before.line].words.start
        });
        let mut labels =
            std::iter::once(in_cell).chain(before.map(|before| self.text(before.cell.clone())));
        labels.find(has_letters).map_or(0.0, |label| likeness(name, &label))
    }
}

/// The share of words that a name and a label have in common.
fn likeness(name: &[String], label: &str) -> f32 {
    let label: Vec<String> =
        words_of(label).into_iter().filter(|word| word.contains(char::is_alphabetic)).collect();
    let shared = name.iter().filter(|word| label.contains(word)).count();
    shared as f32 / (name.len() + label.len() - shared).max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "Pinewick Studio |\n7 Quay Road,\nCork\n(IE-44120)\nTel 0214555123\nRef: A-17  Weight 2 kg\nTracking number\nTRK7";

    #[test]
    fn tells_running_text_from_labels_codes_and_columns() {
        let page = Page::new(TEXT);
        let plain: Vec<bool> = page.lines.iter().map(|line| line.is_plain).collect();
        assert_eq!(plain, [true, true, true, false, false, false, true, true]);
        assert_eq!(page.text(2..6), "7 Quay Road, Cork");
    }

    #[test]
    fn finds_a_label_before_or_above_its_value() {
        let page = Page::new(TEXT);
        let likeness = |value: &str, name: &str| {
            page.label_likeness(
                page.words.iter().position(|word| word.text == value).unwrap(),
                0,
                &words_of(name),
            )
        };
        assert_eq!(likeness("A-17", "ref"), 1.0);
        assert_eq!(likeness("2", "weight_kg"), 0.5);
        assert_eq!(likeness("TRK7", "trackingNumber"), 1.0);
        assert_eq!(likeness("2", "ref"), 0.0);
    }

    #[test]
    fn a_label_leads_to_its_value() {
        let page = Page::new("Acme  Stores\n\nFault  Paper jam\nDevice  Printer\nRef: A7");
        let values = (0..page.words.len()).filter_map(|index| page.value_labelled_by(index));
        assert_eq!(
            values.map(|index| page.words[index].text).collect::<Vec<_>>(),
            ["Paper", "Printer", "A7"]
        );
    }
}
