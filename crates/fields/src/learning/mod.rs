//! Learns where a layout prints each field from documents whose right values are known.
//!
//! ```text
//! a document and its values ─ teach ─▶ Layout, and a Lesson for each field
//! a later document ─ Layout::fit ─▶ Precedent ─ spot ─▶ Site ─ edges ─▶ Ballot ─ votes ─▶ Ranking
//! ```
//!
//! [`Layout`] and [`Lesson`] are the format of the lessons file, which must open for ever. They hold
//! the hashes of words, and no value but a name or a choice that is not printed as it is wanted.

mod ballot;
mod edges;
mod layout;
mod occurrences;
mod print;
mod spot;
mod teach;
mod votes;

use medialens_document::{
    Document,
    printed::{Conventions, Order, Settings},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::spot::Spot;
pub use self::{
    layout::{Fit, Layout},
    teach::teach,
};
pub(crate) use self::{
    print::{Key, Print, key},
    votes::Votes,
};
use crate::{TYPE_FIELD, document_type, extraction::main_part, lists::ListLesson, view::View};

/// What one document shows of one field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lesson {
    /// Where the value stood. If it stood in several places, only one of them may be the field's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    spots: Vec<Spot>,
    /// Where those stood that the scorer would have taken instead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rejected: Vec<Spot>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_absent: bool,
    /// The scorer had it right, by a sum, a tick or a form's field.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    was_right: bool,
    /// What the field is if the box at its spot is ticked.
    #[serde(skip_serializing_if = "Option::is_none")]
    ticked: Option<Value>,
    /// How the user writes what was printed at its spot.
    #[serde(skip_serializing_if = "Option::is_none")]
    spelling: Option<Replacement>,
    /// A value that was not printed. It holds only for the same issuer.
    #[serde(skip_serializing_if = "Option::is_none")]
    constant: Option<Replacement>,
    /// `dmy`, `mdy` or `ymd`. It holds only for the same issuer.
    #[serde(skip_serializing_if = "Option::is_none")]
    date_order: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) list: Option<ListLesson>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Replacement {
    /// That of what was read.
    of: Key,
    value: Value,
}

/// Who gave a value. Of two who disagree, the later one in this list counts for more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Teacher {
    /// A large model.
    Model,
    /// A labelled example. Examples have no order in time, so they outvote each other.
    Example,
    /// A person in a review, who overrules all that came before.
    Person,
}

/// A lesson from an earlier document of this one's layout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Precedent {
    /// The JSON pointer of its field.
    pub field: String,
    /// The name of that document.
    pub source: String,
    /// Who taught it.
    pub teacher: Teacher,
    /// How that document compares with this one.
    pub fit: Fit,
    /// What it shows.
    pub lesson: Lesson,
}

impl Precedent {
    /// The settings, with the order in which the issuer writes dates unless they name one. Here and
    /// elsewhere, of two precedents that disagree the first counts.
    pub fn settings(all: &[Self], settings: &Settings) -> Settings {
        let order = |it: &Self| it.lesson.date_order.as_ref()?.parse::<Order>().ok();
        let taught = || all.iter().filter(|it| it.fit.is_same_issuer).find_map(order);
        Settings { date_order: settings.date_order.or_else(taught), ..settings.clone() }
    }

    /// The type that the issuer's documents with this title have, and the precedent that says so.
    pub fn document_type<'a>(
        all: &'a [Self],
        document: &Document,
        settings: &Settings,
    ) -> Option<(&'a str, &'a Self)> {
        let is_about_type = |it: &&Self| it.field == TYPE_FIELD && it.fit.is_same_issuer;
        let mut all = all.iter().filter(is_about_type).peekable();
        all.peek()?;
        let document = main_part(document);
        let title =
            document_type::title_key(&View::new(&document, &Conventions::of(&document, settings)));
        all.find_map(|it| {
            Some((it.lesson.constant.as_ref().filter(|it| it.of == title)?.value.as_str()?, it))
        })
    }

    pub(crate) fn weight(&self) -> f32 {
        if self.teacher == Teacher::Model { 0.6 } else { 1.0 }
    }
}
