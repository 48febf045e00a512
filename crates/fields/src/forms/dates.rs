//! Dates that are only digits, as a form with a box for each has them.

use super::{Offer, Source, label::Label};
use crate::{Answer, Doubt, Field, kinds::Kind, view::View, vocabulary::bare};

/// Those that stand after or under a label.
pub(super) fn offers<'a>(
    at: usize,
    field: &'a Field,
    view: &'a View,
) -> impl Iterator<Item = Offer> + 'a {
    let cells = view.cells.iter().enumerate().filter(|_| field.kind == Kind::Date);
    cells.filter_map(move |(index, cell)| {
        let (range, _) = cell.words.last().filter(|(range, _)| range.len() == 8)?;
        let (before, digits) = cell.text.split_at(range.start);
        let near = [cell.left, view.line_above(index)]
            .into_iter()
            .flatten()
            .map(|at| view.cells[at].text.as_str());
        let label = near.chain([before]).rfind(|it| view.meaning(it).has("date"))?;
        let answer = Answer {
            place: Some(view.place(&[view.whole(index)])),
            ..read(digits, label, field, view)?
        };
        Some(Offer {
            field: at,
            source: Source::Cell(index),
            fit: Label::new(label, "", view).fit(field, view),
            answer,
        })
    })
}

/// The date of eight digits, in the order that its label shows, as `DDMMYYYY` does, or else the document's.
pub(super) fn read(digits: &str, label: &str, field: &Field, view: &View) -> Option<Answer> {
    let is_date = field.kind == Kind::Date
        && digits.len() == 8
        && digits.bytes().all(|it| it.is_ascii_digit());
    let [first, second, rest] = is_date.then(|| [&digits[..2], &digits[2..4], &digits[4..]])?;
    let label = bare(label);
    let year_first = format!("{first}{second}-{}-{}", &rest[..2], &rest[2..]);
    let text = match () {
        _ if label.contains("mmddy") => format!("{rest}-{first}-{second}"),
        _ if ["ddmmy", "ttmmj", "jjmma", "ddmma"].iter().any(|it| label.contains(it)) => {
            format!("{rest}-{second}-{first}")
        }
        _ if rest.starts_with("19") || rest.starts_with("20") => format!("{first}/{second}/{rest}"),
        _ => year_first,
    };
    let readings = view.conventions.dates(&text).pop()?.readings;
    let other = readings
        .rival_of(readings.best())
        .map(|other| Doubt::DateOrder { other: other.to_string(), has_order: false });
    let value = field
        .shape
        .read(&text, field.kind, view.conventions)
        .filter(|_| field.shape.format.is_some());
    Some(Answer { value: Some(value?), is_derived: true, doubt: other, ..Answer::default() })
}
