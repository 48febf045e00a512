//! What type of document a page says that it is.
//!
//! Most documents name several types: an invoice cites its order, and a reminder its invoice. So
//! each mention is ranked by how much it looks like a title.

use std::ops::Range;

use regex::regex;

use super::{TextCell, View};
use crate::vocabulary::{NameSort, Term, group};

/// A type is named among so many first cells, and in a cell with at most so many other terms.
const HEAD: usize = 60;
const MAX_TERMS: usize = 5;
/// What is no bill has its title above so many amounts. Below them it heads a slip or a section.
const AMOUNTS: usize = 3;
/// Terms and annexes have theirs among so many first cells.
const TOP: usize = 6;
/// Text that is so many times as high as the rest stands out, and so much higher than other text
/// is plainly larger.
const LARGE: f32 = 1.22;
const LARGER: f32 = 1.15;
/// A cell that is so many heights from its neighbour is neither its label nor its value.
const APART: f32 = 10.0;

const BILLS: [&str; 2] = ["invoice", "receipt"];
/// They look like an invoice, and may be titled one too.
const LIKE_INVOICES: [&str; 3] = ["credit_note", "pro_forma", "reminder"];
/// They only go with another document.
const ENCLOSED: [&str; 2] = ["set_of_terms", "annex"];

/// How sure a document's type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Something speaks for another.
    Unsure,
    /// Its labels or its form show it.
    Implied,
    /// It says so.
    Titled,
}

#[derive(Clone)]
pub(crate) struct NamedType {
    /// A key of `[documents]`.
    pub name: String,
    pub certainty: Certainty,
    /// The cell that names it.
    pub cell: Option<usize>,
}

/// How a type is mentioned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// `Order no: 17`.
    Label,
    /// `Order 17`, on a line of its own.
    Numbered,
    /// `Order`, with nothing at it.
    Bare,
    /// Large or bold.
    Prominent,
}

#[derive(Clone, Copy)]
struct Clue<'a> {
    name: &'a str,
    rank: Rank,
    height: f32,
    cell: usize,
}

impl NamedType {
    pub(super) fn of(view: &View) -> Option<Self> {
        let is_till = view.is_scanned_till_roll();
        let (bills, mut others): (Vec<_>, Vec<_>) =
            clues(view).into_iter().partition(|it| BILLS.contains(&it.name));
        // A till calls a sale an order, and prints its offers and its card's agreement.
        others.retain(|it| {
            !is_till
                || (it.rank >= Rank::Bare && !it.is_cited())
                || it.rank == Rank::Prominent && it.name != "order"
        });
        others.retain(|it| !ENCLOSED.contains(&it.name) || (bills.is_empty() && it.cell < TOP));
        // What an annex holds may have a title of its own.
        let annex = others.iter().find(|it| it.name == "annex").copied();
        let (clue, certainty) = match (strongest(bills), annex.or(strongest(others))) {
            (Some(bill), Some(other)) => weigh(bill, other),
            (Some(only), None) if only.rank == Rank::Label => (only, Certainty::Implied),
            (None, Some(only)) if only.rank == Rank::Label => (only, Certainty::Unsure),
            (Some(only), None) | (None, Some(only)) => (only, Certainty::Titled),
            (None, None) => return untitled(view, is_till),
        };
        // A utility calls its bill a statement.
        let is_bill = clue.name == "statement" && says(view, group("billed"));
        let certainty = if is_bill { Certainty::Unsure } else { certainty };
        Some(Self { name: clue.name.into(), certainty, cell: Some(clue.cell) })
    }

    pub fn is_enclosed(&self) -> bool {
        ENCLOSED.contains(&self.name.as_str())
    }
}

impl Clue<'_> {
    /// Whether invoices often cite a document of its type.
    fn is_cited(&self) -> bool {
        !LIKE_INVOICES.contains(&self.name)
    }

    fn outranks(&self, other: &Self) -> bool {
        let are_titles = self.rank == Rank::Prominent && other.rank == Rank::Prominent;
        self.rank > other.rank || (are_titles && self.height > LARGER * other.height)
    }
}

/// Of equal ones, the first.
fn strongest(clues: Vec<Clue<'_>>) -> Option<Clue<'_>> {
    let is_better = |next: &Clue, best: &Clue| {
        next.outranks(best) || (best.is_cited() && !next.is_cited() && !best.outranks(next))
    };
    clues.into_iter().reduce(|best, next| if is_better(&next, &best) { next } else { best })
}

fn weigh<'a>(bill: Clue<'a>, other: Clue<'a>) -> (Clue<'a>, Certainty) {
    let own = if bill.rank == Rank::Label { Certainty::Implied } else { Certainty::Titled };
    match other.rank {
        Rank::Prominent if other.outranks(&bill) => (other, Certainty::Titled),
        Rank::Bare if other.is_cited() && other.outranks(&bill) => (other, Certainty::Unsure),
        _ if other.is_cited() => (bill, own),
        _ if other.outranks(&bill) => (other, Certainty::Titled),
        // `Pro forma` may be a stamp or a line under `Invoice`.
        Rank::Bare | Rank::Prominent if other.name == "pro_forma" || !bill.outranks(&other) => {
            (other, Certainty::Titled)
        }
        Rank::Label | Rank::Numbered if bill.outranks(&other) => (bill, own),
        _ => (other, Certainty::Unsure),
    }
}

fn untitled(view: &View, is_till: bool) -> Option<NamedType> {
    let has_balance =
        |end| view.cells.iter().any(|it| it.meaning().has(end) && it.meaning().has("balance"));
    let (name, certainty) = match () {
        _ if has_balance("opening") && has_balance("closing") => ("statement", Certainty::Implied),
        _ if is_till || (says(view, &["total"]) && says(view, group("payments"))) => {
            ("receipt", Certainty::Implied)
        }
        _ => return None,
    };
    let has_money = view.cells.iter().any(TextCell::has_money) || says(view, &["total"]);
    has_money.then(|| NamedType { name: name.into(), certainty, cell: None })
}

/// Whether a short cell has any of these concepts.
fn says(view: &View, concepts: &[&str]) -> bool {
    let labels = view.cells.iter().filter(|it| it.words.len() <= MAX_TERMS);
    labels.map(TextCell::meaning).any(|it| it.has_any(concepts))
}

fn clues<'a>(view: &View<'a>) -> Vec<Clue<'a>> {
    let (mut clues, mut amounts) = (Vec::new(), 0);
    let first_page = view.cells.iter().take_while(|cell| cell.page == view.cells[0].page);
    for (at, cell) in first_page.enumerate().take(HEAD) {
        let mut named = view.vocabulary().document_types(&cell.text);
        if named.is_empty() {
            named.extend(bill_by_label(cell));
        }
        named.retain(|(_, name)| amounts < AMOUNTS || BILLS.contains(name));
        named.retain(|(range, name)| *name != "annex" || heads_annex(&cell.text, range));
        for (index, (range, name)) in named.into_iter().enumerate() {
            // As in `Reminder for invoice 17`.
            let is_cited = index > 0 && cell.text[range.end..].contains(char::is_numeric);
            let rank = if name == "annex" { Some(Rank::Bare) } else { rank(view, at, range) };
            let rank = rank.map(|it| if is_cited { Rank::Label } else { it });
            clues.extend(rank.map(|rank| Clue { name, rank, height: cell.frame.height, cell: at }));
        }
        amounts += usize::from(amounts < AMOUNTS && cell.has_money());
    }
    clues
}

/// `Exhibit 10.1` is how a filing numbers a whole contract, and `Exhibit A` a part of one.
fn heads_annex(text: &str, word: &Range<usize>) -> bool {
    let designator = regex!(r#"^[ "“]*(?:(?:[A-Z]|[IVX]{1,4}|[0-9])(?:[ "”:–-]|\.? *$)|$)"#);
    word.start == 0 && designator.is_match(&text[word.end..])
}

/// The labels also know compounds, such as `Hotelrechnung` and `Rechnungsnummer`.
fn bill_by_label(cell: &TextCell) -> Option<(Range<usize>, &'static str)> {
    if !cell.meaning().has_any(&BILLS) {
        return None;
    }
    let mut terms = cell.vocabulary().terms(&cell.text).into_iter();
    terms.find_map(|(range, term)| Some((range, term.concept().filter(|it| BILLS.contains(it))?)))
}

/// `None` if these bytes of a cell are only words of a sentence, a name or another label.
fn rank(view: &View, at: usize, title: Range<usize>) -> Option<Rank> {
    let cell = &view.cells[at];
    let (before, after) = (&cell.text[..title.start], &cell.text[title.end..]);
    let label_end = after.find(|it: char| it.is_numeric() || it == ':').unwrap_or(after.len());
    let (lead, own, rest) =
        (view.meaning(before), view.meaning(&cell.text[title]), view.meaning(&after[..label_end]));
    let label = own.and(&rest);
    let is_prose = lead.0.len() + rest.0.len() > MAX_TERMS || cell.words.len() > 2 * MAX_TERMS;
    if is_prose || cell.has_mark(NameSort::Legal) && lead.is_empty() {
        return None;
    }
    let is_near = |left: usize, right: usize| view.gap(left, right) < APART;
    let right = cell.right.filter(|it| is_near(at, *it)).map(|it| &view.cells[it]);
    let is_value = |it: &TextCell| it.words.len() < 3 && it.text.contains(char::is_numeric);
    let is_in_row = right.is_some() || cell.left.is_some_and(|it| is_near(it, at));
    let is_numbered = after.contains(char::is_numeric);
    let is_label = cell.text.ends_with(':') || (!is_numbered && label.has_any(group("generic")));
    // The letters of `Q-17` are no word.
    let is_word = |term: &Term| !matches!(term, Term::Word(it) if it.len() < 4 && is_numbered);
    let is_plain = !rest.without(group("numbering")).0.iter().any(is_word);
    let is_alone = lead.without(group("numbering")).is_empty() && is_plain;
    let labels_other = label.without(group("numbering")).has_any(group("generic"));

    let is_bold =
        cell.words.iter().all(|(_, word)| word.bold) && !is_in_row && !after.contains(':');
    Some(match () {
        _ if labels_other && !label.has("date") => return None,
        _ if is_label || labels_other => Rank::Label,
        _ if cell.frame.height > LARGE * view.text_height || (is_bold && is_plain) => {
            Rank::Prominent
        }
        _ if !is_alone => return (is_numbered && is_plain).then_some(Rank::Label),
        _ if is_in_row && right.is_some_and(is_value) || after.contains(':') => Rank::Label,
        _ if is_numbered => Rank::Numbered,
        _ if is_in_row && view.line_below(at).is_some_and(|it| is_value(&view.cells[it])) => {
            Rank::Label
        }
        _ => Rank::Bare,
    })
}
