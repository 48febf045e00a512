//! The amounts and dates in a model's own words that its document does not print.

use medialens_document::{Page, printed::Conventions};
use medialens_plugin_api::MediaKind;
use serde_json::{Value, json};

use super::{
    Context, documents,
    verify::{Witnesses, gather},
};
use crate::{
    dispatch::{Answer, Outcome, Trail},
    evidence::EvidenceStatus,
    fetch::Media,
    read::Documents,
};

/// A picture with fewer words is no document.
pub(super) const FEW_WORDS: usize = 6;
/// The most that are looked for, and that a note names.
const MAX_SOUGHT: usize = 2_000;
const MAX_NAMED: usize = 8;

/// A note on them, if there are any. The input is read only if the answer has amounts or dates.
pub(super) async fn check(
    cx: Context<'_>,
    media: &[Media],
    answer: &Answer,
    shown: Option<Documents>,
) -> Outcome<Trail> {
    let pages = cx.job.preparation.pages.clone();
    // Passages are taken from all pages.
    let (pages, answer) =
        (if answer.cited_pages.is_empty() { pages } else { pages.or_all() }, answer.text());
    let is_recorded = |it: &Media| matches!(it.kind, MediaKind::Audio | MediaKind::Video);
    let claims = claims(answer, &Conventions::of_text(answer, &cx.printed_settings()));
    if claims.is_empty() || media.iter().any(is_recorded) {
        return Ok(Trail::default());
    }
    let reading = match shown {
        Some(reading) => reading,
        None => documents::of_all(cx, pages, media).await?,
    };
    let mut trail = Trail::default();
    trail.spend(reading.trail.usage);
    let pages = reading.documents.iter().flat_map(|it| &it.pages);
    let has_words = pages.flat_map(Page::words).nth(FEW_WORDS).is_some();
    if !has_words && media.iter().all(|it| it.kind == MediaKind::Image) {
        return Ok(trail);
    }
    let readings = Value::from_iter(claims.iter().map(|(_, readings)| readings.clone()));
    let evidence = gather(cx, media, reading, &readings, Witnesses::default())
        .await?
        .evidence
        .unwrap_or_default();
    let is_lacking = |(at, (_, readings)): &(usize, &(&str, Vec<Value>))| {
        (0..readings.len()).all(|it| {
            evidence
                .get(&format!("/{at}/{it}"))
                .is_some_and(|it| it.status == EvidenceStatus::NotFound)
        })
    };
    let lacking =
        Vec::from_iter(claims.iter().enumerate().filter(is_lacking).map(|(_, (text, _))| *text));
    let more = if lacking.len() > MAX_NAMED { " and more" } else { "" };
    let named = lacking[..lacking.len().min(MAX_NAMED)].join("; ");
    trail.note((!lacking.is_empty()).then(|| {
        format!("the answer has amounts or dates that the input does not print: {named}{more}")
    }));
    Ok(trail)
}

/// Each as it is written, with the values that it may stand for.
fn claims<'a>(answer: &'a str, conventions: &Conventions) -> Vec<(&'a str, Vec<Value>)> {
    let mut all = Vec::<(&str, Vec<Value>)>::new();
    for line in answer.lines() {
        let dates = conventions
            .dates(line)
            .into_iter()
            .filter(|it| !line[it.range.clone()].bytes().all(|it| it.is_ascii_digit()));
        let dates = dates.map(|it| {
            (&line[it.range], it.readings.iter().map(|(date, _)| json!(date.to_string())).collect())
        });
        let amounts =
            conventions.numbers(line).into_iter().filter(|it| it.is_money() && !it.is_percentage);
        let amounts = amounts.map(|it| {
            let values = it
                .readings
                .iter()
                .filter_map(|(value, _)| value.abs().normalize().to_string().parse().ok());
            (&line[it.range], values.map(Value::Number).collect())
        });
        for claim in dates.chain(amounts) {
            if all.len() < MAX_SOUGHT && !all.contains(&claim) {
                all.push(claim);
            }
        }
    }
    all
}
