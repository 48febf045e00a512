//! Holds an e-invoice's XML against its printed page.
//!
//! A page need not print all that the XML has, nor in the same form. So a value is doubted only
//! where its absence means that the two disagree.

use std::{collections::BTreeMap, slice};

use medialens_document::{
    Page,
    printed::{Conventions, Date},
};
use medialens_language::script::bare;
use medialens_office::invoice::{Amount, EInvoice, Invoice};
use medialens_plugin_api::Doubt;
use serde_json::json;

use crate::{
    error::Result,
    evidence::{Evidence, EvidenceStatus},
    fetch::Media,
    pipeline::{
        Context,
        verify::{Verified, gather},
    },
    read::Documents,
};

/// The fewest letters of a word that tells one name from another.
const TELLING: usize = 4;

/// Whether some pages print an invoice's number and its total.
pub(super) async fn is_of(
    cx: Context<'_>,
    pdf: &Media,
    reading: Documents,
    invoice: &Invoice,
) -> Result<bool> {
    let data = json!([invoice.invoice_number, invoice.total.map(|it| Amount(it.0.abs()))]);
    let verified =
        gather(cx, slice::from_ref(pdf), reading, &data, &BTreeMap::new(), false).await?;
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
    let rows = unsigned
        .items
        .iter_mut()
        .flat_map(|it| [&mut it.quantity, &mut it.unit_price, &mut it.amount]);
    let sums = [&mut unsigned.net, &mut unsigned.tax, &mut unsigned.total];
    sums.into_iter().chain(rows).flatten().for_each(|amount| amount.0 = amount.0.abs());
    let mut data = json!(unsigned);
    data["due"] = json!(read.due.filter(|it| !it.0.is_zero()).map(|it| Amount(it.0.abs())));

    let pages = reading.documents.iter().flat_map(|document| &document.pages).filter(|_| is_page);
    let text = Vec::from_iter(pages.map(Page::text)).join("\n");
    let mut verified =
        gather(cx, slice::from_ref(shown), reading, &data, &BTreeMap::new(), false).await?;
    let (Some(evidence), Some(conventions)) = (&mut verified.evidence, &verified.conventions)
    else {
        return Ok(verified);
    };
    let page = PrintedPage { invoice: &unsigned, evidence, text: &text, conventions };
    let contradicted = if is_page { page.contradicted() } else { Vec::new() };
    evidence.remove("/due");
    for (pointer, evidence) in evidence {
        // What leaves a printed value in doubt, such as the order of a date, the XML settles.
        evidence.runner_up = None;
        evidence.retain_doubts(|_| false);
        if contradicted.contains(pointer) {
            evidence.doubt(Doubt::NotPrinted);
        } else if evidence.status == EvidenceStatus::NotFound {
            evidence.status = EvidenceStatus::Unchecked;
        }
    }
    Ok(verified)
}

struct PrintedPage<'a> {
    invoice: &'a Invoice,
    evidence: &'a BTreeMap<String, Evidence>,
    text: &'a str,
    conventions: &'a Conventions,
}

impl PrintedPage<'_> {
    /// The pointers of the values that it should show, and does not.
    fn contradicted(&self) -> Vec<String> {
        let Invoice { tax, items, .. } = self.invoice;
        let has_tax = tax.is_some_and(|it| !it.0.is_zero());
        let expected = [
            ("/invoice_number", true),
            ("/date", true),
            ("/total", !self.has("/due", EvidenceStatus::Found)),
            // Either follows from the other and the total, and a tax is often printed by its rates.
            ("/net", has_tax && self.lacks("/tax")),
            ("/tax", has_tax && self.lacks("/net")),
            ("/supplier", !self.names_supplier()),
            // `30 days net` prints no date.
            ("/due_date", self.has_later_date()),
            ("/currency", !self.conventions.currencies(self.text).iter().all(|it| it.is_also_word)),
        ];
        let expected = expected.into_iter().filter(|(_, is_so)| *is_so).map(|(it, _)| it.into());

        // Charges and discounts may be printed as one, and lines with their tax.
        let is_line = |at: &usize| {
            items[*at].quantity.is_some() && items[*at].amount.is_some_and(|it| !it.0.is_zero())
        };
        let mut lines = Vec::from_iter(
            (0..items.len()).filter(is_line).map(|at| format!("/items/{at}/amount")),
        );
        if 2 * lines.iter().filter(|it| self.lacks(it)).count() > lines.len() {
            lines.clear();
        }
        expected.chain(lines).filter(|pointer| self.lacks(pointer)).collect()
    }

    fn has(&self, pointer: &str, status: EvidenceStatus) -> bool {
        self.evidence.get(pointer).is_some_and(|it| it.status == status)
    }

    fn lacks(&self, pointer: &str) -> bool {
        self.has(pointer, EvidenceStatus::NotFound)
    }

    /// By any word of its name, since a page may have its brand alone.
    fn names_supplier(&self) -> bool {
        let (name, page) = (self.invoice.supplier.as_deref().unwrap_or_default(), bare(self.text));
        let common = self.conventions.vocabulary().name_words(name);
        let is_common = |word: &str| common.iter().any(|(at, _)| name[at.clone()].contains(word));
        let mut words = name.split([' ', '-']).filter(|word| !is_common(word)).map(bare);
        words.any(|word| word.len() >= TELLING && page.contains(&word))
    }

    fn has_later_date(&self) -> bool {
        let issued =
            self.invoice.date.as_ref().and_then(|date| date.parse::<jiff::civil::Date>().ok());
        let dates = self.conventions.dates(self.text);
        // Eight digits in a row may be any number.
        let is_date = |it: &&Date| self.text[it.range.clone()].contains(|c: char| !c.is_numeric());
        issued.is_some_and(|issued| {
            dates.iter().filter(is_date).any(|it| it.readings.likely().all(|date| date > issued))
        })
    }
}
