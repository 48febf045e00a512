//! The lines that are drawn on a page.

use super::Area;

/// Each whole, though it was drawn in pieces.
pub(super) struct Rules {
    /// From the top.
    pub level: Vec<Area>,
    /// From the left.
    pub upright: Vec<Area>,
}

impl Rules {
    /// `size` is that of the page's text.
    pub fn new(rules: impl Iterator<Item = Area>, size: f32) -> Self {
        let flip = |at: Area| Area::from([at.top, at.left, at.bottom, at.right]);
        let rules = rules.filter(|at| (at.width() + at.height()).is_finite());
        let (level, upright): (Vec<_>, Vec<_>) = rules.partition(|at| at.width() > at.height());
        let upright = joined(upright.into_iter().map(flip).collect(), size);
        Self { level: joined(level, size), upright: upright.into_iter().map(flip).collect() }
    }

    /// Whether one passes between two things that are side by side.
    pub fn part_sideways(&self, left: Area, right: Area) -> bool {
        let slack = left.height() / 5.0;
        let from = self.upright.partition_point(|rule| rule.left < left.right - slack);
        let mut between = self.upright[from..].iter().take_while(|it| it.left < right.left + slack);
        between.any(|rule| (rule.top..rule.bottom).contains(&left.mid_y()))
    }

    /// How many run right across an area.
    pub fn across(&self, area: Area) -> usize {
        let from = self.level.partition_point(|rule| rule.top < area.top);
        let inside = self.level[from..].iter().take_while(|rule| rule.top < area.bottom);
        inside.filter(|rule| rule.left < area.left && rule.right > area.right).count()
    }

    /// Whether one passes between two things, along most of the lower one.
    pub fn part_downward(&self, upper: Area, lower: Area) -> bool {
        let from = self.level.partition_point(|rule| rule.top < upper.mid_y());
        let mut between = self.level[from..].iter().take_while(|rule| rule.top < lower.mid_y());
        between.any(|rule| rule.shared_width(lower) > 0.7 * lower.width())
    }
}

/// Joins level rules that touch, or are doubled, into ones without thickness.
fn joined(mut rules: Vec<Area>, size: f32) -> Vec<Area> {
    let slack = size / 3.0;
    rules.sort_by(|a, b| a.mid_y().total_cmp(&b.mid_y()));
    let mut joined = Vec::new();
    for track in rules.chunk_by_mut(|a, b| b.mid_y() - a.mid_y() < slack) {
        let y = track[track.len() / 2].mid_y();
        track.sort_by(|a, b| a.left.total_cmp(&b.left));
        let mut track = Vec::from_iter(track.iter().map(|at| Area { top: y, bottom: y, ..*at }));
        track.dedup_by(|next, rule| {
            let touches = next.left - rule.right < slack;
            *rule = if touches { rule.with(*next) } else { *rule };
            touches
        });
        joined.extend(track.into_iter().filter(|rule| rule.width() > size));
    }
    joined
}
