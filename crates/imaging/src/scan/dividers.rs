//! The lines and the changes of shade that part the panes of a screenshot.

use std::ops::Range;

use medialens_plugin_api::Result;

use super::grey;
use crate::pixels::Plane;

/// The least difference in level between two pixels that are so far apart.
const STEP: i16 = 4;
const SPAN: usize = 2;

/// In pixels: the longest break in a divider, and how far to each side a line that crosses it goes.
const MAX_BREAK: usize = 12;
const ARM: usize = 16;

/// The column of a table is crossed by its rows.
const MAX_CROSSINGS: usize = 3;

/// More than a screen has.
const MAX_DIVIDERS: usize = 16;

/// The upright edges of a picture that take half its height, as thin boxes in fractions of it.
pub fn dividers(bytes: &[u8], mime: &str) -> Result<Vec<[f32; 4]>> {
    Ok(find(&grey(bytes, mime)?))
}

fn find(page: &Plane) -> Vec<[f32; 4]> {
    let (width, height) = (page.width, page.height);
    let (mut found, mut x) = (Vec::new(), ARM);
    while x + ARM < width && found.len() < MAX_DIVIDERS {
        let run = [1, -1].into_iter().find_map(|sign| long_run(page, x, sign));
        if let Some(ys) = run.clone().filter(|ys| crossings(page, x, ys.clone()) <= MAX_CROSSINGS) {
            let [at, top, bottom] = [
                x as f32 / width as f32,
                ys.start as f32 / height as f32,
                ys.end as f32 / height as f32,
            ];
            found.push([at, top, at, bottom]);
        }
        // A line has two edges.
        x += if run.is_some() { ARM / 2 } else { 1 };
    }
    found
}

fn level(page: &Plane, x: usize, y: usize) -> i16 {
    page.samples[y * page.width + x].into()
}

/// Rows that nearly all get lighter at `x`, or all darker.
fn long_run(page: &Plane, x: usize, sign: i16) -> Option<Range<usize>> {
    let has_step = |y: &usize| (level(page, x, *y) - level(page, x - SPAN, *y)) * sign >= STEP;
    // Such a run passes the middle.
    let middle = page.height / 2;
    (middle..page.height.min(middle + MAX_BREAK)).find(has_step)?;
    let rows = Vec::from_iter((0..page.height).filter(has_step));
    let run = rows.chunk_by(|a, b| b - a <= MAX_BREAK).find(|run| run.len() > middle)?;
    let ys = run[0]..run[run.len() - 1] + 1;
    (run.len() * 10 >= ys.len() * 9).then_some(ys)
}

fn crossings(page: &Plane, x: usize, ys: Range<usize>) -> usize {
    let arms = (x - ARM..x - 2 * SPAN).chain(x + 2 * SPAN..x + ARM);
    let is_crossed = |y: &usize| {
        arms.clone().all(|x| (level(page, x, *y) - level(page, x, y - SPAN)).abs() >= STEP)
    };
    let rows = Vec::from_iter((ys.start + ARM..ys.end.saturating_sub(ARM)).filter(is_crossed));
    rows.chunk_by(|a, b| b - a <= MAX_BREAK).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(level: impl Fn(usize, usize) -> u8) -> Vec<f32> {
        let samples = (0..200 * 400).map(|at| level(at % 400, at / 400)).collect();
        find(&Plane { width: 400, height: 200, samples }).into_iter().map(|it| it[0]).collect()
    }

    #[test]
    fn a_shade_and_a_faint_line_part_panes_and_a_grid_does_not() {
        let screen = |x, y| match (x, y) {
            (..100, 20..) => 245,
            (300, _) => 230,
            _ => 255,
        };
        assert_eq!(places(screen), [0.25, 0.75]);
        assert!(places(|x, y| if x % 100 == 0 || y % 30 == 0 { 200 } else { 255 }).is_empty());
    }
}
