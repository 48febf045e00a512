//! The page itself, in Chromium. What is done there is in `tests/page/scenes`, under each test's name.

mod abilities;
mod saving;
mod showing;
mod truth;

use std::{env, path::PathBuf, process::Command};

use serde_json::{Value, json};

use super::{Review, answering, extract};
use crate::support::{Home, Run, project};

const SCHEMA: &str = "shop, date date, items [name, quantity int, price float], total float";
const BILL: &str =
    "Kiosk\nOrder T-5520 of 2026-03-16\nDate 14.03.2026\n\nTea 14 2.00\nCake 1 4.50\nTotal 7.75\n";
const WORKBOOK: [&str; 2] = ["-o", "out.xlsx"];

/// Its total is not printed.
fn answer() -> Value {
    let items = json!([{"name": "Tea", "quantity": 14, "price": 2}, {"name": "Cake", "quantity": 1, "price": 4.5}]);
    json!({"shop": "Kiosk", "date": "2026-03-14", "items": items, "total": 9})
}

/// A folder of bills that differ in their last line, and a provider that gives `answer` for each.
fn bills(names: &[&str]) -> Home {
    let home = Home::new();
    answering(&home, &answer());
    names.iter().for_each(|name| {
        _ = home.write(format!("in/{name}.txt"), format!("{BILL}Thanks-{name}\n"))
    });
    home
}

fn start(home: &Home) -> Review {
    Review::start(home, SCHEMA, &WORKBOOK)
}

fn drive(home: &Home, review: &Review, scene: &str) {
    let mut node = Command::new("node");
    node.arg(project().join("tests/page/drive.js")).args([scene, &review.address]);
    Run::of(node.current_dir(home.path(""))).ok();
}

/// A scene that ends with Finish, and the workbook after it.
fn play(home: &Home, review: Review, scene: &str) -> Workbook {
    drive(home, &review, scene);
    review.running().finish().ok();
    Workbook::of(home)
}

/// As openpyxl reads it.
#[derive(Debug, PartialEq)]
struct Workbook(Value);

impl Workbook {
    fn of(home: &Home) -> Self {
        let tools = env::var_os("MEDIALENS_TEST_PAGE_TOOLS").expect("MEDIALENS_TEST_PAGE_TOOLS");
        let mut python = Command::new(PathBuf::from(tools).join("venv/bin/python"));
        python.arg(project().join("tests/page/read_workbook.py")).arg(home.path("out.xlsx"));
        Self(Run::of(&mut python).ok().json())
    }

    /// For each row of a sheet, the values in these columns.
    fn values(&self, sheet: &str, columns: &[&str]) -> Value {
        let row = |row: &Value| Value::from_iter(columns.iter().map(|it| row[it]["value"].clone()));
        self.0[sheet].as_array().unwrap().iter().map(row).collect()
    }

    /// The note of each tinted cell in a record's row.
    fn notes(&self, row: usize) -> Value {
        let cells = self.0["records"][row].as_object().unwrap().iter();
        let tinted = cells.filter(|(_, cell)| cell["is_tinted"] == true);
        Value::Object(tinted.map(|(name, cell)| (name.clone(), cell["note"].clone())).collect())
    }
}

#[test]
#[ignore = "needs Node.js"]
fn the_logic_that_needs_no_browser_passes_its_unit_tests() {
    let mut node = Command::new("node");
    let run = Run::of(
        node.args(["--test", "--test-reporter=tap", "logic.test.js"])
            .current_dir(project().join("tests/page")),
    )
    .ok();
    assert!(run.stdout.contains("# fail 0") && !run.stdout.contains("# pass 0"), "{run:?}");
}
