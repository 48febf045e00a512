//! A number without its sign, in the places of a section.

use super::{code::Part, general};

/// A fraction's denominator is searched for up to so many digits.
const MAX_DENOMINATOR_DIGITS: u32 = 3;

pub(super) fn show(parts: &[Part], number: f64) -> String {
    let has_digits = |parts: &[Part]| parts.iter().any(is_digit);
    let position = |is_it: fn(&Part) -> bool| {
        parts.iter().position(is_it).filter(|at| has_digits(&parts[..*at]))
    };
    if !has_digits(parts) {
        let part =
            |it: &Part| if *it == Part::General { general(number) } else { it.literal().into() };
        return parts.iter().map(part).collect();
    }
    if let Some(at) = position(|it| matches!(it, Part::Exponent(_))) {
        return scientific(&parts[..at], parts[at].literal(), &parts[at + 1..], number);
    }
    let slash = position(|it| *it == Part::Slash).filter(|_| !parts.contains(&Part::Point));
    slash
        .and_then(|at| fraction(&parts[..at], &parts[at + 1..], number))
        .unwrap_or_else(|| decimal(parts, number, 0))
}

/// Times ten to the power of `shift`.
fn decimal(parts: &[Part], number: f64, shift: i32) -> String {
    let (whole, fraction) = at_point(parts);
    // A comma after the last digit divides by a thousand.
    let thousands = |parts: &[Part]| {
        let after = parts.iter().rposition(is_digit).map_or(&[][..], |last| &parts[last + 1..]);
        after.iter().take_while(|it| **it == Part::Comma).count() as i32
    };
    let percents = parts.iter().filter(|it| **it == Part::Percent).count() as i32;
    let shift = shift + 2 * percents - 3 * (thousands(whole) + thousands(fraction));
    let decimals = fraction.iter().filter(|it| is_digit(it)).count();
    let digits = rounded(number, shift + decimals as i32);
    let digits = format!("{digits:0>decimals$}");
    let (before, after) = digits.split_at(digits.len() - decimals);

    let (mut text, mut after) = (integer(whole, before), after.trim_end_matches('0').chars());
    for part in fraction {
        match part {
            Part::Digit(place) => text.extend(after.next().or(padding(*place))),
            Part::Comma => {}
            part => text += part.literal(),
        }
    }
    text
}

/// The digits of a number times a power of ten, without leading zeros. It is rounded as the 15
/// digits that a spreadsheet keeps, so 1.005 is no nearer to 1.00 than to 1.01.
fn rounded(number: f64, power: i32) -> String {
    let (digits, exponent) = significant(number);
    let digits = match exponent - 14 + power {
        zeros @ 0.. => format!("{digits}{}", "0".repeat(zeros as usize)),
        cut => 10_u64
            .checked_pow(cut.unsigned_abs())
            .map_or(0, |unit| (digits + unit / 2) / unit)
            .to_string(),
    };
    digits.trim_start_matches('0').into()
}

/// Its first 15 digits, and the power of ten of the first.
fn significant(number: f64) -> (u64, i32) {
    let text = format!("{number:.14e}");
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.replace('.', "").parse().unwrap_or(0), exponent.parse().unwrap_or(0))
}

/// The places are filled from the right, and the first takes all digits that are left.
fn integer(parts: &[Part], digits: &str) -> String {
    let (first, last) = (parts.iter().position(is_digit), parts.iter().rposition(is_digit));
    let Some((first, last)) = first.zip(last) else { return literals(parts) + digits };
    let is_grouped = parts[first..last].contains(&Part::Comma);
    let (mut reversed, mut digits, mut count) = (Vec::new(), digits.chars().rev(), 0);
    for (at, part) in parts.iter().enumerate().rev() {
        let Part::Digit(place) = part else {
            reversed.extend(
                part.literal().chars().rev().filter(|_| *part != Part::Comma || at < first),
            );
            continue;
        };
        let own = digits.next().or(padding(*place));
        for digit in
            own.into_iter().chain(digits.by_ref().take(if at == first { usize::MAX } else { 0 }))
        {
            reversed.extend(
                (is_grouped && count > 0 && count % 3 == 0).then_some(if digit == ' ' {
                    ' '
                } else {
                    ','
                }),
            );
            reversed.push(digit);
            count += 1;
        }
    }
    reversed.into_iter().rev().collect()
}

fn scientific(mantissa: &[Part], mark: &str, power: &[Part], number: f64) -> String {
    let (whole, fraction) = at_point(mantissa);
    let [places, decimals] =
        [whole, fraction].map(|parts| parts.iter().filter(|it| is_digit(it)).count() as i32);
    // With `##0`, the powers are those of a thousand.
    let step = if whole.contains(&Part::Digit('#')) { places } else { 1 };
    let exponent_for =
        |first: i32| if step > 1 { first.div_euclid(step) * step } else { first + 1 - places };
    let first = significant(number).1;
    let is_rounded_up = rounded(number, decimals - exponent_for(first)).len() as i32
        > first - exponent_for(first) + 1 + decimals;
    let exponent = if number == 0.0 { 0 } else { exponent_for(first + i32::from(is_rounded_up)) };
    let sign = if exponent < 0 { "-" } else { mark[1..].trim_end_matches('-') };
    let (digits, power) =
        (decimal(mantissa, number, -exponent), integer(power, &exponent.abs().to_string()));
    format!("{digits}{}{sign}{power}", &mark[..1])
}

/// Nothing, if no denominator follows the slash.
fn fraction(above: &[Part], below: &[Part], number: f64) -> Option<String> {
    let (above, before_slash) = above.split_at(above.iter().rposition(is_digit)? + 1);
    let (whole, numerator) =
        above.split_at(above.iter().rposition(|it| !is_digit(it)).map_or(0, |at| at + 1));
    let is_figure = |it: &Part| is_digit(it) || it.literal().parse::<u32>().is_ok();
    let (after_slash, below) = below.split_at(below.iter().position(is_figure)?);
    let (denominator, end) = below.split_at(below.iter().take_while(|it| is_figure(it)).count());

    let last_of_whole = whole.iter().rposition(is_digit);
    let mut units = if last_of_whole.is_some() { number.trunc() } else { 0.0 };
    let fixed = String::from_iter(
        denominator.iter().map(|it| if is_digit(it) { "0" } else { it.literal() }),
    );
    let fixed = fixed.parse().ok().filter(|it: &u32| *it > 0);
    let most = 10_u32.pow((denominator.len() as u32).min(MAX_DENOMINATOR_DIGITS)) - 1;
    let rest = number - units;
    let error = |parts: &u32| (rest - (rest * f64::from(*parts)).round() / f64::from(*parts)).abs();
    let parts = fixed.or((1..=most).min_by(|a, b| error(a).total_cmp(&error(b))))?;
    let mut count = (rest * f64::from(parts)).round();
    if last_of_whole.is_some() && count == f64::from(parts) {
        (units, count) = (units + 1.0, 0.0);
    }

    let (whole, between) = whole.split_at(last_of_whole.map_or(whole.len(), |at| at + 1));
    let digits = if units > 0.0 { rounded(units, 0) } else { String::new() };
    if last_of_whole.is_some() && count == 0.0 && !numerator.contains(&Part::Digit('0')) {
        return Some(integer(whole, &format!("{digits:0>1}")) + &literals(end));
    }
    let has_whole = units > 0.0 || whole.contains(&Part::Digit('0'));
    let pieces = [
        integer(whole, &digits),
        literals(if has_whole { between } else { &[] }),
        integer(numerator, &format!("{count}")).trim_start().into(),
        format!("{}/{}", literals(before_slash), literals(after_slash)),
        if fixed.is_some() {
            parts.to_string()
        } else {
            integer(denominator, &parts.to_string()).trim().into()
        },
        literals(end),
    ];
    Some(pieces.concat())
}

/// The parts before the decimal point, and from it on. The point of `Rs. 0` is none.
fn at_point(parts: &[Part]) -> (&[Part], &[Part]) {
    let is_decimal = |at: &usize| {
        parts[*at] == Part::Point
            && (parts[..*at].iter().any(is_digit)
                || (parts.get(at + 1).is_some_and(is_digit)
                    && !parts[at + 1..].contains(&Part::Point)))
    };
    parts.split_at((0..parts.len()).find(is_decimal).unwrap_or(parts.len()))
}

fn literals(parts: &[Part]) -> String {
    parts.iter().map(Part::literal).collect()
}

/// What a place shows where the number has no digit.
fn padding(place: char) -> Option<char> {
    match place {
        '0' => Some('0'),
        '?' => Some(' '),
        _ => None,
    }
}

fn is_digit(part: &Part) -> bool {
    matches!(part, Part::Digit(_))
}
