//! What corrections, examples and a large model teach.

mod escalation;
mod file;
mod lessons;
mod months;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, Run, pdf::of_lines};

const SCHEMA: &str = "supplier?, invoice_number?, total? float";

/// A bill whose labels mislead: its number is the `Docket`, and its total is `Yours to settle`.
pub struct Bill {
    sender: &'static str,
    number: u32,
    rows: u32,
}

pub fn bill(number: u32, rows: u32) -> Bill {
    Bill { sender: "Larkfield Widgets Ltd\n4 Mill Lane, Leeds LS1 4AB", number, rows }
}

impl Bill {
    fn text(&self) -> String {
        let Self { sender, number, rows } = self;
        let items = (1..=*rows).map(|row| format!("Part {number}-{row} | 1 | {number}.00\n"));
        format!(
            "{sender}\n\nInvoice\nInvoice number of customer | C-{}\nDocket | D-{number}
            Raised | 03/04/2026\n\nGoods supplied | Quantity | Amount\n{}| Total | {}.00
            | Yours to settle | {}\n\nThank you for your custom",
            number + 500,
            String::from_iter(items),
            number * rows,
            format_args!("{:.2}", self.total()),
        )
    }

    fn total(&self) -> f64 {
        f64::from(self.number * self.rows) / 2.0 + 0.25
    }

    pub fn pdf(&self) -> Vec<u8> {
        of_lines(&[&self.text()])
    }

    fn right(&self) -> Value {
        let supplier = self.sender.lines().next();
        json!({"supplier": supplier, "invoice_number": format!("D-{}", self.number), "total": self.total()})
    }
}

fn example(home: &Home, name: &str, text: &str, right: &Value) {
    home.write(format!("examples/{name}.pdf"), of_lines(&[text]));
    home.write(format!("examples/{name}.json"), right.to_string());
}

/// With one example of the bill.
fn taught() -> Home {
    let (home, first) = (Home::with_local(), bill(11, 2));
    example(&home, "first", &first.text(), &first.right());
    home
}

fn run(home: &Home, schema: &str, text: &str, flags: &[&str]) -> Run {
    home.write("new.pdf", of_lines(&[text]));
    home.run(&[&["extract", "new.pdf", "--json", "-s", schema], flags].concat())
}

/// With the examples.
fn extract(home: &Home, schema: &str, text: &str) -> Value {
    run(home, schema, text, &["--examples", "examples"]).ok().json()
}

fn doubtful(record: &Value) -> Vec<&str> {
    let all = record["evidence"].as_object().unwrap().iter();
    all.filter(|(_, it)| it["review"].is_string()).map(|(at, _)| at.as_str()).collect()
}

fn lines(home: &Home, name: &str) -> Vec<Value> {
    fs::read_to_string(home.path(name)).unwrap().lines().map(|it| it.parse().unwrap()).collect()
}
