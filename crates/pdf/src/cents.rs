//! Cents that are printed small and raised, as on a price tag.

use medialens_language::script::is_currency_sign;

use crate::words::GlyphWord;

/// Makes `$19.99` of `$19` and a raised `99`. Without a currency, that is rather a footnote or a power.
pub(crate) fn join(words: &mut Vec<GlyphWord>) {
    words.dedup_by(|next, word| {
        let (own, other) = (word.area(), next.area());
        let is_raised = next.extent.size < 0.85 * word.extent.size
            && (0.15..0.6)
                .contains(&((word.extent.origin.y - next.extent.origin.y) / word.extent.size))
            && (-0.1..0.4).contains(&((other.x0 - own.x1) / word.extent.size));
        let is_part = is_raised
            && is_cents(&next.text)
            && word.text.contains(is_currency_sign)
            && word.text.ends_with(|c: char| c.is_ascii_digit());
        if is_part {
            word.text = format!("{}^{}", word.text, next.text);
            word.extent.advance = other.x1 - own.x0;
        }
        is_part
    });
    for at in 0..words.len() {
        let Some((whole, raised)) = words[at].text.split_once('^') else { continue };
        let is_sign = |it: &GlyphWord| {
            it.text.contains(is_currency_sign)
                && (it.area().center().y - words[at].area().center().y).abs()
                    < words[at].extent.size
        };
        let is_money = words[at.saturating_sub(1)..words.len().min(at + 2)].iter().any(is_sign);
        let has_cents = whole.rsplit_once(['.', ',']).is_some_and(|(_, last)| last.len() != 3);
        if is_money && is_cents(raised) && !has_cents {
            words[at].text =
                format!("{whole}{}{raised}", if whole.contains('.') { ',' } else { '.' });
        }
    }
}

fn is_cents(text: &str) -> bool {
    let digits = text.trim_end_matches(is_currency_sign);
    digits.len() == 2 && digits.bytes().all(|it| it.is_ascii_digit())
}
