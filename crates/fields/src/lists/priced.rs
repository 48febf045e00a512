//! The lines of a receipt: a name and an amount, and perhaps a quantity beside, above or below.
//!
//! Their columns are seldom straight, so arithmetic tells their numbers apart.

use std::{ops::Range, sync::LazyLock};

use medialens_document::printed;
use regex::Regex;

use super::{
    content::{Summary, is_adjustment, multiplies},
    lines::Line,
    table::{Entry, Row, Table},
};
use crate::{
    regex,
    view::Conventions,
    vocabulary::{Meaning, group},
};

/// A word that is a number, with the sign of a product or a currency before it and a mark after.
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)^(?:[xX×*@]|-?\(?(?:RM|Rp|\p{Sc})?)
        (?<first>-?[0-9]+(?:[.,][0-9]+)*)(?:[xX×*@]\p{Sc}?(?<second>[0-9]+(?:[.,][0-9]+)*))?
        (?<after>[)-]?(?:[xX×*@\#]|\p{Sc}|[A-Z]{1,2}|kg|/[a-zA-Z]{1,3})?)$",
    )
});

/// The heads that these tables are given, which the vocabulary knows.
const HEADS: [&str; 4] = ["description", "quantity", "unit price", "amount"];
const NAME: usize = 0;
const QUANTITY: usize = 1;
const PRICE: usize = 2;
const AMOUNT: usize = 3;
/// Items are at most so many lines apart, and so many lines after the last are searched for sums.
const MAX_APART: usize = 5;
const SUM_LINES: usize = 12;
/// A whole number with more digits is a code, and no quantity.
const MAX_DIGITS: usize = 3;

struct Figure {
    token: usize,
    entry: Entry,
    value: f64,
    is_money: bool,
}

/// One line, taken apart.
struct Parsed<'a> {
    line: &'a Line<'a>,
    /// Its name, quantity, price and amount.
    row: Row,
    summary: Option<Summary>,
    /// Whether it is a header, or says something about the sale as a whole.
    is_foreign: bool,
}

/// Each stretch of priced lines, up to its sums.
pub(super) fn tables(lines: &[Line], conventions: Conventions) -> Vec<Table> {
    let is_money = |text: &str| {
        let cents = text.trim_end_matches(|c: char| !c.is_ascii_digit()).rsplit_once(['.', ',']);
        cents.is_some_and(|(_, cents)| cents.len() == 2) && FIGURE.is_match(text)
    };
    let has_cents = lines.iter().flat_map(|line| &line.tokens).any(|token| is_money(token.text));
    let parsed = Vec::from_iter(lines.iter().map(|line| Parsed::new(line, has_cents, conventions)));
    let (mut tables, mut at) = (Vec::new(), 0);
    while let Some(first) = (at..parsed.len()).find(|at| parsed[*at].is_item()) {
        let mut last = first;
        for (next, own) in parsed.iter().enumerate().skip(first + 1) {
            let is_apart = next - last
                > MAX_APART * (1 + 2 * usize::from(own.line.page > parsed[last].line.page));
            if is_apart || own.summary.is_some_and(|it| it != Summary::Carried) {
                break;
            }
            last = if own.is_item() { next } else { last };
        }
        let heads = HEADS.map(String::from).into();
        let rows = rows(&parsed, first..last + 1, conventions);
        let mut table = Table { heads, rows, is_inferred: true, ..Table::default() };
        let after = &parsed[last + 1..parsed.len().min(last + 1 + SUM_LINES)];
        for own in after.iter().filter(|own| own.summary.is_some()) {
            table.note_sums(&own.line.text(&own.line.all()), conventions);
        }
        let is_extra =
            |own: &&Parsed| own.row[NAME].as_ref().is_some_and(|it| is_adjustment(&it.text));
        let extras = after.iter().filter(|own| own.is_item()).filter(is_extra);
        table.adjustments.extend(extras.map(|own| own.row.clone()));
        // What is priced after the sums is payments and taxes.
        let is_summed = !table.sums.is_empty();
        tables.extend((!table.rows.is_empty()).then_some(table));
        if is_summed {
            break;
        }
        at = last + 1;
    }
    tables
}

fn rows(parsed: &[Parsed], items: Range<usize>, conventions: Conventions) -> Vec<Row> {
    let name = |at: Option<usize>| {
        let own = parsed.get(at?).filter(|own| own.row[AMOUNT].is_none() && !own.is_foreign)?;
        own.row[NAME].clone().filter(|_| own.summary.is_none())
    };
    let leads = name(items.start.checked_sub(1)).is_some();
    let number = |row: &Row, at: usize| row[at].as_ref()?.number(conventions);
    let mut rows: Vec<Row> = Vec::new();
    for at in items.filter(|at| parsed[*at].is_item()) {
        let mut row = parsed[at].row.clone();
        let (above, below) = (at.checked_sub(1), Some(at + 1));
        if row[NAME].is_none() {
            let from = if leads { [above, below] } else { [below, above] };
            let from = from.into_iter().find(|at| name(*at).is_some()).flatten();
            row[NAME] = name(from);
            let quantity = from.and_then(|from| parsed[from].row[QUANTITY].clone());
            row[QUANTITY] = row[QUANTITY].take().or(quantity);
        }
        let is_product = |other: &&Parsed| {
            let factors = number(&other.row, QUANTITY).zip(number(&other.row, PRICE));
            let product = factors.zip(number(&row, AMOUNT));
            other.row[AMOUNT].is_none()
                && product.is_some_and(|((a, b), all)| multiplies(a, b, all))
        };
        let mut near = [below, above].into_iter().filter_map(|at| parsed.get(at?));
        if let Some(other) = near.find(is_product).filter(|_| row[PRICE].is_none()) {
            row[QUANTITY..=PRICE].clone_from_slice(&other.row[QUANTITY..=PRICE]);
        }
        rows.extend(row[NAME].is_some().then_some(row));
    }
    rows
}

impl<'a> Parsed<'a> {
    fn new(line: &'a Line, has_cents: bool, conventions: Conventions) -> Self {
        let mut figures = figures(line, has_cents, conventions);
        let is_word = |at: &usize| {
            let letters = line.tokens[*at].text.chars().filter(|c| c.is_alphabetic());
            letters.map(char::len_utf8).sum::<usize>() > 2
                && figures.iter().all(|it| it.token != *at)
        };
        // What follows the last amount is a mark of its tax, a currency or a unit.
        let last = figures.iter().rfind(|it| it.is_money).map(|it| it.token);
        let is_mark = |at: usize| line.tokens[at].text.chars().count() <= 3;
        let last = last
            .filter(|at| line.tokens.len() - at <= 3 && (at + 1..line.tokens.len()).all(is_mark));
        let words = Vec::from_iter((0..last.unwrap_or(line.tokens.len())).filter(is_word));
        figures.retain(|it| last.is_none_or(|last| it.token <= last));

        let is_sign = |text: &str| {
            text.ends_with(['x', 'X', '×', '*', '@']) && text.len() < 6
                || text.starts_with(['@', '×'])
                || text.contains(['x', '*', '×']) && FIGURE.is_match(text)
        };
        let is_product = line.tokens.iter().any(|token| is_sign(token.text));
        let triple = triple(&figures).filter(|_| last.is_some());
        let (quantity, price, amount) = match (triple, &figures[..]) {
            (Some([quantity, price, amount]), _) => (Some(quantity), Some(price), Some(amount)),
            (_, [a, b])
                if is_product
                    && b.is_money
                    && words.iter().all(|at| *at > a.token && line.tokens[*at].text.len() < 6)
                    && words.len() < 2
                    && b.token - a.token <= 3
                    && (line.runs.len() == 1
                        || words.is_empty()
                            && line.span(&line.all()).width() < 9.0 * line.height) =>
            {
                (Some(0), Some(1), None)
            }
            _ => {
                let is_count = |it: &Figure| {
                    let is_alone =
                        line.runs.iter().any(|run| run.start == it.token && run.len() <= 2);
                    !it.is_money
                        && it.entry.text.len() <= MAX_DIGITS
                        && it.value > 0.0
                        && (is_alone || (it.token == 0 && it.value < 100.0))
                        && !it.entry.text.starts_with('0')
                };
                let amount = last.map(|_| figures.len() - 1);
                (figures.iter().rposition(is_count).filter(|at| Some(*at) != amount), None, amount)
            }
        };
        let taken = Vec::from_iter(
            [quantity, price, amount].into_iter().flatten().map(|at| figures[at].token),
        );
        let name = words.first().zip(words.last()).map(|(first, last)| {
            let run = |at: &usize| {
                line.runs.iter().find(|run| run.contains(at)).cloned().unwrap_or_default()
            };
            let is_free = |at: &usize| {
                let text = line.tokens[*at].text;
                let is_code = text.len() > 5 && text.bytes().all(|c| c.is_ascii_digit());
                let is_money = figures.iter().any(|it| it.token == *at && it.is_money);
                let is_edge = taken.contains(&(at + 1))
                    || at.checked_sub(1).is_some_and(|at| taken.contains(&at));
                !taken.contains(at)
                    && !is_code
                    && !is_money
                    && !(is_edge
                        && (text.len() < 3 && is_sign(text)
                            || !printed::currencies(text).is_empty()))
            };
            let start =
                (run(first).start..*first).rev().take_while(is_free).last().unwrap_or(*first);
            let end = (*last..run(last).end).take_while(is_free).last().unwrap_or(*last);
            line.entry(&(start..end + 1))
        });

        let text = line.text(&line.all());
        let label = name.as_ref().map_or("", |name| name.text.as_str());
        let said = Meaning::of(label);
        let is_foreign = (said.is_known() && (amount.is_none() || said.has_any(group("measures"))))
            || (amount.is_none()
                && (text.contains(':')
                    || said.has_any(group("columns"))
                    || !printed::dates(&text).is_empty()))
            || said.has_any(&["phone", "fax", "registration", "cashier", "time", "invoice"])
                && (said.is_known() || text.contains(':'));
        let summary =
            Summary::of(label, price.is_some() && amount.is_some()).filter(|_| !figures.is_empty());
        let entry = |at: Option<usize>| Some(figures[at?].entry.clone());
        Self {
            line,
            row: vec![name, entry(quantity), entry(price), entry(amount)],
            summary,
            is_foreign,
        }
    }

    fn is_item(&self) -> bool {
        self.row[AMOUNT].is_some()
            && self.summary.is_none()
            && !self.is_foreign
            && !self.line.is_furniture
    }
}

fn figures(line: &Line, has_cents: bool, conventions: Conventions) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (token, own) in line.tokens.iter().enumerate() {
        let Some(found) = FIGURE.captures(own.text) else { continue };
        let is_negative = own.text.starts_with(['-', '(']) || found["after"].starts_with('-');
        for digits in found.name("first").into_iter().chain(found.name("second")) {
            let digits = digits.as_str().trim_start_matches('-');
            let Entry { place, confidence, .. } = line.entry(&(token..token + 1));
            let sign = if is_negative { "-" } else { "" };
            let entry = Entry::new(format!("{sign}{digits}"), place, confidence);
            let is_money = match has_cents {
                true => digits.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() == 2),
                false => {
                    token > 0
                        && line
                            .runs
                            .last()
                            .is_some_and(|run| run.len() <= 2 && run.contains(&token))
                        && digits.len() < 9
                }
            };
            let value = entry.number(conventions);
            figures.extend(value.map(|value| Figure { token, entry, value, is_money }));
        }
    }
    figures
}

/// The quantity, the price and the amount among a line's last figures, if some multiply out.
fn triple(figures: &[Figure]) -> Option<[usize; 3]> {
    const REACH: usize = 5;

    let amount = figures.len().checked_sub(1)?;
    let before = |end: usize| (amount.saturating_sub(REACH)..end).rev();
    let pairs = before(amount).flat_map(|second| before(second).map(move |first| (first, second)));
    let mut products = pairs.filter(|(a, b)| {
        figures[amount].value != 0.0
            && multiplies(figures[*a].value, figures[*b].value, figures[amount].value)
    });
    let (first, second) = products.next()?;
    let is_count = |at: usize| {
        (
            !figures[at].is_money,
            figures[at].value.fract() == 0.0
                && figures[at].value < figures[first + second - at].value,
        )
    };
    Some(if is_count(second) > is_count(first) {
        [second, first, amount]
    } else {
        [first, second, amount]
    })
}
