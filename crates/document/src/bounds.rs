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
    /// The least box around all of these, if there are any.
    pub fn around(boxes: impl IntoIterator<Item = Self>) -> Option<Self> {
        boxes.into_iter().reduce(|a, b| Self {
            left: a.left.min(b.left),
            top: a.top.min(b.top),
            right: a.right.max(b.right),
            bottom: a.bottom.max(b.bottom),
        })
    }

    /// As a fraction of the page's width.
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    /// As a fraction of the page's height.
    pub fn height(self) -> f32 {
        self.bottom - self.top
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
