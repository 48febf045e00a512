//! A form's own print, and which of it labels a field.

use medialens_document::{Bounds, Page};

use crate::statistics::median;

/// In heights of a label's text: how far it may be to the left of its field, above it, and below it.
const LEFT: f32 = 40.0;
const ABOVE: f32 = 4.0;
const BELOW: f32 = 0.9;
/// How far a label is believed that is not the nearest, and one that is under its field.
const FARTHER: f32 = 0.8;
const UNDER: f32 = 0.7;
/// The most lines of a label.
const MAX_LINES: usize = 3;
/// Fields that touch are not in each other's way. A share of the page.
const TOUCH: f32 = 0.002;

/// Printed words with no wide gap between them, outside of all fields.
pub(super) struct Phrase {
    pub text: String,
    pub at: Bounds,
}

/// The phrases of a page, among its fields.
pub(super) struct Print {
    phrases: Vec<Phrase>,
    fields: Vec<Bounds>,
    aspect: f32,
    /// Whether this form has its labels under the lines that are written on.
    labels_are_under: bool,
}

impl Print {
    pub fn new(phrases: Vec<Phrase>, page: &Page, aspect: f32) -> Self {
        let fields = Vec::from_iter(page.fields.iter().map(|it| it.bounds));
        // A phrase between two fields may be of either. The others of its size decide.
        let sides = |it: &Phrase| {
            let is_under = fields.iter().any(|field| it.gap_under(*field).is_some());
            [is_under, fields.iter().any(|field| it.gap_over(*field).is_some())]
        };
        let between = phrases.iter().filter(|it| sides(it) == [true, true]);
        let usual = median(between.map(|it| it.at.height()));
        let is_alike =
            |it: &&Phrase| usual.is_none_or(|usual| (it.at.height() / usual - 1.0).abs() < 0.05);
        let votes = phrases
            .iter()
            .filter(is_alike)
            .map(sides)
            .map(|[under, over]| i32::from(under) - i32::from(over));
        let labels_are_under = votes.sum::<i32>() > 0;
        Self { phrases, fields, aspect, labels_are_under }
    }

    /// The print to the left of a field, above it and below it, each with how far it is believed.
    pub fn labels(&self, field: Bounds) -> Vec<(String, f32)> {
        let sides =
            [self.nearest(|it| self.to_left(it, field)), self.nearest(|it| self.above(it, field))];
        let mut near = Vec::from_iter(sides.into_iter().flatten());
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut labels = Vec::new();
        for ((_, phrase), belief) in near.into_iter().zip([1.0, FARTHER]) {
            labels.push((self.with_lines_above(phrase, field), belief));
            labels.push((phrase.text.clone(), belief * 0.95));
        }
        let is_own = self.labels_are_under || labels.is_empty();
        let is_anothers =
            |it: &Phrase| self.others(field).any(|other| it.gap_over(other).is_some());
        let under = self.nearest(|it| it.gap_under(field).filter(|_| is_own || !is_anothers(it)));
        labels.extend(under.map(|(_, it)| (it.text.clone(), if is_own { 1.0 } else { UNDER })));
        labels
    }

    fn nearest(&self, distance: impl Fn(&Phrase) -> Option<f32>) -> Option<(f32, &Phrase)> {
        let all = self.phrases.iter().filter_map(|it| Some((distance(it)?, it)));
        all.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn others(&self, field: Bounds) -> impl Iterator<Item = Bounds> {
        self.fields.iter().copied().filter(move |it| !field.has_middle_of(*it))
    }

    /// Whether no other field is in the way, which is left, top, right and bottom.
    fn is_clear(&self, field: Bounds, [left, top, right, bottom]: [f32; 4]) -> bool {
        !self
            .others(field)
            .any(|it| it.left < right && it.right > left && it.top < bottom && it.bottom > top)
    }

    fn to_left(&self, phrase: &Phrase, field: Bounds) -> Option<f32> {
        let (at, level) = (phrase.at, phrase.at.mid_y());
        let gap = (field.left - at.right) * self.aspect / at.height();
        let is_beside =
            (field.top..field.bottom).contains(&level) && at.left < field.left && gap < LEFT;
        let way = [at.right, level, field.left - TOUCH, level];
        (is_beside && self.is_clear(field, way)).then_some(gap.max(0.0) / 8.0)
    }

    fn above(&self, phrase: &Phrase, field: Bounds) -> Option<f32> {
        let (at, gap) = (phrase.at, phrase.gap_over(field)?);
        let is_anothers =
            self.labels_are_under && self.others(field).any(|it| phrase.gap_under(it).is_some());
        let offset = (at.left - field.left).abs() * self.aspect / at.height();
        let way =
            [at.left.max(field.left), at.mid_y(), at.right.min(field.right), field.top - TOUCH];
        (!is_anothers && self.is_clear(field, way))
            .then_some(gap.max(0.0) + (offset / 8.0).min(1.0))
    }

    /// The whole of a label, from its last line.
    fn with_lines_above(&self, last: &Phrase, field: Bounds) -> String {
        let upper = |lower: &&Phrase| {
            let height = lower.at.height();
            let upper = self.phrases.iter().find(|it| {
                (0.6..1.5).contains(&((lower.at.mid_y() - it.at.mid_y()) / height))
                    && (it.at.left - lower.at.left).abs() * self.aspect < 2.0 * height
            })?;
            let starts_anew =
                lower.text.starts_with(|it: char| it.is_uppercase() || it.is_numeric());
            let is_wrapped = upper.text.ends_with(char::is_lowercase)
                && lower.text.len() < upper.text.len()
                && self
                    .is_clear(field, [upper.at.right, upper.at.top, field.right, upper.at.bottom]);
            (!starts_anew || is_wrapped).then_some(upper)
        };
        let lines = std::iter::successors(Some(last), upper).take(MAX_LINES);
        let mut lines = Vec::from_iter(lines.map(|it| it.text.as_str()));
        lines.reverse();
        lines.join(" ")
    }
}

impl Phrase {
    /// In its own heights, if it stands over the field.
    fn gap_over(&self, field: Bounds) -> Option<f32> {
        let gap = (field.top - self.at.bottom) / self.at.height();
        (self.shares_columns(field) && self.at.mid_y() < field.mid_y() && gap < ABOVE)
            .then_some(gap)
    }

    fn gap_under(&self, field: Bounds) -> Option<f32> {
        let gap = (self.at.top - field.bottom) / self.at.height();
        (self.shares_columns(field) && (-0.3..BELOW).contains(&gap)).then_some(gap)
    }

    fn shares_columns(&self, field: Bounds) -> bool {
        self.at.left < field.right && field.left < self.at.right
    }
}
