//! Joins the characters of a value that a form has in one box each.

use std::mem;

use super::rules::Rules;
use crate::{Bounds, Sheet, Word, statistics::median};

/// The fewest characters of such a value, and the most heights from one to the next.
const MIN_CHARACTERS: usize = 4;
const MIN_UNBOXED: usize = 6;
const MAX_STEP: f32 = 2.7;

/// The most heights of a box.
const MAX_BOX: f32 = 3.0;

pub(super) fn join(sheet: &mut Sheet) {
    let [width, height] = sheet.size;
    let in_points = |at: Bounds| {
        Bounds::from([at.left * width, at.top * height, at.right * width, at.bottom * height])
    };
    let at = |word: &Word| in_points(word.bounds.unwrap_or_default());
    let is_single = |word: &Word| {
        word.text.parse().is_ok_and(|c: char| c.is_ascii_alphanumeric() || "-/.".contains(c))
    };
    let mut singles = Vec::from_iter(
        (0..sheet.words.len())
            .filter(|it| is_single(&sheet.words[*it]) && sheet.words[*it].turns == 0)
            .map(|it| (at(&sheet.words[it]), it)),
    );
    let Some(size) = median(singles.iter().map(|(at, _)| at.height())) else { return };
    let rules = Rules::new(sheet.rules.iter().copied().map(in_points), size / 2.0);

    singles.sort_by(|a, b| a.0.mid_y().total_cmp(&b.0.mid_y()));
    let places = singles.clone();
    let mut values: Vec<(Bounds, Vec<usize>)> = Vec::new();
    for line in singles.chunk_by_mut(|a, b| b.0.mid_y() - a.0.mid_y() < a.0.height() / 4.0) {
        line.sort_by(|a, b| a.0.left.total_cmp(&b.0.left));
        let is_next = |(a, _): &(Bounds, _), (b, _): &(Bounds, _)| {
            b.mid_x() - a.mid_x() < MAX_STEP * a.height()
        };
        for run in line.chunk_by(is_next).filter(|run| run.len() >= MIN_CHARACTERS) {
            let is_boxed = |[a, b]: &&[(Bounds, usize); 2]| rules.part_sideways(a.0, b.0);
            if is_even(run, &sheet.words, &places)
                || run.array_windows().filter(is_boxed).count() * 2 >= run.len()
            {
                let all = run.iter().fold(run[0].0, |all, (at, _)| all.with(*at));
                values.push((all, run.iter().map(|(_, word)| *word).collect()));
            }
        }
    }
    // The lines of a table go on through its other rows, and those of a box end with it.
    values.retain(|(all, _)| {
        let mut inner = rules
            .upright
            .iter()
            .filter(|it| (all.left..all.right).contains(&it.left) && it.shared_height(*all) > 0.0);
        inner.all(|rule| rule.height() < MAX_BOX * all.height())
    });
    for (all, words) in values {
        let text = String::from_iter(words.iter().map(|it| mem::take(&mut sheet.words[*it].text)));
        let bounds = Bounds::around(words.iter().filter_map(|it| sheet.words[*it].bounds));
        let confidence = words.iter().map(|it| sheet.words[*it].confidence).fold(1.0, f32::min);
        sheet.words[words[0]] = Word { text, bounds, confidence, ..sheet.words[words[0]].clone() };
        let is_inner = |rule: Bounds| {
            rule.left > all.left && rule.right < all.right && rule.shared_height(all) > 0.0
        };
        sheet.rules.retain(|rule| !is_inner(in_points(*rule)));
    }
    sheet.words.retain(|word| !word.text.is_empty());
}

/// Whether they stand as in boxes that are too faint to be seen: evenly, and with no such row near
/// them. `all` are the page's single characters, from the top.
fn is_even(run: &[(Bounds, usize)], words: &[Word], all: &[(Bounds, usize)]) -> bool {
    let steps = Vec::from_iter(run.array_windows().map(|[a, b]| b.0.mid_x() - a.0.mid_x()));
    let (first, usual) = (run[0].0, median(steps.iter().copied()).unwrap_or(0.0));
    let from = all.partition_point(|(at, _)| at.mid_y() < first.mid_y() - MAX_BOX * first.height());
    let near = all[from..]
        .iter()
        .take_while(|(at, _)| at.mid_y() < first.mid_y() + MAX_BOX * first.height());
    let texts = || run.iter().map(|(_, word)| &words[*word].text);
    run.len() >= MIN_UNBOXED
        && steps.iter().all(|step| (step - usual).abs() < 0.2 * usual)
        && texts().any(|text| text.starts_with(char::is_numeric))
        // A scale counts up.
        && !texts().is_sorted()
        && near.filter(|(at, _)| at.shared_width(first) > 0.0).count() == 1
}
