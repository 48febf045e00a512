//! The codes that tax offices demand on invoices and receipts.

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use serde_json::Value;

use crate::{Fact::*, Payload, Stated, amount, date, day_of, decimal, keyed, text};

pub(crate) fn portuguese(code: &str) -> Option<Payload> {
    let field = |key| keyed(code, key);
    if !code.starts_with("A:") || field("O").is_empty() {
        return None;
    }
    let document_type = match field("D") {
        "FT" | "FS" | "FR" | "ND" => Some("invoice"),
        "NC" => Some("credit_note"),
        "OR" => Some("quotation"),
        "NE" => Some("order"),
        "PF" | "CM" => Some("pro_forma"),
        "GR" | "GT" => Some("delivery_note"),
        _ => None,
    };
    let payload = Payload::new("Portuguese tax code")
        .with(SupplierTaxId, text(field("A")))
        .with(Date, date("%Y%m%d", field("F")))
        .with(InvoiceNumber, text(field("G")))
        .with(Tax, amount(field("N")))
        .with(Total, amount(field("O")))
        .with_loose(Currency, text("EUR"));
    Some(Payload { document_type, ..payload })
}

/// Spain's.
pub(crate) fn verifactu(code: &str) -> Option<Payload> {
    let (_, query) = code.split_once('?').filter(|(path, _)| path.contains("/ValidarQR"))?;
    let field = |key: &str| {
        let mut pairs = form_urlencoded::parse(query.as_bytes());
        pairs.find(|pair| pair.0 == key).map(|pair| pair.1).unwrap_or_default()
    };
    let payload = Payload::new("Verifactu code")
        .with(SupplierTaxId, text(&field("nif")))
        .with(InvoiceNumber, text(&field("numserie")))
        .with(Date, date("%d-%m-%Y", &field("fecha")))
        .with(Total, amount(&field("importe")))
        .with_loose(Currency, text("EUR"));
    Some(payload)
}

/// Poland's.
pub(crate) fn ksef(code: &str) -> Option<Payload> {
    let (_, path) = code.split_once("/invoice/").filter(|(site, _)| site.contains("ksef"))?;
    let mut steps = path.split('/');
    let (tax_id, issued) = (steps.next()?, date("%d-%m-%Y", steps.next()?)?);
    Some(Payload::new("KSeF code").with(SupplierTaxId, text(tax_id)).with(Date, Some(issued)))
}

/// A JSON Web Token, whose `data` is JSON inside a string.
pub(crate) fn indian(code: &str) -> Option<Payload> {
    let claims = URL_SAFE_NO_PAD.decode(code.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    let data: Value = serde_json::from_str(claims["data"].as_str()?).ok()?;
    let field = |key: &str| data[key].as_str().map_or_else(|| data[key].to_string(), String::from);
    let document_type = match data["DocTyp"].as_str()? {
        "CRN" => "credit_note",
        _ => "invoice",
    };
    let payload = Payload::new("GST code")
        .with(SupplierTaxId, text(data["SellerGstin"].as_str()?))
        .with(InvoiceNumber, text(data["DocNo"].as_str()?))
        .with(Date, date("%d/%m/%Y", &field("DocDt")))
        .with(Total, amount(&field("TotInvVal")))
        .with_loose(Currency, text("INR"));
    Some(Payload { document_type: Some(document_type), ..payload })
}

/// ZATCA's: a tag, a length and a value, five times or more.
pub(crate) fn saudi(code: &str) -> Option<Payload> {
    let bytes = STANDARD.decode(code).ok()?;
    let mut rest = &bytes[..];
    let mut next = |wanted: u8| {
        let ([tag, length], after) = rest.split_first_chunk()?;
        let (value, after) = after.split_at_checked(usize::from(*length))?;
        rest = after;
        str::from_utf8(value).ok().filter(|_| *tag == wanted)
    };
    let payload = Payload::new("ZATCA code")
        .with_loose(Supplier, text(next(1)?))
        .with(SupplierTaxId, text(next(2)?))
        .with_loose(Date, day_of(next(3)?))
        .with(Total, amount(next(4)?))
        .with(Tax, amount(next(5)?))
        .with_loose(Currency, text("SAR"));
    Some(payload)
}

/// That of a till's security device. Its other sorts of record are no sales.
pub(crate) fn german(code: &str) -> Option<Payload> {
    let fields = Vec::from_iter(code.split(';'));
    let ["V0", _, _, sale, _, _, _, end, ..] = fields[..] else { return None };
    let gross = sale.strip_prefix("Beleg^")?.split('^').next()?;
    let payload = Payload::new("TSE code")
        .with(Total, sum(gross.split('_')))
        .with_loose(Date, day_of(end))
        .with_loose(Currency, text("EUR"));
    Some(payload)
}

/// That of a till. Its name may have the separator in it, so the fields count from the end.
pub(crate) fn austrian(code: &str) -> Option<Payload> {
    let fields = Vec::from_iter(code.strip_prefix("_R1-AT")?.split('_'));
    let [number, time, ref gross @ .., _, _, _, _] = *fields.last_chunk::<11>()?;
    let payload = Payload::new("RKSV code")
        .with_loose(InvoiceNumber, text(number))
        .with(Date, day_of(time))
        .with(Total, sum(gross.iter().copied()))
        .with_loose(Currency, text("EUR"));
    Some(payload)
}

/// Of the gross amounts at each of five rates of tax.
fn sum<'a>(gross: impl Iterator<Item = &'a str>) -> Option<Stated> {
    gross.take(5).map(decimal).sum::<Option<_>>().map(Stated::Amount)
}
