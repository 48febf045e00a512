//! Values that running text states, as that of a contract, a policy or a report does.
//!
//! Only the sentences that have a field's words are read, and those under a heading that has them.

mod cues;
mod parties;
mod patterns;
mod sentences;
mod values;

use cues::SentenceCues;
use patterns::Patterns;
use sentences::Sentence;

use crate::{
    Field,
    candidate::Candidate,
    kinds::Kind,
    scoring::Feature,
    view::{CellSlice, View},
    vocabulary::{Meaning, group},
    wording::Wording,
};

/// A document is prose if so many of its lines, and this share of its text, are running text.
const MIN_LINES: usize = 8;
const MIN_SHARE: f32 = 0.45;
/// The pages on which a label outranks what the text tells.
const FRONT: usize = 3;
/// A heading has at most so many bytes, and speaks for so many sentences.
const HEADING: usize = 60;
const CLAUSE: usize = 2;
/// A document gives its own date within so many sentences.
const OPENING: usize = 60;
/// The score before any fitting under which a value is not proposed, and from which the text tells it.
const FAINT: f32 = 2.0;
const TOLD: f32 = 7.0;

pub(crate) struct Prose<'a> {
    view: &'a View<'a>,
    sentences: Vec<Sentence>,
    patterns: Patterns,
}

impl<'a> Prose<'a> {
    /// `None` unless much of the document is running text.
    pub fn of(view: &'a View) -> Option<Self> {
        let lengths = view.cells.iter().map(|cell| cell.text.len());
        let running = (0..view.cells.len()).filter(|at| is_running(view, *at));
        let bytes: usize = running.clone().map(|at| view.cells[at].text.len()).sum();
        let is_prose =
            bytes >= MIN_LINES * 70 && bytes as f32 > MIN_SHARE * lengths.sum::<usize>() as f32;
        let patterns = is_prose.then(|| Patterns::new(view.vocabulary()))??;
        Some(Self { view, sentences: sentences::of(view), patterns })
    }

    /// Adds what the text states to the candidates that the layout has proposed.
    pub fn propose(&self, field: &Field, candidates: &mut Vec<Candidate>) {
        let is_stated = !matches!(
            field.kind,
            Kind::Currency | Kind::Email | Kind::Phone | Kind::Website | Kind::Iban | Kind::Time
        );
        if !is_stated || !field.is_printed() {
            return;
        }
        let votes = self.votes(field);
        let is_told = votes.iter().any(|vote| vote.features.prior() >= TOLD);
        for candidate in candidates.iter_mut().filter(|it| self.is_chance(it, is_told)) {
            // The more speaks for it, the more of that is chance.
            candidate.features.set(Feature::ByChance, (candidate.features.prior() / 10.0).max(0.5));
        }
        candidates.extend(votes);
    }

    /// Whether a value may stand near a field's words by chance: in running text, in a table of
    /// contents, or under a line that is no label, though the text tells of another.
    fn is_chance(&self, candidate: &Candidate, is_told: bool) -> bool {
        let (cells, CellSlice { cell, range }) = (&self.view.cells, &candidate.pieces[0]);
        let own = &cells[*cell];
        let is_label = |at: usize| cells[at].text.ends_with(':') && !is_running(self.view, at);
        // Forms and notices at the back name many parties.
        let is_annexed = is_told && own.page >= FRONT && candidate.value.is_string();
        let has_colon =
            own.text[..range.start].trim_end().ends_with(':') || own.above.is_some_and(is_label);
        let is_page =
            candidate.value.as_str().is_some_and(|it| it.len() < 4 && it.parse::<u16>().is_ok());
        // A form may have paragraphs for answers.
        let has = |all: &[Feature]| candidate.features.has_any(all);
        let is_asked = has(&[Feature::Spelled])
            && !has(&[Feature::PromptFollows, Feature::Unparted, Feature::PromptInSentence]);
        if is_asked
            && !is_annexed
            && (has(&[Feature::PromptHasColon]) || (own.page == 0 && !is_told))
        {
            return false;
        }
        is_page
            || is_annexed
            || (!has_colon && (is_running(self.view, *cell) || (is_told && own.left.is_none())))
    }

    fn votes(&self, field: &Field) -> Vec<Candidate> {
        // A name that the vocabulary lacks, such as `licensor` or `royalty`, tells no kind.
        let also = match field.kind {
            Kind::Text => Some(Kind::Name),
            Kind::Quantity if !field.wording.name.has_any(group("measures")) => Some(Kind::Amount),
            _ => None,
        };
        [field.kind].into_iter().chain(also).flat_map(|kind| self.votes_as(kind, field)).collect()
    }

    fn votes_as(&self, kind: Kind, field: &Field) -> Vec<Candidate> {
        let (wording, view) = (&field.wording, self.view);
        let rest = wording.name.without(group("documents")).without(&["date", "issue", "signed"]);
        let is_own_date = field.kind == Kind::Date && rest.is_empty();
        // A contract holds from the day on which it is made, unless it names another.
        let may_be_own = is_own_date || (field.kind == Kind::Date && field.target.is_start());
        let opening = (0..self.sentences.len().min(OPENING)).filter(|_| may_be_own);
        let later =
            self.bearing_on(wording).filter(|at| !is_own_date && (!may_be_own || *at >= OPENING));
        let (mut candidates, asked) = (Vec::new(), wording.name.and(&wording.described));
        let mut earlier_dates = 0.0_f32;
        for at in opening.chain(later) {
            let sentence = &self.sentences[at];
            let text = sentence.text.as_str();
            let values = values::of(kind, &asked, text, view.conventions, &self.patterns);
            if values.is_empty() {
                continue;
            }
            let (patterns, vocabulary) = (&self.patterns, view.vocabulary());
            let cues = SentenceCues { text, values: &values, wording, kind, patterns, vocabulary };
            let mut votes = Vec::new();
            if !is_own_date {
                let fit = self.heading_fit(at, wording);
                votes.extend(cues.by_proximity(&vocabulary.terms(text)));
                // The heading adds less where the sentence has the field's words itself.
                let headed =
                    cues.by_heading(fit).filter(|(at, _)| votes.iter().all(|it| it.0 != *at));
                votes.extend(headed);
                votes.iter_mut().for_each(|(_, it)| it.set(Feature::Heading, fit));
            }
            votes.extend(cues.by_definition());
            if let Some((at, features)) = cues.own_date().filter(|_| may_be_own && at < OPENING) {
                let features = features.with(Feature::StandIn, !is_own_date);
                votes.push((at, features.with(Feature::Skipped, earlier_dates.min(2.0))));
                earlier_dates += 1.0;
            }
            for (index, vote) in votes {
                let values::ProseValue { range, text, number, features } = &values[index];
                let position = at as f32 / self.sentences.len() as f32;
                let features =
                    vote.and(features).and(&cues.of_law(index)).with(Feature::Later, position);
                let pieces = sentence.pieces(range);
                if features.prior() < FAINT || pieces.is_empty() {
                    continue;
                }
                let value =
                    field.shape.read_with(text, number.as_ref(), field.kind, view.conventions);
                candidates.extend(value.map(|value| Candidate::new(value, &pieces, features)));
            }
        }
        candidates
    }

    /// The sentences that have one of a field's words, or follow a heading that has.
    fn bearing_on(&self, wording: &Wording) -> impl Iterator<Item = usize> {
        let mut last_heading = None;
        (0..self.sentences.len()).filter(move |at| {
            let sentence = &self.sentences[*at];
            let is_touched =
                sentence.cells().any(|it| wording.is_touched_by(self.view.cells[it].meaning()));
            let is_headed = last_heading.is_some_and(|heading| at - heading <= CLAUSE);
            last_heading =
                Some(*at).filter(|_| is_touched && sentence.text.len() <= HEADING).or(last_heading);
            is_touched || is_headed
        })
    }

    /// How well the heading of the clause that a sentence starts names a field.
    fn heading_fit(&self, at: usize, wording: &Wording) -> f32 {
        let is_heading = |it: &Sentence| it.text.len() <= HEADING && it.text.split(' ').count() < 7;
        let before = self.sentences[..at].iter().rev().take(CLAUSE);
        let heading = before
            .enumerate()
            .find(|(_, it)| is_heading(it) && it.text.contains(char::is_alphabetic));
        let Some((distance, heading)) = heading.filter(|_| !is_heading(&self.sentences[at])) else {
            return 0.0;
        };
        let said = self.view.meaning(&heading.text);
        let said =
            Meaning(said.0.into_iter().filter(|it| !it.is_among(&["section", "item"])).collect());
        wording.fit(heading.text.trim_matches(|c: char| !c.is_alphabetic()), &said)
            * 0.8_f32.powi(distance as i32)
    }
}

/// Whether a cell is a line of running text, or the short last one of a paragraph.
fn is_running(view: &View, cell: usize) -> bool {
    let is_long = |at: usize| {
        let cell = &view.cells[at];
        cell.text.len() >= sentences::LONG_LINE && cell.words.len() > 7
    };
    is_long(cell)
        || (view.cells[cell].text.ends_with('.') && view.line_above(cell).is_some_and(is_long))
}
