//! The syntax of OASIS's Universal Business Language.

use roxmltree::Node;

use super::{
    EInvoice, Invoice, Item,
    elements::{adjustment, date, each, first, iban, in_currency, number, tax, text, unit_price},
};
use crate::xml::Lookup;

pub(super) fn read(root: Node) -> EInvoice {
    let (is_credit_note, root) = (root.is("CreditNote"), Some(root));
    let (party, sums) =
        (first(root, &["AccountingSupplierParty/Party"]), first(root, &["LegalMonetaryTotal"]));
    let currency = text(root, &["DocumentCurrencyCode"]);
    let line = |line: Node| Item {
        description: text(Some(line), &["Item/Name", "Item/Description"]).unwrap_or_default(),
        quantity: number(Some(line), &["InvoicedQuantity", "CreditedQuantity"]),
        unit_price: unit_price(line.at("Price"), "PriceAmount", "BaseQuantity"),
        amount: number(Some(line), &["LineExtensionAmount"]),
    };
    let mut lines =
        each(root, "InvoiceLine").chain(each(root, "CreditNoteLine")).map(line).peekable();
    let has_lines = lines.peek().is_some();
    let adjustments =
        each(root, "AllowanceCharge").map(|it| adjustment(it, "AllowanceChargeReason", "Amount"));
    let tax_id = each(party, "PartyTaxScheme")
        .min_by_key(|it| text(Some(*it), &["TaxScheme/ID"]).as_deref() != Some("VAT"));
    let breakdown = each(root, "TaxTotal").find(|it| it.at("TaxSubtotal").is_some());
    let invoice = Invoice {
        supplier: text(party, &["PartyLegalEntity/RegistrationName", "PartyName/Name"]),
        invoice_number: text(root, &["ID"]),
        date: date(root, &["IssueDate"]),
        due_date: date(root, &["DueDate", "PaymentMeans/PaymentDueDate"]),
        net: number(sums, &["TaxExclusiveAmount"]),
        tax: in_currency(
            each(root, "TaxTotal").filter_map(|it| it.at("TaxAmount")),
            currency.as_deref(),
        ),
        total: number(sums, &["TaxInclusiveAmount", "PayableAmount"]),
        items: lines.chain(adjustments).collect(),
        amount_due: number(sums, &["PayableAmount"]),
        supplier_tax_id: text(tax_id, &["CompanyID"]),
        iban: each(root, "PaymentMeans")
            .find_map(|it| iban(text(Some(it), &["PayeeFinancialAccount/ID"]))),
        payment_reference: text(root, &["PaymentMeans/PaymentID"]),
        order_number: text(root, &["OrderReference/ID"]),
        taxes: each(breakdown, "TaxSubtotal")
            .filter_map(|it| {
                tax(it, &["TaxCategory/Percent", "Percent"], "TaxableAmount", "TaxAmount")
            })
            .collect(),
        currency,
    };
    EInvoice {
        invoice,
        is_credit_note,
        type_code: text(root, &["InvoiceTypeCode", "CreditNoteTypeCode"])
            .and_then(|code| code.parse().ok()),
        prepaid: number(sums, &["PrepaidAmount"]),
        has_lines,
    }
}
