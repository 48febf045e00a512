//! The syntax of UN/CEFACT's Cross Industry Invoice.

use roxmltree::Node;

use super::{
    EInvoice, Invoice, Item,
    elements::{adjustment, date, each, first, iban, in_currency, number, tax, text, unit_price},
};
use crate::xml::Lookup;

/// ZUGFeRD 1 has an older form of it, whose names come second.
pub(super) fn read(root: Node) -> EInvoice {
    let head = first(Some(root), &["ExchangedDocument", "HeaderExchangedDocument"]);
    let trade =
        first(Some(root), &["SupplyChainTradeTransaction", "SpecifiedSupplyChainTradeTransaction"]);
    let agreement =
        first(trade, &["ApplicableHeaderTradeAgreement", "ApplicableSupplyChainTradeAgreement"]);
    let settlement =
        first(trade, &["ApplicableHeaderTradeSettlement", "ApplicableSupplyChainTradeSettlement"]);
    let sums = [
        "SpecifiedTradeSettlementHeaderMonetarySummation",
        "SpecifiedTradeSettlementMonetarySummation",
    ];
    let sums = first(settlement, &sums);
    let currency = text(settlement, &["InvoiceCurrencyCode"]);

    let line = |line: Node| {
        let line = Some(line);
        let terms =
            first(line, &["SpecifiedLineTradeAgreement", "SpecifiedSupplyChainTradeAgreement"]);
        let delivery =
            first(line, &["SpecifiedLineTradeDelivery", "SpecifiedSupplyChainTradeDelivery"]);
        let settled =
            first(line, &["SpecifiedLineTradeSettlement", "SpecifiedSupplyChainTradeSettlement"]);
        let sum = [
            "SpecifiedTradeSettlementLineMonetarySummation",
            "SpecifiedTradeSettlementMonetarySummation",
        ];
        Item {
            description: text(line, &["SpecifiedTradeProduct/Name"]).unwrap_or_default(),
            quantity: number(delivery, &["BilledQuantity"]),
            unit_price: unit_price(
                first(terms, &["NetPriceProductTradePrice"]),
                "ChargeAmount",
                "BasisQuantity",
            ),
            amount: number(first(settled, &sum), &["LineTotalAmount"]),
        }
    };
    // A line may be only a remark, the sum of others, or a part of one that is priced as a whole.
    let is_billed = |line: &Node| {
        let kind = text(Some(*line), &["AssociatedDocumentLineDocument/LineStatusReasonCode"]);
        !matches!(kind.as_deref(), Some("GROUP" | "INFORMATION"))
    };
    let lines = each(trade, "IncludedSupplyChainTradeLineItem").filter(is_billed).map(line);
    let mut lines = lines.filter(|it| *it != Item::default()).peekable();
    let has_lines = lines.peek().is_some();
    let adjustments = each(settlement, "SpecifiedTradeAllowanceCharge");
    let adjustments = adjustments.map(|it| adjustment(it, "Reason", "ActualAmount"));
    let freight = each(settlement, "SpecifiedLogisticsServiceCharge");
    let freight = freight.map(|it| adjustment(it, "Description", "AppliedAmount"));
    // The VAT number comes before the local one.
    let registrations = each(first(agreement, &["SellerTradeParty"]), "SpecifiedTaxRegistration");
    let tax_id = registrations
        .min_by_key(|it| it.at("ID").and_then(|id| id.value("schemeID")) != Some("VA"));
    let invoice = Invoice {
        supplier: text(agreement, &["SellerTradeParty/Name"]),
        invoice_number: text(head, &["ID"]),
        date: date(head, &["IssueDateTime"]),
        due_date: date(settlement, &["SpecifiedTradePaymentTerms/DueDateDateTime"]),
        net: number(sums, &["TaxBasisTotalAmount"]),
        tax: in_currency(each(sums, "TaxTotalAmount"), currency.as_deref()),
        total: number(sums, &["GrandTotalAmount"]),
        items: lines.chain(adjustments).chain(freight).collect(),
        amount_due: number(sums, &["DuePayableAmount"]),
        supplier_tax_id: text(tax_id, &["ID"]),
        iban: each(settlement, "SpecifiedTradeSettlementPaymentMeans")
            .find_map(|it| iban(text(Some(it), &["PayeePartyCreditorFinancialAccount/IBANID"]))),
        payment_reference: text(settlement, &["PaymentReference"]),
        order_number: text(
            agreement,
            &["BuyerOrderReferencedDocument/IssuerAssignedID", "BuyerOrderReferencedDocument/ID"],
        ),
        taxes: each(settlement, "ApplicableTradeTax")
            .filter_map(|it| {
                tax(
                    it,
                    &["RateApplicablePercent", "ApplicablePercent"],
                    "BasisAmount",
                    "CalculatedAmount",
                )
            })
            .collect(),
        currency,
    };
    EInvoice {
        invoice,
        is_credit_note: false,
        type_code: text(head, &["TypeCode"]).and_then(|code| code.parse().ok()),
        prepaid: number(sums, &["TotalPrepaidAmount"]),
        has_lines,
    }
}
