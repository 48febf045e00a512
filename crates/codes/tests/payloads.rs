//! The corners of the formats, and texts that are nearly codes.

use medialens_codes::{Fact, Payload, Stated};

const SWISS: &str = "SPC\r\n0200\r\n1\r\nCH4431999123000889012\r\nS\r\nLarkfield AG\r\n\r\n\r\n8000\r\n\
    Zürich\r\nCH\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\nCHF\r\n\r\n\r\n\r\n\r\n\r\n\r\n\r\nNON\r\n\r\n\r\n\
    EPD\r\n//S1/10/26\\/114/11/260314/40/2:10;0:30";
const EPC: &str = "BCD\n002\n1\nSCT\n\nLarkfield GmbH\nDE89370400440532013000\nEUR12.3";
const CZECH: &str = "SPD*1.0*ACC:CZ6508000000192000145399+GIBACZPX*AM:480.50*X-INV:SID%2A1.0%2AID:2026-7%2ADD:20260314";
const POLISH: &str = "|PL|61109010140000071219812874|000000|Larkfield|Faktura 7|||";
const PORTUGUESE: &str = "A:501964843*B:999999990*D:NC*F:20260314*G:NC A/7*N:2.30*O:12.30";
const GERMAN: &str =
    "V0;1;Kassenbeleg-V1;Beleg^4.05_3.00_0.00_0.00_-0.25^6.80:Bar;18;112;;2026-03-14T10:00:09Z";
const AUSTRIAN: &str = "_R1-AT1_Till_2_83_2026-03-14T10:00:09_1,20_3,00_0,00_0,00_0,00_a_b_c_d";
const ALL: [&str; 11] = [
    SWISS,
    EPC,
    CZECH,
    POLISH,
    PORTUGUESE,
    GERMAN,
    AUSTRIAN,
    "https://tax.example/ValidarQR?nif=B58378431&numserie=A%2F7&fecha=14-03-2026&importe=12.3",
    "https://ksef.example/invoice/5260250274/14-03-2026/hash",
    "AQFBAgEzAxQyMDI2LTAzLTE0VDE1OjMwOjAwWgQCMTIFATI=",
    "e30.eyJkYXRhIjoie1wiU2VsbGVyR3N0aW5cIjpcIjI3XCIsXCJEb2NOb1wiOlwiN1wiLFwiRG9jVHlwXCI6XCJDUk5cIn0ifQ.",
];

fn stated(code: &str, fact: Fact) -> Option<String> {
    let claim = Payload::read(code)?.claims.into_iter().find(|it| it.fact == fact)?;
    Some(match claim.value {
        Stated::Text(text) => text,
        Stated::Amount(amount) => amount.to_string(),
        Stated::Date(date) => date.to_string(),
    })
}

#[test]
fn escapes_sums_and_terms_are_worked_out() {
    for (code, fact, expected) in [
        (SWISS, Fact::InvoiceNumber, "26/114"),
        (SWISS, Fact::DueDate, "2026-04-13"),
        (EPC, Fact::AmountDue, "12.3"),
        (CZECH, Fact::Iban, "CZ6508000000192000145399"),
        (CZECH, Fact::InvoiceNumber, "2026-7"),
        (GERMAN, Fact::Total, "6.80"),
        (AUSTRIAN, Fact::InvoiceNumber, "83"),
        (AUSTRIAN, Fact::Total, "4.20"),
    ] {
        assert_eq!(stated(code, fact).as_deref(), Some(expected), "{code}");
    }
    assert_eq!(Payload::read(PORTUGUESE).and_then(|it| it.document_type), Some("credit_note"));
}

#[test]
fn an_amount_that_is_left_to_the_payer_is_no_claim() {
    for code in [SWISS, POLISH] {
        assert!(stated(code, Fact::Iban).is_some() && stated(code, Fact::AmountDue).is_none());
    }
}

#[test]
fn other_texts_are_no_codes() {
    let order = GERMAN.replace("Beleg^", "AVBestellung^");
    for text in ["", "https://shop.example/invoice/7", "A:1", "SPC", "a|b|c|d|e|f", "YWJj", &order]
    {
        assert_eq!(Payload::read(text), None, "{text}");
    }
}

#[test]
fn a_damaged_code_claims_each_fact_at_most_once() {
    const PIECES: [&str; 10] =
        ["\n", "*", "|", ";", "_", "/", "\\", "€", "-", "99999999999999999999"];
    let mut random = fastrand::Rng::with_seed(1);
    for code in ALL {
        assert!(Payload::read(code).is_some(), "{code}");
        for _ in 0..500 {
            let mut text = code.to_owned();
            for _ in 0..random.usize(1..4) {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                let end = text.floor_char_boundary(start + random.usize(..3));
                text.replace_range(start..end, PIECES[random.usize(..PIECES.len())]);
            }
            let claims = Payload::read(&text).unwrap_or_default().claims;
            let is_first = |(at, claim): (usize, &medialens_codes::Claim)| {
                claims[..at].iter().all(|it| it.fact != claim.fact)
            };
            assert!(claims.iter().enumerate().all(is_first), "{text}");
        }
    }
}
