//! What is said in brackets among a page's words: that some are struck out, a comment, or the
//! address that they link to.

use serde::{Deserialize, Serialize};

use crate::{Block, Bounds, Line, Sheet, Word};

/// Words that a reader is given, and that no value is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    /// They have a line through them.
    StruckOut,
    /// Who wrote it, and what.
    Comment,
    /// What a form shows in a field that nobody has filled in.
    Prompt,
    /// How some characters are spoken.
    PhoneticGuide,
}

impl Remark {
    const ALL: [Self; 4] = [Self::StruckOut, Self::Comment, Self::Prompt, Self::PhoneticGuide];

    /// It, on one line.
    pub fn around(self, text: &str) -> String {
        let mut text = Vec::from_iter(text.split_whitespace()).join(" ");
        // It ends where its bracket closes.
        let step = |depth: usize, c| (depth + usize::from(c == '(')).checked_sub((c == ')').into());
        if text.chars().try_fold(0, step) != Some(0) {
            text = text.replace('(', "[").replace(')', "]");
        }
        format!("{} {text})", self.opening().join(" "))
    }

    fn opening(self) -> [&'static str; 2] {
        match self {
            Self::StruckOut => ["(struck", "out:"],
            Self::Comment => ["(comment", "by"],
            Self::Prompt => ["(unfilled", "prompt:"],
            Self::PhoneticGuide => ["(phonetic", "guide:"],
        }
    }
}

/// A part of a page that leads to an address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// Where it may be clicked.
    pub bounds: Bounds,
    /// As the file has it.
    pub address: String,
}

/// What follows the words of a link, unless they give its address themselves.
pub fn link_remark(words: &str, address: &str) -> Option<String> {
    let bare = address.split_once(':').map_or(address, |(_, rest)| rest).trim_matches('/');
    let bare = bare.strip_prefix("www.").unwrap_or(bare);
    (!words.trim().is_empty() && !words.contains(bare)).then(|| format!("({address})"))
}

impl Line {
    /// The words that are printed on it and count, without the addresses of a page's links.
    pub fn printed_words(&self) -> impl Iterator<Item = &Word> {
        self.own_words().filter(|word| {
            !(word.text.starts_with('(') && word.bounds.is_some_and(|at| at.width() == 0.0))
        })
    }

    /// Its words but for those of a [`Remark`].
    pub fn own_words(&self) -> impl Iterator<Item = &Word> {
        let mut depth = 0;
        let is_valid = move |(at, word): &(usize, &Word)| {
            let opening = || self.words[*at..].iter().take(2).map(|it| &it.text);
            let starts = word.text.starts_with('(')
                && Remark::ALL.iter().any(|remark| opening().eq(remark.opening()));
            let is_remark = depth > 0 || starts;
            if is_remark {
                depth = (depth + word.text.matches('(').count())
                    .saturating_sub(word.text.matches(')').count());
            }
            !is_remark
        };
        self.words.iter().enumerate().filter(is_valid).map(|(_, word)| word)
    }
}

impl Sheet {
    /// Marks the words that these level lines of a scan run through. A form's line, on which
    /// something was typed, goes on past its words.
    pub fn strike_out(&mut self, strokes: impl IntoIterator<Item = Bounds>) {
        const MIDDLE: f32 = 0.15;
        const LETTERS: usize = 3;

        for stroke in strokes {
            let crossed = self.words.iter().filter_map(|word| {
                let at = word
                    .bounds
                    .filter(|at| (at.mid_y() - stroke.mid_y()).abs() < MIDDLE * at.height())?;
                let shared = at.right.min(stroke.right) - at.left.max(stroke.left);
                // Other scripts join their letters by a line.
                let letters = word.text.matches(|c: char| c.is_ascii_alphanumeric()).count();
                (shared > 0.85 * at.width() && letters > 0).then_some((at, letters))
            });
            let (boxes, letters): (Vec<_>, Vec<_>) = crossed.unzip();
            let covered: f32 = boxes.iter().map(|it| it.width()).sum();
            if covered > 0.7 * stroke.width() && letters.iter().sum::<usize>() >= LETTERS {
                self.struck.extend(boxes);
            }
        }
    }
}

/// Adds the remarks once the layout is known. They take no room on the page.
pub(crate) fn add(blocks: &mut [Block], struck: &[Bounds], links: &[Link]) {
    if struck.is_empty() && links.is_empty() {
        return;
    }
    let mut lines = Vec::from_iter(blocks.iter_mut().flat_map(Block::lines_mut));
    add_addresses(&mut lines, links);
    let is_struck = |word: &Word| {
        word.bounds
            .is_some_and(|at| at.width() > 0.0 && struck.iter().any(|it| it.has_middle_of(at)))
    };
    for line in lines {
        let mut words = Vec::new();
        for run in line.words.chunk_by(|a, b| is_struck(a) == is_struck(b)) {
            let (start, first) = (words.len(), &run[0]);
            words.extend_from_slice(run);
            if let Some(last) = words.last_mut().filter(|_| is_struck(first)) {
                last.text.push(')');
                words[start].spaces = 1;
                let [open, out] =
                    Remark::StruckOut.opening().map(|text| remark(text, first, |at| at.left));
                words.splice(start..start, [Word { spaces: first.spaces, ..open }, out]);
            }
        }
        line.words = words;
    }
}

/// A link that wraps has a box on each of its lines, and its address after the last.
fn add_addresses(lines: &mut [&mut Line], links: &[Link]) {
    let link_of = |word: &Word| {
        Some(
            &links
                .iter()
                .find(|it| word.bounds.is_some_and(|at| it.bounds.has_middle_of(at)))?
                .address,
        )
    };
    let words = lines
        .iter()
        .enumerate()
        .flat_map(|(line, it)| it.words.iter().enumerate().map(move |(at, word)| (line, at, word)));
    let words = Vec::from_iter(words.map(|(line, at, word)| (line, at, word, link_of(word))));
    let address = |run: &[(usize, usize, &Word, Option<&String>)]| {
        let &(line, at, last, address) = run.last()?;
        let text = link_remark(&String::from_iter(run.iter().map(|it| &*it.2.text)), address?)?;
        Some((line, at, Word { wraps: last.wraps, ..remark(&text, last, |at| at.right) }))
    };
    let addresses = Vec::from_iter(words.chunk_by(|a, b| a.3 == b.3).filter_map(address));
    for (line, at, word) in addresses.into_iter().rev() {
        lines[line].words.insert(at + 1, word);
    }
}

/// A word at one edge of another.
fn remark(text: &str, beside: &Word, edge: fn(Bounds) -> f32) -> Word {
    Word::new(text, beside.bounds.map(|at| Bounds { left: edge(at), right: edge(at), ..at }), 1.0)
}
