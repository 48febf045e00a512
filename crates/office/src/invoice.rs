//! E-invoices: Factur-X, ZUGFeRD and XRechnung, in the syntax of CII or of UBL.

use medialens_plugin_api::Result;
use regex::regex;
use roxmltree::Node;
use serde::{Deserialize, Serialize, Serializer};

use crate::{
    damaged,
    xml::{self, Lookup},
};

/// What the preset `invoice` asks for, under its names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Invoice {
    pub supplier: Option<String>,
    pub invoice_number: Option<String>,
    pub date: Option<String>,
    pub due_date: Option<String>,
    pub currency: Option<String>,
    #[serde(serialize_with = "plainly")]
    pub net: Option<f64>,
    #[serde(serialize_with = "plainly")]
    pub tax: Option<f64>,
    #[serde(serialize_with = "plainly")]
    pub total: Option<f64>,
    pub items: Vec<Item>,
}

/// A line, or a charge or discount on the whole invoice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Item {
    pub description: String,
    #[serde(serialize_with = "plainly")]
    pub quantity: Option<f64>,
    #[serde(serialize_with = "plainly")]
    pub unit_price: Option<f64>,
    #[serde(serialize_with = "plainly")]
    pub amount: Option<f64>,
}

/// A whole number is written without `.0`, as in any other answer.
fn plainly<S: Serializer>(number: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
    match *number {
        Some(whole) if whole as i64 as f64 == whole => to.serialize_i64(whole as i64),
        number => number.serialize(to),
    }
}

/// Whether text that starts like this is an e-invoice.
pub fn is_invoice(start: &str) -> bool {
    let root = regex!(
        r"(?x) ^ (?: \s | <\?[^>]*> | <!--(?s:.*?)--> )* < (?:[\w.-]+:)?
        (?: CrossIndustry(?:Invoice|Document) \s | (?:Invoice|CreditNote) \s [^>]* :ubl:schema: )"
    );
    root.is_match(start)
}

/// The invoice, and whether it is a credit note, whose amounts have no sign of their own.
pub fn read(text: &str) -> Result<(Invoice, bool)> {
    /// The codes of UNTDID 1001 that EN 16931 takes for credit notes.
    const CREDIT_NOTES: [&str; 9] = ["81", "83", "261", "262", "296", "308", "381", "396", "532"];

    let document = xml::parse(text.trim_start()).map_err(damaged)?;
    let root = document.root_element();
    let (invoice, code) =
        if root.is("Invoice") || root.is("CreditNote") { ubl(root) } else { cii(root) };
    if invoice.invoice_number.is_none() || invoice.total.is_none() {
        return Err(damaged("the e-invoice lacks its number or its total"));
    }
    Ok((
        invoice,
        root.is("CreditNote") || code.is_some_and(|it| CREDIT_NOTES.contains(&it.as_str())),
    ))
}

/// ZUGFeRD 1 has an older form of it, whose names come second.
fn cii(root: Node) -> (Invoice, Option<String>) {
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
    // A line may be only a remark.
    let lines = each(trade, "IncludedSupplyChainTradeLineItem")
        .map(line)
        .filter(|it| *it != Item::default());
    let adjustments = each(settlement, "SpecifiedTradeAllowanceCharge");
    let adjustments = adjustments.map(|it| adjustment(it, "Reason", "ActualAmount"));
    let freight = each(settlement, "SpecifiedLogisticsServiceCharge");
    let freight = freight.map(|it| adjustment(it, "Description", "AppliedAmount"));
    let invoice = Invoice {
        supplier: text(agreement, &["SellerTradeParty/Name"]),
        invoice_number: text(head, &["ID"]),
        date: date(head, &["IssueDateTime"]),
        due_date: date(settlement, &["SpecifiedTradePaymentTerms/DueDateDateTime"]),
        net: number(sums, &["TaxBasisTotalAmount"]),
        tax: in_currency(each(sums, "TaxTotalAmount"), currency.as_deref()),
        total: number(sums, &["GrandTotalAmount"]),
        items: lines.chain(adjustments).chain(freight).collect(),
        currency,
    };
    (invoice, text(head, &["TypeCode"]))
}

fn ubl(root: Node) -> (Invoice, Option<String>) {
    let root = Some(root);
    let (party, sums) =
        (first(root, &["AccountingSupplierParty/Party"]), first(root, &["LegalMonetaryTotal"]));
    let currency = text(root, &["DocumentCurrencyCode"]);
    let line = |line: Node| Item {
        description: text(Some(line), &["Item/Name", "Item/Description"]).unwrap_or_default(),
        quantity: number(Some(line), &["InvoicedQuantity", "CreditedQuantity"]),
        unit_price: unit_price(line.at("Price"), "PriceAmount", "BaseQuantity"),
        amount: number(Some(line), &["LineExtensionAmount"]),
    };
    let lines = each(root, "InvoiceLine").chain(each(root, "CreditNoteLine")).map(line);
    let adjustments =
        each(root, "AllowanceCharge").map(|it| adjustment(it, "AllowanceChargeReason", "Amount"));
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
        currency,
    };
    (invoice, text(root, &["InvoiceTypeCode"]))
}

/// A charge, or a discount, which is negative.
fn adjustment<'a>(node: Node<'a, 'a>, reason: &'a str, amount: &'a str) -> Item {
    let is_discount =
        matches!(text(Some(node), &["ChargeIndicator"]).as_deref(), Some("false" | "0"));
    let (sign, name) = if is_discount { (-1.0, "Discount") } else { (1.0, "Charge") };
    let description = text(Some(node), &[reason]).unwrap_or_else(|| name.into());
    Item {
        description,
        amount: number(Some(node), &[amount]).map(|it| it * sign),
        ..Item::default()
    }
}

/// A price may be that of a hundred units.
fn unit_price<'a>(price: Option<Node<'a, 'a>>, amount: &'a str, basis: &'a str) -> Option<f64> {
    let basis = number(price, &[basis]).filter(|units| *units > 0.0).unwrap_or(1.0);
    // Rounded, or 12.3 for a hundred would come to 0.12300000000000001.
    format!("{:.10}", number(price, &[amount])? / basis).parse().ok()
}

/// The tax is given a second time if the books are kept in another currency.
fn in_currency<'a>(
    mut amounts: impl Iterator<Item = Node<'a, 'a>>,
    currency: Option<&str>,
) -> Option<f64> {
    let is_own =
        |amount: &Node| amount.value("currencyID").zip(currency).is_none_or(|(a, b)| a == b);
    amounts.find(is_own).and_then(figure)
}

fn first<'a>(node: Option<Node<'a, 'a>>, paths: &[&'a str]) -> Option<Node<'a, 'a>> {
    paths.iter().find_map(|path| node?.at(path))
}

fn each<'a>(node: Option<Node<'a, 'a>>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.into_iter().flat_map(move |node| node.each(name))
}

fn text<'a>(node: Option<Node<'a, 'a>>, paths: &[&'a str]) -> Option<String> {
    let words = first(node, paths)?.words();
    Some(Vec::from_iter(words.split_whitespace()).join(" ")).filter(|text| !text.is_empty())
}

fn number<'a>(node: Option<Node<'a, 'a>>, paths: &[&'a str]) -> Option<f64> {
    first(node, paths).and_then(figure)
}

fn figure(node: Node) -> Option<f64> {
    node.words().parse().ok().filter(|number: &f64| number.is_finite())
}

/// CII writes `20240305`, and UBL `2024-03-05`, perhaps with a time zone.
fn date<'a>(node: Option<Node<'a, 'a>>, paths: &[&'a str]) -> Option<String> {
    let digits = text(node, paths)?.replacen('-', "", 2);
    Some(format!("{}-{}-{}", digits.get(..4)?, digits.get(4..6)?, digits.get(6..8)?))
}
