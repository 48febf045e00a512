//! How often a value is right, and from that whether it is to be reviewed.
//!
//! A provider that knows says so itself. For any other, the figures here are assumptions, which
//! `medialens score` puts to the test on a user's own documents.

use medialens_plugin_api::{Citation, Doubt};

use super::{Evidence, EvidenceStatus, opinion::Opinion};

/// The least confidence that passes, unless the job or the schema gives another.
pub(crate) const DEFAULT_MIN: f64 = 0.8;

/// The share of a model's values that are right: of all, and of those that are printed.
const UNCHECKED: f64 = 0.9;
const FOUND: f64 = 0.95;
/// How much likelier a model is to give the right value than one particular wrong one.
const MODELS_ODDS: f64 = 30.0;
/// What a doubt leaves of a confidence, and what a value that is not printed keeps of it.
const DOUBTED: f64 = 0.5;
const NOT_FOUND: f64 = 0.1;
/// A value that is printed in two ways is read rightly more often than not.
const AMBIGUOUS: f64 = 0.7;

/// Gives a value its confidence, by the doubts that the search has found and by what its provider
/// and the layout say. Those about the value stay only if that is under `least`.
pub(super) fn rate(
    evidence: &mut Evidence,
    citation: Option<&Citation>,
    opinion: Option<Opinion>,
    least: f64,
) {
    let given = citation.and_then(|it| it.confidence).filter(|it| (0.0..=1.0).contains(it));
    let usual = if evidence.status == EvidenceStatus::Found { FOUND } else { UNCHECKED };
    let mut confidence = given.map_or(usual, f64::from);
    if let Some(Opinion { confidence: own, rival }) = opinion.filter(|_| given.is_none()) {
        let share = if rival.is_some() { 1.0 - own } else { own };
        let both = MODELS_ODDS * share / (MODELS_ODDS * share + 1.0 - share);
        confidence = if rival.is_some() { confidence.min(both) } else { confidence.max(both) };
        if rival.is_some() && both < least {
            evidence.doubts.push(Doubt::LayoutDisagrees);
            evidence.runner_up = rival;
        }
    }
    let is_weighed = |doubt: &Doubt| {
        given.is_some()
            && citation.is_some_and(|it| it.doubts.contains(doubt))
            && !is_standing(doubt)
    };
    confidence *= evidence.doubts.iter().filter(|it| !is_weighed(it)).map(share).product::<f64>();
    evidence.confidence = (confidence * 1000.0).floor() / 1000.0;
    hold_to(evidence, least);
}

/// Asks for a review if its confidence is under `least`, and else only for a doubt that stands.
pub(super) fn hold_to(evidence: &mut Evidence, least: f64) {
    if evidence.confidence >= least {
        evidence.doubts.retain(is_standing);
        evidence.runner_up.take_if(|_| evidence.doubts.is_empty());
    } else if evidence.doubts.is_empty() {
        evidence.doubts.push(Doubt::LowConfidence);
    }
    evidence.explain();
}

/// What a doubt leaves of a confidence that is rated already. It is a power of two, so that taking
/// the doubt back restores that exactly.
pub(super) fn share_after_rating(doubt: &Doubt) -> f64 {
    if is_beside_value(doubt) { 1.0 } else { DOUBTED }
}

fn share(doubt: &Doubt) -> f64 {
    match doubt {
        Doubt::NotFound => NOT_FOUND,
        Doubt::DateOrder { .. }
        | Doubt::DecimalMark
        | Doubt::ZoneAssumed
        | Doubt::Illegible { .. } => AMBIGUOUS,
        Doubt::LayoutDisagrees => 1.0,
        _ => share_after_rating(doubt),
    }
}

/// Whether a doubt asks for a review however likely the value is.
fn is_standing(doubt: &Doubt) -> bool {
    is_beside_value(doubt) || matches!(doubt, Doubt::NotFound | Doubt::PromptIgnored)
}

/// Whether a doubt is about what a list or a document lacks, and only stands at this value.
fn is_beside_value(doubt: &Doubt) -> bool {
    use Doubt::*;
    matches!(
        doubt,
        NoColumn
            | Unsummed
            | PassedOver { .. }
            | RowLacks { .. }
            | OtherTable
            | Unfiltered
            | InvoiceType { .. }
            | AmountDue { .. }
            | MayBeSeveral { .. }
            | Duplicate { .. }
            | RowsChanged
            | UnfinishedRow
    )
}
