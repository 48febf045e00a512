//! The check digits of accounts, payment references and tax numbers.

mod tax_id;

/// A sort of number that has check digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// An account, by ISO 13616.
    Iban,
    /// A creditor's reference by ISO 11649, or a Swiss or Belgian structured one.
    Reference,
    /// A VAT number with its country's letters, or an Indian GSTIN.
    TaxId,
}

impl Scheme {
    pub(crate) const ALL: [Self; 3] = [Self::Iban, Self::Reference, Self::TaxId];

    /// The name of its function in a rule.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Iban => "valid_iban",
            Self::Reference => "valid_reference",
            Self::TaxId => "valid_tax_id",
        }
    }

    /// Whether a number's check digits are right, however it is spaced. `None` if it has none that
    /// are known.
    pub fn verify(self, printed: &str) -> Option<bool> {
        let compact = printed.bytes().filter(u8::is_ascii_alphanumeric);
        let compact = String::from_iter(compact.map(|it| char::from(it.to_ascii_uppercase())));
        match self {
            Self::Iban => Some(
                (15..=34).contains(&compact.len())
                    && compact.bytes().take(2).all(|it| it.is_ascii_alphabetic())
                    && is_mod_97(&compact),
            ),
            Self::Reference => reference(printed, &compact),
            Self::TaxId => tax_id::verify(&compact),
        }
    }
}

fn reference(printed: &str, compact: &str) -> Option<bool> {
    const SWISS_CARRIES: [u32; 10] = [0, 9, 4, 6, 8, 2, 7, 1, 3, 5];

    if compact.strip_prefix("RF").and_then(|rest| digits(rest.get(..2)?)).is_some() {
        // An invoice may be numbered `RF-2041`.
        let is_structured = printed.chars().all(|it| it.is_ascii_alphanumeric() || it == ' ');
        return is_structured.then(|| is_mod_97(compact));
    }
    let digits = digits(compact)?;
    let is_belgian = printed.trim_matches(['+', '*', ' ']).split('/').map(str::len).eq([3, 4, 5]);
    match digits.len() {
        27 => Some(
            digits.iter().fold(0, |carry, it| SWISS_CARRIES[((carry + it) % 10) as usize]) == 0,
        ),
        12 if is_belgian => Some((number(&digits[..10]) + 96) % 97 + 1 == number(&digits[10..])),
        _ => None,
    }
}

/// By ISO 7064, with the first four characters last.
fn is_mod_97(compact: &str) -> bool {
    let (head, rest) = compact.split_at(4);
    remainder_by_97(rest.chars().chain(head.chars())) == 1
}

/// Letters count as 10 to 35.
fn remainder_by_97(characters: impl Iterator<Item = char>) -> u32 {
    let values = characters.filter_map(|it| it.to_digit(36));
    values.fold(0, |rest, it| (rest * if it > 9 { 100 } else { 10 } + it) % 97)
}

/// `None` if there is anything else.
fn digits(text: &str) -> Option<Vec<u32>> {
    text.chars().map(|it| it.to_digit(10)).collect()
}

fn number(digits: &[u32]) -> u64 {
    digits.iter().fold(0, |number, it| number * 10 + u64::from(*it))
}
