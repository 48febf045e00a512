//! Currencies, which are printed as signs and extracted as codes.

use std::{collections::HashMap, ops::Range};

use medialens_document::printed::Conventions;
use medialens_language::Currency;

use super::{Doubt, Hit, starting_within};
use crate::schema::Leaf;

/// The currencies in the documents, under each code that they may stand for.
#[derive(Default)]
pub(super) struct Currencies(HashMap<Currency, Vec<PrintedCurrency>>);

struct PrintedCurrency {
    range: Range<usize>,
    /// The other one that the document shows it to be.
    meant: Option<Currency>,
}

impl Currencies {
    /// Adds those of a document's text, which starts at this byte.
    pub fn add(&mut self, text: &str, start: usize, conventions: &Conventions) {
        for currency in conventions.currencies(text) {
            let range = start + currency.range.start..start + currency.range.end;
            let sure = currency.readings.is_sure().then(|| currency.readings.best());
            for (code, _) in currency.readings.iter() {
                let printed =
                    PrintedCurrency { range: range.clone(), meant: sure.filter(|it| *it != code) };
                self.0.entry(code).or_default().push(printed);
            }
        }
    }

    /// Finds any of these codes. `$` is doubtful for USD in a document that says CAD.
    pub fn find(&self, codes: &[Currency], within: &Range<usize>) -> Option<Hit> {
        let all = codes.iter().filter_map(|code| self.0.get(code));
        let all = all.flat_map(|printed| starting_within(printed, within, |it| it.range.start));
        Hit::best(all.map(|PrintedCurrency { range, meant }| {
            let code = meant.filter(|it| !codes.contains(it)).map(|it| it.code());
            let doubt = code.map(|code| Doubt::OtherCurrency { currency: code.into() });
            Hit { doubt, rival: code.map(Into::into), ..Hit::sure(range.clone()) }
        }))
    }
}

/// The codes that a value may stand for, if it is a currency. Only in a field so named or described
/// is `CAD` or `PHP` one.
pub(super) fn codes(leaf: &Leaf<'_>, conventions: &Conventions) -> Vec<Currency> {
    let names_currency = |text: &str| {
        // A name may be `currencyCode`, `Rechnungswährung` or `currencies`.
        let terms = conventions.vocabulary().after(text).terms(text);
        text.to_lowercase().contains("currenc")
            || terms.iter().any(|it| it.1.is_among(&["currency"]))
    };
    let text = leaf.value.as_str().map(str::trim).filter(|text| text.len() <= 8);
    let whole = |text: &str| conventions.currency(text);
    let currency = text.and_then(|text| whole(text).or_else(|| whole(&text.to_uppercase())));
    let currency =
        currency.filter(|_| names_currency(leaf.name) || names_currency(leaf.description));
    currency.iter().flat_map(|it| it.readings.iter()).map(|(code, _)| code).collect()
}
