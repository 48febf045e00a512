mod pieces;
mod places;

use medialens_document::{Page, ReadBy, printed::Settings};
use serde_json::json;

use super::{EvidenceStatus::*, *};

static NO_CITATIONS: BTreeMap<String, Citation> = BTreeMap::new();

fn page(number: u32, text: &str) -> Document {
    Document::new(vec![Page::from_text(number, ReadBy::Text, text)])
}

fn conventions(
    documents: &[(&str, &Document)],
    order: Option<DateOrder>,
) -> &'static [Conventions] {
    let settings = Settings { date_order: order.map(DateOrder::printed), ..Settings::default() };
    Vec::from_iter(documents.iter().map(|(_, it)| Conventions::of(it, &settings))).leak()
}

fn context<'a>(documents: &'a [(&'a str, &'a Document)]) -> SearchContext<'a> {
    SearchContext {
        schema: None,
        documents,
        speech: &[],
        conventions: conventions(documents, None),
        has_date_order: false,
        citations: &NO_CITATIONS,
        opinions: Box::leak(Box::default()),
        min_confidence: DEFAULT_MIN_CONFIDENCE,
        was_shown_ocr: false,
        is_partial: false,
        is_cancelled: &|| false,
    }
}

fn evidence(value: impl Into<Value>, text: &str, date_order: Option<DateOrder>) -> Evidence {
    let documents = [("a", &page(1, text))];
    let (conventions, has_date_order) = (conventions(&documents, date_order), date_order.is_some());
    gather(&value.into(), &SearchContext { conventions, has_date_order, ..context(&documents) })
        .unwrap()
        .remove(0)
        .1
}

#[track_caller]
fn assert_found<V: Into<Value> + Copy + std::fmt::Debug>(cases: &[(V, &str)]) {
    let is_missed = |(value, text): &&(V, &str)| {
        let evidence = evidence(*value, text, None);
        evidence.status != Found || evidence.is_doubtful()
    };
    let missed: Vec<_> = cases.iter().filter(is_missed).collect();
    assert!(missed.is_empty(), "not plainly found: {missed:#?}");
}

#[track_caller]
fn assert_absent<V: Into<Value> + Copy + std::fmt::Debug>(cases: &[(V, &str)]) {
    let is_wrong = |(value, text): &&(V, &str)| evidence(*value, text, None).status != NotFound;
    let wrong: Vec<_> = cases.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "should be absent: {wrong:#?}");
}

#[test]
fn reports_each_value_in_order_with_its_place() {
    let documents =
        [("a", &page(2, "Harbour Books\r\n")), ("b", &page(5, "Invoice\n\n  Total \x1b 12.50 \n"))];
    let data = json!({"to/from": "harbour books", "tip": null, "sums": [12.5, 99], "paid": true});
    let all = gather(&data, &context(&documents)).unwrap();
    let expected = json!([
        ["/to~1from", {"status": "found", "confidence": 0.95, "source": "a", "page": 2, "line": 1, "text": "Harbour Books"}],
        ["/sums/0", {"status": "found", "confidence": 0.95, "source": "b", "page": 5, "line": 3, "text": "Total  12.50"}],
        ["/sums/1", {"status": "not_found", "confidence": 0.09, "doubts": ["not_found"], "review": "This is not printed in the document, so compare it with the page."}],
        ["/paid", {"status": "unchecked", "confidence": 0.9}],
        ["/tip", {"status": "unchecked", "confidence": 0.9}],
    ]);
    assert_eq!(json!(all), expected);
    assert_eq!(serde_json::from_value::<Vec<(String, Evidence)>>(expected).unwrap(), all);
}

#[test]
fn no_source_of_text_is_unchecked_but_a_blank_page_is_not_found() {
    let unread = SearchContext { is_partial: true, ..context(&[]) };
    assert_eq!(gather(&json!("Acme"), &unread).unwrap()[0].1.status, Unchecked);
    assert_absent(&[("Acme", "")]);
}

#[test]
fn choices_and_summaries_are_unchecked() {
    let schema: Schema =
        "rows [kind food|fuel, name], summary, gist: summarise it, remark, blank".parse().unwrap();
    let data = json!({
        "rows": [{"kind": "food", "name": "fuel"}],
        "summary": "Lunch",
        "gist": "Groceries",
        "remark": "The customer paid for two coffees in cash.",
        "blank": "",
    });
    let documents = [("a", &page(1, "food"))];
    let all =
        gather(&data, &SearchContext { schema: Some(&schema), ..context(&documents) }).unwrap();
    let statuses: Vec<_> = all.iter().map(|(_, evidence)| evidence.status).collect();
    assert_eq!(statuses, [Unchecked, NotFound, Unchecked, Unchecked, Unchecked, Unchecked]);
}

#[test]
fn numbers_match_however_they_are_printed() {
    assert_found(&[
        (1234.5, "Total 1,234.50"),
        (1234.5, "Summe 1.234,50 €"),
        (1234.5, "1 234,50"),
        (1234.5, "1\u{202f}234,50"),
        (1234.5, "CHF 1'234.50"),
        (1234.5, "$1234.500."),
        (123456.0, "₹1,23,456"),
        (15000.0, "Rp15.000"),
        (13.8, "RM13 .80"),
        (0.5, "$.50"),
        (50.0, "Total.....50"),
        (3.5, "2x3.50"),
        (4.5, "tea,2,4.50"),
        (0.06, "VAT 6%"),
        (-5.0, "Discount −$5.00"),
        (-5.0, "5.00-"),
        (-5.0, "Discount \u{ad}5.00"),
        (-5.0, "(5.00)"),
        (2018.0, "03/06/2018"),
        (12.5, "Total:12.50"),
        (12.5, "Item 3:12.50"),
        (12.5, "Tea - 12.50\nCake - 4.00"),
        (2_500_000.0, "$2.5 million"),
        (125.0, "١٢٥"),
        (3.0, "send Three boxes"),
    ]);
    assert_found(&[("$1,234.50", "1.234,5"), ("174.90", "174.9"), ("EUR 9.90", "9,90")]);
}

#[test]
fn a_number_matches_only_a_whole_number() {
    assert_absent(&[
        (12.5, "112.50"),
        (12.5, "12.55"),
        (12.0, "12.50"),
        (50.0, "12.50"),
        (1250.0, "12.50"),
        (234.5, "1,234.50"),
        (18.0, "03/06/18"),
        (36.0, "at 12:36"),
        (6.0, "03.06.2018"),
        (-5.0, "5.00"),
        (-5.0, "A4-5"),
        (105.0, "1O5"),
        (5.0, "1O5"),
        (1.0, "1O.50"),
        (10.0, "1O"),
        (58.0, "S8"),
    ]);
    assert_absent(&[(9_007_199_254_740_993_u64, "9007199254740992")]);
    assert_absent(&[("12.50", "12/50"), ("007", "7"), ("INV204", "204"), ("-5.00", "5.00")]);
}

#[test]
fn a_dropped_sign_or_an_unusual_mark_is_for_review() {
    for (value, text) in [(5.0, "Refund -5.00"), (1.234, "1,234 at 9.50"), (234.5, "1 234,50")] {
        let evidence = evidence(value, text, None);
        assert!(evidence.status == Found && evidence.is_doubtful(), "{value} in {text}");
    }
    assert_found(&[(1234, "1,234 at 9.50"), (5, "-5.00\n5.00")]);
}

#[test]
fn text_matches_across_case_spacing_and_lines() {
    assert_found(&[
        ("Café Müller & Söhne", "CAFE  MULLER&SOHNE"),
        ("Hauptstraße 5", "HAUPTSTRASSE 5"),
        ("12 Mill Road, Leeds LS1 4AB", "| 12 Mill Road\n\n| Leeds, LS1-4AB 2"),
        ("12 Mill Road, Northampton", "12 Mill Road   Invoice 77\nDue 9   Northampton"),
        ("office", "Oﬃce"),
        ("Hardware", "Hard\u{ad}ware"),
        ("DE89370400440532013000", "IBAN DE89 3704 0044 0532 0130 00"),
        ("020 7946 0958", "Tel 020-79460958"),
        ("東京", "株式会社東京商事"),
    ]);
    assert_absent(&[
        ("Tea", "Steak"),
        ("ware", "Hard\u{ad}ware"),
        ("Ann", "Annual"),
        ("Mill Road, Northampton", "Mill Road"),
    ]);
}

#[test]
fn letters_may_slip_in_longer_text_but_digits_never() {
    assert_found(&[
        ("Northgate Hardware Ltd", "N0RTHGATE HARDWAPE LTD"),
        ("Northgate Hardware", "Northgate Hardwre"),
        ("Mill Street", "Mill $treet"),
        ("Northgate Hardware", "orthgate Hardware"),
        ("Northgate Hardware", "Northgate HardwareD"),
    ]);
    assert_absent(&[
        ("John Smith", "Joan Smith"),
        ("Northgate Hardware", "Southgate Hardware"),
        ("Riverside Business Park Block A", "Riverside Business Park Block C"),
        ("50 Riverside Business Park", "56 Riverside Business Park"),
        ("50 Riverside Business Park", "150 Riverside Business Park"),
        ("50 Riverside Business Park", "5O Riverside Business Park"),
        ("Riverside Business Park 5", "Riverside Business Park 51"),
        ("15 kg of Portland cement", "1.5 kg of Portland cement"),
        ("5 kg of Portland cement", "1.5 kg of Portland cement"),
        ("INV-2041", "INV-20417"),
    ]);
}

#[test]
fn dates_and_times_match_in_any_spelling() {
    let spellings = [
        "23/06/2018",
        "6/23/18",
        "Date:23.6.2018 10:15",
        "2018/06/23",
        "20180623",
        "23 06 2018",
        "23-JUN-18",
        "23Jun2018",
        "Saturday, June 23rd,\n2018",
        "the 23rd of June 2018",
        "23. Juni 2018",
        "23 de junio de 2018",
        "2018年6月23日",
        "01/06/2018-23/06/2018",
    ];
    assert_found(&spellings.map(|text| ("2018-06-23", text)));
    assert_found(&[
        ("23 June 2018", "23/06/18"),
        ("03/06/18", "03/06/18"),
        ("2018-06-23T22:58:00", "23/06/18 10:58:51 PM"),
        ("2018-06-23T21:00", "23 June 2018 at 9pm"),
        ("2018-06-23T00:30:00+02:00", "23 June 2018 00:30 CEST"),
        ("2018-06-22T22:30:00Z", "23 June 2018 00:30 +02:00"),
        ("00:05", "12:05 a.m."),
    ]);
    let others = ["24/06/2018", "23/06/2019", "123/06/2018", "05.23.06.18.44", "23 June 18:30"];
    assert_absent(&others.map(|text| ("2018-06-23", text)));
    assert_absent(&[("2018-06-23T09:00:00", "23/06/18 10:58")]);
    assert_absent(&[("2018-06-23T14:30:00Z", "23/06/18 14:30 +02:00")]);
    assert_eq!(
        evidence("2018-06-23T14:30:00Z", "23/06/18 14:30", None).doubts,
        [Doubt::ZoneAssumed]
    );
}

#[test]
fn a_reading_that_is_not_sure_has_the_other_as_its_runner_up() {
    for (value, text, doubt, other) in [
        (json!(1190), "1.190", Doubt::DecimalMark, json!(1.19)),
        (json!(1.19), "Gesamtbetrag 1.190 €", Doubt::DecimalMark, json!(1190)),
        (json!(108.43), "Total (108.43)", Doubt::MinusSign, json!(-108.43)),
        (
            json!(2.5),
            "$2.5 million",
            Doubt::PartOfNumber { number: "2.5 million".into() },
            json!(null),
        ),
    ] {
        let evidence = evidence(value, text, None);
        assert_eq!((evidence.doubts, json!(evidence.runner_up)), (vec![doubt], other), "{text}");
    }
}

#[test]
fn a_date_that_could_be_either_needs_an_order() {
    let unsure = evidence("2018-06-03", "03/06/18", None);
    assert_eq!(unsure.status, Found);
    assert!(unsure.review.unwrap().contains("2018-03-06"));
    assert!(evidence("2025-04-18", "25/04/18", None).is_doubtful());
    assert_found(&[
        ("2018-03-03", "03/03/18"),
        ("2018-04-25", "25/04/18"),
        ("2018-06-03", "03/06/18\n3 June 2018"),
    ]);

    let readings = [("dmy", "2018-06-03"), ("MDY", "2018-03-06"), ("ymd", "2003-06-18")];
    for (order, meant) in readings {
        for (_, date) in readings {
            let evidence = evidence(date, "03/06/18", Some(order.parse().unwrap()));
            let right =
                if date == meant { (Found, vec![]) } else { (NotFound, vec![Doubt::NotFound]) };
            assert_eq!((evidence.status, evidence.doubts), right, "{date} as {order}");
        }
    }
    assert_eq!(evidence("2018-06-03", "2018-06-03", Some(DateOrder::Mdy)).status, Found);
}

#[test]
fn any_line_is_found_in_a_document_that_has_it() {
    let pieces = ["a", "Hall", "é", "1", "20", "345", "O", " ", " ", ".", ",", "-", "/", ":", "€"];
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..3_000 {
        let line: String = (0..random.usize(1..9)).flat_map(|_| random.choice(pieces)).collect();
        let evidence = evidence(&*line, &format!("before\n{line}\nafter"), None);
        assert_ne!(evidence.status, NotFound, "{line:?}");
    }
}
