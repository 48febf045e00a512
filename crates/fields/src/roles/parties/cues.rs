//! What one name's own letters, label and neighbours say of it.

use super::Side;
use crate::{
    labels::Label,
    mentions::Mention,
    roles::LABELLED,
    scoring::{Feature, Features},
    view::View,
    vocabulary::{Mark, Meaning, NameSort, bare, group, marks},
};

/// The weight of a label that is surely a name's own.
const OWN_LABEL: f32 = 0.9;
/// A name is at most so many heights under a letter's close.
const SIGNATURE: f32 = 4.5;
/// The most cells from an item to its price.
const ROW: usize = 9;

/// How much its own characters look like a name's.
pub(super) fn spelling(view: &View, name: &Mention, is_firm: bool) -> Features {
    let (text, said) = (name.text.as_str(), view.meaning(&name.text));
    let words = text.split(' ');
    let known = said.0.iter().filter(|term| term.concept().is_some()).count();
    Features::of(
        Feature::LabelWords,
        f32::from(!is_firm) * known as f32 / said.0.len().max(1) as f32,
    )
    .with(
        Feature::SmallWords,
        words.clone().filter(|it| it.len() > 1 && view.meaning(it).is_empty()).count() as f32
            / words.count() as f32,
    )
    .with(Feature::HasDigits, text.contains(char::is_numeric))
    .with(Feature::Exclaims, !is_firm && text.ends_with(['.', '!', '?']))
    .with(Feature::Short, bare(text).len() < 4)
    .with(Feature::Capitals, !text.contains(char::is_lowercase))
}

/// Whether it follows a greeting, a signature's close or a copyright sign.
pub(super) fn signs(view: &View, name: &Mention) -> bool {
    let (at, before) = (name.cell(), &view.cells[name.cell()].text[..name.pieces[0].range.start]);
    let above = view.cells[at].above.filter(|it| view.pitch(*it, at) < SIGNATURE);
    before.contains('©')
        || view.meaning(before).has("greeting")
        || above.is_some_and(|it| view.cells[it].meaning().has("greeting"))
}

pub(super) fn own_label(name: &Mention) -> Option<&Label> {
    name.labels.all.iter().find(|label| label.weight > OWN_LABEL && label.meaning.is_known())
}

/// The side that a name's label or heading gives it. `From` and `To` may label places, so they
/// count only for what `is_party` anyway.
pub(super) fn side(
    view: &View,
    name: &Mention,
    heading: Option<&(Meaning, f32)>,
    is_party: bool,
) -> Option<(Side, f32)> {
    let believed = name.labels.all.iter().filter(|label| label.weight > LABELLED);
    let all = believed.map(|it| (&it.meaning, it.weight)).chain(heading.map(|it| (&it.0, it.1)));
    all.filter(|(label, _)| is_party || !label.without(&["from", "to"]).is_empty())
        .find_map(|(label, weight)| Some((Side::from_label(label, view)?, weight)))
}

/// Whether a price stands beside it.
pub(super) fn is_item(view: &View, name: &Mention) -> bool {
    view.walk(name.cell(), |cell| cell.right).take(ROW).any(|at| is_price(view, at))
}

pub(super) fn is_price(view: &View, cell: usize) -> bool {
    let cell = &view.cells[cell];
    cell.words.len() < 3 && view.conventions.numbers(&cell.text).iter().any(|it| it.decimals == 2)
}

/// As in `Omaha, NE` and `Boise, Idaho`.
pub(super) fn is_town(view: &View, name: &Mention) -> bool {
    let Some((_, last)) = name.text.rsplit_once(',') else { return false };
    let last = last.trim();
    let is_place = |it: &Mark| matches!(it.sort, NameSort::Region | NameSort::Country);
    (last.len() == 2 && last.bytes().all(|it| it.is_ascii_uppercase()))
        || marks(last, view.vocabulary()).iter().any(is_place)
}

/// Whether a label makes it anyone's but the issuer's. A title beside it does not.
pub(super) fn is_labelled_otherwise(view: &View, name: &Mention) -> bool {
    let is_title = |left: usize| view.cells[left].meaning().has_any(group("documents"));
    let is_after_label = name.pieces[0].range.start > 0
        || view.cells[name.cell()].left.is_some_and(|it| !is_title(it));
    let is_issuers = |label: &Label| label.meaning.has_any(group("issuer labels"));
    is_after_label && own_label(name).is_some_and(|label| !is_issuers(label))
}
