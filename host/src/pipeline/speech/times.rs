//! The times that a provider gives for one piece, held to its transcript and its length.

use medialens_plugin_api::Segment;

/// A model that listens to a padded window may start a phrase this long after the sound ends.
const OVERRUN_S: f64 = 1.0;

/// The segments in order, within the piece, and each with some length. There are none unless they
/// say just what `text` does, at times that can be right.
pub(super) fn checked(given: &[Segment], text: &str, duration_s: f64) -> Option<Vec<Segment>> {
    let is_possible = |it: &Segment| {
        (-OVERRUN_S..=duration_s + OVERRUN_S).contains(&it.start_s) && !it.end_s.is_nan()
    };
    let is_whole = given.iter().flat_map(|segment| letters(&segment.text)).eq(letters(text));
    if !is_whole || !given.iter().all(is_possible) {
        return None;
    }
    let is_instant = |segment: &Segment| segment.end_s - segment.start_s < 0.01;
    let mut segments = Vec::<Segment>::new();
    for segment in given.iter().filter(|segment| !segment.text.trim().is_empty()) {
        let earliest_s = segments.last().map_or(0.0, |last| last.start_s);
        let start_s = segment.start_s.max(earliest_s).min(duration_s);
        let end_s = segment.end_s.max(start_s).min(duration_s);
        let segment = Segment::new(start_s, end_s, segment.text.trim());
        match segments.last_mut() {
            // No player would show it.
            Some(last) if is_instant(last) || is_instant(&segment) => {
                last.end_s = last.end_s.max(end_s);
                last.text.extend([" ", &segment.text]);
            }
            _ => segments.push(segment),
        }
    }
    segments.first().is_some_and(|first| !is_instant(first)).then_some(segments)
}

/// The same, in a recording in which its piece starts at `offset_s`. Times are to the millisecond.
pub(super) fn shifted(segment: Segment, offset_s: f64) -> Segment {
    let at = |time_s: f64| ((offset_s + time_s) * 1e3).round() / 1e3;
    Segment::new(at(segment.start_s), at(segment.end_s), segment.text)
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn segments(all: &[(f64, f64, &str)]) -> Vec<Segment> {
        all.iter().map(|&(start_s, end_s, text)| Segment::new(start_s, end_s, text)).collect()
    }

    #[test]
    fn times_are_kept_in_order_and_within_the_piece() {
        let given =
            [(-0.1, 2.0, " One,"), (2.0, 2.0, "two"), (3.0, 4.0, " "), (4.0, 30.0, "three")];
        assert_eq!(
            checked(&segments(&given), "One, two three.", 5.0),
            Some(segments(&[(0.0, 2.0, "One, two"), (4.0, 5.0, "three")]))
        );
    }

    #[test]
    fn times_that_lack_words_or_cannot_be_right_are_not_used() {
        for given in [
            &[][..],
            &[(0.0, 1.0, "one")],
            &[(0.0, 1.0, "one"), (1.0, 2.0, "too")],
            &[(0.0, 1000.0, "one"), (1000.0, 2000.0, "two")],
            &[(f64::NAN, 1.0, "one two")],
            &[(0.0, 0.0, "one"), (0.0, 0.0, "two")],
        ] {
            assert_eq!(checked(&segments(given), "one two", 5.0), None, "{given:?}");
        }
    }
}
