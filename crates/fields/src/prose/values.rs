//! The values of one kind in a sentence.

use std::ops::Range;

use medialens_document::printed::Number;
use regex::{Regex, regex};

use super::patterns::Patterns;
use crate::{
    kinds::{AddressPart, Kind},
    scoring::{Feature, Features},
    view::{Conventions, overlap},
    vocabulary::{Meaning, NameSort, Vocabulary, group, marks},
};

/// A number's unit is within so many bytes.
const UNIT_FOLLOWS: usize = 48;

pub(super) struct ProseValue {
    pub range: Range<usize>,
    /// As a schema's shape is to read it.
    pub text: String,
    pub number: Option<Number>,
    pub features: Features,
}

/// `asked` is what the field's name and description say, which tells what plain text it wants.
pub(super) fn of(
    kind: Kind,
    asked: &Meaning,
    text: &str,
    conventions: &Conventions,
    patterns: &Patterns,
) -> Vec<ProseValue> {
    let vocabulary = conventions.vocabulary();
    let plain = |range: Range<usize>| ProseValue {
        text: text[range.clone()].replace('\n', " "),
        range,
        number: None,
        features: Features::default(),
    };
    let found = |pattern: &Regex| Vec::from_iter(pattern.find_iter(text).map(|it| it.range()));
    match kind {
        Kind::Amount | Kind::Rate | Kind::Quantity => numbers(kind, text, conventions),
        Kind::Date | Kind::DateTime => {
            conventions.dates(text).into_iter().map(|it| plain(it.range)).collect()
        }
        Kind::Name => names(text, conventions),
        Kind::Identifier | Kind::TaxNumber => {
            let dates = conventions.dates(text);
            let code = regex!(r"(?-u:\b)[A-Z0-9]+(?:[-/.][A-Z0-9]+)*(?-u:\b)");
            let is_code = |range: &Range<usize>| {
                let digits = text[range.clone()].matches(char::is_numeric).count();
                digits > 2 && range.len() > 4 && !dates.iter().any(|it| overlap(&it.range, range))
            };
            found(code).into_iter().filter(is_code).map(plain).collect()
        }
        Kind::Address(AddressPart::Whole) => addresses(text, vocabulary).map(plain).collect(),
        Kind::Text | Kind::Address(_) => {
            let unless = |key| Features::of(Feature::Unasked, !asked.has_any(group(key)));
            let spans = durations(text, conventions, patterns).into_iter();
            let spans = spans.map(|it| (it, unless("texts of time")));
            let longer =
                addresses(text, vocabulary).map(|it| (it, unless("texts of address"))).chain(spans);
            let mut all =
                Vec::from_iter(longer.map(|(it, features)| ProseValue { features, ..plain(it) }));
            let mut names = names(text, conventions);
            names.retain(|name| !all.iter().any(|it| overlap(&it.range, &name.range)));
            for mut name in names {
                let skipped = polity_prefix(&name.text).len();
                let before = &text[..name.range.start];
                let is_place = name.text[..skipped].len() > "the ".len()
                    || before.ends_with("law of ")
                    || before.ends_with("laws of ")
                    || text[name.range.end..].starts_with(" law")
                    || marks(&name.text, vocabulary)
                        .iter()
                        .any(|it| matches!(it.sort, NameSort::Country | NameSort::Region));
                name.range.start += skipped;
                name.text.replace_range(..skipped, "");
                name.features = match is_place {
                    true => unless("texts of place"),
                    false => name.features.with(Feature::Firm, false).with(Feature::Unasked, true),
                };
                all.extend((!name.text.is_empty()).then_some(name));
            }
            all.sort_by_key(|value| value.range.start);
            all
        }
        _ => Vec::new(),
    }
}

fn addresses(text: &str, vocabulary: &Vocabulary) -> impl Iterator<Item = Range<usize>> {
    // A street with its number, up to where the sentence goes on.
    let street = regex!(
        r"[\p{Lu}0-9][\p{L}0-9.'/-]*(?:,? (?:(?:de|du|la|des|rue|am|an der) )*[\p{Lu}0-9#][\p{L}0-9.'/-]*){2,14}"
    );
    let is_address = move |it: &regex::Match| {
        it.as_str().contains(char::is_numeric)
            && marks(it.as_str(), vocabulary).iter().any(|it| it.sort == NameSort::Street)
    };
    let trimmed =
        |it: regex::Match| it.start()..it.start() + it.as_str().trim_end_matches('.').len();
    street.find_iter(text).filter(is_address).map(trimmed)
}

/// The likes of `30 days` and `thirty (30) calendar days`.
fn durations(text: &str, conventions: &Conventions, patterns: &Patterns) -> Vec<Range<usize>> {
    let numbers = conventions.numbers(text);
    let duration = |(at, number): (usize, &Number)| {
        let after =
            &text[number.range.end..text.floor_char_boundary(number.range.end + UNIT_FOLLOWS)];
        let length = patterns.duration.find(&after.to_lowercase())?.len();
        let unit = after.get(..length)?.trim_end_matches(|c: char| !c.is_alphabetic());
        let restated = at.checked_sub(1).map(|before| &numbers[before].range);
        let restated = restated.filter(|it| text.get(it.end..number.range.start) == Some(" ("));
        Some(restated.unwrap_or(&number.range).start..number.range.end + unit.len())
    };
    numbers.iter().enumerate().filter_map(duration).collect()
}

fn numbers(kind: Kind, text: &str, conventions: &Conventions) -> Vec<ProseValue> {
    let (dates, vocabulary) = (conventions.dates(text), conventions.vocabulary());
    let read = |number: Number| {
        let range = number.range.clone();
        let is_money = number.currency.is_some();
        let before = text[..range.start].split_whitespace().next_back().unwrap_or_default();
        let after = text[range.end..].trim_start();
        let next = vocabulary.terms(&after[..after.floor_char_boundary(UNIT_FOLLOWS)]);
        let is_rate = number.is_percentage
            || next.first().is_some_and(|(at, term)| at.start == 0 && term.is_among(&["rate"]));
        let is_own = match kind {
            Kind::Amount => is_money,
            Kind::Rate => is_rate,
            _ => {
                !is_rate
                    && range.start > 0
                    && !(before.ends_with('(') && after.starts_with(')') && range.start < 3)
            }
        };
        let is_other = dates.iter().any(|date| overlap(&date.range, &range))
            || vocabulary.has(|it| &it.prose.pointers, before.trim_end_matches('.'));
        let features = Features::of(Feature::OtherKind, kind == Kind::Quantity && is_money);
        let text = text[range.clone()].into();
        (is_own && !is_other).then_some(ProseValue { range, text, number: Some(number), features })
    };
    conventions.numbers(text).into_iter().filter_map(read).collect()
}

/// The names of parties. A defined term, such as `the Borrower`, is none.
pub(super) fn names(text: &str, conventions: &Conventions) -> Vec<ProseValue> {
    let vocabulary = conventions.vocabulary();
    // Capitalized words, with the small words and the legal forms that a name may have.
    let capitalized = regex!(
        r"(?x)(?:[0-9]\p{Lu}|\p{Lu})[\p{L}0-9.'’&-]*
        (?:(?:\ (?:of|de|del|della|du|van|van\ der|von|&)\ |\ )\p{Lu}[\p{L}0-9.'’&-]*|\ (?:plc|mbH|e\.V\.|and\ Wales))*
        (?:,\ (?i-u:inc|ltd|llc|llp|l\.?p|n\.a|s\.a|s\.l|plc|national\ association)(?-u:\b)\.?)?"
    );
    let name = |found: regex::Match| {
        let mut own = found.as_str();
        // In capitals, the words before a name are not told from it by their case.
        for joint in [" BETWEEN ", " AMONG ", "AND ", "LAW OF ", "LAWS OF "] {
            let is_inner = joint == "AND " && !own.starts_with(joint);
            own = own.rsplit_once(joint).filter(|_| !is_inner).map_or(own, |(_, name)| name);
        }
        let start = found.end() - own.len();
        let is_legal = marks(own, vocabulary).iter().any(|it| {
            it.sort == NameSort::Legal && it.range.start > 0 && it.range.end + 2 > own.len()
        });
        let last = own.rsplit(' ').next().unwrap_or_default();
        if !is_legal
            || (last.len() > 5 && last.matches('.').count() == 1)
            || last.eq_ignore_ascii_case("llc.")
        {
            own = own.trim_end_matches('.');
        }
        let before = text[..start].trim_end().rsplit([' ', '\n', '(']).next().unwrap_or_default();
        let is_quoted = text[..start].ends_with(['"', '“', '„', '«']);
        let is_term = vocabulary.has(|it| &it.prose.articles, before);
        let said = Meaning::of(own, vocabulary);
        let is_role =
            said.is_known() || said.0.last().is_some_and(|it| it.is_among(group("documents")));
        let is_street = marks(own, vocabulary)
            .iter()
            .any(|it| it.sort == NameSort::Street && it.range.len() * 2 > own.len());
        let is_polity = polity_prefix(own).to_lowercase().contains(" of ");
        let is_date = conventions
            .dates(&text[start..text.ceil_char_boundary(found.end() + 10)])
            .iter()
            .any(|it| it.range.start < own.len());
        let sort = match () {
            _ if is_legal && !is_quoted && !own.starts_with("The Company") => Some(Feature::Firm),
            _ if is_polity => Some(Feature::Term),
            _ if is_quoted
                || is_role
                || is_date
                || is_street
                || (start == 0 && !own.contains(' ')) =>
            {
                return None;
            }
            _ if is_term || own.starts_with("The ") => Some(Feature::Term),
            _ => (!own.contains(' ')).then_some(Feature::OneWord),
        };
        let features = sort.map_or_else(Features::default, |it| Features::of(it, true));
        Some(ProseValue {
            range: start..start + own.len(),
            text: own.into(),
            number: None,
            features,
        })
    };
    capitalized.find_iter(text).filter_map(name).collect()
}

/// The words before the name of a state, as in `the State of New York`.
fn polity_prefix(text: &str) -> &str {
    let prefix = regex!(
        r"^(?i-u:(?:the )?(?:laws? of )?(?:the )?(?:(?:state|commonwealth|province) of )?(?:the )?)"
    );
    prefix.find(text).map_or("", |found| found.as_str())
}
