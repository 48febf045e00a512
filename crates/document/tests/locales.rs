//! Amounts and dates are printed in each language's way, and read back.
//!
//! `locales.jsonl` has the patterns, marks and months of Unicode's CLDR 49, and some numbers as
//! num2words spells them. Each heading is a few labels of the language's own file.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use jiff::{ToSpan, civil};
use medialens_document::printed::{Conventions, Decimal, Settings, Tense};
use medialens_language::Languages;
use serde::Deserialize;

#[derive(Deserialize)]
struct Locale {
    code: String,
    heading: String,
    currency: String,
    sign: String,
    decimals: u32,
    /// The decimal mark, that of groups, and the minus.
    marks: [String; 3],
    amount: String,
    accounting: String,
    dates: [String; 3],
    /// Abbreviated, and in full.
    months: [[String; 12]; 2],
    words: BTreeMap<String, u64>,
}

fn locales() -> Vec<Locale> {
    include_str!("locales.jsonl").lines().map(|it| serde_json::from_str(it).unwrap()).collect()
}

impl Locale {
    fn conventions(&self, line: &str) -> Conventions {
        Conventions::of_text(&format!("{}\n{line}", self.heading), &Settings::default())
    }

    fn amount(&self, pattern: &str, value: Decimal) -> String {
        let [decimal, group, minus] = &self.marks;
        let plain = value.abs().to_string();
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let groups = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        let digits = Vec::from_iter(groups).join(group)
            + if fraction.is_empty() { "" } else { decimal }
            + fraction;
        let pattern = match (pattern.split_once(';'), value.is_sign_negative()) {
            (Some((_, negative)), true) => negative.into(),
            (Some((positive, _)), false) => positive.into(),
            (None, true) => format!("-{pattern}"),
            (None, false) => pattern.to_string(),
        };
        pattern.replace('-', minus).replace("#,##0.00", &digits).replace('¤', &self.sign)
    }

    fn date(&self, pattern: &str, date: civil::Date) -> String {
        let field = |run: &[char]| match (run[0], run.len()) {
            ('d', width) => format!("{:0width$}", date.day()),
            ('M', width @ ..3) => format!("{:0width$}", date.month()),
            ('M', width) => self.months[width - 3][date.month() as usize - 1].clone(),
            ('y', 2) => format!("{:02}", date.year() % 100),
            ('y', _) => date.year().to_string(),
            _ => run.iter().collect(),
        };
        let part = |(at, part): (usize, &str)| match at % 2 {
            0 => Vec::from_iter(part.chars()).chunk_by(|a, b| a == b).map(field).collect(),
            _ if part.is_empty() => "'".into(),
            _ => part.to_string(),
        };
        pattern.split('\'').enumerate().map(part).collect()
    }
}

#[test]
fn each_language_is_tried() {
    let mut codes = Vec::from_iter(Languages::built_in().codes().map(String::from));
    codes.sort();
    let tried = Vec::from_iter(locales().into_iter().map(|locale| locale.code));
    assert!(tried.len() >= 32 && tried.iter().all(|code| codes.contains(code)), "{codes:?}");
}

#[test]
fn any_amount_reads_back_with_its_sign_and_its_currency() {
    let (mut random, mut wrong) = (fastrand::Rng::with_seed(26), Vec::new());
    for locale in locales() {
        for _ in 0..60 {
            let decimals = if random.bool() { locale.decimals } else { 0 };
            let most = 10_i64.pow(random.u32(1..12));
            let value =
                Decimal::new(random.i64(1..most) * if random.bool() { 1 } else { -1 }, decimals);
            let pattern = if random.bool() { &locale.amount } else { &locale.accounting };
            let line = locale.amount(pattern, value);
            let read = |number: &medialens_document::printed::Number| {
                let currency = number.currency.as_ref().filter(|it| it.readings.is_sure());
                (
                    number.value(),
                    number.readings.is_sure(),
                    currency.map(|it| it.readings.best().code()),
                )
            };
            let read = Vec::from_iter(locale.conventions(&line).numbers(&line).iter().map(read));
            if read != [(value, true, Some(locale.currency.as_str()))] {
                wrong.push(format!("{}: {line} gives {read:?}", locale.code));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn any_date_reads_back() {
    let (mut random, mut wrong) = (fastrand::Rng::with_seed(27), Vec::new());
    for locale in locales() {
        for pattern in &locale.dates {
            for _ in 0..30 {
                let date = civil::date(2005, 1, 1) + random.i32(0..8_000).days();
                let line = locale.date(pattern, date);
                let read = locale.conventions(&line).dates(&line);
                let read = Vec::from_iter(
                    read.iter().map(|it| (it.value(Tense::Any), it.readings.is_sure())),
                );
                if read != [(date, true)] {
                    wrong.push(format!("{}: {line} gives {read:?}", locale.code));
                    break;
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn amounts_in_words_are_read() {
    let mut wrong = Vec::new();
    for locale in locales() {
        let misread = locale.words.iter().find_map(|(words, value)| {
            let line = format!("{words} {}", locale.currency);
            let read = Vec::from_iter(
                locale.conventions(&line).numbers(&line).iter().map(|it| it.value()),
            );
            (read != [Decimal::from(*value)])
                .then(|| format!("{}: {line} gives {read:?}", locale.code))
        });
        wrong.extend(misread);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
