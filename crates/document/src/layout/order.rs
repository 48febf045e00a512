//! The order in which words that stand side by side are read.

use super::{PlacedWord, Setting};
use crate::{Word, spelling, statistics::share};

/// The words of a run. Hebrew and Arabic are read from the right, and Latin among them is not.
pub(super) fn words(run: &[PlacedWord], setting: &Setting) -> Vec<Word> {
    let mut words = Vec::from_iter(run.iter().map(|it| Word { spaces: 1, ..it.word.clone() }));
    let direction = |word: &Word| spelling::is_backward(&word.text);
    if setting.is_mirrored {
        words.reverse();
    }
    match share(words.iter().filter_map(direction), |is_backward| is_backward) {
        0.0 => {}
        backward if backward > 0.5 || setting.is_mirrored => {
            reverse_stretches(&mut words, false);
            words.reverse();
        }
        _ => reverse_stretches(&mut words, true),
    }
    words
}

/// Reverses each stretch of words, given from the left, that runs against its line.
fn reverse_stretches(words: &mut [Word], backward: bool) {
    let direction = |word: &Word| spelling::is_backward(&word.text);
    for between in words.split_mut(|word| direction(word) == Some(!backward)) {
        // The groups of a telephone number keep their order if its plus is on the left.
        let is_dialled = |word: &Word| word.text.trim_start_matches('(').starts_with('+');
        let first =
            between.iter().position(|it| direction(it).is_some() || (!backward && is_dialled(it)));
        let belongs =
            |it: &Word| direction(it).is_some() || (!backward && spelling::is_number(&it.text));
        if let (Some(first), Some(last)) = (first, between.iter().rposition(belongs))
            && first < last
        {
            between[first..=last].reverse();
        }
    }
}
