//! Values that running text states, as that of a contract, a policy or a report does.
//!
//! Only the sentences that have a field's words are read, and those under a heading that has them.

mod cues;
mod patterns;
mod sentences;
mod values;

use cues::SentenceCues;
use patterns::Patterns;
use sentences::Sentence;

use crate::{
    Answer, Candidate, Doubt, Field,
    kinds::Kind,
    view::{CellSlice, View},
    vocabulary::{Meaning, group},
    wording::{Wording, coverage},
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
/// The score under which a value gets no vote, and from which it counts as labelled.
const FAINT: f32 = 0.3;
const LABELLED: f32 = 0.7;
/// For each further vote for a value, of which so many count, and what the last page loses.
const REPEATED: f32 = 0.04;
const REPEATS: usize = 3;
const LATER: f32 = 0.1;
/// What is left of the layout's score for a value that may be near its label by chance.
const BY_CHANCE: f32 = 0.55;
const KEPT: usize = 12;
/// The most bytes that a model is shown.
const PASSAGES: usize = 1_200;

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

    /// A field's candidates, the best first: what the text states, and what the layout has ranked.
    pub fn rank(&self, field: &Field, mut by_layout: Vec<Candidate>) -> Vec<Candidate> {
        let is_stated = !matches!(
            field.kind,
            Kind::Currency | Kind::Email | Kind::Phone | Kind::Website | Kind::Iban | Kind::Time
        );
        if !is_stated || !field.is_printed() {
            return by_layout;
        }
        let mut votes = self.votes(field);
        let is_told = votes.iter().any(|vote| vote.is_grounded);
        for candidate in by_layout.iter_mut().filter(|it| self.is_chance(it, is_told)) {
            (candidate.score, candidate.is_grounded) = (candidate.score * BY_CHANCE, false);
        }
        votes.append(&mut by_layout);
        let pages = self.view.cells.last().map_or(0, |cell| cell.page).max(9) as f32;
        votes.iter_mut().for_each(|it| it.score -= LATER * it.place.page_index as f32 / pages);
        votes.sort_by(|a, b| b.score.total_cmp(&a.score));

        let mut distinct: Vec<(Candidate, usize)> = Vec::new();
        for vote in votes {
            let count = distinct.len();
            match distinct
                .iter_mut()
                .find(|(known, _)| known.is_same(&vote, field.kind, self.view.conventions))
            {
                Some((known, repeats)) => {
                    *repeats += usize::from(
                        vote.score > known.score / 2.0 && !vote.shares_words_with(known),
                    );
                }
                None if count < KEPT => distinct.push((vote, 0)),
                None => {}
            }
        }
        let raised = |(it, repeats): (Candidate, usize)| Candidate {
            score: it.score + REPEATED * repeats.min(REPEATS) as f32,
            ..it
        };
        let mut ranking = Vec::from_iter(distinct.into_iter().map(raised));
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
        ranking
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
        let is_page = candidate.text.len() < 4
            && candidate.value.is_string()
            && candidate.text.parse::<u16>().is_ok();
        is_page
            || is_annexed
            || (!has_colon && (is_running(self.view, *cell) || (is_told && own.left.is_none())))
    }

    /// Limits a question to the sentences that concern its field, or drops it if there are none.
    pub fn narrow(&self, field: &Field, answer: &mut Answer) {
        let Some(question) = answer.question.as_mut().filter(|it| it.options.is_empty()) else {
            return;
        };
        match self.passages(field) {
            passages if !passages.is_empty() => question.passages = passages,
            _ if field.may_be_absent && field.is_printed() && self.sentences.len() > OPENING => {
                *answer = Answer { doubt: Some(Doubt::NothingFits), ..Answer::default() };
            }
            _ => {}
        }
    }

    /// The few sentences that have most of a field's words.
    fn passages(&self, field: &Field) -> String {
        let wording = &field.wording;
        let relevance = |at: usize| {
            let said = self.view.meaning(&self.sentences[at].text);
            let share = |wanted| coverage(wanted, |term| said.has_like(term));
            (
                share(&wording.name)
                    + share(&wording.described) / 2.0
                    + self.heading_fit(at, wording),
                at,
            )
        };
        let mut ranked = Vec::from_iter(self.bearing_on(wording).map(relevance));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut chosen, mut room) = (Vec::new(), PASSAGES);
        for (_, at) in
            ranked.into_iter().filter(|(_, at)| self.sentences[*at].text.len() > HEADING / 2)
        {
            let text = &self.sentences[at].text;
            let text = &text[..text.floor_char_boundary(PASSAGES / 2)];
            let Some(left) = room.checked_sub(text.len()) else { break };
            room = left;
            chosen.push((at, text));
        }
        chosen.sort_unstable();
        Vec::from_iter(chosen.into_iter().map(|(_, text)| text)).join("\n")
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
        let opening = (0..self.sentences.len().min(OPENING)).filter(|_| is_own_date);
        let later = self.bearing_on(wording).filter(|_| !is_own_date);
        let (mut candidates, asked) = (Vec::new(), wording.name.and(&wording.described));
        for at in opening.chain(later) {
            let sentence = &self.sentences[at];
            let text = sentence.text.as_str();
            let values = values::of(kind, &asked, text, view.conventions, &self.patterns);
            if values.is_empty() {
                continue;
            }
            let (patterns, vocabulary) = (&self.patterns, view.vocabulary());
            let cues = SentenceCues { text, values: &values, wording, kind, patterns, vocabulary };
            let mut votes = cues.by_definition();
            if is_own_date {
                votes.extend(cues.own_date());
            } else {
                let fit = self.heading_fit(at, wording);
                // A party's role is named all over, and mostly beside other parties.
                let belief = if kind == Kind::Name { 0.6 } else { 1.0 };
                let near = cues.by_proximity(&view.vocabulary().terms(text));
                let stated = near.into_iter().chain(cues.by_heading(fit));
                votes.extend(stated.map(|(at, vote)| (at, belief * vote + 0.12 * fit)));
            }
            for (at, vote) in votes {
                let values::ProseValue { range, text, number, prior } = &values[at];
                let (score, pieces) = (vote + prior, sentence.pieces(range));
                if score < FAINT || pieces.is_empty() {
                    continue;
                }
                if let Some(value) =
                    field.shape.read_with(text, number.as_ref(), field.kind, view.conventions)
                {
                    let is_grounded = score >= LABELLED;
                    candidates.push(Candidate::new(view, value, text, &pieces, score, is_grounded));
                }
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
