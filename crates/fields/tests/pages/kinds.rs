//! Values come whole and clean.

use medialens_document::{Document, Page, Sheet, Word};
use serde_json::json;

use crate::{answer, answers, assert_reads, text};

#[test]
fn a_till_receipt() {
    let page = "
            Welcome to
      HARBOUR FOODS SDN BHD (412345-X)
        LOT 11995, JALAN PANTAI 4,
            TAMAN LAUT
        41400 KLANG, SELANGOR
      TEL: 03-5555 0101  FAX: 03-5555 0102
      GST ID: 001234567890
    Receipt #: CS-00187   Cashier: Aina
    22-05-201819:54:52
    Rice 5kg          2    12.50    25.00
    TOTAL QTY         2
    TOTAL                         RM25.00
    VISA                            25.00";
    assert_reads(
        page,
        json!({
            "company|merchant|vendor|store_name|seller|shop": "HARBOUR FOODS SDN BHD",
            "name: the name of the business": "HARBOUR FOODS SDN BHD",
            "address|seller_address|store_address": "LOT 11995, JALAN PANTAI 4, TAMAN LAUT, 41400 KLANG, SELANGOR",
            "location: full address of the shop": "LOT 11995, JALAN PANTAI 4, TAMAN LAUT, 41400 KLANG, SELANGOR",
            "date|issued|purchase_date|transaction_date|when|receipt_date": "22-05-2018",
            "day": "2018-05-22",
            "time": "19:54:52",
            "phone|telephone": "03-5555 0101",
            "fax": "03-5555 0102",
            "tax_id|gst_number": "001234567890",
            "receipt_number|invoice_number|id": "CS-00187",
            "cashier": "Aina",
            "currency": "MYR",
            "payment_method": "VISA",
            "total|amount|amount_due|total_paid|grand_total|sum|cost|total_cost|amount_spent|final_price": 25,
            "tip|discount": null,
        }),
    );
}

#[test]
fn details_belong_to_the_party_that_they_stand_under() {
    let page = "
    Pinewick Studio LLC                         INVOICE
    902 Cedar Avenue
    Dayton, OH 45402
    (937) 555-0142
    hello@pinewick.example

    Bill To:                     Ship To:
    Maya Lindqvist               Depot North
    14 Elm Street, Apt 2         7 Quay Road
    Austin, TX 78701             Toledo, OH 43604
    maya@mail.example

    Invoice Date    P.O. Number    Terms
    03/04/2025      88-1207        Net 30

    Balance Due    $1,250.00";
    assert_reads(
        page,
        json!({
            "vendor|issuer": "Pinewick Studio LLC",
            "customer|bill_to|buyer_name": "Maya Lindqvist",
            "ship_to": "Depot North",
            "vendor_address": "902 Cedar Avenue, Dayton, OH 45402",
            "billing_address|customer_address": "14 Elm Street, Apt 2, Austin, TX 78701",
            "shipping_address|delivery_address": "7 Quay Road, Toledo, OH 43604",
            "vendor_email|email": "hello@pinewick.example",
            "customer_email": "maya@mail.example",
            "vendor_phone": "(937) 555-0142",
            "customer_city": "Austin",
            "customer_zip": "78701",
            "vendor_street": "902 Cedar Avenue",
            "date": "2025-03-04",
            "po_number|purchase_order": "88-1207",
            "payment_terms|terms": "Net 30",
            "currency": "USD",
            "total|balance_due": 1250,
        }),
    );
}

#[test]
fn numbers_and_codes_are_read_as_the_document_writes_them() {
    let page = "
    Facture n°F2025-0042 du 3 mars 2025
    Total HT         1 028,75 €
    TVA 20 %           205,75 €
    Total TTC        1 234,50 €
    Remise             -15,00 €
    IBAN FR76 3000 6000 0112 3456 7890 189 BIC AGRIFRPP
    N° TVA : FR 40 303 265 045";
    assert_reads(
        page,
        json!({
            "invoice_number|numero_facture|rechnungsnummer": "F2025-0042",
            "date|datum": "2025-03-03",
            "net|subtotal|total_before_tax|total_ht": 1028.75,
            "tax|vat|mwst": 205.75,
            "vat_rate|tax_percent": 20,
            "total|total_incl_vat|gesamtbetrag": 1234.5,
            "discount": -15,
            "iban": "FR76 3000 6000 0112 3456 7890 189",
            "bic|swift_code": "AGRIFRPP",
            "vat_number|supplier_tax_id": "FR 40 303 265 045",
            "currency": "EUR",
        }),
    );
}

#[test]
fn a_shared_sign_is_the_currency_of_the_place() {
    assert_reads("Maple Goods, Toronto, Ontario\nTotal $12.00", json!({"currency": "CAD"}));
    assert_reads("Total $12.00\nAll amounts in AUD", json!({"currency": "AUD"}));
}

#[test]
fn a_field_of_no_known_role_goes_by_its_own_words() {
    let page = "
    CALIBRATION RECORD
    Instrument: Torque wrench TW-40      Lab humidity: 41 %
    Ambient temperature ........ 21.5
    Reference standard    ISO 6789
    Passed: yes           Sealed: no
    Remarks: The ratchet was cleaned and greased before the
    second series of readings
    Corporate tax   310.00
    Tax rate   19 %";
    assert_reads(
        page,
        json!({
            "instrument": "Torque wrench TW-40",
            "humidity|lab_humidity": 41,
            "temperature|ambient_temp|temperature_c": 21.5,
            "standard": "ISO 6789",
            "passed|is_passed": true,
            "sealed": false,
            "remarks|notes": "The ratchet was cleaned and greased before the second series of readings",
            "corporate_tax": 310,
        }),
    );
}

#[test]
fn a_value_is_held_to_its_schema() {
    let page = "Order 5512\nStatus: Shipped\nRef: 77\nRef: AB-123\nPlaced 2 May 2025 14:30";
    let value = |name, schema| answer(page, name, schema).value.unwrap_or_default();
    assert_eq!(value("order", json!({"type": "integer"})), 5512);
    assert_eq!(value("status", json!({"enum": ["open", "shipped"]})), "shipped");
    assert_eq!(value("ref", json!({"type": "string", "pattern": "^[A-Z]{2}-"})), "AB-123");
    assert_eq!(value("ref", json!({"type": "integer", "maximum": 50})), json!(null));
    let moment = json!({"type": "string", "format": "date-time"});
    let zoned = answer("Placed at: 2 May 2025 2:30 PM EDT", "placed_at", moment).value;
    assert_eq!(zoned, Some("2025-05-02T14:30:00-04:00".into()));
}

#[test]
fn an_inner_object_names_whose_values_it_holds() {
    let page = "From:\nAlto Rivo S.r.l.\nVia Dante 4\n10122 Torino\n\nTo:\nJan de Wit\nKerkplein 3\n3511 LX Utrecht";
    let address = json!({"properties": {"street": {}, "postal_code": {}, "city": {}}});
    let party = json!({"properties": {"name": {}, "address": address}});
    let all = answers(&text(page), json!({"seller": party, "buyer": party}), false);
    let values: Vec<_> = all.into_iter().map(|answer| answer.value).collect();
    let seller = ["Alto Rivo S.r.l.", "Via Dante 4", "10122", "Torino"];
    let buyer = ["Jan de Wit", "Kerkplein 3", "3511 LX", "Utrecht"];
    assert_eq!(json!(values), json!([seller, buyer].concat()));
}

/// Reads a ticket whose words each have a left edge, a top and a size.
#[track_caller]
fn assert_reads_ticket(words: [(&str, f32, f32, f32); 8]) {
    let word = |(text, left, top, size): (&str, f32, f32, f32)| {
        let right = left + text.len() as f32 * size / 2.0;
        let bounds = [left / 600.0, top / 800.0, right / 600.0, (top + size) / 800.0];
        Word::new(text, Some(bounds.into()), 1.0)
    };
    let words = words.map(word).into();
    let sheet = Sheet { number: 1, size: [600.0, 800.0], words, ..Sheet::default() };
    let document = Document::new(vec![Page::lay_out(sheet)]);
    for (name, of, value) in [
        ("passenger", "string", json!("Lindqvist")),
        ("seat", "string", json!("17B")),
        ("tax", "number", json!(5.88)),
    ] {
        let answer = answers(&document, json!({name: {"type": of}}), false).remove(0);
        assert_eq!(answer.value, Some(value), "{name}");
    }
}

#[test]
fn small_print_in_the_corner_of_a_box_labels_the_value_in_its_middle() {
    assert_reads_ticket([
        ("Passenger", 54.0, 200.0, 7.0),
        ("Seat", 294.0, 200.0, 7.0),
        ("Lindqvist", 145.0, 214.0, 11.0),
        ("17B", 400.0, 214.0, 11.0),
        ("Fare", 54.0, 234.0, 7.0),
        ("Tax", 294.0, 234.0, 7.0),
        ("84.00", 155.0, 248.0, 11.0),
        ("5.88", 400.0, 248.0, 11.0),
    ]);
}

#[test]
fn small_print_close_under_values_labels_them_and_not_the_next_ones() {
    assert_reads_ticket([
        ("Lindqvist", 54.0, 200.0, 11.0),
        ("17B", 294.0, 200.0, 11.0),
        ("Passenger", 54.0, 213.0, 7.0),
        ("Seat", 294.0, 213.0, 7.0),
        ("84.00", 54.0, 234.0, 11.0),
        ("5.88", 294.0, 234.0, 11.0),
        ("Fare", 54.0, 247.0, 7.0),
        ("Tax", 294.0, 247.0, 7.0),
    ]);
}
