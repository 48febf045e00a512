//! How well a form's label names a field. Such labels are long: their first words say what is
//! asked, and the rest explains.

use crate::{
    Field,
    matching::{DESCRIBED, Query, is_slight},
    view::View,
    vocabulary::{Likeness, Meaning, Term, bare},
};

/// What a word of a field's name counts for if only the rest of the label, or what it is under, has it.
const EXPLAINED: f32 = 0.7;
/// Such labels have many words to spare, so these leave at least this much of a fit.
const LEAST: f32 = 0.7;
const LENIENCY: f32 = 0.25;

/// In bytes. What follows is instructions.
const MAX_LABEL: usize = 300;

pub(super) struct Label {
    start: Words,
    rest: Words,
}

#[derive(Default)]
struct Words {
    meaning: Meaning,
    /// Bare.
    spelled: Vec<String>,
}

impl Label {
    /// `context` is what it stands under, such as the question to which it is an answer.
    pub fn new(text: &str, context: &str, view: &View) -> Self {
        let is_number =
            |word: &str| word.len() < 5 && word.contains(char::is_numeric) && !word.ends_with("nd");
        let text = text
            .split_once(' ')
            .filter(|(first, _)| is_number(first))
            .map_or(text, |(_, rest)| rest);
        let text = &text[..text.floor_char_boundary(MAX_LABEL)];
        let end = [" (", ". ", ", if ", ": ", "? "]
            .iter()
            .filter_map(|it| text.find(it))
            .filter(|at| *at > 3)
            .min();
        let (start, rest) = text.split_at(end.unwrap_or(text.len()));
        let context = &context[..context.floor_char_boundary(MAX_LABEL)];
        Self { start: Words::of(start, view), rest: Words::of(&format!("{rest} {context}"), view) }
    }

    /// From 0 to 1.
    pub fn fit(&self, field: &Field, view: &View) -> f32 {
        let name = field.phrase.split(" (").next().unwrap_or_default();
        let by_description = DESCRIBED * self.fit_of(&field.wording.described, &[], field);
        // A letter may be all that tells `c_corp` from `s_corp`.
        let letters = Vec::from_iter(
            name.split(' ').filter(|it| it.len() == 1 && view.meaning(it).is_empty()),
        );
        self.fit_of(&field.wording.name, &letters, field).max(by_description)
    }

    fn fit_of(&self, wanted: &Meaning, letters: &[&str], field: &Field) -> f32 {
        let wanted = &wanted.without(&["yes", "no"]);
        let is_asked = |term: &Term| !matches!(term, Term::Word(it) if ["whether", "box", "ticked", "checked"].contains(&it.as_str()));
        let wanted = &Meaning(wanted.0.iter().filter(|it| is_asked(it)).cloned().collect());
        let (start, rest) = (self.start.among(wanted), self.rest.among(wanted));
        let is_vague = wanted.0.iter().all(is_slight);
        let shown = wanted.0.iter().filter(|term| is_slight(term) && !is_vague).cloned();
        let rest = rest.and(&Meaning(shown.collect()));
        let is_harmless = |term: &Term| field.wording.has(term) || is_slight(term);
        let around = [(&rest, EXPLAINED)];
        let found = Query::new(wanted).around(&around).allowing(&is_harmless).compare(&start);
        let has_letters = letters
            .iter()
            .all(|it| self.start.spelled.iter().chain(&self.rest.spelled).any(|word| word == it));
        found.coverage.powf(1.5)
            * found.left().powf(LENIENCY).max(LEAST)
            * if has_letters { 1.0 } else { EXPLAINED }
    }
}

impl Words {
    fn of(text: &str, view: &View) -> Self {
        let spelled =
            text.split(|c: char| !c.is_alphanumeric()).map(bare).filter(|it| !it.is_empty());
        Self { meaning: view.meaning(text), spelled: spelled.collect() }
    }

    /// Its meaning, with those of the wanted terms that it spells or stands for.
    fn among(&self, wanted: &Meaning) -> Meaning {
        let said = wanted.0.iter().filter(|term| self.spells(term) || self.abbreviates(term));
        self.meaning.and(&Meaning(said.cloned().collect()))
    }

    fn spells(&self, term: &Term) -> bool {
        let is_spelled = |word: &String| {
            matches!(term, Term::Word(_)) && term.is_like(&Term::Word(word.clone()))
        };
        self.spelled.iter().any(is_spelled)
    }

    /// As `ssn` does `Social security number`.
    fn abbreviates(&self, term: &Term) -> bool {
        let initials =
            String::from_iter(self.spelled.iter().filter_map(|word| word.chars().next()));
        matches!(term, Term::Word(word) if word.len() > 2 && initials.starts_with(word.as_str()))
    }
}
