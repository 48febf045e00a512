//! The signs, codes and names of currencies.

use std::ops::Range;

use crate::{
    Currency, Vocabulary,
    lexicon::{LanguageId, Phrase},
    script::{is_currency_sign, letters},
    vocabulary::{FOREIGN_NAME, phrases},
};

/// A name of so few letters, such as `kr`, must be printed as it is listed.
const ABBREVIATION: usize = 3;

/// What a sign may stand for, the usual one first. Each comes with how far the text's language speaks
/// for it, from 0 to 1.
pub type Codes = Vec<(Currency, f32)>;

/// What a letter before a currency multiplies by, as in `TEUR`, `k€` and `mkr`.
pub fn scale_prefix(letter: char) -> Option<u64> {
    match letter {
        'k' | 'K' | 't' | 'T' => Some(1_000),
        'm' | 'M' => Some(1_000_000),
        _ => None,
    }
}

impl Vocabulary {
    /// Those in a text, each with its bytes.
    pub fn currencies(&self, text: &str) -> Vec<(Range<usize>, Codes)> {
        let placed = |Phrase { range, bare, meaning }: Phrase<Codes>| {
            if let Some(codes) = meaning {
                // The sol is `S/`.
                let slash = usize::from(
                    bare.len() == 1 && bare != "$" && text[range.end..].starts_with('/'),
                );
                return Some((range.start..range.end + slash, codes));
            }
            // `TALL` is no thousand lek, and `MRP` no million rupiah.
            let rest = range.start + 1..range.end;
            let is_prefixed = (3..5).contains(&range.len())
                && text[range.start..].starts_with(|c| scale_prefix(c).is_some())
                && (text[rest.clone()] == *"kr"
                    || Currency::from_code(&text[rest.clone()]).is_some())
                && self.label(&bare).is_none()
                && !self.has(|it| &it.numbers.not_currencies, &text[rest.clone()]);
            let codes = self.currency(text, bare.get(1..).filter(|_| is_prefixed)?, rest.clone());
            Some((rest, codes?))
        };
        phrases(text, |bare, range| self.currency(text, bare, range))
            .into_iter()
            .filter_map(placed)
            .collect()
    }

    fn currency(&self, text: &str, bare: &str, range: Range<usize>) -> Option<Codes> {
        let printed = &text[range.clone()];
        if let Some(code) = Currency::from_code(printed).filter(|it| !it.is_special()) {
            return Some(vec![(code, 0.0)]);
        }
        let is_spelled = |(id, (spelling, _)): &&(LanguageId, (String, Currency))| {
            let (spelling, is_own) = (spelling.trim_end_matches('.'), self.own.contains(id));
            let is_sign = spelling.contains(is_currency_sign);
            let is_as_listed =
                text[range.start..].starts_with(spelling) && spelling.len() >= printed.len();
            match letters(bare) {
                _ if is_sign && printed.chars().count() == 1 => true,
                letters if letters > ABBREVIATION && !is_sign => is_own || letters > FOREIGN_NAME,
                1 => is_own && is_as_listed,
                _ => {
                    let is_capital = !printed.starts_with(char::is_lowercase);
                    is_as_listed
                        || (is_own
                            && is_capital
                            && printed.to_lowercase() == spelling.to_lowercase())
                }
            }
        };
        let spelled = Vec::from_iter(self.all.currencies.get(bare).iter().filter(is_spelled));
        let mut codes = Codes::new();
        for (_, (_, code)) in &spelled {
            let lists = |id, code| spelled.iter().any(|it| (it.0, it.1.1) == (id, code));
            // Romanian lists Moldova's `lei` too, but means its own.
            let usual =
                |id: LanguageId| self.all.entries[id].files.iter().find_map(|it| it.currency);
            let has_it =
                |id| lists(id, *code) && usual(id).is_none_or(|it| it == *code || !lists(id, it));
            if codes.iter().all(|(known, _)| known != code) {
                codes.push((*code, self.lead_of(has_it).max(0.0)));
            }
        }
        Some(codes).filter(|codes| !codes.is_empty())
    }
}
