//! Rectangles at any angle. Places are in pixels, and `y` grows downwards.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

pub type Point = [f32; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub centre: Point,
    /// Along the direction of `angle`.
    pub width: f32,
    pub height: f32,
    /// Clockwise from level, in radians.
    pub angle: f32,
}

impl Rect {
    pub fn level([left, top]: Point, width: f32, height: f32) -> Self {
        Self { centre: [left + width / 2.0, top + height / 2.0], width, height, angle: 0.0 }
    }

    /// The least rectangle around a convex outline. Its angle is within 45° of level, so that of a
    /// line that runs up or down is higher than it is wide.
    pub fn least_around(outline: &[Point]) -> Self {
        let edges = outline.iter().zip(outline.iter().cycle().skip(1));
        let angles = edges.map(|(from, to)| (to[1] - from[1]).atan2(to[0] - from[0]));
        angles
            .map(|angle| (angle + FRAC_PI_4).rem_euclid(FRAC_PI_2) - FRAC_PI_4)
            .map(|angle| Self::around(outline, angle))
            .min_by(|a, b| a.area().total_cmp(&b.area()))
            .unwrap_or(Self::level([0.0; 2], 0.0, 0.0))
    }

    /// The least rectangle at this angle around some points.
    pub fn around(points: &[Point], angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        let extent = |[dx, dy]: Point| {
            let places = points.iter().map(|[x, y]| x * dx + y * dy);
            let (low, high) =
                places.fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at), high.max(at)));
            ((low + high) / 2.0, high - low)
        };
        let ((along, width), (across, height)) = (extent([cos, sin]), extent([-sin, cos]));
        let centre = [along * cos - across * sin, along * sin + across * cos];
        Self { centre, width, height, angle }
    }

    pub fn area(self) -> f32 {
        self.width * self.height
    }

    pub fn length(self) -> f32 {
        self.width.max(self.height)
    }

    pub fn thickness(self) -> f32 {
        self.width.min(self.height)
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { width: self.width + 2.0 * margin, height: self.height + 2.0 * margin, ..self }
    }

    /// The same area, as it is read once the page is given these quarter turns clockwise.
    pub fn turned(self, quarters: u8) -> Self {
        let Self { width, height, .. } = self;
        let (width, height) = if quarters % 2 == 1 { (height, width) } else { (width, height) };
        Self { width, height, angle: self.angle - f32::from(quarters) * FRAC_PI_2, ..self }
    }

    /// Its angle, to the nearest quarter turn clockwise.
    pub fn quarters(self) -> u8 {
        (self.angle / FRAC_PI_2).round().rem_euclid(4.0) as u8
    }

    /// The point at these fractions of the width and the height.
    pub fn at(self, along: f32, across: f32) -> Point {
        let (sin, cos) = self.angle.sin_cos();
        let (x, y) = ((along - 0.5) * self.width, (across - 0.5) * self.height);
        [self.centre[0] + x * cos - y * sin, self.centre[1] + x * sin + y * cos]
    }

    /// A level box of its size around its centre: left, top, right and bottom, as fractions of a
    /// picture that has been given these quarter turns clockwise.
    pub fn bounds(self, [picture_width, picture_height]: [f32; 2], turns: u8) -> [f32; 4] {
        let Self { centre: [x, y], width, height, .. } = self.turned(self.quarters());
        let [left, right] = [x - width / 2.0, x + width / 2.0].map(|x| x / picture_width);
        let [top, bottom] = [y - height / 2.0, y + height / 2.0].map(|y| y / picture_height);
        let turn = |[left, top, right, bottom]: [f32; 4], _| [1.0 - bottom, left, 1.0 - top, right];
        (0..turns).fold([left, top, right, bottom], turn).map(|fraction| fraction.clamp(0.0, 1.0))
    }

    /// The part between two fractions of the width.
    pub fn slice(self, from: f32, to: f32) -> Self {
        Self { centre: self.at((from + to) / 2.0, 0.5), width: self.width * (to - from), ..self }
    }
}

/// The corners of the least convex outline around some points.
pub fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let side = |points: &mut dyn Iterator<Item = &Point>| {
        let mut side: Vec<Point> = Vec::new();
        for &next in points {
            while let [.., a, b] = side[..]
                && (b[0] - a[0]) * (next[1] - a[1]) <= (b[1] - a[1]) * (next[0] - a[0])
            {
                side.pop();
            }
            side.push(next);
        }
        // The other side starts there.
        side.pop();
        side
    };
    [side(&mut points.iter()), side(&mut points.iter().rev())].concat()
}

/// The value that has this share of all the weight below it. The pairs are value and weight.
pub fn quantile(share: f32, weighted: impl IntoIterator<Item = (f32, f32)>) -> Option<f32> {
    let mut weighted: Vec<_> = weighted.into_iter().collect();
    weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * weighted.iter().map(|(_, weight)| weight).sum::<f32>();
    weighted.into_iter().find_map(|(value, weight)| {
        left -= weight;
        (left <= 0.0).then_some(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_near(a: Point, b: Point) -> bool {
        (a[0] - b[0]).hypot(a[1] - b[1]) < 0.05
    }

    #[test]
    fn finds_a_rectangle_again_from_points_in_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [x, y, width, height] = [(); 4].map(|()| 5.0 + 300.0 * random.f32());
            let rect = Rect { centre: [x, y], width, height, angle: 1.5 * (random.f32() - 0.5) };
            let mut points: Vec<_> = (0..20).map(|_| rect.at(random.f32(), random.f32())).collect();
            points.extend([(0., 0.), (1., 0.), (1., 1.), (0., 1.)].map(|(x, y)| rect.at(x, y)));
            let found = Rect::least_around(&convex_hull(points));
            assert!(is_near(found.at(0.0, 0.0), rect.at(0.0, 0.0)), "{found:?} for {rect:?}");
            assert!(is_near(found.at(1.0, 1.0), rect.at(1.0, 1.0)), "{found:?} for {rect:?}");
        }
    }

    #[test]
    fn a_clockwise_turn_starts_reading_at_the_bottom_left() {
        let rect = Rect::level([10.0, 20.0], 30.0, 100.0);
        assert!(is_near(rect.turned(1).at(0.0, 0.0), [10.0, 120.0]));
        assert!(is_near(rect.turned(2).at(0.0, 0.0), [40.0, 120.0]));
        assert!(is_near(rect.turned(3).slice(0.5, 1.0).at(0.0, 0.0), [40.0, 70.0]));
    }

    #[test]
    fn bounds_are_those_on_the_upright_page() {
        let (rect, size) = (Rect::level([0.0, 50.0], 25.0, 150.0), [100.0, 200.0]);
        assert_eq!(rect.turned(1).bounds(size, 1), [0.0, 0.0, 0.75, 0.25]);
        assert_eq!(rect.turned(2).bounds(size, 2), [0.75, 0.0, 1.0, 0.75]);
        assert_eq!(rect.turned(3).bounds(size, 0), [0.0, 0.25, 0.25, 1.0]);
    }

    #[test]
    fn a_quantile_goes_by_weight() {
        assert_eq!(quantile(0.5, [(9.0, 5.0), (1.0, 1.0), (2.0, 1.0)]), Some(9.0));
        assert_eq!(quantile(0.2, [(9.0, 5.0), (1.0, 1.0), (2.0, 1.0)]), Some(2.0));
        assert_eq!(quantile(0.5, []), None);
    }
}
