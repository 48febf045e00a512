//! The names of organizations and people.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    Mention,
    addresses::AddressLine,
    text::{trimmed, values},
};
use crate::{
    regex,
    scoring::{Feature, Features},
    view::{CellSlice, TextCell, View},
    vocabulary::{Mark, Meaning, NameSort, Vocabulary, group, marks},
};

/// A registration number after a name, with its bracket or its label.
static REGISTRATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"[(\[{<][^()]*[0-9]{4}",
        r"|(?i-u:\(?\b(?:co|company|reg)[. ]*(?:reg[. ]*)?no\b)",
        r"|[A-Z]{0,3}[0-9]{5}",
    ))
});

const MAX_WORDS: usize = 10;
/// So many words before a legal form may be a sentence.
const SENTENCE: usize = 5;
/// The most bytes between the words of a legal form, as in `Co. (Europe) Ltd`.
const LEGAL_GAP: usize = 14;
/// A legal form this short, such as `Co` or `AG`, may be any other word.
const SHORT_FORM: usize = 2;
/// The widest space inside a name, in heights, and how much its lines may differ in size.
const WORD_GAP: f32 = 1.8;
const SIZES: Range<f32> = 0.7..1.42;
/// A name's start is among so many names before its rest.
const RECENT: usize = 8;

pub(super) fn mentions(view: &View) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    for (at, cell) in view.cells.iter().enumerate() {
        for (range, features) in values(cell).into_iter().filter_map(|value| name(cell, value)) {
            let piece = CellSlice { cell: at, range };
            match mentions.iter_mut().rev().take(RECENT).find(|it| goes_on(view, it, &piece)) {
                Some(started) => started.push(view, piece, " "),
                None => mentions.push(Mention::new(view, piece, features)),
            }
        }
    }
    // A legal form or a trade is no name by itself.
    mentions.retain(|it| {
        marks(&it.text, view.vocabulary()).iter().all(|mark| mark.range.len() + 1 < it.text.len())
    });
    for mention in &mut mentions {
        mention.fix_ocr_letters(view);
        mention.labels.add_role(view, &mention.pieces[mention.pieces.len() - 1]);
    }
    mentions
}

/// Whether a piece is the rest of a name: it stands close beside it, or stands under it and starts
/// with a joint or says only what kind of business it is.
fn goes_on(view: &View, start: &Mention, rest: &CellSlice) -> bool {
    let (last, cell, text) = (start.last_cell(), &view.cells[rest.cell], view.text(rest));
    let is_close = cell.left == Some(last) && view.gap(last, rest.cell) < WORD_GAP;
    let is_like = SIZES.contains(&(view.cells[last].frame.height / cell.frame.height));
    if rest.range.start > 0 || !is_like || !(is_close || view.line_above(rest.cell) == Some(last)) {
        return false;
    }
    let is_end = |it: &Mark| {
        it.sort == NameSort::Legal
            && it.range.len() > SHORT_FORM
            && it.range.end + 1 >= start.text.len()
    };
    let trades: Vec<Mark> = marks(text, view.vocabulary())
        .into_iter()
        .filter(|it| matches!(it.sort, NameSort::Legal | NameSort::Trade))
        .collect();
    let is_own = |(at, c): &(usize, char)| {
        c.is_alphabetic() && !trades.iter().any(|it| it.range.contains(at))
    };
    let is_alone = is_close && view.cells[last].left.or(cell.right).is_none();
    let is_joined = start.text.ends_with('&') || text.starts_with('&');
    !marks(&start.text, view.vocabulary()).iter().any(is_end)
        && (is_alone || is_joined || text.char_indices().filter(is_own).count() < 2)
}

/// The name in some bytes of a cell, without what is printed around it.
fn name(cell: &TextCell, mut range: Range<usize>) -> Option<(Range<usize>, Features)> {
    let (text, vocabulary) = (cell.text.as_str(), cell.vocabulary());
    range.start += lead(&text[range.clone()], vocabulary);
    if let Some(number) = REGISTRATION.find(&text[range.clone()]) {
        range.end = range.start + number.start();
    }
    let firm = firm(cell, &range);
    let is_in_sentence = firm.as_ref().is_some_and(|firm| firm.start > range.start);
    let is_firm = firm.is_some();
    let range = trimmed(text, firm.or_else(|| before_address(cell, range))?);

    let own = &text[range.clone()];
    let words: Vec<&str> = own.split_whitespace().collect();
    let is_small =
        |word: &&&str| word.starts_with(char::is_lowercase) && !is_particle(word, vocabulary);
    let is_code = |word: &&str| {
        word.len() < 3 || (word.contains(char::is_numeric) && word.contains(char::is_alphabetic))
    };
    let is_coded = !is_firm && words.iter().all(is_code);
    let is_prose = is_in_sentence || words.iter().filter(is_small).count() * 2 >= words.len();
    let features =
        Features::of(Feature::Coded, is_coded).with(Feature::InProse, is_prose && !is_coded);
    let is_name = is_lettered(own)
        && cell.conventions.dates(own).is_empty()
        && (is_firm || !is_label(own, range.start > 0, vocabulary));
    (is_name && words.len() <= MAX_WORDS).then_some((range, features))
}

/// The name that has the first legal form among these bytes.
fn firm(cell: &TextCell, within: &Range<usize>) -> Option<Range<usize>> {
    let text = cell.text.as_str();
    let is_form = |mark: &&Mark| {
        let Some(after) = text.get(mark.range.end..within.end) else { return false };
        let is_word =
            mark.range.len() <= SHORT_FORM && after.trim_start().starts_with(char::is_alphanumeric);
        mark.sort == NameSort::Legal
            && mark.range.start >= within.start
            && !is_word
            && !text[mark.range.clone()].chars().all(|c| c.is_lowercase() || c == ' ')
    };
    let forms: Vec<&Mark> = cell.marks().iter().filter(is_form).collect();
    let form = forms.chunk_by(|a, b| b.range.start - a.range.end <= LEGAL_GAP).next()?;
    let (first, last) = (&form.first()?.range, &form.last()?.range);
    let end = last.end + usize::from(text[last.end..within.end].starts_with('.'));
    // `Co.` may stand inside a name.
    let is_inner =
        last.len() == SHORT_FORM && text[end..].trim_start().starts_with(char::is_uppercase);
    let start = within.start + capitalized_end(&text[within.start..first.start], cell.vocabulary());
    // In many languages the form comes first, as in `UAB Liepa`.
    let is_first = !text[within.start..first.start].contains(char::is_alphanumeric);
    let rest = text[end..within.end].find(',').map_or(within.end, |comma| end + comma);
    Some(match () {
        _ if is_first => within.start..rest,
        _ if is_inner => start..within.end,
        _ => start..end,
    })
}

/// These bytes, or what they have before an address. `None` if they are just a place.
fn before_address(cell: &TextCell, mut range: Range<usize>) -> Option<Range<usize>> {
    let is_address = AddressLine::of(cell).is_some_and(|line| line.is_evident);
    if is_address {
        let own = &cell.text[range.clone()];
        range.end = range.start + [", ", " - "].iter().filter_map(|it| own.find(it)).min()?;
    }
    let own = &cell.text[range.clone()];
    let is_place = |mark: &Mark| match mark.sort {
        NameSort::Street | NameSort::Premises => is_address,
        NameSort::Country | NameSort::Region => mark.range.len() * 2 > own.len(),
        _ => false,
    };
    let is_numbered = is_address && own.contains(char::is_numeric);
    (!is_numbered && !marks(own, cell.vocabulary()).iter().any(is_place)).then_some(range)
}

/// Whether it is mostly letters, and no address on the web.
fn is_lettered(text: &str) -> bool {
    let count = |is: fn(char) -> bool| text.chars().filter(|c| is(*c)).count();
    let is_web = (text.contains('@') && text.contains('.'))
        || text.contains("://")
        || text.to_lowercase().contains("www.");
    count(char::is_alphabetic) > count(char::is_numeric).max(1) && !is_web
}

/// Whether it reads as a title or a label. After a label of its own, any words may be a name.
fn is_label(text: &str, has_label: bool, vocabulary: &Vocabulary) -> bool {
    let meaning = Meaning::of(text, vocabulary);
    let is_trade = marks(text, vocabulary).iter().any(|mark| mark.sort == NameSort::Trade)
        && !meaning.has_any(group("generic"))
        && !meaning.has("description");
    meaning.has_any(group("no name")) || (meaning.is_known() && !is_trade && !has_label)
}

/// The bytes of the words before a name that say whose it is, such as `Sold by` and `Welcome to`.
fn lead(text: &str, vocabulary: &Vocabulary) -> usize {
    let terms = vocabulary.terms(text);
    let lead: Vec<_> =
        terms.iter().take_while(|(_, term)| term.is_among(group("before names"))).collect();
    let Some((last, term)) = lead.last() else { return 0 };
    // One such word may start a name, as in `Lieferant GmbH`.
    let is_phrase = text[..last.end].contains([' ', '.']) || term.is_among(group("people"));
    if is_phrase && lead.len() < terms.len() { last.end } else { 0 }
}

/// Where the capitalized words at the end of a text start.
fn capitalized_end(text: &str, vocabulary: &Vocabulary) -> usize {
    let is_small =
        |word: &str| word.starts_with(char::is_lowercase) && !word.contains(char::is_uppercase);
    if text.split_whitespace().count() < SENTENCE {
        return 0;
    }
    let words = text.split_inclusive(' ').rev();
    let name: Vec<&str> =
        words.take_while(|it| !is_small(it) || is_particle(it.trim(), vocabulary)).collect();
    let length: usize = name.iter().rev().skip_while(|it| is_small(it)).map(|it| it.len()).sum();
    text.len() - length
}

/// Whether it is one of the small words inside names.
fn is_particle(word: &str, vocabulary: &Vocabulary) -> bool {
    vocabulary.has(|language| &language.prose.particles, word)
}
