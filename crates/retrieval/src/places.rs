//! Where a range of the text is printed.

use std::ops::Range;

use medialens_document::{Bounds, Mark};

/// A part of a page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// From 1.
    pub page: u32,
    /// A page without geometry has none.
    pub bounds: Option<Bounds>,
}

pub(crate) struct Places<'a> {
    marks: &'a [Mark],
    /// The marks of each table's header, each time that it is printed.
    headers: Vec<&'a [Mark]>,
}

impl<'a> Places<'a> {
    pub fn new(marks: &'a [Mark]) -> Self {
        let runs = marks.chunk_by(|a, b| a.is_header == b.is_header && a.page == b.page);
        Self { marks, headers: runs.filter(|run| run[0].is_header).collect() }
    }

    /// The mark that holds at a byte.
    pub fn at(&self, byte: usize) -> Option<&'a Mark> {
        self.marks[..self.marks.partition_point(|mark| mark.start <= byte)].last()
    }

    /// Those of a range, and of the header that was last printed above it if it repeats that.
    pub fn of(&self, range: Range<usize>, has_header: bool) -> Vec<Place> {
        let from = self.at(range.start).map_or(0, |mark| mark.start);
        let [first, end] =
            [from, range.end].map(|at| self.marks.partition_point(|it| it.start < at));
        let above = &self.headers[..self.headers.partition_point(|it| it[0].start <= range.start)];
        let header = above.last().filter(|_| has_header).copied().unwrap_or_default();
        let mut places = Vec::<Place>::new();
        for &Mark { page, bounds, .. } in header.iter().chain(&self.marks[first..end]) {
            match places.last_mut().filter(|last| last.page == page) {
                Some(Place { bounds: Some(last), .. })
                    if bounds.is_some_and(|it| follows(it, *last)) =>
                {
                    *last = Bounds::around(bounds.into_iter().chain([*last])).unwrap_or(*last);
                }
                Some(_) if bounds.is_none() => {}
                _ => places.push(Place { page, bounds }),
            }
        }
        places
    }
}

/// Whether a box stands just under another, so that one box around both takes in nothing else.
fn follows(next: Bounds, last: Bounds) -> bool {
    const GAP: f32 = 0.025;

    next.top >= last.top && last.grown(0.0, GAP).overlaps(next)
}
