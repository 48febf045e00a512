//! Values of one kind are told apart.

use serde_json::json;

use crate::assert_reads;

#[test]
fn labels_match_across_languages() {
    for [date, due, net, tax, total] in [
        ["Invoice date", "Pay by", "Subtotal", "VAT 20%", "Amount due"],
        ["Rechnungsdatum", "Fällig am", "Nettobetrag", "zzgl. 20 % MwSt.", "Gesamtbetrag"],
        ["Date de facture", "Échéance", "Total HT", "TVA", "Total TTC"],
        ["Factuurdatum", "Vervaldatum", "Totaal excl. btw", "Btw", "Totaal"],
        ["Fecha", "Vencimiento", "Base imponible", "IVA", "Total a pagar"],
        ["Data fattura", "Scadenza", "Imponibile", "IVA 20%", "Totale documento"],
    ] {
        let page = format!(
            "{due}: 30.04.2025\n{date}: 31.03.2025\n{total}  120,00\n{net}  100,00\n{tax}  20,00"
        );
        let expected = json!({
            "date|issued_on": "2025-03-31",
            "due_date|payment_deadline": "2025-04-30",
            "net": 100,
            "tax": 20,
            "total|amount_due": 120,
        });
        assert_reads(&page, expected);
    }
}

#[test]
fn the_total_is_what_was_paid_after_rounding() {
    let page = "Total  15.92\nRounding  -0.02\nTotal  15.90\nCash  50.00\nChange  34.10
        Tax summary  Amount  Tax\nTotal  15.02  0.90";
    assert_reads(page, json!({"total": 15.9, "change": 34.1, "cash": 50}));
    assert_reads(
        "Soup  7.10\nTea  2.20\n  9.30\nBar  10.00\nRückgeld  0.70",
        json!({"total": 9.3}),
    );
}

#[test]
fn a_tip_is_part_of_the_total_and_a_prepayment_is_not() {
    assert_reads("Total  40.00\nTip  6.00\nTotal  46.00", json!({"total": 46, "tip": 6}));
    let page = "Invoice total  500.00\nAmount paid  200.00\nBalance due  300.00";
    assert_reads(page, json!({"total": 500, "amount_due": 300, "amount_paid": 200}));
}

#[test]
fn the_supplier_is_not_the_addressee() {
    let page = "
    Copperleaf Foods GmbH
    Frau Eva Brück
    Lindenstraße 4
    50667 Köln

    Rechnung Nr. 2025-17 vom 05.06.2025
    Ihre Bestellung vom 01.06.2025

    Velmora AG · Am Hang 9 · 04109 Leipzig
    Amtsgericht Leipzig HRB 4711 · info@velmora.example";
    assert_reads(
        page,
        json!({
            "supplier": "Velmora AG",
            "supplier_address": "Am Hang 9, 04109 Leipzig",
            "customer": "Copperleaf Foods GmbH",
            "date": "2025-06-05",
            "order_date": "2025-06-01",
        }),
    );
}

#[test]
fn a_buyer_writes_a_purchase_order() {
    let page = "Harlow Bay Ltd\n1 Mill Lane\nLeeds LS2 7AB\n\nPURCHASE ORDER\nNo. 4471\n
Velmora Ltd\n7 Quay Road\nBristol BS1 5TR";
    let expected =
        json!({"buyer": "Harlow Bay Ltd", "supplier": "Velmora Ltd", "order_number": "4471"});
    assert_reads(page, expected);
}

#[test]
fn a_description_narrows_a_vague_name() {
    let page = "Date: 2025-01-02\nDue: 2025-02-01\nDeparture: 2025-03-05\nVAT  5.00\nTotal  30.00";
    assert_reads(
        page,
        json!({
            "date: when payment is due": "2025-02-01",
            "date: the date of departure": "2025-03-05",
            "date: the date as printed": "2025-01-02",
            "amount: the tax": 5,
            "total: the final total, after discounts": 30,
            "f1: the grand total with tax": 30,
        }),
    );
}

#[test]
fn headings_and_columns_say_what_labels_leave_out() {
    let page = "
    Billing period: 01/02/2025 - 28/02/2025

    Departure
    Time: 09:15

    Arrival
    Time: 11:40

    Meter        Previous reading    Current reading    Usage
    E-77120      10412               10788              376 kWh

    Earnings         This period     Year to date
    Gross pay        2,500.00        15,000.00";
    assert_reads(
        page,
        json!({
            "period_start|billing_period_start": "2025-02-01",
            "period_end": "2025-02-28",
            "departure_time": "09:15",
            "arrival_time": "11:40",
            "meter_number": "E-77120",
            "previous_reading": 10412,
            "consumption|usage_kwh": 376,
            "gross_pay": 2500,
            "gross_pay_ytd": 15000,
        }),
    );
}

#[test]
fn sentences_label_values_too() {
    let page = "This is to certify that\nPriya Raman\nhas completed 24 hours of training.
Please pay the total amount of £480.00 by bank transfer. Your reference is KX-20417.";
    assert_reads(
        page,
        json!({"recipient|student_name|name": "Priya Raman", "hours": 24, "total": 480, "reference": "KX-20417"}),
    );
}

#[test]
fn sums_that_are_printed_by_rate_are_added_up() {
    let sums = json!({"net": 300, "tax": 42, "total": 342});
    for page in [
        "Rate   Taxable      VAT\n22%     100.00    22.00\n10%     200.00    20.00\n\nTotal  342.00",
        "Net 22%  100.00\nVAT 22%  22.00\nNet 10%  200.00\nVAT 10%  20.00\nTotal  342.00",
        "Subtotal  300.00\nVAT 22% on 100.00  22.00\nVAT 10% on 200.00  20.00\nTotal  342.00",
        "Total  300.00\nVAT  42.00\nTotal due  342.00",
        "Subtotal  300.00\nVAT  42.00\n\n          342.00",
    ] {
        assert_reads(page, sums.clone());
    }
}

#[test]
fn a_sum_in_another_currency_only_restates_the_total() {
    let page = "Total EUR 100.00\nExchange rate 1 EUR = 4.97 RON\nTotal RON 497.00";
    assert_reads(page, json!({"total": 100, "currency": "EUR"}));
}

#[test]
fn a_sentence_that_asks_for_payment_gives_the_due_date() {
    for sentence in [
        "Please remit the full amount on or before 28 March 2026.",
        "Gelieve het bedrag voor 28-03-2026 over te maken.",
        "2026年3月28日までにお支払いください。",
    ] {
        let page = format!("Date: 14 March 2026\n\n{sentence}");
        assert_reads(&page, json!({"date": "2026-03-14", "due_date": "2026-03-28"}));
    }
    assert_reads(
        "Date: 14 March 2026\n\nPaid by card on 15 March 2026.",
        json!({"due_date": null}),
    );
}

#[test]
fn a_credit_note_has_a_number_of_its_own() {
    assert_reads(
        "Credit Note No.: CN-231\nOriginal invoice: INV-8812",
        json!({"invoice_number": "CN-231"}),
    );
    assert_reads("Nota di credito n. 12\nRif. fattura n. 871", json!({"invoice_number": "12"}));
}

#[test]
fn a_role_may_follow_its_name() {
    let page = "CREDIT AGREEMENT\n\nALDER QUAY, INC., as Borrower,\nVELMORA BANK LTD, as Lender";
    for page in [page, &page.replace(", as", ",\nas")] {
        assert_reads(page, json!({"borrower": "ALDER QUAY, INC.", "lender": "VELMORA BANK LTD"}));
    }
}

#[test]
fn the_seller_in_the_row_of_an_invoices_number_is_not_its_issuer() {
    let page = "INVOICE\n\nVelmora Timber\n12 Mill Road\nLeeds LS1 4AB\n
Date          Number     Order      Seller
2025-05-03    A-1177     P-4410     Ana Okafor";
    assert_reads(page, json!({"supplier": "Velmora Timber"}));
}

#[test]
fn a_description_gives_the_kind_of_its_subject() {
    let page = "Discharged: 3 May 2025\nPulse: 72 bpm";
    assert_reads(page, json!({"pulse: Pulse on the day of discharge": "72 bpm"}));
}
