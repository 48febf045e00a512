//! What both syntaxes write alike.

use roxmltree::Node;
use rust_decimal::Decimal;

use super::{Amount, Item, Tax};
use crate::xml::Lookup;

/// A price that is divided has at most so many decimals.
const MAX_DECIMALS: u32 = 10;

/// A charge, or a discount, which is negative.
pub(super) fn adjustment<'a>(node: Node<'a, 'a>, reason: &'a str, amount: &'a str) -> Item {
    let is_discount =
        matches!(text(Some(node), &["ChargeIndicator"]).as_deref(), Some("false" | "0"));
    let (sign, name) =
        if is_discount { (Decimal::NEGATIVE_ONE, "Discount") } else { (Decimal::ONE, "Charge") };
    let description = text(Some(node), &[reason]).unwrap_or_else(|| name.into());
    Item {
        description,
        amount: number(Some(node), &[amount]).map(|it| Amount(it.0 * sign)),
        ..Item::default()
    }
}

/// What is outside the tax has no rate.
pub(super) fn tax<'a>(
    node: Node<'a, 'a>,
    rates: &[&'a str],
    base: &'a str,
    amount: &'a str,
) -> Option<Tax> {
    let node = Some(node);
    Some(Tax {
        rate: number(node, rates)?,
        base: number(node, &[base]),
        amount: number(node, &[amount])?,
    })
}

/// The same element may hold an account's domestic number.
pub(super) fn iban(account: Option<String>) -> Option<String> {
    account.filter(|it| regex::regex!("^[A-Za-z]{2} ?[0-9]{2}[A-Za-z0-9 ]{11,}$").is_match(it))
}

/// A price may be that of a hundred units.
pub(super) fn unit_price<'a>(
    price: Option<Node<'a, 'a>>,
    amount: &'a str,
    basis: &'a str,
) -> Option<Amount> {
    let basis = number(price, &[basis]).map(|it| it.0).filter(|units| *units > Decimal::ZERO);
    let price = number(price, &[amount])?.0.checked_div(basis.unwrap_or(Decimal::ONE))?;
    Some(Amount(price.round_dp(MAX_DECIMALS)))
}

/// The tax is given a second time if the books are kept in another currency.
pub(super) fn in_currency<'a>(
    mut amounts: impl Iterator<Item = Node<'a, 'a>>,
    currency: Option<&str>,
) -> Option<Amount> {
    let is_own =
        |amount: &Node| amount.value("currencyID").zip(currency).is_none_or(|(a, b)| a == b);
    amounts.find(is_own).and_then(figure)
}

pub(super) fn first<'a>(node: Option<Node<'a, 'a>>, paths: &[&'a str]) -> Option<Node<'a, 'a>> {
    paths.iter().find_map(|path| node?.at(path))
}

pub(super) fn each<'a>(
    node: Option<Node<'a, 'a>>,
    name: &'a str,
) -> impl Iterator<Item = Node<'a, 'a>> {
    node.into_iter().flat_map(move |node| node.each(name))
}

pub(super) fn text<'a>(node: Option<Node<'a, 'a>>, paths: &[&'a str]) -> Option<String> {
    let words = first(node, paths)?.words();
    Some(Vec::from_iter(words.split_whitespace()).join(" ")).filter(|text| !text.is_empty())
}

pub(super) fn number<'a>(node: Option<Node<'a, 'a>>, paths: &[&'a str]) -> Option<Amount> {
    first(node, paths).and_then(figure)
}

fn figure(node: Node) -> Option<Amount> {
    Amount::parse(&node.words())
}

/// CII writes `20240305`, and UBL `2024-03-05`, perhaps with a time zone.
pub(super) fn date<'a>(node: Option<Node<'a, 'a>>, paths: &[&'a str]) -> Option<String> {
    let digits = text(node, paths)?.replacen('-', "", 2);
    Some(format!("{}-{}-{}", digits.get(..4)?, digits.get(4..6)?, digits.get(6..8)?))
}
