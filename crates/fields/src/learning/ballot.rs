//! What one precedent says of this document: the values at its spots, and those that it rules out.

use serde_json::Value;

use super::{
    Precedent, Teacher,
    edges::Span,
    occurrences::{self, has_pattern},
    print::{Extent, Print, key},
    spot::{Site, Spot},
    teach::own_key,
};
use crate::{
    Answer, Field, are_equal,
    candidate::{Candidate, are_same},
    kinds::Kind,
    mentions::Mention,
    scoring::{Features, Group},
    view::CellSlice,
};

/// What a vote keeps if its value does not end as the taught one did.
const UNBOUNDED: f32 = 0.7;
/// That of the scorer's own vote, where it has been right.
const OWN: f32 = 0.6;
/// That of a vote for a null, since its site is empty.
const EMPTY: f32 = 0.5;
/// From this strength, a vote overrules others.
pub(super) const DECISIVE: f32 = 0.6;

/// What one precedent says.
pub(super) struct Ballot<'a> {
    pub precedent: &'a Precedent,
    pub weight: f32,
    /// Any of these may be right.
    pub choices: Vec<Choice>,
    /// The words that are not the value.
    pub rejected: Vec<Choice>,
}

pub(super) struct Choice {
    /// Its value is null if the field is to be.
    pub candidate: Candidate,
    pub strength: f32,
}

impl Ballot<'_> {
    pub fn strength(&self) -> f32 {
        self.choices.iter().map(|it| it.strength).fold(0.0, f32::max)
    }

    pub fn strength_for(&self, value: &Value) -> f32 {
        let own = self.choices.iter().filter(|it| are_equal(&it.candidate.value, value));
        own.map(|it| it.strength).fold(0.0, f32::max)
    }

    pub fn is_for_null(&self) -> bool {
        self.choices.iter().all(|it| it.candidate.value.is_null())
    }

    /// Whether it has the last word against a precedent that comes after it.
    pub fn overrules(&self, other: &Precedent) -> bool {
        let own = self.precedent.teacher;
        own == Teacher::Person || own > other.teacher
    }

    /// Whether another can be right if this one is.
    pub fn allows(&self, other: &Self) -> bool {
        let is_rejected = |own: &Choice| {
            let is_it = |it: &Choice| {
                it.strength >= DECISIVE && it.candidate.shares_words_with(&own.candidate)
            };
            self.rejected.iter().any(is_it) && self.strength_for(&own.candidate.value) == 0.0
        };
        let is_open = self.is_for_null() || self.strength() < DECISIVE;
        let may_be = |own: &Choice| {
            !is_rejected(own) && (is_open || self.strength_for(&own.candidate.value) > 0.0)
        };
        other.choices.is_empty() || other.choices.iter().any(may_be)
    }
}

/// Reads one field's values at the spots of lessons.
pub(super) struct Reader<'a> {
    pub field: &'a Field,
    pub print: &'a Print<'a>,
    pub mentions: &'a [Mention],
}

impl Reader<'_> {
    pub fn ballot<'a>(&self, precedent: &'a Precedent, own: &Answer, weight: f32) -> Ballot<'a> {
        let Precedent { lesson, fit, .. } = precedent;
        let read = |spots: &[Spot]| {
            let sites = spots.iter().flat_map(|spot| {
                spot.sites(self.print, *fit).into_iter().map(move |it| (spot, it))
            });
            Vec::from_iter(sites.filter_map(|(spot, site)| self.choice(precedent, spot, &site)))
        };
        let (mut choices, rejected) = (read(&lesson.spots), read(&lesson.rejected));
        // An empty site says little if the value stands at another.
        if choices.iter().any(|it| !it.candidate.value.is_null()) {
            choices.retain(|it| !it.candidate.value.is_null());
        }
        // The scorer has been right on this layout, and may know better than a place that has moved.
        let is_chosen = |value: &Value| {
            let conventions = self.print.view.conventions;
            choices
                .iter()
                .any(|it| are_same(&it.candidate.value, value, self.field.kind, conventions))
        };
        let may_dispute = !choices.is_empty() && lesson.was_right && own.weakness.is_none();
        let value = own.value.clone().filter(|it| may_dispute && !is_chosen(it));
        choices
            .extend(value.map(|it| Choice::new(it, &[], OWN * own.likelihood.unwrap_or_default())));
        let is_senders = matches!(own.group, Group::Issuer | Group::Merchant);
        let constant = lesson.constant.as_ref().filter(|it| {
            fit.is_same_issuer
                && (is_senders || it.of == own_key(own.value.as_ref()))
                && self.field.shape.allows(&it.value)
        });
        choices.extend(constant.map(|it| Choice::derived(it.value.clone(), &[], 1.0)));
        choices.extend(lesson.is_absent.then(|| Choice::new(Value::Null, &[], DECISIVE)));
        // What was wrong for one sender may be another's name.
        let is_about_sender = lesson.constant.is_some() && !fit.is_same_issuer;
        Ballot {
            precedent,
            weight,
            choices,
            rejected: if is_about_sender { Vec::new() } else { rejected },
        }
    }

    /// Its value is null if the site is empty. `None` if the words there are no value.
    fn choice(
        &self,
        Precedent { lesson, .. }: &Precedent,
        spot: &Spot,
        site: &Site,
    ) -> Option<Choice> {
        if let Some(value) = &lesson.ticked {
            return self.tick(value, site);
        }
        let Self { field, print, .. } = self;
        let near = self
            .mentions
            .iter()
            .filter_map(|it| Some((site.distance(print.extent(&it.pieces[0]))?, it)));
        let mention = near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, it)| it);
        let span = spot.edges.span(print, site, !has_pattern(field));
        let was_mention = has_pattern(field) && (spot.is_mention || field.shape.is_numeric());
        let takes_mention = |mention: &&Mention| match &span {
            Some(Span { pieces, is_bounded: false }) => was_mention || pieces.len() == 1,
            // A box for one number may hold several.
            Some(Span { pieces, .. })
                if field.kind == Kind::Identifier && !field.shape.is_numeric() =>
            {
                let rest = print.view.text(&pieces[0]).strip_prefix(&mention.text);
                was_mention && !rest.is_some_and(|it| it.starts_with(", "))
            }
            _ => was_mention,
        };
        let (pieces, text, value, share) = match (mention.filter(takes_mention), span) {
            (Some(it), _) => {
                (it.pieces.clone(), it.text.clone(), occurrences::read(field, it, print)?, 1.0)
            }
            (None, Some(Span { pieces, is_bounded })) => {
                let text = text_of(&pieces, spot.edges.joint.as_deref(), print);
                let value = field.shape.read(&text, field.kind, print.view.conventions);
                // Another form of the layout may have a label there.
                let is_label = field.kind != Kind::Choice
                    && !spot.is_like_label
                    && print.view.cells[pieces[0].cell].is_label();
                let value = value
                    .filter(|_| !is_label && (!was_mention || text.contains(char::is_numeric)))?;
                (pieces, text, value, if is_bounded && !was_mention { 1.0 } else { UNBOUNDED })
            }
            (None, None) => return Some(Choice::new(Value::Null, &[], EMPTY * site.strength)),
        };
        let printed = key(&text);
        let spelling =
            lesson.spelling.as_ref().filter(|it| it.of == printed && field.shape.allows(&it.value));
        spot.only.is_none_or(|it| it == printed).then(|| match spelling {
            Some(it) => Choice::derived(it.value.clone(), &pieces, site.strength),
            None => Choice::new(value, &pieces, share * site.strength),
        })
    }

    /// `value` is the field's if the box at the site is ticked. OCR may have missed a box.
    fn tick(&self, value: &Value, site: &Site) -> Option<Choice> {
        let is_at_site = |at: Extent| at.is_level_with(site.at) && at.gap(site.at) < 1.0;
        let (slice, _, is_ticked) =
            occurrences::marks(self.print).find(|it| is_at_site(self.print.extent(&it.0)))?;
        let value = if is_ticked { value.clone() } else { value.as_bool().map(|_| false)?.into() };
        Some(Choice::new(value, &[slice], site.strength))
    }
}

impl Choice {
    fn new(value: Value, pieces: &[CellSlice], strength: f32) -> Self {
        Self { candidate: Candidate::new(value, pieces, Features::default()), strength }
    }

    fn derived(value: Value, pieces: &[CellSlice], strength: f32) -> Self {
        let candidate =
            Candidate { is_derived: true, ..Candidate::new(value, pieces, Features::default()) };
        Self { candidate, strength }
    }
}

/// With `joint` between lines that do not end in it already.
pub(super) fn text_of(pieces: &[CellSlice], joint: Option<&str>, print: &Print) -> String {
    let mut text = String::new();
    for (at, piece) in pieces.iter().enumerate() {
        if let Some(before) = at.checked_sub(1).map(|it| print.extent(&pieces[it])) {
            let joint = joint
                .filter(|_| !before.is_level_with(print.extent(piece)) && !text.ends_with(','));
            text += joint.unwrap_or(" ");
        }
        text += print.view.text(piece);
    }
    text
}
