//! A number beside the text that shows it, which may have lost its sign or its last digits.

use regex::regex;

use super::Cell;

/// Sums of floats are off by less than this share of their terms.
const NOISE: f64 = 1e-11;

impl Cell {
    /// A number that is shown as this text.
    pub fn of_number(number: f64, mut shown: String) -> Self {
        // Only its colour may show that it is negative.
        let has_sign =
            || regex!(r"^[^0-9]*[-−–(▲△▼]|[-−–][^0-9]*$|(?i:\b[cd]r\b)").is_match(&shown);
        if number < 0.0 && !has_sign() && shown.contains(|c| matches!(c, '1'..='9')) {
            shown = format!("-{}", shown.trim_start());
        }
        Self { column: 0, value: in_full(number, &shown).filter(|it| *it != shown), shown }
    }
}

/// With the 15 digits that a spreadsheet keeps.
pub(super) fn general(number: f64) -> String {
    let number = format!("{number:.14e}").parse().unwrap_or(number);
    match number.abs() {
        0.0 => "0".into(),
        1e-15..1e21 => number.to_string(),
        _ => format!("{number:E}"),
    }
}

/// The number in digits that can be read in one way only, with the currency or the unit that it
/// is shown with. It is `None` if the text is better taken as it is.
fn in_full(number: f64, shown: &str) -> Option<String> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (Some(start), Some(last)) = (shown.find(is_digit), shown.rfind(is_digit)) else {
        // Accountants show nothing as a dash, and a format may show a word for a code.
        let is_dash = number == 0.0 && shown.contains(['-', '−', '–']);
        return (is_dash || !shown.contains(char::is_alphabetic)).then(|| digits(number, 0));
    };
    let (before, own, after) = (&shown[..start], &shown[start..=last], &shown[last + 1..]);
    let scaled = if after.contains('%') || before.contains('%') { number * 100.0 } else { number };
    let all_digits = own.replace(|c| !is_digit(c), "");
    let is_amount =
        regex!(r"^(?:[0-9]{1,3}(?:[.,'’ \u{a0}\u{202f}][0-9]{2,3})*|[0-9]+)(?:[.,][0-9]+)?$");
    // A postcode, a telephone number or an invoice's number has its zeros and dashes from the format.
    let is_padded = own.starts_with('0') && !own.contains(['.', ',']);
    if (is_padded || !is_amount.is_match(own))
        && !own.contains(['/', 'E', 'e'])
        && number >= 0.0
        && all_digits.ends_with(&general(number))
    {
        return None;
    }

    let after_mark = own.rfind(['.', ',']).map(|at| own.len() - at - 1);
    let is_bare_fraction = before.ends_with(['.', ',']) && scaled.abs() < 1.0;
    let readings = is_bare_fraction.then_some(own.len()).into_iter().chain(after_mark).chain([0]);
    let unit = |decimals: usize| 0.1_f64.powi(decimals as i32);
    let error = |decimals: usize| {
        (all_digits.parse().unwrap_or(f64::NAN) * unit(decimals) - scaled.abs()).abs()
    };
    let is_rounded =
        |decimals: &usize| error(*decimals) <= 0.51 * unit(*decimals) + NOISE * scaled.abs();
    let Some(decimals) = readings.filter(|_| is_amount.is_match(own)).find(is_rounded) else {
        // A fraction, a power of ten, or thousands that are shown as ones.
        return Some(digits(number, 0));
    };
    let is_whole = error(decimals) <= NOISE * scaled.abs().max(1.0).min(unit(decimals) * 1e8);
    let is_ambiguous = after_mark == Some(3) && own.matches(['.', ',']).count() == 1;
    // What an arrow or `Dr` says of the sign depends on who reads it.
    let sign = regex!(r"[-−–()▲△▼]|(?i: ?\b[cd]r\b\.?)");
    let has_plain_sign = match number < 0.0 {
        true => shown.trim_start().starts_with('-'),
        // A hyphen or brackets may be part of a code, as in `INV-1042`.
        false => !sign.find_iter(shown).any(|it| !it.as_str().is_ascii() || it.len() > 1),
    };
    if is_whole && has_plain_sign && !is_ambiguous && !is_bare_fraction {
        return None;
    }
    let scaled = if is_whole { format!("{scaled:.decimals$}").parse().ok()? } else { scaled };
    let bare = |text| sign.replace_all(text, "");
    let before = if is_bare_fraction { &before[..start - 1] } else { before };
    let (before, after) = (bare(before), bare(after));
    let sign = if scaled < 0.0 { "-" } else { "" };
    Some(match before.trim() {
        // A minus is surest right at the digits, and a currency's sign may stand between.
        word if word.contains(char::is_alphabetic) => {
            format!("{before}{}{after}", digits(scaled, decimals))
        }
        sign_of_currency => {
            format!("{sign}{sign_of_currency}{}{after}", digits(scaled.abs(), decimals))
        }
    })
}

/// With at least so many decimals, and never with three, which many would take for thousands.
fn digits(number: f64, least: usize) -> String {
    let mut text = general(number);
    let own = text.find('.').map_or(0, |point| text.len() - point - 1);
    let decimals = if own.max(least) == 3 { 4 } else { own.max(least) };
    if !text.contains('E') {
        text.extend((own == 0 && decimals > 0).then_some('.'));
        text += &"0".repeat(decimals - own);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_shows_its_sign_and_has_its_value_in_full() {
        for (number, formatted, shown, value) in [
            (12.5, "12.50", "12.50", None),
            (1234.5, "$1,234.50", "$1,234.50", None),
            (1234.5, "1.234,50 €", "1.234,50 €", None),
            (0.299999999999997, "0.30", "0.30", None),
            (0.19, "19%", "19%", None),
            (42.0, "00042", "00042", None),
            (42.0, "INV-2026-0042", "INV-2026-0042", None),
            (1.0, "Yes", "Yes", None),
            (-400.0, "400.00", "-400.00", None),
            (-400.0, "($400.00)", "($400.00)", Some("-$400.00")),
            (-400.0, "400.00-", "400.00-", Some("-400.00")),
            (-400.0, "▲400", "▲400", Some("-400")),
            (500.0, "▲500", "▲500", Some("500")),
            (500.0, "500.00 Dr", "500.00 Dr", Some("500.00")),
            (-200.0, "200.00 Cr", "200.00 Cr", Some("-200.00")),
            (0.0, "CHF -", "CHF -", Some("0")),
            (1042.0, "INV-1042", "INV-1042", None),
            (-0.4, "0", "0", Some("-0.4")),
            (10.49, "10 kg", "10 kg", Some("10.49 kg")),
            (0.1925, "19%", "19%", Some("19.25%")),
            (1234.0, "1,234", "1,234", Some("1234")),
            (1.234, "1.234", "1.234", Some("1.2340")),
            (0.5, ".50", ".50", Some("0.50")),
            (12345.0, "12.3k", "12.3k", Some("12345")),
            (1.5, "1 1/2", "1 1/2", Some("1.5")),
            (123456.0, "1.23E+05", "1.23E+05", Some("123456")),
            (0.0, " - ", " - ", Some("0")),
        ] {
            let cell = Cell::of_number(number, formatted.into());
            assert_eq!((&*cell.shown, cell.value.as_deref()), (shown, value));
        }
    }
}
