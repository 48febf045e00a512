//! The text of a payment or tax code, and numbers with check digits.
#![no_main]

use medialens_checks::Scheme;
use medialens_codes::{Payload, Stated};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for claim in Payload::read(text).unwrap_or_default().claims {
        assert_ne!(claim.value, Stated::Text(String::new()));
    }
    for scheme in [Scheme::Iban, Scheme::Reference, Scheme::TaxId] {
        scheme.verify(text);
    }
});
