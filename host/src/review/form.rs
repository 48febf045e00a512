//! One record, as the page shows it. Values are text there, so no number passes through JavaScript.

use std::collections::{HashMap, HashSet};

use medialens_fields::Unit;
use medialens_plugin_api::{Doubt, PageSpan};
use regex::regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Refusal, Review,
    edit::{Offer, Operation},
    item::Item,
    merge::Fate,
    notice::{self, Notice},
};
use crate::{
    doubt,
    evidence::Evidence,
    fetch::Input,
    pointer,
    record::Record,
    schema::{FieldKind, Schema},
    text,
};

/// How many levels of a missing object are offered for filling in. It may hold one like itself.
const MISSING_LEVELS: usize = 2;
/// Any further choices can only be typed.
const MAX_CHOICES: usize = 24;

/// Who asks for a form, and where they were in an older one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Focus {
    pub(super) tab: String,
    pub(super) field: Option<String>,
    pub(super) revision: Option<u64>,
}

/// A record, field by field.
#[derive(Serialize)]
pub struct RecordForm {
    id: usize,
    name: String,
    revision: u64,
    /// Where the field that had the focus is now.
    focus: Option<String>,
    /// The inputs that it is about.
    sources: Vec<String>,
    /// The index of the one to show first.
    main: usize,
    /// Its own pages of that one, unless it has them all.
    pages: Vec<u32>,
    notices: Vec<Notice>,
    can_undo: bool,
    can_redo: bool,
    can_split: bool,
    can_join: bool,
    can_exclude: bool,
    /// None if there is nothing to fill in.
    root: Option<Node>,
}

#[derive(Serialize)]
struct Node {
    pointer: String,
    title: String,
    description: String,
    kind: FieldKind,
    /// The value, or for a list how long it is.
    text: String,
    /// Why to look at it. What is about the whole record is a notice.
    reasons: Vec<String>,
    /// Whether the schema does not allow it.
    is_faulty: bool,
    /// Whether it is there to be filled in, and has no value that could be overlooked.
    is_blank: bool,
    is_decided: bool,
    /// The lowest is looked at first.
    confidence: f64,
    /// What it could be instead.
    offers: Vec<Offer>,
    choices: Vec<Offer>,
    /// Where it is printed, or where the value was that a person has changed.
    evidence: Option<Evidence>,
    /// Whether a person has changed it, so that its own place has to be looked for.
    is_changed: bool,
    /// An object's fields or a list's rows. A value that is typed as a whole has none.
    children: Option<Vec<Node>>,
}

impl RecordForm {
    pub(super) fn of(
        review: &Review,
        id: usize,
        Focus { tab, field, revision }: &Focus,
    ) -> Result<Self, Refusal> {
        let (item, schema) = (review.item(id)?, review.schema());
        let replayed = review.replay(item, None);
        let draft = &replayed.draft;
        let faults = schema.mismatches(draft.value("")).into_iter().collect();
        let builder = NodeBuilder { item, draft, schema, faults };
        let is_open = draft.digest.0.is_some() && !draft.excluded;
        let has_fields = is_open && !(draft.is_other_document() && draft.corrected.is_empty());
        let sources = Vec::from_iter(item.inputs.iter().map(Input::source));
        let fate = field.as_ref().map(|at| item.log.fate(at, revision.unwrap_or(item.revision)));
        Ok(Self {
            id,
            name: draft.name(),
            revision: item.revision,
            focus: fate.and_then(|fate| match fate {
                Fate::Same(at) | Fate::Changed(at) => Some(at),
                Fate::Gone => None,
            }),
            main: main_source(draft, &sources),
            sources,
            pages: draft.pages(),
            notices: notice::all(review, item, &replayed),
            can_undo: review.undoable(id, tab).is_some(),
            can_redo: review.can_redo(id, tab),
            can_split: is_open && item.can_split(),
            can_join: item.can_join(),
            can_exclude: !draft.excluded,
            root: has_fields.then(|| builder.node(String::new(), None, 0)),
        })
    }
}

/// A mail is about what it carries, unless its values say otherwise.
fn main_source(record: &Record, sources: &[String]) -> usize {
    let attachment = record.part.as_ref().map(|it| it.attachment.as_ref());
    match attachment {
        Some(Some(name)) => sources.iter().position(|it| it.ends_with(name)).unwrap_or(0),
        None if record.error.is_some() && record.sources.is_empty() => {
            usize::from(sources.len() > 1)
        }
        _ => 0,
    }
}

/// The doubts that deciding a value settles.
pub fn own_doubts(evidence: &Evidence) -> impl Iterator<Item = &Doubt> {
    evidence.doubts.iter().filter(|it| !doubt::is_about_record(it))
}

struct NodeBuilder<'a> {
    item: &'a Item,
    draft: &'a Record,
    schema: &'a Schema,
    faults: HashMap<String, String>,
}

impl NodeBuilder<'_> {
    /// `inherited` has the doubts about an object around it, and `missing` how many of those are null.
    fn node(&self, at: String, inherited: Option<&Evidence>, missing: usize) -> Node {
        let (value, field) = (self.draft.value(&at), self.schema.field(&at).unwrap_or_default());
        let own = self.draft.evidence_of(&at);
        let doubted = own.filter(|it| own_doubts(it).next().is_some());
        let kind = match (value, field.kind) {
            (Value::Array(_), _) => FieldKind::List,
            (Value::Null, kind) => kind,
            (Value::Object(_), _) => FieldKind::Object,
            (_, FieldKind::List | FieldKind::Object) => FieldKind::Any,
            (_, kind) => kind,
        };
        let children = match kind {
            FieldKind::List => Some(self.rows(&at, value)),
            FieldKind::Object if missing < MISSING_LEVELS => {
                let (missing, mut doubted) =
                    (missing + usize::from(value.is_null()), doubted.or(inherited));
                // Deciding any of its fields settles an object, so the first stands for it.
                let member =
                    |name: String| self.node(pointer::child(&at, name), doubted.take(), missing);
                let members = Vec::from_iter(names(field.properties, value).map(member));
                Some(members).filter(|members| !members.is_empty())
            }
            _ => None,
        };
        let is_group = children.is_some() && kind == FieldKind::Object;
        let doubts =
            Vec::from_iter([inherited, doubted].into_iter().flatten().filter(|_| !is_group));
        let fault = self.faults.get(&at).map(|why| self.schema.fault(&at, value, why));
        let reasons = doubts.iter().flat_map(|it| {
            doubt::sentences(
                own_doubts(it),
                it.runner_up.as_ref(),
                self.schema.unit(&at) == Some(Unit::Money),
            )
        });
        let is_decided = self.draft.corrected.contains(&at);
        let is_changed = is_decided && !value.is_null() && own.is_none_or(|it| it.page.is_none());
        Node {
            title: self.schema.title(&at),
            description: regex!(r"\bnull\b").replace_all(&field.description, "empty").into(),
            kind,
            text: if is_group { String::new() } else { self.schema.shown(&at, value) },
            is_faulty: fault.is_some(),
            reasons: fault.map_or_else(|| reasons.collect(), |it| vec![text::sentence(&it)]),
            is_blank: doubts
                .iter()
                .flat_map(|it| &it.doubts)
                .any(|it| matches!(it, Doubt::NewRow | Doubt::Unanswered)),
            is_decided,
            confidence: doubts
                .iter()
                .map(|it| rank(it))
                .reduce(f64::min)
                .or(own.map(rank))
                .unwrap_or(1.0),
            offers: doubts
                .iter()
                .flat_map(|it| self.offers(&at, it, Some(*it) == doubted))
                .collect(),
            choices: self.choices(&at, kind, field.choices),
            evidence: is_changed.then(|| self.former(&at)).flatten().or(own).cloned(),
            is_changed,
            children,
            pointer: at,
        }
    }

    fn rows(&self, at: &str, list: &Value) -> Vec<Node> {
        let row = |index| self.node(pointer::child(at, index), None, 0);
        (0..list.as_array().map_or(0, Vec::len)).map(row).collect()
    }

    /// The evidence of the answer's value, unless rows have moved.
    fn former(&self, at: &str) -> Option<&Evidence> {
        let length = |record: &Record, at| record.value(at).as_array().map(Vec::len);
        let is_unmoved = pointer::ancestors(at)
            .all(|it| length(self.draft, it) == length(&self.item.answer, it));
        self.item.answer.evidence_of(at).filter(|_| is_unmoved)
    }

    /// `is_own` unless the evidence is that of an object around the value.
    fn offers(&self, at: &str, evidence: &Evidence, is_own: bool) -> Vec<Offer> {
        let mut values = Vec::from_iter(evidence.runner_up.clone());
        for doubt in &evidence.doubts {
            values.extend(match doubt {
                Doubt::DateOrder { other, .. } => Some(other.as_str().into()),
                Doubt::OtherCurrency { currency } => Some(currency.as_str().into()),
                Doubt::CodeDisagrees { stated, .. } => Some(Value::clone(stated)),
                _ => None,
            });
        }
        let mut seen = HashSet::new();
        values.retain(|it| is_own && it != self.draft.value(at) && seen.insert(it.clone()));
        let take = |value: &Value| match value {
            Value::Null => Offer::of_value("Make it empty".into(), value),
            Value::Array(_) => Offer::new(
                format!("Take the other {}", self.schema.shown(at, value)),
                Operation::RunnerUp,
            ),
            _ => Offer::of_value(format!("Take {}", self.schema.shown(at, value)), value),
        };
        let splits = evidence.doubts.iter().filter_map(|doubt| match doubt {
            Doubt::MayBeSeveral { place } if self.item.can_split() => self.split(place),
            _ => None,
        });
        splits.chain(values.iter().map(take)).collect()
    }

    fn split(&self, PageSpan { source, pages }: &PageSpan) -> Option<Offer> {
        let mut sources = self.item.inputs.iter().map(Input::source);
        let source = sources.find(|own| source.as_ref().is_none_or(|name| own.ends_with(name)))?;
        let [page, _] = (*pages)?;
        Some(Offer::new(format!("Split at page {page}"), Operation::Split { source, page }))
    }

    fn choices(&self, at: &str, kind: FieldKind, listed: Vec<Value>) -> Vec<Offer> {
        let all = if kind == FieldKind::Boolean { vec![true.into(), false.into()] } else { listed };
        let named = all.iter().filter(|it| !it.is_null()).take(MAX_CHOICES);
        named.map(|it| Offer::of_value(self.schema.shown(at, it), it)).collect()
    }
}

/// Its confidence, but where a document starts and what it is are settled before its values.
pub fn rank(evidence: &Evidence) -> f64 {
    let comes_first =
        |it: &Doubt| matches!(it, Doubt::MayBeSeveral { .. } | Doubt::DocumentType { .. });
    if evidence.doubts.iter().any(comes_first) { 0.0 } else { evidence.confidence }
}

/// The schema's properties, and then any others that the object has.
fn names(properties: Vec<String>, object: &Value) -> impl Iterator<Item = String> {
    let known: HashSet<String> = properties.iter().cloned().collect();
    let own = object.as_object().into_iter().flat_map(|members| members.keys().cloned());
    properties.into_iter().chain(own.filter(move |name| !known.contains(name)))
}
