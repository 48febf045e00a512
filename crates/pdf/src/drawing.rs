//! Classifies a page's lines and shapes as rules, tick boxes, outlined words, or a figure.

use std::{collections::HashMap, ops::Range};

use hayro::kurbo::{BezPath, ParamCurve, PathEl, PathSeg, Point, Rect, Shape};

use medialens_document::{TICKED, UNTICKED};

use crate::outlines::{self, FilledShape};

/// Tables are ruled with level and upright lines. It takes this many other strokes to make a
/// figure, or this length in points of strokes that are longer than a rounded corner.
const FIGURE_STROKES: usize = 300;
const FIGURE_LENGTH: f64 = 100.0;
const CORNER_LENGTH: f64 = 18.0;

/// In points: the straight and slanted strokes of a tick or a cross, and the side of its box.
const TICK_LENGTHS: Range<f64> = 4.0..24.0;
const BOX_SIDES: Range<f64> = 5.0..20.0;

const FEWEST_BARS: usize = 3;

/// A filled box that is thinner than this, in points, is a line.
const RULE_WIDTH: f64 = 3.0;

/// More than a form has. A map can have any number of small squares and strokes.
const MAX_TICKS: usize = 1000;

#[derive(Default)]
pub(crate) struct Drawing {
    pub rules: Vec<Rect>,
    shapes: Vec<FilledShape>,
    squares: Vec<Rect>,
    ticks: Vec<Point>,
    slanted_strokes: usize,
    slanted_length: f64,
    /// The filled boxes that share a base line and a thickness, as a chart's bars do, by length.
    bars: HashMap<(bool, i32, i32), HashMap<i32, Vec<Rect>>>,
    /// The box of each shape and stroke that is not white.
    areas: Vec<Rect>,
    /// Those that are too large for a letter or a tick, and too crooked for a frame.
    curves: Vec<Rect>,
}

impl Drawing {
    pub fn stroke(&mut self, path: &BezPath) {
        for contour in outlines::contours(path) {
            self.note_slants(contour);
            self.areas.push(contour.bounding_box());
            if let Some(square) = as_box(contour).filter(|area| is_tick_box(*area)) {
                self.squares.push(square);
                continue;
            }
            for stroke in contour.path_segments(0.0) {
                let PathSeg::Line(line) = stroke else { continue };
                if !is_slanted(stroke) {
                    self.rule(Rect::from_points(line.p0, line.p1));
                } else if TICK_LENGTHS.contains(&line.length()) {
                    self.ticks.push(line.midpoint());
                }
            }
        }
    }

    pub fn fill(&mut self, path: &BezPath, is_white: bool) {
        for contour in outlines::contours(path) {
            self.note_slants(contour);
            self.areas.extend((!is_white).then(|| contour.bounding_box()));
            self.shapes.extend(FilledShape::of(contour));
            match as_box(contour) {
                Some(area) if area.size().min_side() < RULE_WIDTH && !is_white => self.rule(area),
                Some(area) if !is_white => self.note_bar(area),
                _ => {}
            }
        }
    }

    /// Takes a thin box for a rule.
    pub fn rule(&mut self, area: Rect) {
        if area.size().min_side() < RULE_WIDTH && area.size().max_side() > RULE_WIDTH {
            self.rules.push(area);
        }
    }

    /// Whether it says something that only a picture of the page conveys.
    pub fn must_be_seen(&self) -> bool {
        self.is_figure()
            || !self.ticks.is_empty()
            || self.bars.values().any(|lengths| lengths.len() >= FEWEST_BARS)
    }

    pub fn areas(&self) -> impl Iterator<Item = Rect> {
        self.areas.iter().copied()
    }

    /// The curves and the bars.
    pub fn signs_of_charts(&self) -> Vec<Rect> {
        let bars = self.bars.values().filter(|lengths| lengths.len() >= FEWEST_BARS);
        bars.flat_map(HashMap::values).flatten().chain(&self.curves).copied().collect()
    }

    pub fn outlined_words(&self) -> Vec<(Rect, u64)> {
        outlines::words(&self.shapes)
    }

    /// Takes the squares that stand in a close row for the rules of a box for each character.
    pub fn rule_character_boxes(&mut self) {
        self.squares
            .sort_by(|a, b| a.y0.round().total_cmp(&b.y0.round()).then(a.x0.total_cmp(&b.x0)));
        let is_next = |a: &Rect, b: &Rect| {
            (a.y0 - b.y0).abs() < 1.0 && (-1.0..a.width() / 2.0).contains(&(b.x0 - a.x1))
        };
        let (rows, single): (Vec<_>, Vec<_>) =
            self.squares.chunk_by(is_next).partition(|row| row.len() > 2);
        let sides = |it: &Rect| [it.x0, it.x1].map(|x| Rect::new(x, it.y0, x, it.y1));
        self.rules.extend(rows.into_iter().flatten().flat_map(sides));
        self.squares = single.concat();
    }

    /// Small squares are tick boxes if one of them is ticked.
    pub fn tick_boxes(&self) -> Vec<(Rect, &'static str)> {
        if self.squares.len().max(self.ticks.len()) > MAX_TICKS {
            return Vec::new();
        }
        let mark = |square: &Rect| match self.ticks.iter().any(|tick| square.contains(*tick)) {
            true => (*square, TICKED),
            false => (*square, UNTICKED),
        };
        let boxes = Vec::from_iter(self.squares.iter().map(mark));
        if boxes.iter().any(|(_, mark)| *mark == TICKED) { boxes } else { Vec::new() }
    }

    fn is_figure(&self) -> bool {
        self.slanted_strokes >= FIGURE_STROKES || self.slanted_length >= FIGURE_LENGTH
    }

    fn note_slants(&mut self, contour: &[PathEl]) {
        let mut crooked = 0.0;
        for stroke in contour.path_segments(0.0).filter(|stroke| is_slanted(*stroke)) {
            let length = stroke.start().distance(stroke.end());
            crooked += length;
            self.slanted_strokes += 1;
            self.slanted_length += if length > CORNER_LENGTH { length } else { 0.0 };
        }
        if crooked > 4.0 * CORNER_LENGTH {
            self.curves.extend(
                Some(contour.bounding_box())
                    .filter(|it| it.size().max_side() > 2.0 * CORNER_LENGTH),
            );
        }
    }

    fn note_bar(&mut self, area: Rect) {
        if area.size().min_side() < 4.0 {
            return;
        }
        let standing = (true, area.y1, area.width(), area.height());
        let lying = (false, area.x0, area.height(), area.width());
        for (stands, base, thickness, length) in [standing, lying] {
            let row = (stands, base.round() as i32, thickness.round() as i32);
            self.bars
                .entry(row)
                .or_default()
                .entry((length / 4.0).round() as i32)
                .or_default()
                .push(area);
        }
    }
}

/// The box that a path is, if it is one.
pub(crate) fn as_box(path: &[PathEl]) -> Option<Rect> {
    let is_box = (4..=6).contains(&path.len()) && !path.path_segments(0.0).any(is_slanted);
    is_box.then(|| path.bounding_box())
}

fn is_slanted(stroke: PathSeg) -> bool {
    let chord = stroke.end() - stroke.start();
    !matches!(stroke, PathSeg::Line(_)) || chord.x.abs().min(chord.y.abs()) > 0.05
}

fn is_tick_box(area: Rect) -> bool {
    BOX_SIDES.contains(&area.width()) && (area.width() - area.height()).abs() < 1.0
}
