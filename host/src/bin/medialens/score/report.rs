//! Scores as a table for a person, with the providers side by side.

use std::collections::BTreeSet;

use medialens::score::{Band, Counts, Score};
use medialens_text as text;

use super::Column;

/// How many cells each provider has in a row.
const CELLS: usize = 3;

/// The name of a row, and the cells of each provider.
type Row = (String, Vec<[String; CELLS]>);

pub fn table(columns: &[Column]) -> String {
    let row = |name: &str, cells: &dyn Fn(&Score) -> [String; CELLS]| -> Row {
        (text::one_line(name), columns.iter().map(|it| cells(&it.score)).collect())
    };
    let heads = |name, heads: [&str; CELLS]| row(name, &|_| heads.map(String::from));
    let blank = || heads("", [""; CELLS]);
    let names =
        columns.iter().map(|it| [text::one_line(&it.provider), String::new(), String::new()]);
    let mut rows = vec![
        (String::new(), names.collect()),
        heads("Field", ["Right", "Wrong in silence", "Flagged though right"]),
    ];

    for field in BTreeSet::from_iter(columns.iter().flat_map(|it| it.score.fields.keys())) {
        rows.push(row(field, &|it| counts(it.fields.get(field).copied().unwrap_or_default())));
    }
    rows.push(row("All single values", &|it| counts(it.values)));
    if columns.iter().any(|it| it.score.lists.whole.count > 0) {
        rows.push(row("Rows of lists", &|it| {
            [share(it.lists.rows_right, it.lists.rows), String::new(), String::new()]
        }));
    }
    rows.extend([blank(), heads("", ["Pass with no doubt", "Wrong among those", "Failed"])]);
    rows.push(row("Documents", &|Score { documents: all, .. }| {
        [
            share(all.passed, all.count),
            share(all.passed_though_wrong, all.passed),
            all.failed.to_string(),
        ]
    }));

    rows.extend([blank(), heads("Confidence", ["Single values", "Promised", "Observed"])]);
    let mut starts =
        Vec::from_iter(columns.iter().flat_map(|it| &it.score.calibration).map(|it| it.from));
    starts.sort_by(|a, b| b.total_cmp(a));
    starts.dedup();
    for from in starts {
        rows.push(row(&format!("from {from:.2}"), &|it| {
            it.calibration.iter().find(|it| it.from == from).map(band).unwrap_or_default()
        }));
    }
    rows.extend([blank(), heads("", ["Time", "Tokens in, out", "Cost"])]);
    rows.push(row("In all", &|it| {
        let cached =
            Some(it.documents.cached).filter(|it| *it > 0).map(|it| format!(" ({it} cached)"));
        [
            format!("{:.1} s{}", it.seconds, cached.unwrap_or_default()),
            format!("{}, {}", it.usage.input_tokens, it.usage.output_tokens),
            it.cost.map_or("no prices set".into(), |cost| format!("{cost:.4}")),
        ]
    }));
    aligned(&rows)
}

fn counts(all: Counts) -> [String; CELLS] {
    [
        share(all.right, all.count),
        share(all.wrong_in_silence, all.count),
        share(all.flagged_though_right, all.right),
    ]
}

fn band(band: &Band) -> [String; CELLS] {
    [
        band.count.to_string(),
        format!("{:.1}%", 100.0 * band.promised),
        format!("{:.1}%", 100.0 * band.observed),
    ]
}

fn share(part: usize, whole: usize) -> String {
    match whole {
        0 => "-".into(),
        _ => format!("{part} of {whole} ({:.0}%)", 100.0 * part as f64 / whole as f64),
    }
}

fn aligned(rows: &[Row]) -> String {
    let lines = Vec::from_iter(
        rows.iter()
            .map(|(name, cells)| Vec::from_iter([name].into_iter().chain(cells.iter().flatten()))),
    );
    let width = |at: usize| lines.iter().map(|line| line[at].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..lines[0].len()).map(width));
    let line = |cells: &Vec<&String>| {
        let padded = cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}"));
        Vec::from_iter(padded).join("   ").trim_end().to_owned()
    };
    Vec::from_iter(lines.iter().map(line)).join("\n")
}
