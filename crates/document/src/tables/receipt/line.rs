//! One line of a receipt. Its columns are seldom straight, so arithmetic tells its numbers apart.

use regex::{Regex, regex};

use super::multiplies;
use crate::{
    printed::{Conventions, Decimal},
    tables::{Entry, Row, RowKind, TextLine, summary::Said},
};

/// A word that is a number, with the sign of a product or a currency before it and a mark after.
fn figure() -> &'static Regex {
    regex!(
        r"(?x)^(?:[xX×*@]|-?\(?(?:RM|Rp|[A-Z]{0,2}\p{Sc}|EUR|USD|GBP|CHF)?)
        (?<first>-?[0-9]+(?:[.,][0-9]+)*)(?:[xX×*@]\p{Sc}?(?<second>[0-9]+(?:[.,][0-9]+)*))?
        (?<after>[)-]?(?:[xX×*@\#]|\p{Sc}|[A-Z]{1,3}|[A-Z][0-9]|kg|/[a-zA-Z]{1,3})?)$"
    )
}

/// What a receipt measures, what it says about itself, and what heads its columns.
const MEASURES: [&str; 5] = ["quantity", "weight", "volume", "distance", "points"];
const PARTICULARS: [&str; 6] = ["phone", "fax", "registration", "cashier", "time", "invoice"];
const HEADS: [&str; 4] = ["quantity", "description", "item", "unit"];

// The cells of its row.
pub(super) const NAME: usize = 0;
pub(super) const QUANTITY: usize = 1;
pub(super) const PRICE: usize = 2;
pub(super) const AMOUNT: usize = 3;

/// The signs of a product.
const TIMES: [char; 5] = ['x', 'X', '×', '*', '@'];
/// A whole number with more digits is a code, and no quantity.
const MAX_DIGITS: usize = 3;
/// In heights: a quantity and its price stand closer than a quantity and its amount.
const CLOSE: f32 = 9.0;

/// The confidence in an amount that was not read as one, which makes it a doubt.
const GUESSED: f32 = 0.5;

pub(super) struct ReceiptLine<'a> {
    pub line: &'a TextLine<'a>,
    pub row: Row,
    pub summary: Option<RowKind>,
    /// Whether it is a header, or says something about the sale as a whole.
    pub is_foreign: bool,
}

struct Figure {
    /// Its last token, and its first, which differ if spaces group its digits.
    token: usize,
    first: usize,
    entry: Entry,
    value: Decimal,
    is_money: bool,
}

impl<'a> ReceiptLine<'a> {
    /// `has_cents` says whether the document's amounts do.
    pub fn new(line: &'a TextLine, has_cents: bool) -> Self {
        let conventions = line.conventions;
        let mut figures = figures(line, has_cents, conventions);
        if triple(&figures).is_none() {
            figures = with_groups_joined(line, figures);
        }
        // Only the mark of a tax, a currency or a unit may follow the amount.
        let ends_line = |at: &usize| {
            let after = &line.tokens[at + 1..];
            let is_unit_price = line.tokens[*at].text.starts_with('@')
                || (*at > 0 && line.tokens[at - 1].text == "@");
            let is_time = line
                .entry(&(*at..line.tokens.len()))
                .is_some_and(|it| !conventions.times(&it.text).is_empty());
            !is_unit_price
                && !is_time
                && after.len() <= 2
                && after.iter().all(|token| token.text.chars().count() <= 3)
        };
        let last = figures.iter().rfind(|it| it.is_money).map(|it| it.token).filter(ends_line);
        figures.retain(|it| last.is_none_or(|last| it.token <= last));
        let is_word = |at: &usize| {
            let letters = line.tokens[*at].text.chars().filter(|c| c.is_alphabetic());
            letters.map(char::len_utf8).sum::<usize>() > 2
                && figures.iter().all(|it| it.token != *at)
        };
        let words = Vec::from_iter((0..last.unwrap_or(line.tokens.len())).filter(is_word));

        let numbers = match triple(&figures).filter(|_| last.is_some()) {
            Some(triple) => triple.map(Some),
            None if are_factors(line, &figures, &words) => [Some(0), Some(1), None],
            None => {
                let amount = last.map(|_| figures.len() - 1);
                let count = figures.iter().rposition(|figure| is_count(line, figure));
                [count.filter(|at| Some(*at) != amount), None, amount]
            }
        };
        let [quantity, price, amount] = numbers.map(|at| at.map(|at| &figures[at]));
        let taken = Vec::from_iter(
            [quantity, price, amount].iter().flatten().flat_map(|it| it.first..=it.token),
        );
        // Of `1.000 pcs  49.99` the name is on another line.
        let is_unit = |name: &Entry| {
            words[0] > 0 && figures.first().is_some_and(|it| it.token == 0) && {
                let said = Said::of(&name.text, conventions.vocabulary());
                said.is_known() && said.has(&MEASURES) && name.text.len() < 12
            }
        };
        let name = name(line, &words, &figures, &taken).filter(|name| !is_unit(name));

        let label = name.as_ref().map_or("", |name| name.text.as_str());
        let is_foreign =
            is_foreign(&line.text(&line.whole()), label, amount.is_some(), conventions);
        let is_full = price.is_some() && amount.is_some();
        let said = Said::of(label, conventions.vocabulary());
        let is_plain = |kind: &RowKind| !is_full || (*kind == RowKind::Sum && said.is_known());
        let summary = said.kind().filter(is_plain).filter(|_| !figures.is_empty());
        let entries = [quantity, price, amount].map(|it| it.map(|it| it.entry.clone()));
        Self {
            line,
            row: Row::new([name].into_iter().chain(entries).collect()),
            summary,
            is_foreign,
        }
    }

    /// Where its amount ends.
    pub fn right(&self) -> Option<f32> {
        let at = self.row.get(AMOUNT)?.place.bounds;
        let own = self.line.tokens.iter().rfind(|it| {
            at.is_none_or(|at| it.word.bounds.is_some_and(|own| at.has_middle_of(own)))
        });
        own.map(|it| it.at.right)
    }

    /// Takes `750` or `7 50` for an amount whose point OCR has lost, if it ends where others do.
    pub fn restore_point(&mut self, right: f32) {
        let line = self.line;
        let is_flush = |at: &usize| (line.tokens[*at].at.right - right).abs() < line.height();
        let Some(last) = line.whole().rfind(is_flush) else { return };
        let Some(run) = line.runs.iter().find(|run| run.contains(&last) && run.start > 0) else {
            return;
        };
        let Some(read) = line.entry(&(run.start..last + 1)).filter(|it| it.confidence < 1.0) else {
            return;
        };
        let Some(found) = regex!(r"^\p{Sc}?([0-9]{1,3})[ ;'·]?([0-9]{2})$").captures(&read.text)
        else {
            return;
        };
        if self.row.get(AMOUNT).is_none() && self.row.get(NAME).is_some() && !self.is_foreign {
            let amount = Entry::new(
                &format!("{}{}{}", &found[1], line.conventions.decimal_mark(), &found[2]),
                read.place,
                line.conventions,
            );
            self.row.cells[AMOUNT] =
                Some(Entry { confidence: read.confidence.min(GUESSED), ..amount });
            self.row.cells[QUANTITY].take_if(|it| {
                read.text.contains(&it.text)
                    && it
                        .place
                        .bounds
                        .zip(read.place.bounds)
                        .is_some_and(|(own, all)| all.has_middle_of(own))
            });
        }
    }

    pub fn is_item(&self) -> bool {
        let is_plain =
            matches!(self.summary, None | Some(RowKind::Adjustment | RowKind::Statistic));
        is_plain && !self.is_foreign && !self.line.is_furniture && self.row.get(AMOUNT).is_some()
    }
}

/// Whether a word is an amount with cents.
pub(super) fn is_money(word: &str) -> bool {
    let found = figure().captures(word);
    found
        .and_then(|it| it.name("second").or(it.name("first")))
        .is_some_and(|it| ends_in_cents(it.as_str()))
}

fn ends_in_cents(digits: &str) -> bool {
    digits.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2)
}

fn is_times(word: &str) -> bool {
    (word.ends_with(TIMES) && word.len() < 6) || (word.contains(TIMES) && figure().is_match(word))
}

/// Whether a line gives only a quantity and a price, as `2 x 1.20` does.
fn are_factors(line: &TextLine, figures: &[Figure], words: &[usize]) -> bool {
    let [quantity, price] = figures else { return false };
    let is_unit = |at: &usize| *at > quantity.token && line.tokens[*at].text.len() < 6;
    let width = line.tokens[line.tokens.len() - 1].at.right - line.tokens[0].at.left;
    let is_close = line.runs.len() == 1 || (words.is_empty() && width < CLOSE * line.height());
    price.is_money
        && is_close
        && words.len() < 2
        && words.iter().all(is_unit)
        && line.tokens.iter().any(|token| is_times(&token.text))
}

/// Whether a figure is a small whole number that stands apart or starts its line.
fn is_count(line: &TextLine, Figure { token, entry, value, is_money, .. }: &Figure) -> bool {
    let is_apart = line.runs.iter().any(|run| run.start == *token && run.len() <= 2);
    let is_small = entry.text.len() <= MAX_DIGITS && !entry.text.starts_with(['0', '-']);
    !is_money && is_small && (is_apart || (*token == 0 && *value < Decimal::ONE_HUNDRED))
}

/// From the first word to the last, with the sizes and codes that stand close to those.
fn name(line: &TextLine, words: &[usize], figures: &[Figure], taken: &[usize]) -> Option<Entry> {
    let (first, last) = (*words.first()?, *words.last()?);
    let run = |at: usize| line.runs.iter().find(|run| run.contains(&at));
    let is_free = |at: &usize| {
        let text = &line.tokens[*at].text;
        let is_barcode = text.len() > 5 && text.bytes().all(|c| c.is_ascii_digit());
        let is_money = figures.iter().any(|it| (it.first..=it.token).contains(at) && it.is_money);
        let is_sign =
            (text.len() < 3 && is_times(text)) || !line.conventions.currencies(text).is_empty();
        let is_beside = taken.iter().any(|number| number.abs_diff(*at) == 1);
        !(taken.contains(at) || is_barcode || is_money || (is_sign && is_beside))
    };
    let start = (run(first)?.start..first).rev().take_while(is_free).last().unwrap_or(first);
    let end = (last..run(last)?.end).take_while(is_free).last().unwrap_or(last);
    line.entry(&(start..end + 1))
}

fn is_foreign(text: &str, label: &str, has_amount: bool, conventions: &Conventions) -> bool {
    let said = Said::of(label, conventions.vocabulary());
    let is_label = said.is_known() || text.contains(':');
    match has_amount {
        true => (said.is_known() && said.has(&MEASURES)) || (is_label && said.has(&PARTICULARS)),
        false => is_label || said.has(&HEADS) || !conventions.dates(text).is_empty(),
    }
}

fn figures(line: &TextLine, has_cents: bool, conventions: &Conventions) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (token, own) in line.tokens.iter().enumerate() {
        let Some(found) = figure().captures(&own.text) else { continue };
        if own.text.starts_with('(') && !own.text.contains(')') {
            continue;
        }
        let is_negative =
            conventions.numbers(&own.text).first().is_some_and(|it| it.value().is_sign_negative());
        for digits in found.name("first").into_iter().chain(found.name("second")) {
            let digits = digits.as_str().trim_start_matches('-');
            let Some(whole) = line.entry(&(token..token + 1)) else { continue };
            let sign = if is_negative { "-" } else { "" };
            let entry = Entry::new(&format!("{sign}{digits}"), whole.place, conventions);
            let entry = Entry { confidence: whole.confidence, ..entry };
            let is_money = match has_cents {
                true => ends_in_cents(digits),
                false => {
                    token > 0
                        && line
                            .runs
                            .last()
                            .is_some_and(|run| run.len() <= 2 && run.contains(&token))
                        && digits.len() < 9
                }
            };
            let value = entry.number;
            figures.extend(value.map(|value| Figure {
                token,
                first: token,
                entry,
                value,
                is_money,
            }));
        }
    }
    figures
}

/// Joins the likes of `30 000,00`. With a decimal point, `2 150.00` is rather two numbers.
fn with_groups_joined(line: &TextLine, figures: Vec<Figure>) -> Vec<Figure> {
    let mut joined: Vec<Figure> = Vec::new();
    for figure in figures {
        let whole = |last: &Figure| {
            let is_next = last.token + 1 == figure.token
                && line
                    .runs
                    .iter()
                    .any(|run| run.contains(&last.token) && run.contains(&figure.token));
            let is_grouping =
                line.conventions.decimal_mark() == ',' || figure.entry.text.starts_with('0');
            let entry =
                (is_next && is_grouping).then(|| line.entry(&(last.first..figure.token + 1)))??;
            let is_one = line.conventions.numbers(&entry.text).len() == 1;
            let (value, is_money) = (entry.number.filter(|_| is_one)?, figure.is_money);
            Some(Figure { token: figure.token, first: last.first, entry, value, is_money })
        };
        match joined.last_mut().and_then(|last| Some((whole(last)?, last))) {
            Some((whole, last)) => *last = whole,
            None => joined.push(figure),
        }
    }
    joined
}

/// The quantity, the price and the amount among a line's last figures, if some multiply out.
fn triple(figures: &[Figure]) -> Option<[usize; 3]> {
    const REACH: usize = 5;

    let amount = figures.len().checked_sub(1)?;
    let before = |end: usize| (amount.saturating_sub(REACH)..end).rev();
    let pairs = before(amount).flat_map(|second| before(second).map(move |first| (first, second)));
    let mut products = pairs.filter(|(a, b)| {
        !figures[amount].value.is_zero()
            && multiplies(figures[*a].value, figures[*b].value, figures[amount].value)
    });
    let (first, second) = products.next()?;
    let is_count = |at: usize| {
        (
            !figures[at].is_money,
            figures[at].value.is_integer()
                && figures[at].value < figures[first + second - at].value,
        )
    };
    Some(if is_count(second) > is_count(first) {
        [second, first, amount]
    } else {
        [first, second, amount]
    })
}
