//! Text, whatever its case, accents, spacing and punctuation.
//!
//! Longer phrases may differ by a few slips of OCR, found by a weighted edit distance. Only letters
//! can slip: every digit must be there, in a number of the same extent.

use std::{
    cell::Cell,
    hash::{DefaultHasher, Hash, Hasher},
    iter,
    ops::Range,
};

use super::{
    Hit, starting_within,
    units::{Tie, Unit, units},
};

/// A phrase may cost one for every four of its letters, up to this.
const MAX_COST: u32 = 12;
const LOOK_ALIKE: u32 = 1;
const SLIP: u32 = 3;
/// One letter changes a short word into another, as `East` into `Last`.
const SLIP_IN_SHORT_WORD: u32 = 5;
const FORBIDDEN: u32 = 1_000;

/// Characters that OCR takes for each other, in either case.
const LOOK_ALIKES: [&str; 12] =
    ["o0dq", "il1", "lt", "s5", "b8", "g6", "z2", "ce", "mnh", "uv", "vy", "ft"];

/// From this many digits on, a number is a code, which people group as they like.
const CODE_DIGITS: usize = 7;

/// A stretch of this many letters is searched without the index.
const SHORT_STRETCH: usize = 400;
/// Runs of up to this many words are indexed, and this many places of the rarest are tried.
const INDEXED_WORDS: usize = 3;
const MAX_PLACES: usize = 16;

/// The letters and digits of a document.
pub(super) struct Phrases {
    units: Vec<Unit>,
    /// The hash of each run of words, and where it starts, in order.
    runs: Vec<(u32, u32)>,
    /// How many more letters may be read in search of what the index does not lead to. Without an
    /// end to that, a long list that is not printed would take the square of its time.
    search_budget: Cell<usize>,
}

struct Match {
    cost: u32,
    units: Range<usize>,
}

impl Phrases {
    pub fn new(text: &str) -> Self {
        let units = units(text);
        let runs = word_runs(&units).filter_map(|(hash, at)| Some((hash, at.try_into().ok()?)));
        let mut runs = Vec::from_iter(runs);
        runs.sort_unstable();
        Self { search_budget: Cell::new(2_000_000 + 16 * units.len()), units, runs }
    }

    /// Finds `text` where it starts within these bytes.
    pub fn find(&self, text: &str, within: &Range<usize>) -> Option<Hit> {
        let unit_at = |byte| self.units.partition_point(|unit| (unit.byte as usize) < byte);
        let starts = unit_at(within.start)..unit_at(within.end);
        let whole = self.seek(&Query::new(text), starts.clone());
        whole
            .map(|found| Hit::sure(self.bytes(&found)))
            .or_else(|| self.find_in_pieces(text, starts))
    }

    /// The lines of an address are often read with another column's text between them.
    fn find_in_pieces(&self, text: &str, starts: Range<usize>) -> Option<Hit> {
        const MIN_LENGTH: usize = 16;
        let pieces = text.split('\n').flat_map(|line| line.split(", ")).map(Query::new);
        let pieces: Vec<_> = pieces.filter(|piece| !piece.0.is_empty()).collect();
        let (first, others) = pieces.split_first()?;
        if others.is_empty() || pieces.iter().map(|piece| piece.0.len()).sum::<usize>() < MIN_LENGTH
        {
            return None;
        }
        let follow = |end: &mut usize, piece: &Query| {
            let line = self.units[*end - 1].line;
            let limit = self.units.partition_point(|unit| unit.line <= line + 2);
            let found = self.seek(piece, *end..limit)?;
            let is_next = found.units.start == *end || self.units[found.units.start].line > line;
            *end = found.units.end;
            is_next.then(|| self.bytes(&found))
        };
        let seek_from = |at: usize| self.seek(first, at.min(starts.end)..starts.end);
        let firsts = iter::successors(seek_from(starts.start), |found| seek_from(found.units.end));
        firsts.take(2 * MAX_PLACES).find_map(|found| {
            let rest: Vec<_> = others.iter().scan(found.units.end, follow).collect();
            (rest.len() == others.len()).then(|| Hit { rest, ..Hit::sure(self.bytes(&found)) })
        })
    }

    fn bytes(&self, found: &Match) -> Range<usize> {
        self.units[found.units.start].byte as usize
            ..self.units[found.units.end - 1].byte as usize + 1
    }

    /// Searches around the phrase's rarest words, and only then everywhere.
    fn seek(&self, phrase: &Query, starts: Range<usize>) -> Option<Match> {
        if starts.len() <= SHORT_STRETCH {
            return self.search(phrase, starts);
        }
        let mut best: Option<Match> = None;
        for around in self.likely_starts(phrase, &starts) {
            match self.search(phrase, around) {
                Some(found) if found.cost == 0 => return Some(found),
                Some(found) if best.as_ref().is_none_or(|it| found.cost < it.cost) => {
                    best = Some(found);
                }
                _ => {}
            }
        }
        // What is not in a part is soon sought in the whole, so only that is worth the allowance.
        let left = self.search_budget.get().checked_sub(starts.len());
        let Some(left) = left.filter(|_| starts.len() == self.units.len()) else { return best };
        self.search_budget.set(left);
        self.search(phrase, starts)
    }

    fn likely_starts(&self, phrase: &Query, starts: &Range<usize>) -> Vec<Range<usize>> {
        let wanted: Vec<Unit> = phrase.0.iter().map(|it| it.unit).collect();
        let places = |hash| {
            let later = &self.runs[self.runs.partition_point(|run| run.0 < hash)..];
            Some(&later[..later.partition_point(|run| run.0 == hash)]).filter(|it| !it.is_empty())
        };
        let printed = word_runs(&wanted).filter_map(|(hash, at)| Some((places(hash)?, at)));
        let Some((places, offset)) = printed.min_by_key(|(places, _)| places.len()) else {
            return Vec::new();
        };
        let slack = (MAX_COST / SLIP) as usize;
        let around = |(_, place): &(u32, u32)| {
            let start = (*place as usize).saturating_sub(offset);
            start.saturating_sub(slack).max(starts.start)..starts.end.min(start + slack + 1)
        };
        starting_within(places, starts, |(_, place)| *place as usize)
            .iter()
            .take(MAX_PLACES)
            .map(around)
            .collect()
    }

    /// The first of the closest matches that start at one of these units, and end with a word.
    fn search(&self, phrase: &Query, starts: Range<usize>) -> Option<Match> {
        let wanted = &phrase.0;
        let letters = wanted.iter().filter(|it| !it.unit.character.is_numeric()).count();
        let mut budget = MAX_COST.min(u32::try_from(letters / 4).unwrap_or(MAX_COST));
        // The cost of starting without the first letters.
        let mut openings = vec![0];
        for wanted in wanted {
            match openings[openings.len() - 1] + wanted.slip {
                cost if cost <= budget => openings.push(cost),
                _ => break,
            }
        }
        let mut best = None;
        // `costs[n]` is the cheapest way to have matched `n` units here, and where it started.
        // It ends with the last one within budget, so it is nearly always short.
        let mut costs: Vec<(u32, usize)> = Vec::new();
        let mut next = Vec::new();
        for (at, unit) in self.units.iter().enumerate().skip(starts.start) {
            if at >= starts.end && costs.is_empty() {
                break;
            } else if at < starts.end && unit.starts_word {
                costs.resize(costs.len().max(openings.len()), (FORBIDDEN, at));
                for (cost, &opening) in costs.iter_mut().zip(&openings) {
                    *cost = (opening, at).min(*cost);
                }
            }
            next.clear();
            next.push((FORBIDDEN, at));
            for (index, wanted) in wanted.iter().enumerate() {
                let step = |from: Option<&(u32, usize)>, cost: u32| {
                    from.map_or((FORBIDDEN, at), |(so_far, start)| (so_far + cost, *start))
                };
                let cheapest = step(costs.get(index), wanted.cost_of_reading(unit))
                    .min(step(costs.get(index + 1), wanted.cost_of_extra(unit)))
                    .min(step(next.get(index), wanted.slip));
                if cheapest.0 > budget && index >= costs.len() {
                    break;
                }
                next.push(cheapest);
            }
            while next.pop_if(|(cost, _)| *cost > budget).is_some() {}
            std::mem::swap(&mut costs, &mut next);

            let ends_word = self.units.get(at + 1).is_none_or(|next| next.starts_word);
            if let Some(&(cost, start)) = costs.get(wanted.len()).filter(|_| ends_word) {
                best = Some(Match { cost, units: start..at + 1 });
                let Some(less) = cost.checked_sub(1) else { break };
                budget = less;
            }
        }
        best
    }
}

/// The hash of each short run of words, and the unit at which it starts.
fn word_runs(units: &[Unit]) -> impl Iterator<Item = (u32, usize)> {
    (0..units.len()).filter(|&at| units[at].starts_word).flat_map(|start| {
        let words = units[start..].chunk_by(|_, next| !next.starts_word).take(INDEXED_WORDS);
        words.scan(DefaultHasher::new(), move |hasher, word| {
            word.iter().for_each(|unit| unit.character.hash(hasher));
            Some((hasher.finish() as u32, start))
        })
    })
}

/// Text to look for.
struct Query(Vec<QueryUnit>);

struct QueryUnit {
    unit: Unit,
    /// The cost of finding another letter in its place, or none.
    slip: u32,
    /// Whether it may be printed as something that looks like it.
    is_in_word: bool,
    is_in_code: bool,
}

impl Query {
    fn new(text: &str) -> Self {
        let units = units(text);
        let is_digit = |unit: &Unit| unit.character.is_ascii_digit();
        let runs = units.chunk_by(|a, b| if is_digit(a) { is_digit(b) } else { !b.starts_word });
        let wanted = runs.flat_map(|run| {
            let is_number = is_digit(&run[0]);
            let slip = match run.len() {
                _ if is_number => FORBIDDEN,
                0..=3 => FORBIDDEN,
                4..=5 => SLIP_IN_SHORT_WORD,
                _ => SLIP,
            };
            let is_in_word = !is_number && run.len() >= 3;
            let is_in_code = is_number && run.len() >= CODE_DIGITS;
            run.iter().map(move |&unit| QueryUnit { unit, slip, is_in_word, is_in_code })
        });
        Self(wanted.collect())
    }
}

impl QueryUnit {
    fn cost_of_reading(&self, printed: &Unit) -> u32 {
        let (ours, theirs) = (self.unit.character, printed.character);
        if ours == theirs {
            let agree = |side: usize| match (self.unit.ties[side], printed.ties[side]) {
                (Tie::None | Tie::Loose, Tie::None | Tie::Loose) => true,
                (Tie::Loose, _) | (_, Tie::Loose) => self.is_in_code,
                (ours, theirs) => ours == theirs,
            };
            return if agree(0) && agree(1) { 0 } else { FORBIDDEN };
        }
        if !self.is_in_word {
            FORBIDDEN
        } else if LOOK_ALIKES.iter().any(|group| group.contains(ours) && group.contains(theirs)) {
            LOOK_ALIKE
        } else if theirs.is_numeric() {
            FORBIDDEN
        } else {
            self.slip
        }
    }

    /// The cost of a stray character after this one.
    fn cost_of_extra(&self, printed: &Unit) -> u32 {
        let is_mid_number = matches!(self.unit.ties[1], Tie::Tight | Tie::Marked);
        if is_mid_number || printed.character.is_numeric() { FORBIDDEN } else { SLIP }
    }
}
