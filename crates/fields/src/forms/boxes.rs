//! A form's tick boxes, each with its words, in groups that answer one question.

use std::ops::Range;

use medialens_document::{
    Bounds,
    tables::{Place, TextLine},
};

use crate::{shape, view::View};

const TICKED: [&str; 8] = ["☒", "☑", "⊠", "◉", "[x]", "[X]", "(x)", "(X)"];
const UNTICKED: [&str; 7] = ["☐", "□", "▢", "❑", "◯", "[]", "[_]"];
/// These are bullets, unless they stand among empty boxes.
const SOLID: [&str; 7] = ["■", "●", "✓", "✔", "✗", "✘", "○"];

/// In heights of the text: the most between a box and its words, and between the lines of a group.
const REACH: f32 = 3.0;
const PITCH: f32 = 2.9;
/// A question, or the head of a column of boxes, is among so many lines above.
const QUESTION_LINES: usize = 3;
const HEAD_LINES: usize = 40;

#[derive(Default)]
pub(super) struct Boxes {
    pub boxes: Vec<TickBox>,
    pub groups: Vec<Group>,
}

pub(super) struct TickBox {
    pub is_ticked: bool,
    pub label: String,
    pub place: Place,
}

pub(super) struct Group {
    pub question: String,
    /// What stands over that.
    pub heading: String,
    pub boxes: Range<usize>,
}

/// A line as its boxes and the runs of words between them.
enum Piece {
    Mark { is_ticked: bool, at: Bounds, place: Place },
    Text { text: String, at: Bounds, place: Place },
}

/// Boxes that belong together, while the page is read.
struct Open {
    question: String,
    heading: String,
    boxes: Vec<(TickBox, Bounds)>,
    /// The index of its last line.
    line: usize,
}

/// Whether a word may be a tick box, or start one.
pub(super) fn may_be_mark(word: &str) -> bool {
    word == "["
        || TICKED.iter().chain(&UNTICKED).any(|mark| word.starts_with(mark) || word.ends_with(mark))
}

/// `None` unless a word is a tick box or a tick.
pub(crate) fn is_ticked(word: &str) -> Option<bool> {
    let is_ticked = TICKED.contains(&word) || ["✓", "✔", "✗", "✘"].contains(&word);
    (is_ticked || UNTICKED.contains(&word)).then_some(is_ticked)
}

impl Boxes {
    /// Adds those of one page.
    pub fn add(&mut self, lines: &[TextLine], view: &View) {
        let is_empty = |text: &str| text == "○" || UNTICKED.iter().any(|mark| text.contains(mark));
        let has_empty = lines.iter().flat_map(|it| &it.tokens).any(|it| is_empty(&it.text));
        let pieces = Vec::from_iter(lines.iter().map(|line| pieces(line, has_empty)));
        let mut groups: Vec<Open> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let above = |count: usize| &pieces[index.saturating_sub(count)..index];
            // The group of the box before, and whether that has its question on this line.
            let mut last = None::<(usize, bool)>;
            for Labelled { before, own, at } in
                labelled(&pieces[index], line.height(), above(HEAD_LINES), view)
            {
                let is_under = |open: &Open| {
                    let between = &pieces[(open.line + 1).min(index)..index];
                    let asks = |it: &Piece| {
                        it.text().is_some_and(is_question)
                            && it.at().left < at.right + line.height()
                    };
                    open.boxes.iter().any(|(_, other)| (other.left - at.left).abs() < line.height())
                        && open.boxes.iter().all(|(other, _)| other.label != own.label)
                        && between.len() < QUESTION_LINES
                        && line.pitch(&lines[open.line]) < PITCH * (between.len() + 1) as f32
                        && !between.iter().flatten().any(asks)
                };
                let is_asked = before
                    .as_deref()
                    .is_some_and(|it| is_question(it) || !it.starts_with(char::is_lowercase));
                let question =
                    before.clone().unwrap_or_else(|| text_above(at, above(QUESTION_LINES)));
                let under = || (0..groups.len()).rev().take(8).find(|it| is_under(&groups[*it]));
                let group = match last {
                    _ if is_asked => None,
                    Some((group, true)) if before.is_none() => Some(group),
                    _ => under().or(last
                        .map(|(group, _)| group)
                        .filter(|it| question.is_empty() || groups[*it].question == question)),
                };
                let group = group.unwrap_or_else(|| {
                    let heading =
                        before.as_ref().map(|_| text_above(at, above(1))).unwrap_or_default();
                    groups.push(Open { question, heading, boxes: Vec::new(), line: index });
                    groups.len() - 1
                });
                groups[group].boxes.push((own, at));
                groups[group].line = index;
                last =
                    Some((group, before.is_some() || last.is_some_and(|it| it == (group, true))));
            }
        }
        for Open { question, heading, boxes, .. } in groups {
            let start = self.boxes.len();
            self.boxes.extend(boxes.into_iter().map(|(own, _)| own));
            self.groups.push(Group { question, heading, boxes: start..self.boxes.len() });
        }
    }
}

impl Piece {
    fn at(&self) -> Bounds {
        let (Self::Mark { at, .. } | Self::Text { at, .. }) = self;
        *at
    }

    fn text(&self) -> Option<&str> {
        if let Self::Text { text, .. } = self { Some(text) } else { None }
    }
}

fn is_question(text: &str) -> bool {
    text.ends_with([':', '?'])
}

fn pieces(line: &TextLine, has_empty: bool) -> Vec<Piece> {
    let (mut pieces, mut index, mut is_open) = (Vec::new(), 0, false);
    while let Some(token) = line.tokens.get(index) {
        let is_pair =
            token.text == "[" && line.tokens.get(index + 1).is_some_and(|it| it.text == "]");
        let Some(place) = line.entry(&(index..index + 1)).map(|it| it.place) else { break };
        let (word, at) = (if is_pair { "[]" } else { token.text.as_str() }, token.at);
        let marks =
            || TICKED.iter().chain(&UNTICKED).chain(SOLID.iter().filter(|_| has_empty)).copied();
        let mark = |mark: &str| Piece::Mark {
            is_ticked: !UNTICKED.contains(&mark) && mark != "○",
            at,
            place,
        };
        let first = marks().find(|it| word.starts_with(it));
        let rest = &word[first.map_or(0, str::len)..];
        let last = marks().find(|it| rest.ends_with(it));
        let text = rest[..rest.len() - last.map_or(0, str::len)].trim_matches('_');
        pieces.extend(first.map(mark));
        let goes_on = is_open && first.is_none() && !line.runs.iter().any(|run| run.start == index);
        match pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(Piece::Text { text: own, at: all, place: own_place })
                if goes_on && !is_question(own) =>
            {
                (*own, all.right) = (format!("{own} {text}"), at.right);
                own_place.bounds = Bounds::around(own_place.bounds.into_iter().chain(place.bounds));
            }
            _ => pieces.push(Piece::Text { text: text.into(), at, place }),
        }
        pieces.extend(last.map(mark));
        (index, is_open) = (index + 1 + usize::from(is_pair), true);
    }
    pieces
}

/// A box with its words, and the other text that stands before it on its line.
struct Labelled {
    before: Option<String>,
    own: TickBox,
    at: Bounds,
}

/// The boxes of a line.
fn labelled(line: &[Piece], height: f32, above: &[Vec<Piece>], view: &View) -> Vec<Labelled> {
    let marks = Vec::from_iter((0..line.len()).filter(|at| line[*at].text().is_none()));
    // From a box to the words beside it, or the reverse.
    let gap = |left: usize| {
        let [a, b] = line.get(left..=left + 1)? else { return None };
        let gap = (b.at().left - a.at().right) / height;
        (gap < REACH && a.text().is_some() != b.text().is_some()).then_some(gap)
    };
    let is_answer = |at: usize| {
        let last_word = line[at].text().and_then(|it| it.rsplit(' ').next());
        last_word.and_then(|it| shape::answer(it, view.vocabulary())).is_some()
    };
    let are_in_a_run =
        |a: &usize, b: &usize| a + 1 == *b || (a + 2 == *b && gap(*a).and(gap(a + 1)).is_some());
    let (mut boxes, mut next_free) = (Vec::new(), 0);
    for run in marks.chunk_by(are_in_a_run) {
        let (first, last) = (run[0], run[run.len() - 1]);
        let gap_before = |at: &usize| {
            let left = at.checked_sub(1).filter(|it| *it >= next_free)?;
            gap(left).filter(|_| !line[left].text().is_some_and(is_question))
        };
        let words_lead =
            match (widest(run.iter().map(gap_before)), widest(run.iter().map(|at| gap(*at)))) {
                (Some(before), Some(after)) => before * 1.3 < after || is_answer(first - 1),
                (before, _) => before.is_some(),
            };
        // Boxes in columns have their words above them, and their question at either side.
        let is_grid = run.len() > 1 && last - first + 1 == run.len();
        for at in run.iter().copied() {
            let Piece::Mark { is_ticked, at: square, place } = line[at] else { continue };
            let words: Option<usize> = match (is_grid, words_lead) {
                (true, _) => None,
                (_, true) => Some(at - 1),
                _ => gap(at).map(|_| at + 1),
            };
            let between = line.get(next_free..words.unwrap_or(at).min(at)).unwrap_or_default();
            let mut question = Vec::from_iter(between.iter().filter_map(Piece::text));
            question
                .extend(line.get(last + 1).and_then(Piece::text).filter(|_| is_grid && at == 0));
            let (label, place) = match words.and_then(|it| line.get(it)) {
                // `Insured Yes ☐ No ☒`
                Some(Piece::Text { text, place, .. }) if words_lead && is_answer(at - 1) => {
                    let (asked, answer) = text.rsplit_once(' ').unwrap_or(("", text));
                    question.extend(Some(asked).filter(|it| !it.is_empty()));
                    (answer.into(), *place)
                }
                Some(Piece::Text { text, place, .. }) => {
                    (text.trim_end_matches([',', ';', ':']).into(), *place)
                }
                _ => (head(square, above).filter(|_| is_grid).unwrap_or_default(), place),
            };
            next_free = words.unwrap_or(at).max(at) + 1;
            let before = (!question.is_empty()).then(|| question.join(" "));
            boxes.push(Labelled { before, own: TickBox { is_ticked, label, place }, at: square });
        }
    }
    boxes
}

/// The widest of some gaps, if all are there.
fn widest(mut gaps: impl Iterator<Item = Option<f32>>) -> Option<f32> {
    gaps.try_fold(0.0, |most: f32, gap| Some(most.max(gap?)))
}

/// The short text that heads a column of boxes.
fn head(square: Bounds, above: &[Vec<Piece>]) -> Option<String> {
    let is_over = |it: &&Piece| {
        it.at().left < square.right + square.width() && it.at().right > square.left - square.width()
    };
    let mut texts =
        above.iter().rev().flat_map(|line| line.iter().filter(is_over)).filter_map(Piece::text);
    texts.find(|text| text.len() < 30).map(String::from)
}

/// The text over a box, as far up as the first line that starts a sentence.
fn text_above(square: Bounds, above: &[Vec<Piece>]) -> String {
    let mut lines = Vec::new();
    for line in above
        .iter()
        .rev()
        .take_while(|line| line.iter().all(|it| it.text().is_some() || it.at().left > square.right))
    {
        let starts = line.iter().filter(|it| it.at().left < square.right + 2.0 * square.height());
        lines.extend(starts.filter_map(Piece::text).next_back());
        if lines.last().is_some_and(|it| !it.starts_with(char::is_lowercase)) {
            break;
        }
    }
    Vec::from_iter(lines.into_iter().rev()).join(" ")
}
