//! One text from several readings of a page: at each place, what most of them saw most surely.

use std::collections::HashSet;

use super::reading::{OcrPass, SURE_CONFIDENCE, TsvLine, TsvWord};

/// The mean confidence, over all readings, under which a word is taken for a speck.
const MIN_MEAN_CONFIDENCE: f64 = 15.0;

/// What a reading's word counts for besides its confidence.
const BASE_WEIGHT: f64 = 20.0;

/// One printed line, as each reading saw it.
struct AlignedLine<'a> {
    middle: f64,
    height: f64,
    lines: Vec<(usize, &'a TsvLine)>,
}

/// What one reading saw at one place.
struct Vote<'a> {
    words: Vec<&'a TsvWord>,
    text: String,
    confidence: f64,
}

/// A line of the words that won.
pub(super) struct AgreedLine<'a> {
    pub height: f64,
    pub places: Vec<AgreedWords<'a>>,
}

/// The winner at one place, which may be several words.
pub(super) struct AgreedWords<'a> {
    pub words: Vec<&'a TsvWord>,
    pub text: String,
    /// The readings were at odds about it, here and wherever else it stands.
    pub is_disputed: bool,
}

/// There are no lines unless some word was sure in more than one reading: a photo of a cat is full
/// of letters to any single one.
pub(super) fn agree(readings: &[OcrPass]) -> Vec<AgreedLine<'_>> {
    let (mut lines, mut agreed, mut has_sure_word) = (Vec::new(), HashSet::new(), false);
    for row in rows(readings) {
        let mut line = AgreedLine { height: row.height, places: Vec::new() };
        for place in places(&row) {
            let votes = votes(&place);
            let support: f64 = votes.iter().map(|vote| vote.confidence).sum();
            let Some(winner) =
                winner(&votes).filter(|_| support >= MIN_MEAN_CONFIDENCE * readings.len() as f64)
            else {
                continue;
            };
            let sure = votes
                .iter()
                .filter(|vote| vote.confidence >= SURE_CONFIDENCE && vote.text == winner.text);
            has_sure_word |= sure.count() > 1 && comparable(&winner.text).len() >= 3;
            // The edge of the paper, or a rule.
            if winner.text.chars().all(|c| c == '|' || c == ' ') {
                continue;
            }
            if is_backed(winner, &votes) {
                agreed.insert(comparable(&winner.text));
            }
            let (words, text) = (winner.words.clone(), winner.text.clone());
            line.places.push(AgreedWords { words, text, is_disputed: false });
        }
        if line.places.iter().any(|place| place.text.contains(char::is_alphanumeric)) {
            lines.push(line);
        }
    }
    for place in lines.iter_mut().flat_map(|line| &mut line.places) {
        let comparable = comparable(&place.text);
        place.is_disputed = !comparable.is_empty() && !agreed.contains(&comparable);
    }
    if has_sure_word { lines } else { Vec::new() }
}

/// A misread word is obvious, but a misread number is not, so all readings must agree on one.
fn is_backed(winner: &Vote, votes: &[Vote]) -> bool {
    let has_digit = winner.text.contains(|c: char| c.is_ascii_digit());
    let backers = votes.iter().filter(|other| comparable(&other.text) == comparable(&winner.text));
    backers.count() >= if has_digit { votes.len().max(2) } else { 2 }
}

fn rows(readings: &[OcrPass]) -> Vec<AlignedLine<'_>> {
    let mut rows: Vec<AlignedLine> = Vec::new();
    for (reader, reading) in readings.iter().enumerate() {
        for line in &reading.lines {
            let middle = line.middle();
            let is_same = |row: &&mut AlignedLine| {
                (row.middle - middle).abs() < row.height.max(line.height()) / 2.0
                    && row.lines.iter().all(|(other, _)| *other != reader)
            };
            match rows.iter_mut().find(is_same) {
                Some(row) => row.lines.push((reader, line)),
                None => rows.push(AlignedLine {
                    middle,
                    height: line.height(),
                    lines: vec![(reader, line)],
                }),
            }
        }
    }
    rows.sort_by(|a, b| a.middle.total_cmp(&b.middle));
    rows
}

/// The words of a row, with their readers, in groups that overlap. One reading's word may be two
/// in another.
fn places<'a>(row: &AlignedLine<'a>) -> Vec<Vec<(usize, &'a TsvWord)>> {
    let mut words: Vec<(usize, &TsvWord)> = row
        .lines
        .iter()
        .flat_map(|(reader, line)| line.words.iter().map(|word| (*reader, word)))
        .collect();
    words.sort_by(|a, b| a.1.left.total_cmp(&b.1.left));
    let (mut places, mut end) = (Vec::<Vec<_>>::new(), f64::MIN);
    for (reader, word) in words {
        let tolerance = (0.15 * row.height).min((word.right - word.left) / 3.0);
        match places.last_mut().filter(|_| word.left < end - tolerance) {
            Some(place) => place.push((reader, word)),
            None => places.push(vec![(reader, word)]),
        }
        end = end.max(word.right);
    }
    places
}

fn votes<'a>(place: &[(usize, &'a TsvWord)]) -> Vec<Vote<'a>> {
    let mut by_reader = place.to_vec();
    by_reader.sort_by_key(|(reader, _)| *reader);
    let vote = |words: &[(usize, &'a TsvWord)]| {
        let words: Vec<&TsvWord> = words.iter().map(|(_, word)| *word).collect();
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        let length: usize = texts.iter().map(|text| text.len()).sum();
        let weighted: f64 = words.iter().map(|word| word.confidence * word.text.len() as f64).sum();
        Vote { words, text: texts.join(" "), confidence: weighted / length as f64 }
    };
    by_reader.chunk_by(|a, b| a.0 == b.0).map(vote).collect()
}

/// Opinions that differ only in punctuation support each other too, but less.
fn winner<'a, 'w>(votes: &'a [Vote<'w>]) -> Option<&'a Vote<'w>> {
    let score = |candidate: &Vote| {
        let agreement = |other: &Vote| {
            f64::from(comparable(&other.text) == comparable(&candidate.text))
                + 0.5 * f64::from(other.text == candidate.text)
        };
        let weight = |other: &Vote| (other.confidence + BASE_WEIGHT) * agreement(other);
        votes.iter().map(weight).sum::<f64>()
    };
    votes.iter().max_by(|a, b| score(a).total_cmp(&score(b)))
}

fn comparable(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Words as line, left, width, confidence and text, at a scale.
    fn reading(scale: u32, words: &[(u32, u32, u32, u32, &str)]) -> OcrPass {
        let row = |&(line, left, width, confidence, text): &(u32, u32, u32, u32, &str)| {
            let [left, top, width, height] =
                [left, line * 30, width, 20].map(|pixels| pixels * scale);
            format!(
                "5\t1\t1\t1\t{line}\t1\t{left}\t{top}\t{width}\t{height}\t{confidence}\t{text}\n"
            )
        };
        OcrPass::from_tsv(&words.iter().map(row).collect::<String>(), scale.into())
    }

    #[test]
    fn the_majority_mends_slips_and_drops_specks() {
        let readings = [
            reading(
                1,
                &[
                    (1, 0, 60, 95, "TOTAL"),
                    (1, 200, 50, 88, "16.09"),
                    (2, 0, 50, 90, "Thank"),
                    (2, 58, 30, 90, "you"),
                ],
            ),
            reading(
                2,
                &[
                    (1, 0, 60, 95, "TOTAL"),
                    (1, 200, 50, 70, "18.09"),
                    (1, 300, 5, 30, "i"),
                    (2, 0, 88, 40, "Thankyov"),
                ],
            ),
            reading(
                3,
                &[
                    (1, 0, 60, 60, "T0TAL"),
                    (1, 200, 25, 60, "18."),
                    (1, 228, 22, 60, "09"),
                    (3, 0, 9, 20, "ee"),
                ],
            ),
        ];
        let lines = agree(&readings);
        let won: Vec<Vec<_>> = lines
            .iter()
            .map(|line| line.places.iter().map(|it| (&*it.text, it.is_disputed)).collect())
            .collect();
        assert_eq!(won, [vec![("TOTAL", false), ("18.09", true)], vec![("Thank you", true)]]);
    }

    #[test]
    fn noise_that_no_two_readings_share_is_no_text() {
        let readings = [
            reading(1, &[(1, 0, 40, 85, "fur")]),
            reading(2, &[(1, 0, 40, 80, "eye")]),
            reading(1, &[]),
        ];
        assert!(agree(&readings).is_empty());
    }
}
