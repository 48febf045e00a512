//! The parties of a contract.

use super::{OPENING, Prose, sentences::Sentence, values};
use crate::{scoring::Feature, view::CellSlice, vocabulary::bare};

/// Without a sentence that names them, the firms in so many first ones are taken.
const HEAD: usize = 25;

/// A party's name, and where it is printed.
pub(crate) type Party = (String, Vec<CellSlice>);

impl Prose<'_> {
    /// Its parties, and whether a sentence says that they are. A letter only names them.
    pub fn parties(&self) -> (Vec<Party>, bool) {
        let opening = self.sentences.iter().take(OPENING);
        // A cover page or a filing's head may name them first, in capitals or cut short.
        let stated = opening.map(|it| (it.text.contains(char::is_lowercase), self.between(it)));
        let stated = Vec::from_iter(stated.filter(|(_, parties)| parties.len() > 1));
        if let Some((_, parties)) = stated.iter().find(|(is_text, _)| *is_text).or(stated.first()) {
            return (parties.clone(), true);
        }
        let mut firms = Vec::<Party>::new();
        for sentence in self.sentences.iter().take(HEAD) {
            for name in values::names(&sentence.text, self.view.conventions) {
                let is_new = firms.iter().all(|(known, _)| bare(known) != bare(&name.text));
                if is_new && name.features.has(Feature::Firm) && firms.len() < 2 {
                    firms.push((name.text, sentence.pieces(&name.range)));
                }
            }
        }
        firms.retain(|(_, pieces)| !pieces.is_empty());
        (firms, false)
    }

    /// The names that start the clauses after `between`. Those in brackets and addresses start none.
    fn between(&self, sentence: &Sentence) -> Vec<Party> {
        let text = sentence.text.as_str();
        let Some(start) = self.patterns.between.find(text).map(|it| it.end()) else {
            return Vec::new();
        };
        let is_party = |name: &values::ProseValue| {
            let Some(before) = text.get(start..name.range.start) else { return false };
            let (before, after) = (before.trim_end(), &text[name.range.end..]);
            let last = before.rsplit([' ', '\n']).next().unwrap_or_default();
            let is_joint = !last.is_empty()
                && self.view.vocabulary().has(|it| &it.prose.particles, last)
                && !last.eq_ignore_ascii_case("of");
            let starts_clause = is_joint
                || matches!(before, "" | ":")
                || before.trim_end_matches([',', ';']).ends_with(')');
            let is_described = self.patterns.apposition.is_match(after)
                || after.trim_start_matches([' ', ',']).starts_with('(');
            let phrase = before.rsplit([',', ';', ')']).next().unwrap_or_default();
            starts_clause
                && !self.patterns.behalf.is_match(phrase)
                && before.matches('(').count() <= before.matches(')').count()
                && (name.features.has(Feature::Firm)
                    || (is_described && name.features.prior() >= 0.0))
        };
        let names = values::names(text, self.view.conventions).into_iter().filter(is_party);
        names
            .map(|it| (it.text, sentence.pieces(&it.range)))
            .filter(|(_, pieces)| !pieces.is_empty())
            .collect()
    }
}
