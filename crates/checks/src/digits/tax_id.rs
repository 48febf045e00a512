//! Each country has a rule of its own.

use super::{digits, number, remainder_by_97};

/// The countries whose digits, each times its weight, add up to a multiple of the modulus.
const WEIGHTED: [(&str, &[u32], u32); 7] = [
    ("CHE", &[5, 4, 3, 2, 7, 6, 5, 4, 1], 11),
    ("DK", &[2, 7, 6, 5, 4, 3, 2, 1], 11),
    ("EE", &[3, 7, 1, 3, 7, 1, 3, 7, 1], 10),
    ("FI", &[7, 9, 10, 5, 8, 4, 2, 1], 11),
    ("HU", &[9, 7, 3, 1, 9, 7, 3, 1], 10),
    ("NO", &[3, 2, 7, 6, 5, 4, 3, 2, 1], 11),
    ("PL", &[6, 5, 7, 2, 3, 4, 5, 6, 7, 10], 11),
];

/// `compact` has only capitals and digits.
pub(super) fn verify(compact: &str) -> Option<bool> {
    let (country, rest) = compact.split_at(compact.find(|it: char| it.is_ascii_digit())?);
    match country {
        "" => return gstin(compact),
        "NL" => return dutch(compact),
        _ if country.starts_with("ES") && country.len() < 4 => return spanish(&compact[2..]),
        _ => {}
    }
    // Some end in the name of the tax, such as `MWST`.
    let all = digits(rest.trim_end_matches(|it: char| it.is_ascii_alphabetic()))?;
    if let Some((_, weights, modulus)) = WEIGHTED.iter().find(|it| it.0 == country) {
        // Hungary's long form goes on with the sort of taxpayer and the county.
        let has_length = all.len() == weights.len() || (country == "HU" && all.len() == 11);
        return Some(has_length && weighted(&all, weights).is_multiple_of(*modulus));
    }
    let is_by_11 =
        |weights: &[u32]| (11 - weighted(&all, weights) % 11) % 11 % 10 == all[weights.len()];
    Some(match (country, all.len()) {
        ("ATU", 8) => (16 - luhn(&all[..7])) % 10 == all[7],
        ("BE", length @ (9 | 10)) => {
            (number(&all[..length - 2]) + number(&all[length - 2..])).is_multiple_of(97)
        }
        ("DE", 9) | ("HR", 11) => is_mod_11_10(&all),
        ("EL" | "GR", 9) => weighted(&all, &[256, 128, 64, 32, 16, 8, 4, 2]) % 11 % 10 == all[8],
        ("FR", 11) => (number(&all[2..]) * 100 + 12) % 97 == number(&all[..2]),
        ("GB" | "XI", 9 | 12) => {
            matches!(weighted(&all, &[8, 7, 6, 5, 4, 3, 2, 10, 1]) % 97, 0 | 42 | 55)
        }
        ("IT", 11) => luhn(&all) == 0,
        ("LU", 8) => number(&all[..6]) % 89 == number(&all[6..]),
        ("PT", 9) => is_by_11(&[9, 8, 7, 6, 5, 4, 3, 2]),
        ("SE", 10 | 12) => luhn(&all[..10]) == 0,
        ("SI", 8) => is_by_11(&[8, 7, 6, 5, 4, 3, 2]),
        ("ATU" | "BE" | "DE" | "EL" | "GB" | "HR" | "IT" | "LU" | "PT" | "SE" | "SI", _) => false,
        _ => return None,
    })
}

fn weighted(digits: &[u32], weights: &[u32]) -> u32 {
    digits.iter().zip(weights).map(|(digit, weight)| digit * weight).sum()
}

/// It is 0 for a number that ends in its check digit.
fn luhn(digits: &[u32]) -> u32 {
    luhn_in(10, digits)
}

fn luhn_in(base: u32, digits: &[u32]) -> u32 {
    let doubled = digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(it, by)| it * by);
    doubled.map(|it| it / base + it % base).sum::<u32>() % base
}

/// By ISO 7064.
fn is_mod_11_10(digits: &[u32]) -> bool {
    digits.iter().fold(5, |check, it| (if check == 0 { 10 } else { check } * 2 % 11 + it) % 10) == 1
}

/// A firm's has one rule, and a sole trader's another.
fn dutch(compact: &str) -> Option<bool> {
    let all = digits(compact[2..].split_once('B')?.0)?;
    let is_firms = weighted(&all, &[9, 8, 7, 6, 5, 4, 3, 2, 10]).is_multiple_of(11);
    Some(all.len() == 9 && (is_firms || remainder_by_97(compact.chars()) == 1))
}

fn spanish(nif: &str) -> Option<bool> {
    let [first, .., last] = <[u8; 9]>::try_from(nif.as_bytes()).ok()?;
    let middle = digits(&nif[1..8])?;
    let lead = match first {
        b'0'..=b'9' => first - b'0',
        b'X'..=b'Z' => first - b'X',
        b'K'..=b'M' => 0,
        _ => {
            let check = (10 - luhn(&[&middle[..], &[0]].concat())) as usize % 10;
            return Some(last == b"0123456789"[check] || last == b"JABCDEFGHI"[check]);
        }
    };
    let persons = u64::from(lead) * 10_000_000 + number(&middle);
    Some(last == b"TRWAGMYFPDXBNJZSQVHLCKE"[(persons % 23) as usize])
}

fn gstin(compact: &str) -> Option<bool> {
    let all = Vec::from_iter(compact.chars().filter_map(|it| it.to_digit(36)));
    let is_one = all.len() == 15 && all[2..7].iter().all(|it| *it > 9);
    is_one.then(|| luhn_in(36, &all) == 0)
}
