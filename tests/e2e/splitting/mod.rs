//! The documents in an input: where each starts, what it is, and whether it was seen before.

mod boundaries;
mod duplicates;
mod outputs;
mod presets;
mod types;

use serde_json::{Value, json};

use crate::support::{Home, Run, case, pdf::of_lines as pdf};

const INVOICE: [&str; 2] = ["--preset", "invoice"];

pub const TERMS: &str = "Terms and conditions
    1. Payment is due within thirty days of the date of the invoice.
    2. The goods remain the property of the seller until they are paid for in full.
    3. A reminder costs 5.00 GBP, and late payments bear interest.
    4. Complaints must be made in writing within one week of delivery.";

/// A whole invoice of one page, on which the tax is a fifth of `net`.
pub fn invoice(number: &str, net: u32) -> String {
    format!("{}\n{}", head("Invoice", number), sums(net))
}

pub fn head(title: &str, number: &str) -> String {
    format!(
        "Larkfield Widgets Ltd\n4 Mill Lane, Leeds LS1 4AB\n\n{title}\n{title} number: {number}
        Date: 14 March 2026\n"
    )
}

pub fn sums(net: u32) -> String {
    let (tax, total) = (net / 5, net + net / 5);
    format!(
        "Description | Quantity | Amount\nWidgets | 1 | {net}.00\n| Net | {net}.00
        | VAT 20% | {tax}.00\n| Total GBP | {total}.00"
    )
}

/// With `local`, on files with these names.
fn extract(files: &[(&str, Vec<u8>)], flags: &[&str]) -> Run {
    let home = Home::with_local();
    files.iter().for_each(|(name, bytes)| _ = home.write(name, bytes));
    let names = Vec::from_iter(files.iter().map(|(name, _)| *name));
    home.run(&[&["extract", "--json"], flags, &names].concat())
}

/// On one of `tests/cases/documents`.
fn extract_case(name: &str, flags: &[&str]) -> Run {
    extract(&[], &[&[&*case("documents", name)], flags].concat())
}

/// A hosted model that gives this answer to everything.
fn hosted(answer: &Value) -> Home {
    let home = Home::new();
    home.config(format!("providers.echo.options.replies = [{}]", json!(answer.to_string())));
    home
}

/// For each record, the values at these pointers.
fn values(run: &Run, pointers: &[&str]) -> Value {
    let of = |record: &Value| {
        Value::from_iter(pointers.iter().map(|at| record.pointer(at).cloned().unwrap_or_default()))
    };
    run.records().iter().map(of).collect()
}

/// The codes of all of a record's doubts.
fn doubts(record: &Value) -> Vec<&str> {
    let all = record["evidence"].as_object().into_iter().flat_map(|all| all.values());
    all.filter_map(|it| it["doubts"].as_array()).flatten().filter_map(Value::as_str).collect()
}
