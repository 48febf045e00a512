//! Currencies, by their sign, code or name.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{regex, script::Plain};

/// The codes of ISO 4217 that are in wide use and are not also words.
const CODES: &str = "AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNY COP CZK DKK DZD EGP EUR GBP GHS \
    HKD HRK HUF IDR ILS INR ISK JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NPR NZD OMR PEN \
    PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU VND XAF XOF ZAR";

/// The spellings of a sign, and what it may stand for, the likeliest first.
const SIGNS: [(&str, &[&str]); 34] = [
    ("€ Euro Euros euro euros EURO EUROS Eur eur", &["EUR"]),
    ("$ Dollars dollars", &["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP"]),
    ("US$", &["USD"]),
    ("C$ CA$", &["CAD"]),
    ("A$ AU$", &["AUD"]),
    ("NZ$", &["NZD"]),
    ("S$", &["SGD"]),
    ("HK$", &["HKD"]),
    ("MX$", &["MXN"]),
    ("NT$", &["TWD"]),
    ("R$", &["BRL"]),
    ("£ Sterling sterling", &["GBP", "EGP"]),
    ("¥ ￥", &["JPY", "CNY"]),
    ("円", &["JPY"]),
    ("元 RMB", &["CNY", "TWD"]),
    ("₹", &["INR"]),
    ("Rs Rupees rupees", &["INR", "PKR", "LKR", "NPR"]),
    ("RM Ringgit RINGGIT", &["MYR"]),
    ("Rp", &["IDR"]),
    ("SFr Fr", &["CHF"]),
    ("kr Kr", &["SEK", "NOK", "DKK", "ISK"]),
    ("zł", &["PLN"]),
    ("Kč", &["CZK"]),
    ("Ft", &["HUF"]),
    ("lei", &["RON"]),
    ("₺ TL", &["TRY"]),
    ("₽ руб", &["RUB"]),
    ("₴ грн", &["UAH"]),
    ("₩ 원", &["KRW"]),
    ("₪", &["ILS"]),
    ("฿", &["THB"]),
    ("₫", &["VND"]),
    ("₱", &["PHP"]),
    ("₦", &["NGN"]),
];

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[A-Z]{0,2}\$|\p{Sc}|[円元원]|[A-Za-zÀ-žа-я]+"));

/// A currency's sign, code or name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Currency {
    /// Its bytes.
    pub range: Range<usize>,
    /// The codes that it may stand for, the likeliest first. `$` has many.
    pub codes: Vec<&'static str>,
}

/// The currencies that a text names, with or without an amount beside them.
pub fn currencies(text: &str) -> Vec<Currency> {
    let plain = Plain::new(text);
    let currency = |token: regex::Match<'_>| {
        let is_token = |spelling: &&str| *spelling == token.as_str();
        let sign =
            || SIGNS.iter().find(|(spellings, _)| spellings.split(' ').any(|it| is_token(&it)));
        let codes = match CODES.split(' ').find(is_token) {
            Some(code) => vec![code],
            None => sign()?.1.to_vec(),
        };
        Some(Currency { range: plain.source(token.range()), codes })
    };
    TOKEN.find_iter(&plain.text).filter_map(currency).collect()
}
