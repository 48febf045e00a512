//! The counts of a score.

use std::collections::BTreeMap;

use medialens_plugin_api::Usage;
use serde::Serialize;

use super::compare::{Sort, Verdict};
use crate::record::Record;

/// Where the bands of confidence start.
const BANDS: [f64; 6] = [0.0, 0.5, 0.8, 0.9, 0.95, 0.99];

/// How a job did on a labelled set.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Those that answered, in order of their first answers.
    pub providers: Vec<String>,
    /// The inputs, each as a whole.
    pub documents: Documents,
    /// All the labelled values outside lists.
    pub values: Counts,
    /// The cells of the rows that were given.
    pub cells: Counts,
    /// The lists, each as a whole.
    pub lists: Lists,
    /// By field, as in `total`, `items` and `items.amount`.
    pub fields: BTreeMap<String, Counts>,
    /// For those values, how often each band of confidence was right.
    pub calibration: Vec<Band>,
    /// The same for those cells.
    pub cell_calibration: Vec<Band>,
    /// The time that all took.
    pub seconds: f64,
    /// The tokens spent, for answers from the cache too.
    pub usage: Usage,
    /// By the providers' configured prices, if they have any.
    pub cost: Option<f64>,
}

/// What became of some values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// How many there are.
    pub count: usize,
    /// Those that are right.
    pub right: usize,
    /// Those that are wrong or missing, and not flagged.
    pub wrong_in_silence: usize,
    /// Those that are right, and flagged.
    pub flagged_though_right: usize,
}

/// What became of the inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Documents {
    /// How many there are.
    pub count: usize,
    /// Those that gave an error.
    pub failed: usize,
    /// Those whose answer came from the cache, and took no time.
    pub cached: usize,
    /// Those that went to a second provider.
    pub escalated: usize,
    /// Those with no doubt in any value, labelled or not.
    pub passed: usize,
    /// Those of them that have a wrong value or list.
    pub passed_though_wrong: usize,
}

/// What became of the lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Lists {
    /// A list is right if all its rows are, and it has no others.
    #[serde(flatten)]
    pub whole: Counts,
    /// The labelled rows.
    pub rows: usize,
    /// Those that were given, with every labelled cell right.
    pub rows_right: usize,
    /// The rows that were given, right or not.
    pub rows_given: usize,
}

/// The values whose confidence lies in one range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Band {
    /// Where the range starts.
    pub from: f64,
    /// How many values it has.
    pub count: usize,
    /// Their mean confidence.
    pub promised: f64,
    /// The share of them that are right.
    pub observed: f64,
}

impl Score {
    pub(super) fn add(&mut self, record: &Record, verdicts: &[Verdict], cost: Option<f64>) {
        let passes = record.error.is_none() && record.doubts().next().is_none();
        self.documents.count += 1;
        self.documents.failed += usize::from(record.error.is_some());
        self.documents.cached += usize::from(record.cached);
        self.documents.escalated += usize::from(record.escalated);
        self.documents.passed += usize::from(passes);
        self.documents.passed_though_wrong +=
            usize::from(passes && verdicts.iter().any(|it| !it.is_right));
        self.providers.extend(record.provider.clone().filter(|it| !self.providers.contains(it)));
        self.usage += record.usage.unwrap_or_default();
        self.cost = self.cost.into_iter().chain(cost).reduce(|a, b| a + b);
        for verdict in verdicts {
            self.fields.entry(verdict.field.clone()).or_default().add(verdict);
            let (counts, bands) = match verdict.sort {
                Sort::Single => (&mut self.values, &mut self.calibration),
                Sort::Cell => (&mut self.cells, &mut self.cell_calibration),
                Sort::List(right) => {
                    self.lists.add(verdict, right);
                    continue;
                }
            };
            counts.add(verdict);
            verdict.confidence.inspect(|it| Band::of(bands, *it).add(*it, verdict.is_right));
        }
    }
}

impl Counts {
    fn add(&mut self, &Verdict { is_right, is_flagged, .. }: &Verdict) {
        self.count += 1;
        self.right += usize::from(is_right);
        self.wrong_in_silence += usize::from(!is_right && !is_flagged);
        self.flagged_though_right += usize::from(is_right && is_flagged);
    }
}

impl Lists {
    fn add(&mut self, verdict: &Verdict, right: usize) {
        self.whole.add(verdict);
        self.rows += verdict.label.as_array().map_or(0, Vec::len);
        self.rows_given += verdict.value.as_array().map_or(0, Vec::len);
        self.rows_right += right;
    }
}

impl Band {
    /// That of a confidence, which is put among the others if it is new.
    fn of(all: &mut Vec<Self>, confidence: f64) -> &mut Self {
        let from = BANDS.into_iter().rfind(|from| *from <= confidence).unwrap_or_default();
        let at = all.partition_point(|band| band.from < from);
        if all.get(at).is_none_or(|band| band.from != from) {
            all.insert(at, Self { from, ..Self::default() });
        }
        &mut all[at]
    }

    fn add(&mut self, confidence: f64, is_right: bool) {
        self.count += 1;
        self.promised += (confidence - self.promised) / self.count as f64;
        self.observed += (f64::from(is_right) - self.observed) / self.count as f64;
    }
}
