//! The places where a document prints a field's label, and the text that answers each.
//!
//! Text has no pattern to find it by, so it is found from its label. So is a value that is printed
//! in a way that its kind does not foresee.

mod answers;
mod lines;

use std::ops::Range;

pub(crate) use self::answers::is_alike;
use crate::{
    Field,
    labels::{self, Labels},
    matching,
    mentions::{label_start, trimmed},
    scoring::{Feature, Features},
    view::{CellSlice, TextCell, View, overlap},
    vocabulary::bare,
};

/// The most words of a label that has no colon.
const MAX_WORDS: usize = 8;
/// The least fit of a label, and the most labels that are kept for a field.
const LEAST_FIT: f32 = 0.3;
const KEPT: usize = 12;
/// From this fit on, a label ends the value before it.
const SURE_FIT: f32 = 0.8;
/// So many bytes of a name at the start of a line are its label, with no mark after them.
const PHRASE: usize = 10;
/// A cell of so many words is a sentence.
const SENTENCE: usize = 10;

/// A field's label, where it is printed.
pub(crate) struct Prompt {
    /// One for each cell that it runs over.
    pieces: Vec<CellSlice>,
    /// From 0 to 1: by its letters or by its meaning, and by its letters alone.
    fit: f32,
    spelled: f32,
}

/// The labels of all the fields of a schema.
pub(crate) struct Prompts<'a> {
    view: &'a View<'a>,
    /// For each field.
    all: Vec<Vec<Prompt>>,
}

impl<'a> Prompts<'a> {
    pub fn new(view: &'a View, fields: &[&Field]) -> Self {
        let of_field = |field: &&Field| {
            let mut all = spelled(view, field);
            for prompt in meant(view, field) {
                match all.iter_mut().find(|it| it.shares_words_with(&prompt)) {
                    Some(known) if known.spelled > 0.0 => {}
                    Some(known) if prompt.fit > known.fit => *known = prompt,
                    Some(_) => {}
                    None => all.push(prompt),
                }
                keep_best(&mut all, view, 2 * KEPT);
            }
            keep_best(&mut all, view, KEPT);
            all
        };
        Self { view, all: fields.iter().map(of_field).collect() }
    }

    /// Whether a field's name, or what means the same, stands on the page as a label.
    pub fn is_spelled(&self, field: usize) -> bool {
        self.all[field]
            .iter()
            .any(|it| (it.spelled > 0.0 || it.fit >= SURE_FIT) && !it.follows(self.view))
    }

    /// Where the label of any field starts in a cell, from this byte on.
    fn next_in(&self, cell: usize, from: usize) -> Option<usize> {
        let is_label = |it: &&Prompt| {
            let own = &it.pieces[0];
            let is_whole = own.range.start == 0
                && (it.rest(self.view).is_empty() || (it.spelled > 0.0 && it.length() > PHRASE));
            own.cell == cell
                && own.range.start >= from
                && it.fit >= SURE_FIT
                && (is_whole || it.is_marked(self.view))
        };
        self.all.iter().flatten().filter(is_label).map(|it| it.pieces[0].range.start).min()
    }

    fn features(&self, field: usize, prompt: &Prompt) -> Features {
        let (view, cell) = (self.view, &self.view.cells[prompt.pieces[0].cell]);
        let others = self.all.iter().enumerate().filter(|(at, _)| *at != field);
        let is_anothers = others.flat_map(|(_, all)| all).any(|other| {
            let is_longer = other.length() > prompt.length() && other.fit >= SURE_FIT;
            other.shares_words_with(prompt)
                && (is_longer
                    || (other.spelled > prompt.spelled && other.length() >= prompt.length()))
        });
        Features::of(Feature::Prompted, prompt.fit)
            .with(Feature::Spelled, prompt.spelled)
            .with(Feature::PromptFollows, prompt.follows(view) && prompt.spelled > 0.0)
            .with(
                Feature::PromptHasColon,
                prompt.after(view).trim_start_matches(['.', ' ', ')']).starts_with(':'),
            )
            .with(Feature::PromptIsAnothers, is_anothers)
            .with(Feature::PromptInSentence, cell.words.len() > SENTENCE && !prompt.is_marked(view))
    }
}

impl Prompt {
    fn last(&self) -> &CellSlice {
        &self.pieces[self.pieces.len() - 1]
    }

    fn length(&self) -> usize {
        self.pieces.iter().map(|piece| piece.range.len()).sum()
    }

    fn after<'v>(&self, view: &'v View) -> &'v str {
        &view.cells[self.last().cell].text[self.last().range.end..]
    }

    /// The bytes of its cell that follow it, without its colon and any hint in brackets before that.
    fn rest(&self, view: &View) -> Range<usize> {
        let (text, after) = (&view.cells[self.last().cell].text, self.after(view));
        let hint = regex::regex!(r"^[ .?)]*(?:\(s\))?(?:[ .]*\([^()]*\)[ .]*(?::|$))?").find(after);
        trimmed(text, self.last().range.end + hint.map_or(0, |it| it.len())..text.len())
    }

    /// Whether a colon or a leader follows it.
    fn is_marked(&self, view: &View) -> bool {
        regex::regex!(r"^[ .)]*(?:\([^()]*\) ?)?(?:[:;_?=]|--|- -|\.\.)").is_match(self.after(view))
    }

    /// Whether it only ends a longer label or a phrase.
    fn follows(&self, view: &View) -> bool {
        let CellSlice { cell, range } = &self.pieces[0];
        let before = view.cells[*cell].text[..range.start].trim_end_matches([' ', '/', '(']);
        // After another label's value, it starts anew.
        before.ends_with(char::is_alphabetic) && before.len() > 1 && !before.contains([':', '_'])
    }

    /// Whether it only starts a longer label, as `Reason` does in `Reason for return:`.
    fn runs_on(&self, view: &View) -> bool {
        let more =
            regex::regex!(r"^((?: \p{Ll}+){1,4})( \p{Lu}\p{L}*)? ?:").captures(self.after(view));
        // A capital starts the next label, unless only the likes of `of the` come before it.
        more.is_some_and(|it| it.get(2).is_none() || view.meaning(&it[1]).is_empty())
    }

    fn shares_words_with(&self, other: &Self) -> bool {
        let shares = |a: &CellSlice, b: &CellSlice| a.cell == b.cell && overlap(&a.range, &b.range);
        self.pieces.iter().any(|own| other.pieces.iter().any(|other| shares(own, other)))
    }
}

/// Of equal ones, those that stand as labels do are kept, and then the first.
fn keep_best(all: &mut Vec<Prompt>, view: &View, count: usize) {
    if all.len() > count {
        let worth = |it: &Prompt| {
            it.fit + f32::from(it.is_marked(view) || it.rest(view).is_empty())
                - f32::from(it.follows(view))
        };
        all.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        all.truncate(count);
    }
}

/// The runs of words that spell a field's name.
fn spelled(view: &View, field: &Field) -> Vec<Prompt> {
    let (name, mut all) = (&field.letters, Vec::<Prompt>::new());
    let is_label = field.is_printed() && !field.target.is_redefined;
    for (at, cell) in view.cells.iter().enumerate().filter(|_| is_label) {
        for (first, (_, letters)) in cell.tokens().iter().enumerate() {
            let prompt = may_start(name, letters).then(|| spelled_from(view, name, at, first));
            let Some(prompt) = prompt.flatten().filter(|it| !it.runs_on(view)) else { continue };
            match all.last_mut().filter(|it| it.shares_words_with(&prompt)) {
                Some(known) if prompt.fit > known.fit => *known = prompt,
                Some(_) => {}
                None => all.push(prompt),
            }
        }
        keep_best(&mut all, view, 2 * KEPT);
    }
    all
}

/// A quick test. One slip leaves a word's first letter or the next few as they are.
fn may_start(name: &str, word: &str) -> bool {
    let inner = word.get(1..4).filter(|it| name.find(it).is_some_and(|at| at < 3));
    name.chars().next() == word.chars().next() || inner.is_some()
}

/// The best run that starts with this token. It may go on in the next cell of its line or column.
fn spelled_from(view: &View, name: &str, cell: usize, first: usize) -> Option<Prompt> {
    const CLOSE: f32 = 3.0;

    let beside = view.cells[cell].right.filter(|right| view.gap(cell, *right) < CLOSE);
    let mut best: Option<Prompt> = None;
    for next in [beside, view.line_below(cell)] {
        let tokens = |cell: usize| view.cells[cell].tokens().iter().map(move |it| (cell, it));
        let (mut letters, mut pieces) = (String::new(), Vec::<CellSlice>::new());
        for (cell, (range, own)) in
            tokens(cell).skip(first).chain(next.into_iter().flat_map(tokens))
        {
            letters.push_str(own);
            if letters.len() > name.len() + name.len() / 4 {
                break;
            }
            match pieces.last_mut().filter(|it| it.cell == cell) {
                Some(piece) => piece.range.end = range.end,
                None => pieces.push(CellSlice { cell, range: range.clone() }),
            }
            let fit = matching::spelling(name, &letters);
            if fit > best.as_ref().map_or(0.0, |it| it.fit) {
                best = Some(Prompt { pieces: pieces.clone(), fit, spelled: fit });
            }
        }
    }
    best
}

/// The labels that mean what a field's name or description does.
fn meant<'a>(view: &'a View, field: &'a Field) -> impl Iterator<Item = Prompt> + 'a {
    let is_touched = |(_, cell): &(usize, &TextCell)| field.target.is_touched_by(cell.meaning());
    view.cells.iter().enumerate().filter(is_touched).flat_map(move |(at, cell)| {
        let heading = labels::heading(view, at).map(|it| labels::label_part(&view.cells[it]));
        possible_labels(cell, field).into_iter().filter_map(move |range| {
            let mut labels = Labels::default();
            labels.add(view.meaning(&cell.text[range.clone()]), 1.0);
            labels.context = heading.clone().unwrap_or_default();
            let fit = field.target.fit(&labels, view);
            let pieces = vec![CellSlice { cell: at, range }];
            (fit >= LEAST_FIT).then_some(Prompt { pieces, fit, spelled: 0.0 })
        })
    })
}

/// What stands before each colon of a cell. Without one, the cell itself and those of its first
/// words that are the field's, as in `Seat 14A`.
fn possible_labels(cell: &TextCell, field: &Field) -> Vec<Range<usize>> {
    let (text, mut from) = (cell.text.as_str(), 0);
    let mut all = Vec::from_iter(cell.colons().map(|colon| {
        let start =
            if from == 0 { 0 } else { from + label_start(&text[from..colon], cell.vocabulary()) };
        from = colon + 1;
        trimmed(text, start..colon)
    }));
    if all.is_empty() {
        let ends = cell.words.iter().take(MAX_WORDS).map(|(range, _)| range.end);
        let is_own = |end: &usize| {
            let said = crate::vocabulary::Meaning::of(&text[..*end], cell.vocabulary());
            !text[..*end].contains(char::is_numeric) && field.target.has_all(&said)
        };
        let is_whole = cell.words.len() <= MAX_WORDS && !text.contains(char::is_numeric);
        let start = ends.take_while(is_own).last().filter(|_| !cell.is_label());
        all.extend(
            start
                .into_iter()
                .chain(is_whole.then_some(text.len()))
                .map(|end| trimmed(text, 0..end)),
        );
    }
    all.retain(|range| !bare(&text[range.clone()]).is_empty());
    all
}
