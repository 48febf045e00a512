//! The countries that a document is from or to, by its addresses and the numbers of its parties.

use std::collections::BTreeMap;

use medialens_language::{Country, Vocabulary};
use regex::regex;

/// The postal codes of the United States.
const STATES: &str = "AK AL AR AZ CA CO CT DC DE FL GA HI IA ID IL IN KS KY LA MA MD ME MI MN MO MS \
    MT NC ND NE NH NJ NM NV NY OH OK OR PA PR RI SC SD TN TX UT VA VT WA WI WV WY";
/// Those of the countries whose currency shares its sign.
const CALLING_CODES: &str = "354IS 45DK 46SE 47NO 52MX 54AR 56CL 57CO 61AU 64NZ 65SG 81JP 852HK 86CN \
    886TW 91IN 92PK 94LK 977NP";
/// Countries' domains that are sold to all the world.
const OPEN_DOMAINS: &str = "ai cc co fm gg im io ly me sh so to tv";
/// A country that is named less often than this share of the commonest counts for less.
const FULL_SHARE: f32 = 0.5;

/// How far a document points to each country, from 0 to 1.
pub(super) struct Places(BTreeMap<Country, f32>);

impl Places {
    pub fn of(text: &str, vocabulary: &Vocabulary) -> Self {
        let is_listed = |list: &str, code: &str| list.split(' ').any(|it| it == code);
        let zip = regex!(
            r"(?m)[A-Za-z.][, ] *([A-Z][A-Za-z])[., ]{1,3}[0-9]{5}(?:-[0-9]{4})?(?:$|[,.]|  | [^A-Z]| U| Ph| Tel)"
        );
        let is_state = |it: &regex::Captures| is_listed(STATES, &it[1].to_uppercase());
        // `Ontario, CA 91761` is in California.
        let named = |line| match zip.captures_iter(line).any(|it| is_state(&it)) {
            true => vec![Country::US],
            false => vocabulary.places(line),
        };
        let mut found = Vec::from_iter(text.lines().flat_map(named));
        let dialled = regex!(r"\+ ?\(?([2-9][0-9]{1,2})[ ()0-9-]{7}").captures_iter(text);
        let codes = || CALLING_CODES.split(' ').map(|it| it.split_at(it.len() - 2));
        let dialled = dialled.filter_map(|it| codes().find(|(code, _)| it[1].starts_with(code)));
        found.extend(dialled.filter_map(|(_, country)| country.parse::<Country>().ok()));
        let british = regex!(r"(?-u:\b)[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][ABD-HJLNP-UW-Z]{2}(?-u:\b)");
        found.extend(british.find_iter(text).map(|_| Country::GB));
        let canadian = regex!(r"(?-u:\b)[A-Z][0-9][A-Z] [0-9][A-Z][0-9](?-u:\b)");
        found.extend(canadian.find_iter(text).map(|_| Country::CA));

        // An IBAN starts with its country, and so does a VAT number of the EU.
        let numbered = regex!(
            r"(?x-u) \b ([A-Z]{2}) [0-9]{2} \ ? [A-Z0-9]{4} (?: \ ? [0-9]{3,4} ){2}
            | \b (?: (AT) U | (BE|BG|CZ|DE|DK|EE|ES|FI|FR|GB|HR|HU|IT|LT|LU|LV|NL|PL|PT|RO|SE|SK) ) \ ? [0-9]{8}"
        );
        let domain = regex!(r"(?:@|www\.|://)[A-Za-z0-9.-]+\.([a-z]{2})(?:$|[^A-Za-z0-9.-])");
        let codes = numbered.captures_iter(text).chain(domain.captures_iter(text));
        let codes = codes.filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str()));
        found.extend(codes.filter_map(|code| match code {
            "uk" => Some(Country::GB),
            _ if is_listed(OPEN_DOMAINS, code) => None,
            _ => code.to_uppercase().parse().ok(),
        }));

        let mut counts = BTreeMap::<Country, f32>::new();
        found.into_iter().for_each(|country| *counts.entry(country).or_default() += 1.0);
        let most = counts.values().copied().fold(0.0, f32::max);
        counts.values_mut().for_each(|count| *count = (*count / (FULL_SHARE * most)).min(1.0));
        Self(counts)
    }

    /// How far it points to a country of which something is so.
    pub fn weight(&self, is_so: impl Fn(Country) -> bool) -> f32 {
        self.iter().filter(|(country, _)| is_so(*country)).map(|it| it.1).fold(0.0, f32::max)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Country, f32)> {
        self.0.iter().map(|(country, weight)| (*country, *weight))
    }
}
