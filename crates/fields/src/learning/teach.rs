//! From a document and its right values to its lessons.

use std::{collections::HashSet, rc::Rc};

use medialens_document::{
    Document,
    printed::{Conventions, Settings},
};
use medialens_language::script::are_alike;
use serde_json::Value;

use super::{
    Layout, Lesson, Replacement, Spot, Teacher,
    ballot::text_of,
    occurrences::{self, has_pattern},
    print::{Print, key},
};
use crate::{
    Answer, Chooser, Field, Form, TYPE_FIELD, are_equal,
    candidate::{Candidate, LABELLED},
    document_type,
    extraction::main_part,
    kinds::{AddressPart, Kind},
    labels::Labels,
    lists::Lists,
    mentions::Mention,
    roles::Proposer,
    scoring::Signal,
    view::{CellSlice, View},
    vocabulary::bare,
};

/// The most places of one value that are kept, and the most of its rivals'.
const SPOTS: usize = 4;
const REJECTED: usize = 2;
/// The most ticks of which any may be the field's.
const TICKS: usize = 2;
/// With so many other cells of figures on its line, a value is in a table's row, and may be the
/// field's only by chance.
const ROW_FIGURES: usize = 3;
/// In bytes, the most that is looked for on the page.
const MAX_TEXT: usize = 2_000;

/// A document's layout, and a lesson for each field that `right` has a value for by its pointer.
pub fn teach(
    document: &Document,
    schema: &Value,
    settings: &Settings,
    chooser: Chooser,
    teacher: Teacher,
    right: &dyn Fn(&str) -> Option<Value>,
) -> Option<(Layout, Vec<(String, Lesson)>)> {
    let document = &*main_part(document);
    let conventions = Conventions::of(document, settings);
    let (form, view) = (Form::of(schema, &conventions)?, View::new(document, &conventions));
    let (print, lists) = (Print::new(&view), Lists::new(document, &view, None, Chooser::default()));
    let answers = chooser.answer_in(&form, document, &view)?;
    let mut proposer = Proposer::new(&view, chooser.weights);
    let cases = form.fields().into_iter().zip(&answers).filter_map(|(field, answer)| {
        Some(Case::new(
            field,
            right(&field.pointer)?,
            answer,
            &print,
            proposer.mentions(field.kind),
        ))
    });
    let cases = Vec::from_iter(cases);

    let values = cases
        .iter()
        .filter(|it| it.field.kind != Kind::Currency)
        .flat_map(|it| it.places.iter().flatten());
    // An address goes where its name goes, and that may be to the other party's place.
    let addresses = proposer.mentions(Kind::Address(AddressPart::Whole));
    let values =
        values.chain(addresses.iter().filter(|it| it.is_usual()).flat_map(|it| &it.pieces));
    let values = HashSet::<usize>::from_iter(values.flat_map(|it| print.within(it)));
    let may_be_fixed = |at: usize| {
        let (slice, cell) = (&print.tokens[at].slice, &view.cells[print.tokens[at].slice.cell]);
        // A block of labels and values may look like a table's rows.
        let is_label = cell.is_label()
            || cell.meaning().is_known()
            || cell.colons().any(|colon| colon >= slice.range.end);
        !values.contains(&at)
            && (is_label || !lists.has_item_at(view.place(std::slice::from_ref(slice))))
    };
    let lesson = |case: &Case| {
        let mut lesson = match () {
            _ if case.field.is_list() => {
                Lesson { list: lists.teach(case.field, &case.value), ..Lesson::default() }
            }
            _ if case.field.pointer == TYPE_FIELD => {
                case.as_constant(document_type::title_key(&view))
            }
            _ => case.lesson(&may_be_fixed),
        };
        // A model's word counts only for what is on the page.
        if teacher == Teacher::Model {
            (lesson.spelling, lesson.constant) = (None, None);
        }
        (lesson != Lesson::default()).then(|| (case.field.pointer.clone(), lesson))
    };
    Some((Layout::abridged(&print, may_be_fixed), cases.iter().filter_map(lesson).collect()))
}

/// One field, with its right value and the scorer's own.
struct Case<'a> {
    field: &'a Field,
    value: Value,
    answer: &'a Answer,
    print: &'a Print<'a>,
    mentions: Rc<[Mention]>,
    /// The pieces of each occurrence of the value that may be the field.
    places: Vec<Vec<CellSlice>>,
}

impl<'a> Case<'a> {
    fn new(
        field: &'a Field,
        value: Value,
        answer: &'a Answer,
        print: &'a Print,
        mentions: Rc<[Mention]>,
    ) -> Self {
        let mut case = Self { field, value, answer, print, mentions, places: Vec::new() };
        let mut places = case.occurrences();
        let rank = |pieces: &Vec<CellSlice>| {
            let own = Candidate::new(Value::Null, pieces, Default::default());
            case.candidates().position(|it| it.shares_words_with(&own)).unwrap_or(usize::MAX)
        };
        let (view, typed) =
            (print.view, answer.place.filter(|_| answer.signals.has(Signal::Filled)));
        let is_typed = |it: &Vec<CellSlice>| {
            let own = view.place(it);
            typed.is_some_and(|it| {
                it.page_index == own.page_index
                    && it.bounds.zip(own.bounds).is_some_and(|(a, b)| a.overlaps(b))
            })
        };
        let is_labelled =
            |it: &Vec<CellSlice>| field.target.fit(&Labels::of(view, &it[0]), view) >= LABELLED;
        let is_outside_rows = |it: &Vec<CellSlice>| {
            let line =
                view.walk(it[0].cell, |it| it.left).chain(view.walk(it[0].cell, |it| it.right));
            let figures = line.filter(|it| view.cells[*it].text.contains(char::is_numeric));
            let has_label = view.cells[it[0].cell].left.is_some_and(|it| view.cells[it].is_label());
            !has_pattern(field) || has_label || figures.count() < ROW_FIGURES
        };
        // Further pages repeat a document's head in other forms, but its sums come last.
        let pages = [places.first(), places.last().filter(|_| field.kind == Kind::Amount)];
        let pages = pages.map(|it| it.map(|it| view.cells[it[0].cell].page));
        let is_on_main_page =
            |it: &Vec<CellSlice>| pages.contains(&Some(view.cells[it[0].cell].page));
        for is_better in
            [&is_typed as &dyn Fn(&_) -> bool, &is_outside_rows, &is_labelled, &is_on_main_page]
        {
            if places.iter().any(is_better) {
                places.retain(is_better);
            }
        }
        // The first is kept whatever the scorer thinks of it, since a document's head has its facts.
        places.get_mut(1..).unwrap_or_default().sort_by_cached_key(rank);
        places.truncate(SPOTS);
        case.places = places;
        case
    }

    fn occurrences(&self) -> Vec<Vec<CellSlice>> {
        let Self { field, value, print, .. } = self;
        let mentions = self
            .mentions
            .iter()
            .filter(|it| has_pattern(field) && occurrences::may_be(field, it, value, print));
        let found = Vec::from_iter(mentions.map(|it| it.pieces.clone()));
        let text = match value {
            _ if !found.is_empty() => return found,
            Value::String(text) if text.len() <= MAX_TEXT => text,
            Value::Number(_) if field.kind == Kind::Identifier => &value.to_string(),
            _ => return found,
        };
        let spelled = occurrences::of_text(print, text);
        let is_near = |it: &&Candidate| {
            self.may_be_remembered()
                && it.value.as_str().is_some_and(|it| are_alike(&bare(it), &bare(text)))
        };
        match spelled.is_empty() {
            true => {
                self.candidates().find(is_near).map(|it| it.pieces.clone()).into_iter().collect()
            }
            false => spelled,
        }
    }

    fn lesson(&self, may_be_fixed: &dyn Fn(usize) -> bool) -> Lesson {
        let Self { field, value, answer, print, places, .. } = self;
        let spot = |pieces: &[CellSlice]| {
            let mut spot = Spot::of(print, pieces, may_be_fixed);
            spot.is_mention = self.mentions.iter().any(|it| it.pieces == pieces);
            spot
        };
        let was_right = are_equal(answer.value.as_ref().unwrap_or(&Value::Null), value);
        let is_wrong = |it: &&Candidate| {
            let right = places.iter().map(|it| Candidate::new(Value::Null, it, Default::default()));
            !are_equal(&it.value, value)
                && !right.into_iter().any(|right| right.shares_words_with(it))
        };
        let rivals = self.candidates().take_while(is_wrong).filter(|it| !it.is_derived);
        let rejected = rivals.take(REJECTED).filter(|_| !was_right || value.is_null());
        let mut lesson = Lesson { is_absent: value.is_null(), ..Lesson::default() };

        let ticks = self.ticks();
        if !ticks.is_empty() {
            lesson.ticked = Some(if value.is_boolean() { true.into() } else { value.clone() });
            lesson.spots = ticks.chunks(1).map(spot).collect();
        } else if let Some(first) = places.first() {
            let joint = self.joint(first);
            let printed = text_of(first, joint.as_deref(), print);
            lesson.spots = places.iter().map(|it| spot(it)).collect();
            lesson.spots.iter_mut().for_each(|it| it.edges.joint.clone_from(&joint));
            lesson.date_order = self.date_order(&printed).map(String::from);
            let read = field.shape.read(&printed, field.kind, print.view.conventions);
            if self.may_be_remembered() && read.as_ref() != Some(value) {
                lesson.spelling = Some(Replacement { of: key(&printed), value: value.clone() });
            }
        } else if !was_right {
            lesson.constant = self
                .as_constant(own_key(
                    self.candidates().next().filter(|_| answer.has_value()).map(|it| &it.value),
                ))
                .constant;
        }
        let reject = |it: &Candidate| {
            let (mut spot, text) = (spot(&it.pieces), text_of(&it.pieces, None, print));
            let is_placeholder =
                !it.is_unlabelled() && !text.contains(|it| ('1'..='9').contains(&it));
            spot.only = (value.is_null() && is_placeholder).then(|| key(&text));
            spot
        };
        // A value that is nowhere on the page may have been misread at the right place.
        let is_elsewhere = value.is_null() || !lesson.spots.is_empty() || lesson.constant.is_some();
        lesson.rejected = rejected.filter(|_| is_elsewhere).map(reject).collect();
        Lesson { was_right: was_right && !value.is_null(), ..lesson }
    }

    fn as_constant(&self, of: super::Key) -> Lesson {
        let constant =
            self.may_be_remembered().then(|| Replacement { of, value: self.value.clone() });
        Lesson { constant, ..Lesson::default() }
    }

    /// Whether its value is a name or a choice, and so no amount, date or number.
    fn may_be_remembered(&self) -> bool {
        let Some(text) = self.value.as_str().filter(|it| it.contains(char::is_alphabetic)) else {
            return false;
        };
        match self.field.kind {
            Kind::Name | Kind::Currency | Kind::Choice => true,
            Kind::Text | Kind::Address(_) => !text.contains(char::is_numeric),
            _ => false,
        }
    }

    /// The box that the scorer rightly went by, or else those that are ticked, if they are few.
    fn ticks(&self) -> Vec<CellSlice> {
        if self.field.kind != Kind::Choice || self.value.is_null() {
            return Vec::new();
        }
        let marks = occurrences::marks(self.print).filter(|(.., it)| *it == (self.value != false));
        let place = self.answer.place.filter(|_| self.answer.value.as_ref() == Some(&self.value));
        let is_at = |slice: &CellSlice, word: &medialens_document::Word| {
            place.is_none_or(|place| {
                place.page_index == self.print.view.cells[slice.cell].page
                    && place
                        .bounds
                        .zip(word.bounds)
                        .is_some_and(|(a, b)| a.overlaps(b) && a.has_middle_of(b))
            })
        };
        let marks =
            Vec::from_iter(marks.filter(|(slice, word, _)| is_at(slice, word)).map(|it| it.0));
        if marks.len() <= TICKS && (place.is_some() || self.value != false) {
            marks
        } else {
            Vec::new()
        }
    }

    fn joint(&self, pieces: &[CellSlice]) -> Option<String> {
        let (text, printed) = (self.value.as_str()?, text_of(pieces, None, self.print));
        let is_added = |mark: &&str| {
            text.matches(mark.trim_end_matches(' ')).count()
                > printed.matches(mark.trim_end_matches(' ')).count()
        };
        ["\n", ", "].into_iter().find(is_added).filter(|_| pieces.len() > 1).map(String::from)
    }

    /// The only order in which a printed date is the value.
    fn date_order(&self, printed: &str) -> Option<&'static str> {
        let gives_value = |order: &&str| {
            let settings = Settings { date_order: order.parse().ok(), ..Settings::default() };
            let dates = Conventions::of_text("", &settings).dates(printed);
            dates.first().is_some_and(|it| {
                it.readings.iter().count() == 1 && self.value == it.readings.best().to_string()
            })
        };
        let mut orders = ["dmy", "mdy", "ymd"].into_iter().filter(gives_value);
        let is_in_digits = self.field.kind == Kind::Date && !printed.contains(char::is_alphabetic);
        is_in_digits.then(|| orders.next().filter(|_| orders.next().is_none())).flatten()
    }

    fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.answer.ranking.iter().flat_map(|it| &it.candidates)
    }
}

/// That of what the scorer gives by itself.
pub(super) fn own_key(value: Option<&Value>) -> super::Key {
    key(value.and_then(Value::as_str).unwrap_or_default())
}
