//! Gives graphics their labels and captions.

use super::{
    captions,
    parts::{Part, Role, runs},
    scales,
};
use crate::{Bounds, Graphic, GraphicKind, Word};

/// How far, in lines, labels stand from what they label, and a caption from those.
const LABEL_REACH: f32 = 3.0;
const CAPTION_REACH: f32 = 5.0;

/// Without a caption or an axis, a drawing is a figure if words cover less than this share of it.
const SPARSE: f32 = 0.1;

/// The share of the page's height in which logos stand, and of its area that an ornament takes.
const LETTERHEAD: f32 = 0.2;
const ORNAMENT: f32 = 0.015;

/// What is to become a figure, with the indexes of its parts.
pub(super) struct Found {
    pub bounds: Bounds,
    pub labels: Vec<usize>,
    pub caption: Option<usize>,
    graphic: Graphic,
    has_scale: bool,
}

pub(super) struct Finder<'a> {
    pub parts: &'a [Part],
    /// The height of a line, as shares of the page's width and height.
    pub line: [f32; 2],
}

impl Finder<'_> {
    /// No part is in two of them.
    pub fn find(&self, graphics: &[Graphic], is_scan: bool) -> Vec<Found> {
        let mut is_free = vec![true; self.parts.len()];
        let mut all = Vec::from_iter(graphics.iter().map(|it| self.labelled(*it, &mut is_free)));
        self.give_captions(&mut all);
        self.join_panels(&mut all);
        all.retain_mut(|found| self.is_figure(found));
        is_free.fill(true);
        all.iter()
            .flat_map(|it| it.labels.iter().chain(&it.caption))
            .for_each(|at| is_free[*at] = false);
        for (at, caption) in self.captions().filter(|_| is_scan) {
            let room = captions::room_beside(caption, self.parts, self.line[1]);
            let is_empty = |room: &Bounds| all.iter().all(|it| !room.has_middle_of(it.bounds));
            if let Some(bounds) = room.filter(|it| is_free[at] && is_empty(it)) {
                let room = Graphic { bounds, kind: GraphicKind::Image };
                all.push(Found { caption: Some(at), ..self.labelled(room, &mut is_free) });
            }
        }
        all
    }

    fn labelled(&self, graphic: Graphic, is_free: &mut [bool]) -> Found {
        let mut found = Found {
            bounds: graphic.bounds,
            labels: Vec::new(),
            caption: None,
            graphic,
            has_scale: false,
        };
        let is_image = graphic.kind == GraphicKind::Image;
        let [across, down] = self.line.map(|it| if is_image { 0.0 } else { it * LABEL_REACH });
        let near = graphic.bounds.grown(2.0 * across, down);
        for (at, part) in self.parts.iter().enumerate() {
            let is_taken = match part.role {
                Role::Labels => part.is_in(near),
                Role::Phrase => part.is_in(graphic.bounds),
                _ => false,
            };
            found.labels.extend((is_taken && is_free[at]).then_some(at));
        }
        // The rules of a form are no chart, though some of its numbers rise evenly.
        let may_be_chart =
            graphic.kind != GraphicKind::Lines || self.cover(graphic.bounds) < 2.0 * SPARSE;
        found.has_scale = may_be_chart && !scales::find(self.runs(&found.labels)).is_empty();
        let is_values = |at: &usize| {
            is_free[*at]
                && self.parts[*at].role == Role::Table
                && self.parts[*at].is_in(near)
                && graphic.bounds.has_middle_of(self.parts[*at].at)
        };
        found.labels.extend((0..self.parts.len()).filter(|at| found.has_scale && is_values(at)));
        for at in &found.labels {
            (found.bounds, is_free[*at]) = (found.bounds.with(self.parts[*at].at), false);
        }
        found
    }

    /// A page has its captions all below their figures or all above, so one between two figures goes
    /// to the side that leaves fewer without.
    fn give_captions(&self, all: &mut [Found]) {
        let pairs = |is_above: bool| {
            let nearest = |(at, caption): (usize, Bounds)| {
                let is_on_side = |it: &Found| (caption.mid_y() < it.bounds.mid_y()) == is_above;
                let on_side = all.iter().enumerate().filter(|(_, it)| is_on_side(it));
                let fits =
                    on_side.filter_map(|(index, it)| Some((at, index, self.fit(caption, it)?)));
                fits.max_by(|a, b| a.2.total_cmp(&b.2))
            };
            Vec::from_iter(self.captions().filter_map(nearest))
        };
        let mut sides = [pairs(false), pairs(true)];
        let merit = |side: &[(usize, usize, f32)]| side.iter().map(|(.., fit)| fit).sum::<f32>();
        sides.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        for (caption, index, _) in sides.concat() {
            if all.iter().all(|it| it.caption != Some(caption)) {
                all[index].caption.get_or_insert(caption);
            }
        }
    }

    /// How well a caption suits a graphic, from about 1 to 2, if it is near enough.
    fn fit(&self, caption: Bounds, found: &Found) -> Option<f32> {
        let gaps = [caption.shared_width(found.bounds), caption.shared_height(found.bounds)];
        let [across, down] = gaps.map(|shared| (-shared).max(0.0));
        // A short caption may stand at the margin, and its figure in the middle.
        let is_near =
            across < 2.0 * CAPTION_REACH * self.line[0] && down < CAPTION_REACH * self.line[1];
        let may_be_table = found.graphic.kind == GraphicKind::Lines && !found.has_scale;
        is_near.then_some(2.0 - across - down - f32::from(may_be_table) / 2.0)
    }

    /// Graphics that stand together with one caption are one figure.
    fn join_panels(&self, all: &mut Vec<Found>) {
        let are_together = |whole: &Found, panel: &Found| {
            let (both, reach) = (whole.bounds.with(panel.bounds), CAPTION_REACH * self.line[1]);
            let is_wall = |part: &Part| {
                matches!(part.role, Role::Caption | Role::Table | Role::Other)
                    && both.overlaps(part.at)
                    && !whole.bounds.overlaps(part.at)
            };
            whole.caption.is_some()
                && panel.caption.is_none()
                && -whole.bounds.shared_height(panel.bounds) < reach
                && !self.parts.iter().any(is_wall)
        };
        let pair = |all: &[Found]| {
            (0..all.len())
                .find_map(|at| Some((at, all.iter().position(|it| are_together(&all[at], it))?)))
        };
        while let Some((whole, panel)) = pair(all) {
            let Found { bounds, labels, .. } = all.remove(panel);
            let whole = &mut all[whole - usize::from(panel < whole)];
            whole.bounds = whole.bounds.with(bounds);
            whole.labels.extend(labels);
        }
    }

    /// One with no caption and no axis gives back the labels that may be the page's own text.
    fn is_figure(&self, found: &mut Found) -> bool {
        if found.caption.is_some() || found.has_scale {
            return true;
        }
        let Graphic { bounds, kind } = found.graphic;
        if kind == GraphicKind::Lines || bounds.bottom < LETTERHEAD || area(bounds) < ORNAMENT {
            return false;
        }
        let near = bounds.grown(self.line[0] * LABEL_REACH, self.line[1]);
        found.labels.retain(|at| {
            kind == GraphicKind::Chart
                && self.parts[*at].role == Role::Labels
                && self.parts[*at].is_in(near)
        });
        found.bounds = found.labels.iter().fold(bounds, |all, at| all.with(self.parts[*at].at));
        kind == GraphicKind::Image || self.cover(bounds) < SPARSE
    }

    /// The share of an area that words take.
    fn cover(&self, bounds: Bounds) -> f32 {
        let words = self.parts.iter().flat_map(|it| it.block.words()).filter_map(|it| it.bounds);
        words.filter(|word| bounds.has_middle_of(*word)).map(area).sum::<f32>() / area(bounds)
    }

    fn captions(&self) -> impl Iterator<Item = (usize, Bounds)> {
        let all = self.parts.iter().enumerate();
        all.filter(|(_, part)| part.role == Role::Caption).map(|(at, part)| (at, part.at))
    }

    pub fn runs(&self, parts: &[usize]) -> impl Iterator<Item = &[Word]> {
        parts.iter().flat_map(|at| runs(&self.parts[*at].block))
    }
}

fn area(bounds: Bounds) -> f32 {
    bounds.width() * bounds.height()
}
