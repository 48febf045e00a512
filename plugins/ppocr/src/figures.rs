//! Corrects uncertain characters in and around numbers, from their neighbours.

use crate::ctc::Glyph;

/// Letters, and the digits that they look like.
const LOOKALIKES: [(char, char); 4] = [('O', '0'), ('o', '0'), ('l', '1'), ('I', '1')];

/// From this probability up, the other lookalike is a serious choice.
const CLOSE: f32 = 0.2;

/// In a true space, a point is far less likely than this.
const FAINT_POINT: f32 = 0.005;

/// The confidence in a character that the recognizer itself passed over.
const GUESS: f32 = 0.5;

/// Puts back the point of an amount, which is often too faint on a receipt: `3 60` is `3.60`.
pub fn restore_points(line: &mut Vec<Glyph>) {
    let is_digit = |glyph: &Glyph| glyph.character.is_ascii_digit();
    for at in (1..line.len()).rev() {
        let (before, first, (mark, probability)) = (line[at - 1], line[at], line[at].mark_before);
        let word = line[at..].chunk_by(|_, next| !next.starts_word()).next().unwrap_or_default();
        let is_cents = first.starts_word() && word.len() == 2 && word.iter().all(is_digit);
        let mut whole = line[..at].chunk_by(|_, next| !next.starts_word());
        if is_cents
            && is_digit(&before)
            && probability >= FAINT_POINT
            && whole.next_back().is_some_and(|word| !has_cents(word))
        {
            line[at].space_before = 0.0;
            let place = (before.place + first.place) / 2.0;
            line.insert(at, Glyph { character: mark, probability: GUESS, place, ..line[at] });
        }
    }
}

/// Whether it ends like `3.60`, or like a time or a date.
fn has_cents(word: &[Glyph]) -> bool {
    matches!(word, [.., mark, _, _] if mark.character.is_ascii_punctuation())
}

/// Takes `CL0SED` for `CLOSED` and `1O.50` for `10.50`, if the recognizer nearly did.
pub fn settle_lookalikes(line: &mut [Glyph]) {
    let is_part =
        |glyph: &Glyph| glyph.character.is_alphanumeric() || ".,".contains(glyph.character);
    for run in line.chunk_by_mut(|a, b| is_part(a) && is_part(b) && !b.starts_word()) {
        let count = |is: fn(char) -> bool| run.iter().filter(|glyph| is(glyph.character)).count();
        let (letters, digits) = (count(char::is_alphabetic), count(char::is_numeric));
        for glyph in run {
            let (read, (rival, probability)) = (glyph.character, glyph.plain);
            let is_odd_digit = LOOKALIKES.contains(&(rival, read)) && digits == 1 && letters > 1;
            let is_odd_letter = LOOKALIKES.contains(&(read, rival)) && letters == 1 && digits > 1;
            if probability >= CLOSE && (is_odd_digit || is_odd_letter) {
                (glyph.character, glyph.probability) = (rival, GUESS);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faint_point_returns_only_before_cents() {
        let restored = |text, probability| {
            let mut line = Glyph::line(text);
            line.iter_mut().for_each(|glyph| glyph.mark_before = (',', probability));
            restore_points(&mut line);
            Glyph::text(&line)
        };
        assert_eq!(restored("Tax 3 60 SR", 0.1), "Tax 3,60 SR");
        assert_eq!(restored("Tax 3 60 SR", 0.0), "Tax 3 60 SR");
        for kept in ["03 6093", "15:46 09", "9.50 12", "No 12"] {
            assert_eq!(restored(kept, 0.1), kept);
        }
    }

    #[test]
    fn a_twin_follows_its_neighbours() {
        let settled = |text, probability| {
            let mut line = Glyph::line(text);
            for glyph in &mut line {
                glyph.plain = (if glyph.character == '0' { 'O' } else { '0' }, probability);
            }
            settle_lookalikes(&mut line);
            Glyph::text(&line)
        };
        assert_eq!(settled("CL0SED 1O.50", 0.3), "CLOSED 10.50");
        assert_eq!(settled("CL0SED 1O.50", 0.01), "CL0SED 1O.50");
        assert_eq!(settled("RM0.00 NO.22 A0 CS01", 0.3), "RM0.00 NO.22 A0 CS01");
    }
}
