//! The numbers along a chart's axes.

use crate::{Bounds, Line, Word, spelling};

const FEWEST_TICKS: usize = 4;

/// More than a chart has, and it bounds the work.
const MAX_NUMBERS: usize = 400;

struct Tick<'a> {
    word: &'a Word,
    at: Bounds,
    value: f64,
}

/// Numbers that rise by equal steps at equal distances, upwards or to the right. Years are left,
/// since they name the columns of a chart.
pub(super) fn find<'a>(runs: impl Iterator<Item = &'a [Word]>) -> Vec<Line> {
    // A number in a phrase is no tick.
    let alone = runs.filter_map(|run| run.iter().map(Tick::of).collect::<Option<Vec<_>>>());
    let mut ticks = Vec::from_iter(alone.flatten().take(MAX_NUMBERS));
    let mut scales = Vec::new();
    for is_upright in [true, false] {
        let along = |tick: &Tick| if is_upright { -tick.at.mid_y() } else { tick.at.mid_x() };
        ticks.sort_by(|a, b| along(a).total_cmp(&along(b)));
        let mut first = 0;
        while first < ticks.len() {
            let is_in_line = |at: &usize| match is_upright {
                true => ticks[*at].at.shared_width(ticks[first].at) > 0.0,
                false => ticks[*at].at.shared_height(ticks[first].at) > 0.0,
            };
            let mut run = Vec::from_iter((first..ticks.len()).filter(is_in_line));
            let step = |pair: &[usize]| {
                let [a, b] = [&ticks[pair[0]], &ticks[pair[1]]];
                [b.value - a.value, f64::from(along(b) - along(a))]
            };
            let steps = Vec::from_iter(run.windows(2).map(step));
            let is_even = |[rise, gap]: &&[f64; 2]| {
                let [first_rise, first_gap] = steps[0];
                // OCR may miss a number or two.
                let count = (rise / first_rise).round().clamp(1.0, 3.0);
                (rise - count * first_rise).abs() < first_rise / 100.0
                    && (gap - count * first_gap).abs() < first_gap / 5.0
            };
            run.truncate(steps.iter().take_while(is_even).count() + 1);
            if run.len() < FEWEST_TICKS {
                first += 1;
                continue;
            }
            scales.push(Line {
                words: run.iter().map(|at| Word { spaces: 1, ..ticks[*at].word.clone() }).collect(),
            });
            run.iter().rev().for_each(|at| _ = ticks.remove(*at));
        }
    }
    scales
}

impl<'a> Tick<'a> {
    fn of(word: &'a Word) -> Option<Self> {
        // Only the steps count, so it is no matter which mark is the decimal one.
        let text = word.text.replace('−', "-");
        let digits = text.trim_matches(|c: char| !c.is_ascii_digit());
        let is_short = text.chars().filter(|c| c.is_alphabetic()).count() <= 2;
        let groups_thousands =
            digits.rsplit_once([',', '.']).is_some_and(|(_, last)| last.len() == 3)
                && !digits.starts_with('0');
        let size: f64 = match groups_thousands {
            true => digits.replace([',', '.'], ""),
            false => digits.replace(',', "."),
        }
        .parse()
        .ok()?;
        let value = if text.contains(['-', '(']) { -size } else { size };
        let is_tick =
            is_short && !spelling::is_year(&text) && !text.starts_with(char::is_alphabetic);
        Some(Self { word, at: word.bounds?, value }).filter(|_| is_tick)
    }
}
