//! Holds an e-invoice's XML against its printed page.
//!
//! A page need not print all that the XML has, nor in the same form. So a value is doubted only
//! where its absence means that the two disagree.

use std::{
    collections::{BTreeMap, HashSet},
    slice,
};

use jiff::civil;
use medialens_document::{
    Page,
    printed::{Conventions, Date, Decimal, Number},
};
use medialens_language::script::bare;
use medialens_office::invoice::{Amount, EInvoice, Invoice, Item};
use medialens_plugin_api::Doubt;
use serde_json::json;

use crate::{
    error::Result,
    evidence::{Evidence, EvidenceStatus},
    fetch::Media,
    pipeline::{
        Context,
        verify::{Verified, Witnesses, gather},
    },
    read::Documents,
};

/// In letters. A shorter word tells no name from another.
const SHORT_WORD: usize = 3;
/// So many amounts are tried as the parts of a tax.
const MAX_PARTS: usize = 500;

/// Whether some pages print an invoice's number and its total.
pub(super) async fn is_of(
    cx: Context<'_>,
    pdf: &Media,
    reading: Documents,
    invoice: &Invoice,
) -> Result<bool> {
    let data = json!([invoice.invoice_number, invoice.total.map(|it| Amount(it.0.abs()))]);
    let verified = gather(cx, slice::from_ref(pdf), reading, &data, Witnesses::default()).await?;
    Ok(verified
        .evidence
        .iter()
        .flat_map(BTreeMap::values)
        .all(|it| it.status == EvidenceStatus::Found))
}

/// The evidence for an e-invoice's values in `shown`, which is its page or else its own XML.
pub(super) async fn verify(
    cx: Context<'_>,
    shown: &Media,
    reading: Documents,
    read: &EInvoice,
    is_page: bool,
) -> Result<Verified> {
    // A page may print a discount or a credit with or without its sign.
    let mut unsigned = read.invoice.clone();
    unsigned.signed().for_each(|amount| amount.0 = amount.0.abs());
    unsigned
        .items
        .iter_mut()
        .flat_map(|it| &mut it.unit_price)
        .for_each(|price| price.0 = price.0.abs());
    let data = json!(unsigned);

    let pages = reading.documents.iter().flat_map(|document| &document.pages).filter(|_| is_page);
    let text = Vec::from_iter(pages.map(Page::text)).join("\n");
    let mut verified =
        gather(cx, slice::from_ref(shown), reading, &data, Witnesses::default()).await?;
    let (Some(evidence), Some(conventions)) = (&mut verified.evidence, &verified.conventions)
    else {
        return Ok(verified);
    };
    let page = PrintedPage::new(&unsigned, evidence, &text, conventions);
    let contradicted = if is_page { page.contradicted() } else { Vec::new() };
    let is_charge = !read.is_credit_note && read.invoice.total == unsigned.total;
    for (pointer, evidence) in evidence {
        // The XML settles the likes of a date's order, but not a total that is printed as a credit.
        let is_credit =
            evidence.doubts.contains(&Doubt::MinusSign) && pointer == "/total" && is_charge;
        let status = evidence.status;
        evidence.settle();
        if is_credit {
            evidence.doubt(Doubt::MinusSign);
        }
        if contradicted.contains(pointer) {
            evidence.status = status;
            evidence.doubt(Doubt::NotPrinted);
        }
    }
    Ok(verified)
}

struct PrintedPage<'a> {
    invoice: &'a Invoice,
    evidence: &'a BTreeMap<String, Evidence>,
    text: &'a str,
    conventions: &'a Conventions,
    /// Its letters and digits alone.
    letters: String,
    amounts: HashSet<Decimal>,
}

impl<'a> PrintedPage<'a> {
    fn new(
        invoice: &'a Invoice,
        evidence: &'a BTreeMap<String, Evidence>,
        text: &'a str,
        conventions: &'a Conventions,
    ) -> Self {
        let numbers = text.lines().flat_map(|line| conventions.numbers(line));
        let amounts = numbers.filter(Number::is_money).map(|it| it.magnitude()).collect();
        Self { invoice, evidence, text, conventions, letters: bare(text), amounts }
    }

    /// The pointers of the values that it should show, and does not.
    fn contradicted(&self) -> Vec<String> {
        let tax = self.invoice.tax.map(|it| it.0).filter(|tax| !tax.is_zero());
        let lacks_tax = self.lacks("/tax") && tax.is_some_and(|tax| !self.prints_in_parts(tax));
        let currencies = self.conventions.currencies(self.text);
        let expected = [
            ("/invoice_number", true),
            ("/date", true),
            ("/total", true),
            ("/tax", lacks_tax),
            // It follows from the other two.
            ("/net", lacks_tax),
            ("/supplier", !self.names_supplier()),
            // `30 days net` prints no date.
            ("/due_date", self.has_later_date()),
            ("/iban", self.prints_other_iban()),
            ("/currency", currencies.iter().any(|it| !it.is_also_word)),
        ];
        let expected = expected.into_iter().filter(|(_, is_so)| *is_so).map(|(it, _)| it.into());
        let lines = self.invoice.items.iter().enumerate().flat_map(|(at, it)| self.of_line(at, it));
        expected.chain(lines).filter(|pointer| self.lacks(pointer)).collect()
    }

    /// What a line should show, if the page prints that line at all. Charges and discounts, which
    /// have no quantity, may be printed as one.
    fn of_line(&self, at: usize, item: &Item) -> Vec<String> {
        let pointer = |field: &str| format!("/items/{at}/{field}");
        let Some(amount) = item.quantity.and(item.amount).filter(|it| !it.0.is_zero()) else {
            return Vec::new();
        };
        let has_amount = !self.lacks(&pointer("amount"));
        // A page may abbreviate a word, or break it.
        let start = |word: &str| String::from_iter(bare(word).chars().take(2 * SHORT_WORD));
        let words = item.description.split(|c: char| !c.is_alphanumeric()).map(start);
        let mut words = words.filter(|word| word.len() > SHORT_WORD).peekable();
        let is_described = words.peek().is_none() || words.any(|word| self.letters.contains(&word));
        // A line that is all of the net amount may be printed only as that.
        let is_listed = has_amount && Some(amount) != self.invoice.net;
        let expected = [
            ("amount", is_described && !self.prints_with_tax(amount.0)),
            ("description", is_listed && !is_described),
            ("unit_price", is_listed && self.lacks(&pointer("quantity"))),
        ];
        expected.into_iter().filter(|(_, is_so)| *is_so).map(|(field, _)| pointer(field)).collect()
    }

    fn lacks(&self, pointer: &str) -> bool {
        self.evidence.get(pointer).is_some_and(|it| it.status == EvidenceStatus::NotFound)
    }

    /// Whether it is the sum of two or three amounts, as a tax is that is printed by its rates.
    fn prints_in_parts(&self, sum: Decimal) -> bool {
        let parts = Vec::from_iter(self.amounts.iter().filter(|it| **it < sum).take(MAX_PARTS));
        let is_printed = |rest: Decimal| self.amounts.contains(&rest);
        parts
            .iter()
            .any(|a| is_printed(sum - *a) || parts.iter().any(|b| is_printed(sum - *a - *b)))
    }

    /// Whether a line's amount is printed with the invoice's tax, as it is for consumers.
    fn prints_with_tax(&self, amount: Decimal) -> bool {
        let sums = self.invoice.total.zip(self.invoice.net);
        let gross = sums.and_then(|(total, net)| amount.checked_mul(total.0)?.checked_div(net.0));
        let near = [-1, 0, 1].map(|cents| gross?.round_dp(2).checked_add(Decimal::new(cents, 2)));
        near.iter().flatten().any(|it| self.amounts.contains(it))
    }

    /// By the first word of its own, since a page may have its brand alone.
    fn names_supplier(&self) -> bool {
        let name = self.invoice.supplier.as_deref().unwrap_or_default();
        let common = self.conventions.vocabulary().name_words(name);
        let is_common = |word: &str| common.iter().any(|(at, _)| name[at.clone()].contains(word));
        let mut words = name.split([' ', '-']).filter(|word| !is_common(word)).map(bare);
        words.find(|word| word.len() >= SHORT_WORD).is_none_or(|word| self.letters.contains(&word))
    }

    fn prints_other_iban(&self) -> bool {
        let is_own = self.invoice.iban.as_ref().is_none_or(|it| self.letters.contains(&bare(it)));
        !is_own && self.letters.contains("iban")
    }

    fn has_later_date(&self) -> bool {
        let issued = self.invoice.date.as_ref().and_then(|date| date.parse::<civil::Date>().ok());
        let has_one = |line: &str| {
            // Eight digits in a row may be any number.
            let is_date = |it: &Date| line[it.range.clone()].contains(|c: char| !c.is_numeric());
            let is_later = |it: &Date| it.readings.likely().all(|date| Some(date) > issued);
            let terms = || self.conventions.vocabulary().terms(line);
            self.conventions.dates(line).iter().any(|it| is_date(it) && is_later(it))
                && !terms().iter().any(|(_, term)| term.is_among(&["discount", "period"]))
        };
        self.text.lines().any(has_one)
    }
}
