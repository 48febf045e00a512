//! E-invoices: Factur-X, ZUGFeRD, XRechnung and Peppol, in the syntax of CII or of UBL.

mod amount;
mod cii;
mod elements;
mod ubl;

pub use amount::Amount;
use medialens_plugin_api::Result;
use regex::regex;
use roxmltree::Node;
use serde::{Deserialize, Serialize};

use crate::{
    damaged,
    xml::{self, Lookup},
};

/// The codes of UNTDID 1001 that EN 16931 takes for credit notes, in its rule BR-CL-01.
const CREDIT_NOTES: [u16; 13] = [81, 83, 261, 262, 296, 308, 381, 396, 420, 458, 502, 503, 532];

/// An e-invoice, with what the preset has no field for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EInvoice {
    /// With the signs that its XML has.
    pub invoice: Invoice,
    /// Its amounts are owed to the buyer, though they have no sign.
    pub is_credit_note: bool,
    /// Its code in UNTDID 1001.
    pub type_code: Option<u16>,
    /// What was paid in advance.
    pub prepaid: Option<Amount>,
    /// The profiles MINIMUM and BASIC WL have none, and then there are no items.
    pub has_lines: bool,
}

/// What the preset `invoice` asks for, under its names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Invoice {
    pub supplier: Option<String>,
    pub invoice_number: Option<String>,
    pub date: Option<String>,
    pub due_date: Option<String>,
    pub currency: Option<String>,
    pub net: Option<Amount>,
    pub tax: Option<Amount>,
    pub total: Option<Amount>,
    pub items: Vec<Item>,
    /// After what was paid in advance, and after rounding.
    pub amount_due: Option<Amount>,
    pub supplier_tax_id: Option<String>,
    pub iban: Option<String>,
    pub payment_reference: Option<String>,
    pub order_number: Option<String>,
    pub taxes: Vec<Tax>,
}

/// The tax at one rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Tax {
    pub rate: Amount,
    pub base: Option<Amount>,
    pub amount: Amount,
}

/// A line, or a charge or discount on the whole invoice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Item {
    pub description: String,
    pub quantity: Option<Amount>,
    pub unit_price: Option<Amount>,
    pub amount: Option<Amount>,
}

impl EInvoice {
    /// As the language files name it.
    pub fn document_type(&self) -> &'static str {
        match self.type_code {
            Some(325) => "pro_forma",
            _ if self.is_credit_note => "credit_note",
            _ => "invoice",
        }
    }

    /// What it is, if it is not to be booked as a plain invoice or credit note is.
    pub fn special_kind(&self) -> Option<&'static str> {
        Some(match self.type_code? {
            384 | 472 => "corrected invoice",
            389 | 500 | 501 => "self-billed invoice",
            471 | 473 => "self-billed corrected invoice",
            261 | 502 => "self-billed credit note",
            527 => "self-billed debit note",
            130 | 751 | 935 => "invoice for information or customs only",
            _ => return None,
        })
    }
}

impl Invoice {
    /// Turns the sign of each amount, and of each quantity, so that a row still multiplies out.
    pub fn negate(&mut self) {
        self.signed().for_each(|amount| amount.0 = -amount.0);
    }

    /// The numbers that a credit note turns.
    pub fn signed(&mut self) -> impl Iterator<Item = &mut Amount> {
        let sums = [&mut self.net, &mut self.tax, &mut self.total, &mut self.amount_due];
        let rows = self.items.iter_mut().flat_map(|item| [&mut item.quantity, &mut item.amount]);
        let taxes =
            self.taxes.iter_mut().flat_map(|tax| tax.base.iter_mut().chain([&mut tax.amount]));
        sums.into_iter().chain(rows).flatten().chain(taxes)
    }
}

/// Whether text that starts like this is an e-invoice, or Peppol's envelope around one.
pub fn is_invoice(start: &str) -> bool {
    let root = regex!(
        r"(?x) ^ (?: \s | <\?[^>]*> | <!--(?s:.*?)--> )* < (?:[\w.-]+:)?
        (?: CrossIndustry(?:Invoice|Document) \s | (?:Invoice|CreditNote) \s [^>]* :ubl:schema:
        | StandardBusinessDocument [\s>] (?s:.*) (?:Invoice|CreditNote) )"
    );
    root.is_match(start)
}

/// Reads one that [`is_invoice`].
pub fn read(text: &str) -> Result<EInvoice> {
    let document = xml::parse(text.trim_start())?;
    let mut root = document.root_element();
    if root.is("StandardBusinessDocument") {
        let is_payload =
            |node: &Node| node.is_element() && !node.is("StandardBusinessDocumentHeader");
        root = root.children().find(is_payload).ok_or_else(|| damaged("the envelope is empty"))?;
    }
    let mut read = match root.is("Invoice") || root.is("CreditNote") {
        true => ubl::read(root),
        false => cii::read(root),
    };
    if read.invoice.invoice_number.is_none() || read.invoice.total.is_none() {
        return Err(damaged("the e-invoice lacks its number or its total"));
    }
    read.is_credit_note |= read.type_code.is_some_and(|code| CREDIT_NOTES.contains(&code));
    if !read.has_lines {
        read.invoice.items.clear();
    }
    Ok(read)
}
