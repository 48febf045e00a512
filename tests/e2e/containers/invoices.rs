//! E-invoices, and a folder of invoices in every form.

use serde_json::{Value, json};

use super::{BODY, attachment, mail, outcomes, saved, zip};
use crate::support::{
    Home,
    pdf::{Pdf, text_at},
};

const CII: &str = r#"<?xml version="1.0"?><!-- saved by hand -->
<r:CrossIndustryInvoice xmlns:r="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100">
<ExchangedDocument><ID>VT-2041</ID><IssueDateTime><S format="102">20240305</S></IssueDateTime></ExchangedDocument>
<SupplyChainTradeTransaction><IncludedSupplyChainTradeLineItem>
  <SpecifiedTradeProduct><Name>Screws</Name></SpecifiedTradeProduct>
  <SpecifiedLineTradeAgreement><NetPriceProductTradePrice><ChargeAmount>12.30</ChargeAmount>
    <BasisQuantity>100</BasisQuantity></NetPriceProductTradePrice></SpecifiedLineTradeAgreement>
  <SpecifiedLineTradeDelivery><BilledQuantity>500</BilledQuantity></SpecifiedLineTradeDelivery>
  <SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation>
    <LineTotalAmount>61.50</LineTotalAmount></SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement>
</IncludedSupplyChainTradeLineItem>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Velmora Timber Ltd</Name>
  <SpecifiedTaxRegistration><ID schemeID="VA">GB980780684</ID></SpecifiedTaxRegistration></SellerTradeParty>
  <BuyerOrderReferencedDocument><IssuerAssignedID>PO-77</IssuerAssignedID></BuyerOrderReferencedDocument></ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><PaymentReference>RF18539007547034</PaymentReference><InvoiceCurrencyCode>GBP</InvoiceCurrencyCode>
  <SpecifiedTradeSettlementPaymentMeans><PayeePartyCreditorFinancialAccount><IBANID>GB82WEST12345698765432</IBANID>
    </PayeePartyCreditorFinancialAccount></SpecifiedTradeSettlementPaymentMeans>
  <ApplicableTradeTax><CalculatedAmount>12.00</CalculatedAmount><BasisAmount>50.00</BasisAmount>
    <RateApplicablePercent>24</RateApplicablePercent></ApplicableTradeTax>
  <SpecifiedTradeAllowanceCharge><ChargeIndicator><Indicator>false</Indicator></ChargeIndicator>
    <ActualAmount>11.50</ActualAmount></SpecifiedTradeAllowanceCharge>
  <SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>50.00</TaxBasisTotalAmount>
    <TaxTotalAmount currencyID="EUR">14.00</TaxTotalAmount><TaxTotalAmount currencyID="GBP">12.00</TaxTotalAmount>
    <GrandTotalAmount>62.00</GrandTotalAmount><DuePayableAmount>62.00</DuePayableAmount></SpecifiedTradeSettlementHeaderMonetarySummation>
</ApplicableHeaderTradeSettlement></SupplyChainTradeTransaction></r:CrossIndustryInvoice>"#;

const UBL: &str = r#"<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<ID>VT-2041</ID><IssueDate>2024-03-05</IssueDate><DocumentCurrencyCode>GBP</DocumentCurrencyCode>
<OrderReference><ID>PO-77</ID></OrderReference>
<AccountingSupplierParty><Party><PartyName><Name>Velmora Timber Ltd</Name></PartyName><PartyTaxScheme>
  <CompanyID>GB980780684</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme></PartyTaxScheme></Party></AccountingSupplierParty>
<PaymentMeans><PaymentID>RF18539007547034</PaymentID><PayeeFinancialAccount><ID>GB82WEST12345698765432</ID></PayeeFinancialAccount></PaymentMeans>
<AllowanceCharge><ChargeIndicator>false</ChargeIndicator><Amount>11.50</Amount></AllowanceCharge>
<TaxTotal><TaxAmount currencyID="GBP">12.00</TaxAmount><TaxSubtotal><TaxableAmount>50</TaxableAmount>
  <TaxAmount>12</TaxAmount><TaxCategory><Percent>24</Percent></TaxCategory></TaxSubtotal></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>50</TaxExclusiveAmount><TaxInclusiveAmount>62</TaxInclusiveAmount>
  <PayableAmount>62</PayableAmount></LegalMonetaryTotal>
<InvoiceLine><ID>1</ID><InvoicedQuantity>500</InvoicedQuantity><LineExtensionAmount>61.5</LineExtensionAmount>
  <Item><Name>Screws</Name></Item><Price><PriceAmount>0.123</PriceAmount></Price></InvoiceLine></Invoice>"#;

fn printed(total: &str) -> Pdf {
    let lines = [
        "Velmora Timber Ltd",
        "Invoice number: VT-2041",
        "Date: 5 March 2024",
        &format!("Total: {total} GBP"),
    ];
    let lines = lines.iter().zip(0..).map(|(line, row)| text_at(72, 700 - 30 * row, line));
    Pdf::default().page(&Vec::from_iter(lines).join(" "))
}

/// No provider is installed, so none can have been asked.
fn extract(name: &str, bytes: &[u8]) -> Value {
    let home = Home::new();
    home.write(name, bytes);
    let record = home.run(&["extract", name, "--preset", "invoice", "--json"]).ok().json();
    assert!(
        record["provider"].is_null() && record["notes"].to_string().contains("no model"),
        "{record}"
    );
    record
}

#[test]
fn both_syntaxes_are_read_exactly_bare_embedded_or_mailed() {
    let expected = json!({
        "supplier": "Velmora Timber Ltd", "invoice_number": "VT-2041", "date": "2024-03-05", "due_date": null,
        "currency": "GBP", "net": 50, "tax": 12, "total": 62,
        "items": [
            {"description": "Screws", "quantity": 500, "unit_price": 0.123, "amount": 61.5},
            {"description": "Discount", "quantity": null, "unit_price": null, "amount": -11.5},
        ],
        "amount_due": 62, "supplier_tax_id": "GB980780684", "iban": "GB82WEST12345698765432",
        "payment_reference": "RF18539007547034", "order_number": "PO-77",
        "taxes": [{"rate": 24, "base": 50, "amount": 12}], "document_type": "invoice",
    });
    let pdf = printed("62.00").embedding("factur-x.xml", CII.as_bytes()).bytes();
    let mailed = mail(
        "Bill",
        &[(BODY, b"Hello"), (&attachment("a.xml"), UBL.as_bytes()), (&attachment("a.pdf"), &pdf)],
    );
    let saved = format!("\u{feff}{}", UBL.replace('\n', "\r\n"));
    for (name, bytes) in [
        ("a.xml", CII.as_bytes()),
        ("a.txt", saved.as_bytes()),
        ("a.pdf", &pdf),
        ("a.eml", &mailed),
    ] {
        let record = extract(name, bytes);
        assert_eq!(record["data"], expected, "{name}");
        assert_eq!(record["checks"][0]["status"], "passed");
        assert!(record["evidence"]["/total"]["review"].is_null(), "{record}");
    }
}

#[test]
fn a_total_that_the_page_contradicts_gets_a_review() {
    let record = extract("a.pdf", &printed("620.00").embedding("x.xml", CII.as_bytes()).bytes());
    assert!(
        record["evidence"]["/total"]["review"].to_string().contains("printed page"),
        "{record}"
    );
    assert!(record["evidence"]["/date"]["review"].is_null(), "{record}");
}

#[test]
fn for_another_schema_the_xml_goes_along_and_per_attachment_it_stays_with_its_pages() {
    let home = Home::new();
    home.install("medialens_plugin_echo");
    home.write(
        "a.pdf",
        printed("62.00")
            .embedding("x.xml", CII.as_bytes())
            .embedding("hours.txt", b"8 hours")
            .bytes(),
    );
    let sent = home.run(&["extract", "a.pdf", "-p", "echo", "--prompt", "the IBAN"]).ok().stdout;
    assert!(sent.contains("GrandTotalAmount") && sent.contains("8 hours"), "{sent}");
    let apart = home.run(&["read", "a.pdf", "--per-attachment", "--json"]).ok();
    assert_eq!(outcomes(&apart), ["a.pdf", "a.pdf/hours.txt"]);
    assert!(!apart.records()[0].to_string().contains("8 hours"));
}

#[test]
fn one_command_turns_a_mixed_folder_into_one_spreadsheet() {
    let home = Home::with_local();
    for name in [
        "letter.docx",
        "letter.doc",
        "letter.odt",
        "letter.rtf",
        "book.xlsx",
        "book.xls",
        "book.ods",
    ] {
        home.write(format!("in/{name}"), saved(name));
    }
    let pdf = printed("62.00").bytes();
    home.write(
        "in/a.eml",
        mail(
            "Your invoice",
            &[(BODY, b"Dear customer,\nsee attached."), (&attachment("a.pdf"), &pdf)],
        ),
    );
    home.write("in/march.zip", zip(&[("a.pdf", &pdf), ("b.xml", UBL.as_bytes())]));
    home.write("in/x.pdf", printed("62.00").embedding("factur-x.xml", CII.as_bytes()).bytes());
    home.run(&["extract", "in", "--preset", "invoice", "--output", "all.csv"]).ok();

    let table = std::fs::read_to_string(home.path("all.csv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1));
    assert_eq!(rows.len(), 11, "{table}");
    for row in rows {
        assert!(
            row.contains(",Velmora Timber Ltd,VT-2041,2024-03-05,") && row.contains(",62,"),
            "{row}"
        );
    }
}

#[test]
fn local_takes_an_invoice_from_the_attachment_or_from_the_body_and_does_not_mix_them() {
    let home = Home::with_local();
    let bill = "Velmora Timber Ltd\n\nInvoice number: VT-2041\n5 March 2024\n\nTotal: 62.00 GBP";
    let cover = "Order number: 77120\nDate: 2 April 2024\n\nNorthwind Trading Ltd";
    home.write(
        "a.eml",
        mail("Fwd", &[(BODY, cover.as_bytes()), (&attachment("a.txt"), bill.as_bytes())]),
    );
    home.write(
        "b.eml",
        mail("Bill", &[(BODY, bill.as_bytes()), (&attachment("terms.txt"), b"Total: 9.00 a day")]),
    );
    let extract = |name| {
        let schema = "invoice_number, date date, total float, order_number?";
        home.run(&["extract", name, "--schema", schema, "--json"]).ok().json()
    };
    let (attached, written) = (extract("a.eml"), extract("b.eml"));
    let expected = json!({"invoice_number": "VT-2041", "date": "2024-03-05", "total": 62, "order_number": "77120"});
    assert_eq!(attached["data"], expected);
    assert!(attached["evidence"]["/order_number"]["review"].to_string().contains("same file"));
    assert_eq!(written["data"]["total"], 62);
}
