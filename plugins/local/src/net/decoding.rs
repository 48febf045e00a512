//! Choosing the next token.

/// The token with the highest score.
pub fn most_likely(scores: &[f32]) -> u32 {
    let best = scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
    best.map_or(0, |(token, _)| token as u32)
}

/// Turns scores into log probabilities.
pub fn log_softmax(scores: &mut [f32]) {
    let peak = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let total = peak + scores.iter().map(|score| (score - peak).exp()).sum::<f32>().ln();
    scores.iter_mut().for_each(|score| *score -= total);
}

/// Small models fall into repeating themselves. Once `written` ends in a long run of one phrase,
/// the token that would go on with it becomes the last choice.
pub fn forbid_loops(scores: &mut [f32], written: &[u32]) {
    const SHORTEST_RUN: usize = 24;
    const FEWEST_REPEATS: usize = 3;
    for period in 1..=written.len() / FEWEST_REPEATS {
        let Some(start) = written.len().checked_sub(SHORTEST_RUN.max(period * FEWEST_REPEATS))
        else {
            continue;
        };
        let run = &written[start..];
        if run[period..] == run[..run.len() - period] {
            // Not minus infinity: a grammar may leave no other choice.
            scores[run[run.len() - period] as usize] -= 1e4;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(written: &[u32]) -> u32 {
        let mut scores = [0.0, 5.0, 1.0, 2.0];
        forbid_loops(&mut scores, written);
        most_likely(&scores)
    }

    #[test]
    fn breaks_a_long_loop_and_leaves_a_short_repeat() {
        assert_eq!(next(&[1, 2].repeat(4)), 1);
        assert_eq!(next(&[1, 2].repeat(12)), 3);
        assert_eq!(next(&[&[1, 2].repeat(12)[..], &[0]].concat()), 1);
    }
}
