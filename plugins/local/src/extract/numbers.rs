//! Numbers as they are printed.

use std::sync::LazyLock;

use medialens_plugin_api::Value;
use regex::Regex;

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are constants")
}

/// The numbers in some text and their bytes, but not the parts of a date, a time or a code.
pub fn find(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static DIGITS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:\B-\p{Sc}?)?[0-9]+(?:[.,'/:-][0-9]+)*"));
    let is_number = |(_, number): &(usize, &str)| {
        !number[1..].contains(['/', ':', '-']) && value(number, false).is_some()
    };
    DIGITS.find_iter(text).map(|found| (found.start(), found.as_str())).filter(is_number)
}

/// Whether most of the amounts in a document are written as 1,50.
pub fn has_decimal_comma(text: &str) -> bool {
    let with = |mark: u8| {
        find(text)
            .filter(|(_, number)| number.as_bytes().iter().rev().nth(2) == Some(&mark))
            .count()
    };
    with(b',') > with(b'.')
}

/// The last mark is the decimal one, unless three digits follow it and the document uses the other.
pub fn value(printed: &str, has_decimal_comma: bool) -> Option<Value> {
    let decimal_mark = if has_decimal_comma { ',' } else { '.' };
    let (whole, fraction) =
        match printed.rfind(['.', ',']).map(|at| (&printed[..at], &printed[at..])) {
            Some((whole, rest))
                if rest.len() != 4
                    || whole == "0"
                    || (rest.starts_with(decimal_mark) && !whole.contains(decimal_mark)) =>
            {
                (whole, &rest[1..])
            }
            _ => (printed, ""),
        };
    let mut groups = whole.split(['.', ',', '\'']).skip(1);
    if !groups.all(|group| matches!(group.len(), 2 | 3)) {
        return None;
    }
    let whole: String = whole.chars().filter(|c| c.is_ascii_digit() || *c == '-').collect();
    match fraction.trim_end_matches('0') {
        "" => whole.parse::<i64>().ok().map(Value::from),
        fraction => format!("{whole}.{fraction}").parse::<f64>().ok().map(Value::from),
    }
}

#[cfg(test)]
mod tests {
    use medialens_plugin_api::json;

    use super::*;

    #[test]
    fn reads_the_ways_that_amounts_are_printed() {
        let read = |text: &str| {
            find(text)
                .filter_map(|(_, number)| value(number, has_decimal_comma(text)))
                .collect::<Value>()
        };
        assert_eq!(
            read("$1,234.50 RM6.00 -$5.25 1,200 3.125"),
            json!([1234.5, 6, -5.25, 1200, 3.125])
        );
        assert_eq!(read("1.234,50 € 9,90 1.200"), json!([1234.5, 9.9, 1200]));
        assert_eq!(read("03/06/18 12:42 03-7845 A-17"), json!([17]));
    }
}
