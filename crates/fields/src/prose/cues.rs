//! What a sentence says of its values for a field, by definitions, nearby words and headings.

use std::ops::Range;

use super::{patterns::Patterns, values::ProseValue};
use crate::{
    kinds::Kind,
    matching::{Query, is_slight},
    scoring::{Feature, Features},
    view::overlap,
    vocabulary::{Likeness, Meaning, Term, Vocabulary, group},
    wording::Wording,
};

/// The most bytes between the field's words and a value.
const REACH: usize = 160;
/// The most bytes from the start of a party's name to its role.
const PARTY: usize = 320;

/// One sentence, as it bears on one field.
pub(super) struct SentenceCues<'a> {
    pub text: &'a str,
    pub values: &'a [ProseValue],
    pub wording: &'a Wording,
    pub kind: Kind,
    pub patterns: &'a Patterns,
    pub vocabulary: &'a Vocabulary,
}

/// An index into the values, with what is said of that one.
pub(super) type Vote = (usize, Features);

impl SentenceCues<'_> {
    /// The values that are given the field's name, before or after them.
    pub fn by_definition(&self) -> Vec<Vote> {
        let fit = |found: &regex::Captures| {
            let term =
                ["a", "b", "c"].iter().find_map(|it| found.name(it)).map_or("", |it| it.as_str());
            self.wording.fit(term, &Meaning::of(term, self.vocabulary))
        };
        let aliases = self.patterns.alias.captures_iter(self.text);
        let roles = self.patterns.role.captures_iter(self.text);
        let mut cues = Vec::from_iter(aliases.chain(roles.filter(|_| self.kind == Kind::Name)));
        cues.sort_by_key(|found| found.get_match().start());
        let (mut votes, mut from, mut last) = (Vec::new(), 0, None);
        for found in &cues {
            let cue = found.get_match().range();
            // In `X, as agent (the "Agent")`, both name one party.
            let is_chained = cue.start <= from + 3;
            let value = self.before(from.max(cue.start.saturating_sub(PARTY))..cue.start);
            last = value.or(last.filter(|_| is_chained));
            votes.extend(last.map(|at| (at, Features::of(Feature::Defined, fit(found)))));
            from = cue.end;
        }
        if let Some(found) = self.patterns.definition.captures(self.text) {
            let end = found.get_match().end();
            let first = self.values.iter().position(|value| value.range.start >= end);
            let defined = Features::of(Feature::Defined, fit(&found));
            let far = |at: usize| 1.5 * distance(self.values[at].range.start - end);
            // The first word of a sentence has a capital, and is no name.
            let first = first.filter(|at| {
                self.values[*at].range.start > end + 1
                    || !self.values[*at].features.has(Feature::OneWord)
            });
            votes.extend(first.map(|at| (at, defined.with(Feature::Far, far(at)))));
        }
        votes.retain(|(_, features)| features.has(Feature::Defined));
        votes
    }

    /// The value that a clause ends with, or the party that it starts with.
    fn before(&self, clause: Range<usize>) -> Option<usize> {
        let is_inside = |at: &usize| {
            let own = &self.values[*at].range;
            clause.start <= own.start && own.end <= clause.end
        };
        let inside = || (0..self.values.len()).filter(is_inside);
        let is_near = |at: &usize| clause.end - self.values[*at].range.end < 40;
        if self.kind != Kind::Name {
            return inside().rfind(is_near);
        }
        let is_described = |at: &usize| {
            self.values[*at].features.prior() >= 0.0
                && self.patterns.apposition.is_match(&self.text[self.values[*at].range.end..])
        };
        let is_legal = |at: &usize| self.values[*at].features.has(Feature::Firm);
        let is_next = |at: &usize| clause.end - self.values[*at].range.end < 4;
        (inside().rfind(|at| is_legal(at) && (is_next(at) || is_described(at))))
            .or_else(|| inside().find(is_described))
            // An address may stand between a company and its role.
            .or_else(|| {
                inside().rfind(|at| {
                    is_legal(at)
                        && self.text[self.values[*at].range.end..clause.end]
                            .contains(char::is_numeric)
                })
            })
            .or_else(|| inside().rfind(is_next))
    }

    /// The values that stand near the field's words, as in `The monthly rent is $900`.
    pub fn by_proximity(&self, terms: &[(Range<usize>, Term)]) -> Vec<Vote> {
        let Wording { name, described, .. } = self.wording;
        let is_vague = name.0.iter().all(is_slight);
        let vote = |(at, value): (usize, &ProseValue)| {
            let gap = |own: &Range<usize>| match own.end <= value.range.start {
                true => own.end..value.range.start,
                false => value.range.end.min(own.start)..own.start,
            };
            let is_near =
                |own: &Range<usize>| gap(own).len() < REACH && !overlap(own, &value.range);
            let near = Vec::from_iter(terms.iter().filter(|(own, _)| is_near(own)));
            let is_said = |term: &Term| {
                near.iter().any(|(_, own)| own.is_like(term)) || (!is_vague && is_slight(term))
            };
            let is_cue = |term: &Term| name.has_like(term) && (is_vague || !is_slight(term));
            // In `notice_period`, the first word tells which period is meant.
            let is_bland = |term: &Term| term.is_among(&["period"]) && name.0.len() > 1;
            let cues = near.iter().filter(|(_, term)| is_cue(term) && !is_bland(term));
            let losses = cues.map(|(own, _)| {
                let between = gap(own);
                let skipped = self.values.iter().filter(|it| {
                    it.features.prior() >= value.features.prior() && overlap(&it.range, &between)
                });
                let is_unit = between.len() < 3 && self.kind == Kind::Quantity;
                Features::of(Feature::Far, distance(between.len()))
                    .with(Feature::Skipped, skipped.count() as f32)
                    .with(Feature::Reversed, own.start > value.range.start && !is_unit)
                    .with(Feature::Narrowed, self.is_narrowed(own, terms))
                    .with(Feature::Conditional, self.is_bound(own, value, terms))
            });
            let loss = losses.max_by(|a, b| a.prior().total_cmp(&b.prior()))?;
            let is_told = |term: &Term| near.iter().any(|(_, own)| own.is_like(term));
            let features = (loss
                .with(Feature::Stated, Query::new(name).coverage(is_said).powf(1.5)))
            .with(Feature::Described, Query::new(described).coverage(is_told).powf(1.5))
            // A party's role is named all over, and mostly beside other parties.
            .with(Feature::NameNear, self.kind == Kind::Name);
            Some((at, features))
        };
        self.values.iter().enumerate().filter_map(vote).collect()
    }

    /// The first value of a clause whose heading fits the field this well.
    pub fn by_heading(&self, fit: f32) -> Option<Vote> {
        let best = self.values.iter().map(|value| value.features.prior()).max_by(f32::total_cmp)?;
        let is_best = |at: &usize| self.values[*at].features.prior() == best;
        let first =
            (0..self.values.len()).filter(is_best).min_by_key(|at| self.values[*at].range.start)?;
        let features = Features::of(Feature::UnderHeading, fit)
            .with(Feature::NameNear, self.kind == Kind::Name);
        (fit > 0.0).then_some((first, features))
    }

    /// The date on which the document says that it was made.
    pub fn own_date(&self) -> Option<Vote> {
        let is_dated = |value: &ProseValue| {
            self.patterns.dated.is_match(&self.text[..value.range.start].to_lowercase())
        };
        Some((self.values.iter().position(is_dated)?, Features::of(Feature::OwnDate, true)))
    }

    /// For a field that asks whose law governs, whether the words before a place say that.
    pub fn of_law(&self, at: usize) -> Features {
        let start = self.values[at].range.start;
        let says = |pattern: &regex::Regex, bytes: usize| {
            pattern.is_match(
                &self.text[self.text.ceil_char_boundary(start.saturating_sub(bytes))..start],
            )
        };
        let is_asked = self.wording.name.and(&self.wording.described).has("law");
        let is_founded = is_asked && says(&self.patterns.founded, REACH / 2);
        let governs = is_asked && !is_founded && self.patterns.governing.is_match(self.text);
        let is_first = self.values[..at].iter().all(|it| it.features.has(Feature::Unasked));
        Features::of(Feature::Governs, governs && is_first).with(Feature::Founded, is_founded)
    }

    /// Whether a value is a limit, a case or another thing, as in `the lesser of the rent and $90`.
    fn is_bound(
        &self,
        cue: &Range<usize>,
        value: &ProseValue,
        terms: &[(Range<usize>, Term)],
    ) -> bool {
        let start = cue.start.min(value.range.start);
        let stretch = start.saturating_sub(24)..cue.end.max(value.range.end);
        let bounds = |(own, term): &(Range<usize>, Term)| {
            overlap(own, &stretch) && term.is_among(group("bounds")) && !self.wording.has(term)
        };
        let between = self.text.get(cue.end..value.range.start).unwrap_or_default();
        terms.iter().any(bounds) || between.trim_start().starts_with("and ")
    }

    /// Whether a word before the field's makes another term of it, as in `Additional Rent`.
    fn is_narrowed(&self, cue: &Range<usize>, terms: &[(Range<usize>, Term)]) -> bool {
        let is_joined = |(own, term): &(Range<usize>, Term)| {
            let is_next = own.end + 1 == cue.start || cue.end + 1 == own.start;
            let is_capital = self.text[own.clone()].starts_with(char::is_uppercase)
                && self.text[own.clone()].ends_with(char::is_lowercase);
            is_next && is_capital && !self.wording.has(term) && !is_slight(term)
        };
        terms.iter().any(is_joined)
    }
}

fn distance(bytes: usize) -> f32 {
    bytes.min(2 * REACH) as f32 / REACH as f32
}
