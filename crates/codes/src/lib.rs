//! What the text of a payment code or a tax code says of its document.
//!
//! Anyone can print a code, so no signature in one is trusted, and no address is opened.

mod payment;
mod tax;

use jiff::civil::Date;
use rust_decimal::Decimal;

/// No amount is larger, so that sums of them cannot overflow.
const MAX_AMOUNT_BYTES: usize = 20;

/// A code of a known format.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Payload {
    /// The name of its format.
    pub format: &'static str,
    /// As the language files name it, if the code says.
    pub document_type: Option<&'static str>,
    /// At most one of each fact.
    pub claims: Vec<Claim>,
}

/// One value in a code.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// What it is.
    pub fact: Fact,
    /// What it reads.
    pub value: Stated,
    /// Whether the print may rightly differ, as a payee's name and a day in UTC may.
    pub is_loose: bool,
}

/// What a code can say of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are those of an invoice's fields")]
pub enum Fact {
    Supplier,
    SupplierTaxId,
    Iban,
    PaymentReference,
    InvoiceNumber,
    OrderNumber,
    Date,
    DueDate,
    Currency,
    AmountDue,
    Total,
    Tax,
}

/// The value of a fact.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Stated {
    Text(String),
    Amount(Decimal),
    Date(Date),
}

impl Payload {
    /// `None` for any other text, such as the address of a shop's website.
    pub fn read(text: &str) -> Option<Self> {
        let formats = [
            payment::swiss,
            payment::epc,
            payment::czech,
            payment::polish,
            tax::portuguese,
            tax::verifactu,
            tax::ksef,
            tax::indian,
            tax::saudi,
            tax::german,
            tax::austrian,
        ];
        let text = text.trim_start_matches('\u{feff}').trim();
        formats.iter().find_map(|read| read(text))
    }

    fn new(format: &'static str) -> Self {
        Self { format, ..Self::default() }
    }

    fn with(self, fact: Fact, value: Option<Stated>) -> Self {
        self.claiming(fact, value, false)
    }

    fn with_loose(self, fact: Fact, value: Option<Stated>) -> Self {
        self.claiming(fact, value, true)
    }

    fn claiming(mut self, fact: Fact, value: Option<Stated>, is_loose: bool) -> Self {
        let value = value.filter(|_| self.claims.iter().all(|it| it.fact != fact));
        self.claims.extend(value.map(|value| Claim { fact, value, is_loose }));
        self
    }
}

fn text(field: &str) -> Option<Stated> {
    Some(field.trim()).filter(|it| !it.is_empty()).map(|it| Stated::Text(it.into()))
}

/// With a decimal point or comma, and no groups.
fn decimal(field: &str) -> Option<Decimal> {
    Some(field.trim()).filter(|it| it.len() <= MAX_AMOUNT_BYTES)?.replace(',', ".").parse().ok()
}

fn amount(field: &str) -> Option<Stated> {
    decimal(field).map(Stated::Amount)
}

/// Zero leaves the amount to the payer.
fn amount_to_pay(value: Option<Decimal>) -> Option<Stated> {
    value.filter(|it| !it.is_zero()).map(Stated::Amount)
}

fn date(format: &str, field: &str) -> Option<Stated> {
    Date::strptime(format, field.trim()).ok().map(Stated::Date)
}

/// The day of a time by ISO 8601.
fn day_of(field: &str) -> Option<Stated> {
    date("%Y-%m-%d", field.get(..10)?)
}

/// The value under a key in `A:1*B:2`. It is empty if there is none.
fn keyed<'a>(pairs: &'a str, key: &str) -> &'a str {
    pairs.split('*').find_map(|pair| pair.strip_prefix(key)?.strip_prefix(':')).unwrap_or_default()
}
