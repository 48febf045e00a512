//! Where something lies on its page.

use serde::{Deserialize, Serialize};

/// A box, as fractions of the upright page. It serializes as `[left, top, right, bottom]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 4]", into = "[f32; 4]")]
pub struct Bounds {
    /// From the page's left edge.
    pub left: f32,
    /// From the page's top edge.
    pub top: f32,
    /// From the page's left edge.
    pub right: f32,
    /// From the page's top edge.
    pub bottom: f32,
}

impl Bounds {
    /// All of the page.
    pub const PAGE: Self = Self { left: 0.0, top: 0.0, right: 1.0, bottom: 1.0 };

    /// The least box around all of these, if there are any.
    pub fn around(boxes: impl IntoIterator<Item = Self>) -> Option<Self> {
        boxes.into_iter().reduce(Self::with)
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Halfway across.
    pub fn mid_x(self) -> f32 {
        self.left.midpoint(self.right)
    }

    /// Halfway down.
    pub fn mid_y(self) -> f32 {
        self.top.midpoint(self.bottom)
    }

    /// Whether the middle of another box lies in it.
    pub fn has_middle_of(self, other: Self) -> bool {
        (self.left..=self.right).contains(&other.mid_x())
            && (self.top..=self.bottom).contains(&other.mid_y())
    }

    /// Whether it has any area in common with another box.
    pub fn overlaps(self, other: Self) -> bool {
        self.shared_width(other) > 0.0 && self.shared_height(other) > 0.0
    }

    /// With a margin on each side, within the page.
    #[must_use]
    pub fn grown(self, across: f32, down: f32) -> Self {
        let edges = [self.left - across, self.top - down, self.right + across, self.bottom + down];
        edges.map(|edge| edge.clamp(0.0, 1.0)).into()
    }

    /// The width that both have, or the negative of the gap between them.
    pub(crate) fn shared_width(self, other: Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }

    /// The height that both have, or the negative of the gap between them.
    pub(crate) fn shared_height(self, other: Self) -> f32 {
        self.bottom.min(other.bottom) - self.top.max(other.top)
    }

    /// As a fraction of the page's width.
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    /// As a fraction of the page's height.
    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    /// Where it lies once the page has been given these quarter turns, clockwise.
    pub fn turned(self, turns: u8) -> Self {
        (0..turns % 4).fold(self, |at, _| [1.0 - at.bottom, at.left, 1.0 - at.top, at.right].into())
    }

    /// As fractions of a part of the page.
    pub fn relative_to(self, part: Self) -> Self {
        let [left, right] = [self.left, self.right].map(|x| (x - part.left) / part.width());
        let [top, bottom] = [self.top, self.bottom].map(|y| (y - part.top) / part.height());
        Self { left, top, right, bottom }
    }

    /// The reverse of [`relative_to`](Self::relative_to).
    pub fn placed_in(self, part: Self) -> Self {
        let [left, right] = [self.left, self.right].map(|x| part.left + x * part.width());
        let [top, bottom] = [self.top, self.bottom].map(|y| part.top + y * part.height());
        Self { left, top, right, bottom }
    }
}

impl From<[f32; 4]> for Bounds {
    fn from([left, top, right, bottom]: [f32; 4]) -> Self {
        Self { left, top, right, bottom }
    }
}

impl From<Bounds> for [f32; 4] {
    fn from(Bounds { left, top, right, bottom }: Bounds) -> Self {
        [left, top, right, bottom]
    }
}
