//! Finds a value's labels: before it, to its left, above it, or over its block.

use regex::regex;

use crate::{
    view::{CellSlice, TextCell, View},
    vocabulary::{Meaning, NameSort, Term, group, parties},
};

// How far a label is to be believed, by where it stands.
const BESIDE: f32 = 1.0;
const ABOVE: f32 = 0.92;
/// With other values between.
const FARTHER: f32 = 0.85;
/// The end of a sentence, or the unit after a number.
const IN_PROSE: f32 = 0.72;
/// When something else is more likely the label, or the label is more likely another value's.
const DOUBTFUL: f32 = 0.5;
/// What is left of an invoice's label on a credit note.
const CITED: f32 = 0.55;

/// Above a value, a label is at most this many heights away, and has at most this many words.
const MAX_PITCH: f32 = 3.2;
const MAX_WORDS: usize = 8;
/// So many heights are most of a page's width.
const ACROSS: f32 = 36.0;
/// The widest space inside a label, in heights.
const SPREAD: f32 = 2.5;
/// The most bytes of a label before a value.
const MAX_BYTES: usize = 100;
/// A value that is this many heights from a label's colon answers it.
const NEAR: f32 = 8.0;
/// The most cells between a value and its label, the head of its column or that of its block.
const REACH: usize = 7;
/// In bytes.
const SCRAP: usize = 2;
/// The terms at the end of a sentence that may be a label by themselves.
const TAIL: usize = 3;

/// One thing that may be a value's label.
#[derive(Clone)]
pub(crate) struct Label {
    pub meaning: Meaning,
    pub weight: f32,
}

/// All the possible labels of a value.
#[derive(Clone, Default)]
pub(crate) struct Labels {
    pub all: Vec<Label>,
    /// What the heads of its block and its column say.
    pub context: Meaning,
    /// What that of its column says.
    pub column: Meaning,
}

impl Labels {
    pub fn of(view: &View, piece: &CellSlice) -> Self {
        let mut labels = Self::printed(view, piece);
        // On a credit note, `Invoice` labels the one that it cites.
        for label in labels.all.iter_mut().filter(|_| view.is_of_type("credit_note")) {
            if label.meaning.has("credit") && !label.meaning.has("balance") {
                label.meaning = label
                    .meaning
                    .without(&["credit", "note"])
                    .and(&Meaning::of_concepts(&["invoice"]));
            } else if label.meaning.has("invoice") && !label.meaning.has_any(&["total", "amount"]) {
                label.weight *= CITED;
            }
        }
        labels
    }

    fn printed(view: &View, piece: &CellSlice) -> Self {
        let mut labels = Self::default();
        let cell = &view.cells[piece.cell];
        let is_inline = labels.add_before(view, &cell.text[..piece.range.start], BESIDE);
        // As in `Deposit: one month (950.00)`.
        if let Some((label, _)) =
            cell.text[..piece.range.start].strip_suffix('(').and_then(|it| it.rsplit_once(':'))
        {
            labels.add_before(view, label, FARTHER);
        }
        if let Some(caption) = cell.caption {
            labels.add(view.cells[caption].meaning().clone(), ABOVE);
            return labels;
        }
        let left = if is_inline { None } else { labels.add_left(view, piece.cell) };
        let is_labelled = is_inline || left.is_some_and(|left| view.cells[left].is_label());
        labels.qualify_by_left(view, piece);
        match left {
            Some(left) => labels.add_spread(view, left, &view.cells[left].text),
            None if is_inline => {
                labels.add_spread(view, piece.cell, &cell.text[..piece.range.start])
            }
            None => {}
        }
        labels.add_above(view, piece.cell, is_labelled);
        if let Some(heading) = heading(view, left.filter(|_| is_labelled).unwrap_or(piece.cell)) {
            labels.context = labels.context.and(&label_part(&view.cells[heading]));
        }
        labels
    }

    /// Adds the unit or noun after a number, as in `3 nights`.
    pub fn add_after(&mut self, view: &View, piece: &CellSlice) {
        let after = &view.cells[piece.cell].text[piece.range.end..];
        let word = after.split_whitespace().next().filter(|word| !word.ends_with(':'));
        self.add(view.meaning(word.unwrap_or_default()), IN_PROSE);
    }

    /// Adds the role after a name or under it, as in `Alder Quay, Inc., as Borrower`.
    pub fn add_role(&mut self, view: &View, piece: &CellSlice) {
        let after = view.cells[piece.cell].text[piece.range.end..].trim_start_matches([',', ' ']);
        let below = view.cells[piece.cell].below.filter(|_| after.is_empty());
        if let Some(role) = role(view, below.map_or(after, |it| &view.cells[it].text)) {
            self.add(view.meaning(role), BESIDE);
        }
    }

    pub fn add(&mut self, meaning: Meaning, weight: f32) {
        if !meaning.is_empty() {
            self.all.push(Label { meaning, weight });
        }
    }

    /// Adds to each label a concept that the value's position implies.
    pub fn qualify(&mut self, concept: &'static str) {
        let implied = Meaning(vec![Term::Concept(concept)]);
        self.all.iter_mut().for_each(|label| label.meaning = label.meaning.and(&implied));
    }

    /// Whether a trusted label has any of these concepts.
    pub fn has_any(&self, concepts: &[&str]) -> bool {
        self.all.iter().any(|label| label.weight > IN_PROSE && label.meaning.has_any(concepts))
    }

    /// Whether a trusted label has a concept that says more than a kind of value.
    pub fn is_understood(&self) -> bool {
        let says = |term: &Term| term.concept().is_some() && !term.is_among(group("generic"));
        self.all.iter().any(|label| label.weight > IN_PROSE && label.meaning.0.iter().any(says))
    }

    /// Whether a trusted label has a word that the vocabulary lacks.
    pub fn has_unknown(&self) -> bool {
        self.all.iter().any(|label| label.weight > IN_PROSE && !label.meaning.is_known())
    }

    /// In `Order | No. 58 of 2 May`, the label to the left says whose date it is.
    fn qualify_by_left(&mut self, view: &View, piece: &CellSlice) {
        let cell = &view.cells[piece.cell];
        let is_vague =
            |it: &Label| it.meaning.without(group("generic")).without(group("weak")).is_empty();
        let is_inner =
            cell.text[..piece.range.start].contains(char::is_numeric) && !cell.text.contains(':');
        if let Some(left) = cell.left.map(|at| &view.cells[at])
            && is_inner
            && left.is_label()
            && left.meaning().has_any(group("documents"))
            && self.all.iter().all(is_vague)
        {
            self.all.iter_mut().for_each(|it| it.meaning = left.meaning().and(&it.meaning));
        }
    }

    /// Adds the label at the end of some text, and says whether there is one.
    fn add_before(&mut self, view: &View, text: &str, weight: f32) -> bool {
        let text = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_BYTES))..];
        // The likes of `(3 items)` only explain the label.
        let text = &*regex!(r"\([0-9]+ [^()0-9]+\)").replace_all(text, "");
        let near = view.meaning(last_clause(text));
        let (meaning, weight) = match near.without(group("weak")).is_empty() {
            // As in `Invoice 17 of` and `Total 2 x`.
            true if last_clause(text).len() < text.trim_end_matches([':', ' ']).len() => {
                self.add(near, weight);
                let words = text.split(' ').filter(|word| !word.contains(char::is_numeric));
                (view.meaning(&words.collect::<Vec<_>>().join(" ")), weight * FARTHER)
            }
            _ => (near, weight),
        };
        if meaning.0.len() > TAIL {
            let tail = |terms| Meaning(meaning.0[meaning.0.len() - terms..].to_vec());
            (2..=TAIL).for_each(|terms| self.add(tail(terms), weight * IN_PROSE));
            if text.split(' ').filter(|word| word.starts_with(char::is_lowercase)).count() > TAIL {
                self.add(tail(1), weight * IN_PROSE * FARTHER);
            }
        }
        let is_label = !meaning.is_empty() && !is_scrap(last_clause(text), &meaning);
        self.add(meaning, weight);
        is_label
    }

    /// Adds the nearest words to the left, and gives their cell.
    fn add_left(&mut self, view: &View, cell: usize) -> Option<usize> {
        let mut weight = BESIDE;
        for at in view.walk(cell, |cell| cell.left).take(REACH) {
            let left = &view.cells[at];
            if left.meaning().without(&["measure"]).is_empty() && !left.is_label() {
                let is_value = left.text.contains(char::is_numeric) && !left.text.ends_with('%');
                weight = if is_value { weight.min(FARTHER) * 0.98 } else { weight };
                continue;
            }
            if is_scrap(&left.text, left.meaning()) {
                self.add(left.meaning().clone(), weight);
                continue;
            }
            if left.has_mark(NameSort::Street) && left.text.contains(char::is_numeric) {
                return None;
            }
            let own_value = left.text.rsplit_once(':').map_or("", |(_, value)| value);
            let has_value = own_value.contains(char::is_numeric)
                || !is_scrap(own_value, &view.meaning(own_value));
            // In a row of labels, the one to the left is another value's.
            let is_in_row = view.cells[cell].is_label() && !left.text.ends_with(':');
            weight *=
                if has_value && !own_value.ends_with('%') || is_in_row { DOUBTFUL } else { 1.0 };
            // Numbers are set flush right, but words across the page belong to another block.
            let is_across =
                view.gap(at, cell) > ACROSS && !view.cells[cell].text.contains(char::is_numeric);
            weight *= if is_across && !left.text.ends_with(':') { DOUBTFUL } else { 1.0 };
            self.add(left.meaning().clone(), weight);
            self.add_before(view, &left.text, weight * 0.95);
            return Some(at);
        }
        None
    }

    /// Adds a label with the word before its cell, since a wide font may have parted them.
    fn add_spread(&mut self, view: &View, cell: usize, label: &str) {
        let is_start =
            |left: &usize| view.gap(*left, cell) < SPREAD && view.cells[*left].words.len() == 1;
        if let Some(start) = view.cells[cell].left.filter(is_start).map(|left| &view.cells[left])
            && start.is_label()
            && label.len() < MAX_BYTES
        {
            self.add(view.meaning(&format!("{} {label}", start.text)), IN_PROSE);
        }
    }

    fn add_above(&mut self, view: &View, cell: usize, is_labelled: bool) {
        let has_words = |at: &usize| !view.cells[*at].meaning().is_empty();
        let Some(at) = view.walk(cell, |cell| cell.above).take(REACH).find(has_words) else {
            return;
        };
        let above = &view.cells[at];
        let is_caption = view.captioned(at).is_some() || role(view, &above.text).is_some();
        if is_caption
            || above.words.len() > MAX_WORDS
            || above.text.trim_end_matches(':').contains(':')
        {
            return;
        }
        let is_next = view.cells[cell].above == Some(at) && view.pitch(at, cell) <= MAX_PITCH;
        let names_tax = above.meaning().has("tax") && !above.text.contains(char::is_numeric);
        let heads_column = above.left.or(above.right).is_some() && (above.is_label() || names_tax);
        if heads_column {
            (self.context, self.column) = (above.meaning().clone(), above.meaning().clone());
        }
        if !is_next {
            return;
        }
        let is_value = |right: usize| !view.cells[right].is_label() && view.gap(at, right) < NEAR;
        let is_answered = above.text.ends_with(':') && above.right.is_some_and(is_value);
        let has_digits = above.text.contains(char::is_numeric) && !above.text.contains('%');
        let is_name =
            above.has_mark(NameSort::Legal) && !above.is_label() && !above.text.ends_with(':');
        let is_doubtful =
            is_labelled || is_answered || has_digits || is_name || heads_items(view, at);
        self.add(above.meaning().clone(), if is_doubtful { DOUBTFUL } else { ABOVE });
    }
}

/// The `Borrower` of a text that starts `as Borrower,`.
fn role<'a>(view: &View, text: &'a str) -> Option<&'a str> {
    let (word, rest) = text.split_once(' ')?;
    let is_role =
        word.starts_with(char::is_lowercase) && view.vocabulary().has(|it| &it.prose.roles, word);
    rest.split([',', ';', '(']).next().filter(|_| is_role)
}

/// Whether some text is no more than a few unknown letters, such as a misread currency or a tax code.
fn is_scrap(text: &str, meaning: &Meaning) -> bool {
    meaning.is_empty() || (text.trim().len() <= SCRAP && !meaning.is_known())
}

/// The words after the last value or sentence in a text.
fn last_clause(text: &str) -> &str {
    let text = text.trim_end_matches([':', ' ']);
    let ends_clause = |word: &str| {
        let word = word.trim_end();
        let is_sentence = word.len() > 6 && word.ends_with('.') && !word.ends_with("..");
        let is_value = word.contains(char::is_numeric) && !word.contains('%');
        is_sentence || is_value || word.ends_with([':', ';']) || word == "-"
    };
    let mut words = text.split_inclusive(' ').rev().peekable();
    // The last word may be an abbreviation, or have a digit that OCR took a letter for.
    let last = words.next_if(|word| {
        word.chars().filter(|c| c.is_alphabetic()).count() * 3 > word.len() * 2
            || !word.contains(char::is_numeric)
    });
    let length: usize =
        last.into_iter().chain(words.take_while(|it| !ends_clause(it))).map(str::len).sum();
    &text[text.len() - length..]
}

/// Whether a cell is the head of a column of items, whose first row is no value of the document.
fn heads_items(view: &View, cell: usize) -> bool {
    let row =
        view.walk(cell, |it| it.left).take(REACH).chain(view.walk(cell, |it| it.right).take(REACH));
    row.map(|at| &view.cells[at]).any(|it| it.is_label() && it.meaning().has_any(group("columns")))
}

/// What a cell says before its colon, or else as a whole.
pub(crate) fn label_part(cell: &TextCell) -> Meaning {
    cell.text
        .split_once(':')
        .map_or_else(|| cell.meaning().clone(), |(label, _)| Meaning::of(label, cell.vocabulary()))
}

/// The cell that names the block in which this one stands, such as `Bill to` or `Departure`.
pub(crate) fn heading(view: &View, cell: usize) -> Option<usize> {
    let mut lower = cell;
    for at in view.walk(cell, |cell| cell.above).take(REACH) {
        if view.pitch(at, lower) > MAX_PITCH {
            break;
        }
        let left = view.cells[at].left.filter(|left| view.cells[*left].below != Some(cell));
        let beside =
            left.filter(|left| names_party(&view.cells[*left]) && view.cells[*left].is_label());
        if let Some(heading) = Some(at).filter(|at| names_party(&view.cells[*at])).or(beside) {
            return Some(heading);
        }
        // The first line of a block heads it, if it has no value of its own.
        if view.line_above(at).is_none() {
            let top = &view.cells[at];
            let is_alone = top.right.is_none_or(|right| view.cells[right].is_label());
            if is_alone && top.is_label() {
                return Some(at);
            }
            break;
        }
        lower = at;
    }
    None
}

/// Whether a cell starts with the likes of `Customer:` or `Bill to address`.
pub(crate) fn names_party(cell: &TextCell) -> bool {
    let rest = label_part(cell).without(group("in headings"));
    !rest.is_empty()
        && rest.without(parties()).without(&["from", "to"]).is_empty()
        && (cell.text.contains(':') || !cell.has_mark(NameSort::Legal))
}
