//! Where the answer to a label may start: after it, beside it, under it or over it.

use super::{Prompt, Prompts};
use crate::{
    mentions::{Mention, label_start, trimmed},
    scoring::{Feature, Features},
    view::{CellBox, CellSlice, TextCell},
    vocabulary::group,
};

/// An answer is looked for among so many cells each way.
const REACH: usize = 40;
/// In heights. What is typed on a line stands a little over its label, and seldom under it.
const RISE: std::ops::Range<f32> = -0.75..1.15;
/// The most heights down to an answer, and up to one.
const DROP: f32 = 4.5;
const CLIMB: f32 = 2.4;
/// An answer within so many heights is hardly another label's.
const NEAR: f32 = 10.0;
/// Sizes that differ by this share are two.
const OTHER_SIZE: f32 = 0.1;

impl Prompts<'_> {
    /// Each text that may answer a label of a field.
    pub fn answers(&self, field: usize) -> Vec<Mention> {
        let mut all = Vec::new();
        for prompt in &self.all[field] {
            for (start, features) in self.starts(prompt) {
                let features = self.features(field, prompt).and(&features);
                all.extend(self.extents(prompt, start, features));
            }
        }
        all
    }

    fn starts(&self, prompt: &Prompt) -> Vec<(CellSlice, Features)> {
        let (view, at, rest) = (self.view, prompt.last().cell, prompt.rest(self.view));
        let (label, mut all) = (&view.cells[at], Vec::new());
        let inline = self.up_to_label(CellSlice { cell: at, range: rest.clone() });
        let is_followed = inline.is_none() && !rest.is_empty();
        let (mut is_answered, mut is_plain) = (false, false);
        if let Some(piece) = inline {
            let is_unparted =
                !prompt.is_marked(view) && !view.text(&piece).starts_with(char::is_numeric);
            // `Advertiser Code` is another label.
            let said = view.meaning(view.text(&piece));
            let is_label = is_unparted
                && said.is_known()
                && said.without(group("generic")).is_empty()
                && !view.text(&piece).contains(char::is_numeric);
            let features = self
                .of_text(prompt, &piece)
                .with(Feature::Unparted, is_unparted)
                .with(Feature::LabelLike, is_label);
            is_answered = !features.has(Feature::Bracketed);
            is_plain = is_answered && (!is_unparted || features.has(Feature::OtherStyle));
            all.push((piece, features));
        }
        let beside = self.beside(at).filter(|_| !is_followed);
        let under = self.under(prompt);
        // In a row of heads each has its value under it.
        let heads = |other: usize| {
            let below = view.cells[other].below.map(|it| view.cells[it].frame);
            let is_level = |it: usize| {
                below.is_some_and(|own| own.rise_over(view.cells[it].frame).abs() < 0.7)
            };
            under.is_some_and(is_level)
                && view.cells[other].below != under
                && is_alike(label, &view.cells[other])
                && !view.cells[other].text.contains(char::is_numeric)
        };
        let is_head = rest.is_empty()
            && !prompt.is_marked(view)
            && beside.or(label.left).is_some_and(heads)
            && under.is_some_and(|it| !self.is_label(it) && is_value_of(label, &view.cells[it]))
            && beside.is_none_or(|it| !is_value_of(label, &view.cells[it]));
        // Whether a cell is in line with the label, and has a value where that has its own.
        let is_like_line = |other: usize| {
            let is_in_line = |a: CellBox, b: CellBox| {
                (a.left - b.left).abs().min((a.right - b.right).abs()) < a.height
            };
            let values =
                beside.zip(self.beside(other)).map(|(a, b)| (&view.cells[a], &view.cells[b]));
            is_in_line(label.frame, view.cells[other].frame)
                && !is_value_of(label, &view.cells[other])
                && values.is_some_and(|(a, b)| is_in_line(a.frame, b.frame))
        };
        if let Some(piece) = beside.and_then(|cell| self.up_to_label(view.whole(cell))) {
            let own = &view.cells[piece.cell];
            let features = (self.of_text(prompt, &piece).with(Feature::Beside, true))
                .with(Feature::Gap, view.gap(at, piece.cell).max(0.0).ln_1p())
                .with(Feature::Askew, own.frame.rise_over(label.frame).abs())
                .with(Feature::BesideHead, is_head)
                .with(
                    Feature::InValueColumn,
                    under.into_iter().chain(label.above).any(is_like_line),
                )
                .with(Feature::Answered, is_answered)
                .with(Feature::AnsweredPlainly, is_plain);
            let is_near = view.gap(at, piece.cell) < NEAR;
            is_plain |= !is_head
                && is_near
                && features.has(Feature::OtherStyle)
                && !features.has_any(&[Feature::LabelLike, Feature::Bracketed]);
            is_answered |= !is_head && !features.has_any(&[Feature::LabelLike, Feature::Bracketed]);
            all.push((piece, features));
        }
        if let Some(piece) = under.and_then(|cell| self.up_to_label(view.whole(cell))) {
            let (own, frame) = (&view.cells[piece.cell], view.frame(&prompt.pieces[0]));
            let is_other = |left: usize| {
                let cell = &view.cells[left];
                cell.text.ends_with(':') || (self.is_label(left) && cell.frame.left < frame.right)
            };
            let is_in_line = (own.frame.left - frame.left).abs() < frame.height;
            let has_value = self.beside(piece.cell).is_some_and(|it| !self.is_label(it));
            let features = (self.of_text(prompt, &piece).with(Feature::Below, true))
                .with(Feature::InLabelColumn, is_like_line(piece.cell))
                .with(Feature::AnsweredPlainly, is_plain)
                .with(Feature::Drop, (4.0 * (view.pitch(at, piece.cell) - 1.0)).max(0.0).ln_1p())
                .with(Feature::Askew, frame.offset(own.frame))
                .with(Feature::HeadsColumn, is_head)
                .with(Feature::OthersValue, own.left.is_some_and(is_other))
                .with(
                    Feature::NextLabel,
                    is_in_line && has_value && !is_head && is_alike(label, own),
                )
                .with(Feature::Answered, is_answered);
            all.push((piece, features));
        }
        let over = label.above.filter(|it| view.pitch(*it, at) < CLIMB && rest.is_empty());
        if let Some(piece) = over.and_then(|cell| self.up_to_label(view.whole(cell))) {
            let own = &view.cells[piece.cell];
            let is_closer =
                under.is_none_or(|it| view.pitch(piece.cell, at) * 1.2 < view.pitch(at, it));
            let is_small = label.frame.height < own.frame.height * (1.0 - OTHER_SIZE);
            let is_caption =
                own.caption == Some(at) || (is_closer && is_small && !prompt.is_marked(view));
            let features = (self.of_text(prompt, &piece).with(Feature::Above, true))
                .with(Feature::OverCaption, is_caption)
                .with(Feature::InLabelColumn, is_like_line(piece.cell))
                .with(
                    Feature::OthersValue,
                    own.left.is_some_and(|it| view.cells[it].text.ends_with(':')),
                )
                .with(Feature::AnsweredPlainly, is_plain)
                .with(Feature::Askew, label.frame.offset(own.frame))
                .with(Feature::Answered, is_answered && !is_caption);
            all.iter_mut()
                .filter(|_| own.caption == Some(at))
                .for_each(|(_, it)| it.set(Feature::Answered, true));
            all.push((piece, features));
        }
        all
    }

    /// What a text says of itself as a label's answer.
    fn of_text(&self, prompt: &Prompt, piece: &CellSlice) -> Features {
        let (view, text) = (self.view, self.view.text(piece));
        let (label, own) = (&view.cells[prompt.last().cell], &view.cells[piece.cell]);
        let is_apart = piece.cell != prompt.last().cell;
        let is_other = match is_apart {
            true => is_value_of(label, own),
            false => is_capitals(view.text(prompt.last())) != is_capitals(text),
        };
        Features::of(Feature::OtherStyle, is_other)
            .with(
                Feature::Bracketed,
                text.starts_with('(')
                    && (text.ends_with(')') || !text.contains(')'))
                    && text.contains(char::is_alphabetic),
            )
            .with(
                Feature::LabelLike,
                is_apart
                    && (own.is_label() && own.text.len() > 4 && !is_other
                        || is_numbered(label) && is_numbered(own)
                        || text.ends_with('?')),
            )
    }

    /// The part of a piece that comes before the next label, if there is any.
    pub(super) fn up_to_label(&self, CellSlice { cell, range }: CellSlice) -> Option<CellSlice> {
        let own = &self.view.cells[cell];
        let colon = own.label_ends().find(|colon| range.start <= *colon).map(|colon| {
            let before = &own.text[range.start..colon];
            // A cell that starts with a few words and a colon starts with a label.
            let is_label = range.start == 0
                && !before.contains(char::is_numeric)
                && before.split(' ').count() < 6;
            range.start + if is_label { 0 } else { label_start(before, own.vocabulary()) }
        });
        let ends = [colon, self.next_in(cell, range.start), Some(range.end)];
        let range = trimmed(&own.text, range.start..ends.into_iter().flatten().min()?);
        own.text[range.clone()]
            .contains(|c: char| c.is_alphanumeric() || "☒☐$€£".contains(c))
            .then_some(CellSlice { cell, range })
    }

    /// Whether a cell starts with a label.
    pub(super) fn is_label(&self, cell: usize) -> bool {
        self.up_to_label(self.view.whole(cell)).is_none()
    }

    /// The next cell of a line that says anything, and is no hint in brackets.
    pub(super) fn beside(&self, cell: usize) -> Option<usize> {
        let (cells, own) = (&self.view.cells, self.view.cells[cell].frame);
        let is_next = |at: &usize| {
            let (other, text) = (cells[*at].frame, &cells[*at].text);
            let is_hint = text.starts_with('(')
                && text.trim_end_matches(':').ends_with(')')
                && !text.contains(char::is_numeric);
            RISE.contains(&other.rise_over(own))
                && other.left > own.right - own.height
                && other.left > own.left
                && text.contains(char::is_alphanumeric)
                && !is_hint
                // One that is well over or under it belongs to any cell that is level with it.
                && (other.rise_over(own).abs() < 0.5 || cells[*at].left.is_none_or(|left| {
                    left == cell || cells[left].frame.right < own.left || other.rise_over(cells[left].frame).abs() > other.rise_over(own).abs()
                }))
        };
        let distance = |at: &usize| {
            cells[*at].frame.left + 4.0 * own.height * cells[*at].frame.rise_over(own).abs()
        };
        self.near(cell).filter(is_next).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The nearest cell under a label, or a little to the right of that.
    fn under(&self, prompt: &Prompt) -> Option<usize> {
        let (view, at) = (self.view, prompt.last().cell);
        let frame = view.frame(prompt.last());
        let is_under = |other: &usize| {
            let (own, text) = (view.cells[*other].frame, &view.cells[*other].text);
            (0.7..DROP).contains(&view.pitch(at, *other))
                && own.right > frame.left
                && own.left < frame.right + 2.0 * frame.height
                && text.contains(char::is_alphanumeric)
                && !(text.starts_with('(')
                    && text.ends_with(')')
                    && !text.contains(char::is_numeric))
        };
        // A heading's answer may be indented further, or stand a few lines down.
        let linked = view.cells[at].below.filter(|it| {
            view.cells[*it].above == Some(at) && self.near(at).any(|near| near == *it)
        });
        self.near(at).find(is_under).or(linked)
    }

    /// The other cells of its page that are near a cell in their order.
    pub(super) fn near(&self, cell: usize) -> impl Iterator<Item = usize> {
        let cells = &self.view.cells;
        (cell.saturating_sub(REACH)..cells.len().min(cell + REACH))
            .filter(move |at| *at != cell && cells[*at].page == cells[cell].page)
            // A number that is stamped up the margin answers nothing.
            .filter(move |at| cells[*at].words[0].1.turns == cells[cell].words[0].1.turns)
    }
}

impl CellBox {
    /// How many heights it stands over another.
    pub(super) fn rise_over(self, other: Self) -> f32 {
        (other.middle - self.middle) / self.height.max(other.height)
    }

    /// From 0 to 1, how far another is from starting, ending or being centred where it is.
    fn offset(self, other: Self) -> f32 {
        let (left, right) = (self.left - other.left, self.right - other.right);
        let least = left.abs().min(right.abs()).min((left + right).abs() / 2.0);
        (least / self.height / 6.0).min(1.0)
    }
}

/// Whether a cell looks more like a label's value than like another label.
fn is_value_of(label: &TextCell, cell: &TextCell) -> bool {
    !is_alike(label, cell) || cell.text.contains(char::is_numeric)
}

/// Whether two cells have one size and one case.
pub(crate) fn is_alike(a: &TextCell, b: &TextCell) -> bool {
    (a.frame.height / b.frame.height).ln().abs()
        < OTHER_SIZE * if a.is_scanned() { 2.0 } else { 0.8 }
        && is_capitals(&a.text) == is_capitals(&b.text)
}

/// As in `12. Date of birth`.
pub(super) fn is_numbered(cell: &TextCell) -> bool {
    regex::regex!(r"^[0-9]{1,2}[a-z]?[.)] ?\p{L}").is_match(&cell.text)
}

fn is_capitals(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}
