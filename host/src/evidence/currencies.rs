//! Currencies, which are printed as signs and extracted as codes.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use medialens_document::printed::{self, Currency};

use super::{Doubt, Hit, starting_within};
use crate::schema::Leaf;

/// Only in a field so named or described is `CAD` or `PHP` a currency.
const FIELD_NAMES: [&str; 8] =
    ["currenc", "ccy", "währung", "waehrung", "devise", "moneda", "moeda", "valuta"];

/// The currencies in a document, under each code that they may stand for.
#[derive(Default)]
pub(super) struct Currencies {
    printed: HashMap<&'static str, Vec<Currency>>,
    /// Those that are printed in a way that means no other.
    certain: HashSet<&'static str>,
}

impl Currencies {
    pub fn new(text: &str) -> Self {
        let mut currencies = Self::default();
        for currency in printed::currencies(text) {
            if let [code] = currency.codes[..] {
                currencies.certain.insert(code);
            }
            for code in &currency.codes {
                currencies.printed.entry(code).or_default().push(currency.clone());
            }
        }
        currencies
    }

    /// Finds any of these codes. `$` is doubtful for USD in a document that says CAD.
    pub fn find(&self, codes: &[&'static str], within: &Range<usize>) -> Option<Hit> {
        let is_certain = codes.iter().any(|code| self.certain.contains(code));
        let all = codes.iter().filter_map(|code| self.printed.get(code));
        let all = all.flat_map(|printed| starting_within(printed, within, |it| it.range.start));
        Hit::best(all.map(|currency| {
            let rival = currency.codes.iter().find(|it| !is_certain && self.certain.contains(*it));
            let doubt = rival.map(|&code| Doubt::OtherCurrency { currency: code.into() });
            Hit { doubt, ..Hit::sure(currency.range.clone()) }
        }))
    }
}

/// The codes that a value may stand for, if it is a currency.
pub(super) fn codes(leaf: &Leaf<'_>) -> Vec<&'static str> {
    let names_currency = |text: &str| FIELD_NAMES.iter().any(|it| text.to_lowercase().contains(it));
    let whole =
        |text: &str| printed::currencies(text).pop().filter(|it| it.range == (0..text.len()));
    let text = leaf.value.as_str().map(str::trim).filter(|text| text.len() <= 8);
    let currency = text.and_then(|text| whole(text).or_else(|| whole(&text.to_uppercase())));
    let currency =
        currency.filter(|_| names_currency(leaf.name) || names_currency(leaf.description));
    currency.map(|currency| currency.codes).unwrap_or_default()
}
