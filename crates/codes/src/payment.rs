//! The codes that a banking app pays by.

use jiff::{Span, civil::Date};
use rust_decimal::Decimal;

use crate::{Fact::*, Payload, Stated, amount_to_pay, date, decimal, keyed, text};

/// Gives each line by its number, from 1. Empty last lines may be left off.
fn numbered<'a>(code: &'a str) -> impl Fn(usize) -> &'a str {
    move |number| code.lines().nth(number - 1).unwrap_or_default().trim()
}

pub(crate) fn swiss(code: &str) -> Option<Payload> {
    let line = numbered(code);
    if (line(1), line(31)) != ("SPC", "EPD") {
        return None;
    }
    let billing = swico_tags(line(32));
    let tag = |wanted: &str| billing.iter().find(|it| it.0 == wanted).map_or("", |it| &it.1);
    // Each term is a discount and its days. The one without a discount says when it is due.
    let days = tag("40").split(';').find_map(|term| match term.split_once(':')? {
        (discount, days) if decimal(discount)?.is_zero() => days.parse::<u16>().ok(),
        _ => None,
    });
    let issued = Date::strptime("%Y%m%d", format!("20{}", tag("11"))).ok();
    let due = || issued?.checked_add(Span::new().try_days(days?).ok()?).ok();
    let tax_id = text(tag("30")).and_then(|_| text(&format!("CHE{}", tag("30"))));
    let payload = Payload::new("Swiss QR-bill")
        .with(Iban, text(line(4)))
        .with_loose(Supplier, text(line(6)))
        .with(AmountDue, amount_to_pay(decimal(line(19))))
        .with(Currency, text(line(20)))
        .with(PaymentReference, text(line(29)))
        .with_loose(PaymentReference, text(line(30)))
        .with(InvoiceNumber, text(tag("10")))
        .with(Date, issued.map(Stated::Date))
        .with_loose(OrderNumber, text(tag("20")))
        .with(SupplierTaxId, tax_id)
        .with_loose(DueDate, due().map(Stated::Date));
    Some(payload)
}

/// The tags and values of `//S1/10/4711/11/260314`, in which a backslash escapes.
fn swico_tags(billing: &str) -> Vec<(String, String)> {
    let mut characters = billing.strip_prefix("//S1/").unwrap_or_default().chars();
    let (mut fields, mut field) = (Vec::new(), String::new());
    while let Some(character) = characters.next() {
        match character {
            '/' => fields.push(std::mem::take(&mut field)),
            '\\' => field.extend(characters.next()),
            _ => field.push(character),
        }
    }
    let mut fields = fields.into_iter().chain([field]);
    std::iter::from_fn(|| fields.next().zip(fields.next())).collect()
}

/// It is also called GiroCode.
pub(crate) fn epc(code: &str) -> Option<Payload> {
    let line = numbered(code);
    if line(1) != "BCD" || !matches!(line(4), "SCT" | "INST") {
        return None;
    }
    let (currency, amount) = line(8).split_at_checked(3).unwrap_or_default();
    let payload = Payload::new("EPC code")
        .with_loose(Supplier, text(line(6)))
        .with(Iban, text(line(7)))
        .with_loose(Currency, text(currency))
        .with(AmountDue, amount_to_pay(decimal(amount)))
        .with(PaymentReference, text(line(10)))
        .with_loose(PaymentReference, text(line(11)));
    Some(payload)
}

/// A short payment descriptor, which may hold the data of its invoice.
pub(crate) fn czech(code: &str) -> Option<Payload> {
    let pairs = code.strip_prefix("SPD*")?;
    let field = |key| keyed(pairs, key).replace("%2A", "*");
    let invoice = field("X-INV");
    let payload = Payload::new("Czech payment code")
        .with(Iban, field("ACC").split('+').next().and_then(text))
        .with(AmountDue, amount_to_pay(decimal(&field("AM"))))
        .with(Currency, text(&field("CC")))
        .with_loose(Supplier, text(&field("RN")))
        .with(PaymentReference, text(&field("X-VS")))
        .with(InvoiceNumber, text(keyed(&invoice, "ID")))
        .with(Date, date("%Y%m%d", keyed(&invoice, "DD")))
        .with(SupplierTaxId, text(keyed(&invoice, "VII")))
        .with(DueDate, date("%Y%m%d", keyed(&invoice, "DT")))
        // It may be the day on which the bank is to pay.
        .with_loose(DueDate, date("%Y%m%d", &field("DT")));
    Some(payload)
}

/// That of the Polish Bank Association.
pub(crate) fn polish(code: &str) -> Option<Payload> {
    let fields = Vec::from_iter(code.split('|'));
    let [tax_id, "PL" | "", account, grosze, payee, title, ..] = fields[..] else { return None };
    if account.len() != 26 || !account.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let payload = Payload::new("Polish payment code")
        .with(SupplierTaxId, text(tax_id))
        .with(Iban, text(&format!("PL{account}")))
        .with(AmountDue, amount_to_pay(grosze.parse().ok().map(|it| Decimal::new(it, 2))))
        .with_loose(Currency, text("PLN"))
        .with_loose(Supplier, text(payee))
        .with_loose(PaymentReference, text(title));
    Some(payload)
}
