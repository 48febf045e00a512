//! One field of a form: what it asks for, and in what shape.

mod kind;
mod unit;

use serde_json::{Value, json};

pub use self::unit::Unit;
use crate::{
    kinds::Kind,
    shape::{Shape, resolve},
    target::FieldTarget,
    vocabulary::{Meaning, Vocabulary, bare, group, parties},
    wording::Wording,
};

/// Where a description stops saying what the field is, and starts to explain.
const ASIDES: [&str; 12] =
    [",", ";", "(", ". ", ":", " - ", " e.g", " such as ", " not ", " after ", " if ", " as "];

/// Where it stops saying what kind of value that is: `Pulse on the last day` is no day.
const CIRCUMSTANCES: [&str; 4] = [" on ", " at ", " for ", " during "];

/// One value that a form asks for.
pub struct Field {
    /// Its JSON pointer.
    pub pointer: String,
    /// What to call it in a question: its name, after its parent's, with its description.
    pub phrase: String,
    /// With the root's definitions.
    pub schema: Value,
    /// Whether it may be null or left out.
    pub may_be_absent: bool,
    pub(crate) kind: Kind,
    pub(crate) shape: Shape,
    pub(crate) target: FieldTarget,
    pub(crate) wording: Wording,
    /// Those of its own name, bare.
    pub(crate) letters: String,
    /// That of its schema.
    pub(crate) vocabulary: Vocabulary,
}

impl Field {
    pub(crate) fn new(
        path: &[&str],
        declared: &Value,
        root: &Value,
        may_be_absent: bool,
        vocabulary: &Vocabulary,
    ) -> Self {
        let (schema, _) = resolve(declared, root);
        let text = |keyword: &str| declared[keyword].as_str().or(schema[keyword].as_str());
        let description = text("description").map(|it| it.trim().trim_end_matches('.'));
        let words: Vec<String> = path.iter().map(|name| spaced(name)).collect();
        let (own, parents) = words.split_last().map_or(("", &[][..]), |(own, rest)| (own, rest));

        let meaning = |text: &str| Meaning::of(text, vocabulary);
        let (mut name, parents) = (meaning(own), meaning(&parents.join(" ")));
        // `customer.name` is the customer's name, but `summary.total` is just the total.
        if parents.has_any(parties()) || name.without(group("generic")).is_empty() {
            name = parents.without(&["description", "summary", "item"]).and(&name);
        }
        let gist = up_to(description.or(text("title")).unwrap_or_default(), &ASIDES);
        let (described, subject) = (meaning(gist), meaning(up_to(gist, &CIRCUMSTANCES)));
        let shape = Shape::new(schema, own, description.unwrap_or_default(), vocabulary);
        let kind = Kind::of(own, &name, &described, &subject, &shape);
        // `The number of the order` counts nothing.
        let described =
            if kind == Kind::Identifier { described.without(&["quantity"]) } else { described };

        let mut schema =
            if declared.is_object() { declared.clone() } else { json!({"type": "string"}) };
        for keyword in ["$defs", "definitions"].into_iter().filter(|it| root.get(it).is_some()) {
            schema[keyword] = root[keyword].clone();
        }
        let phrase = words.join(" ") + &description.map_or(String::new(), |it| format!(" ({it})"));
        Self {
            pointer: jsonptr::PointerBuf::from_tokens(path.iter().copied()).to_string(),
            wording: Wording::of(&phrase, vocabulary),
            letters: bare(&own.replace('#', "number")),
            vocabulary: vocabulary.clone(),
            phrase,
            schema,
            may_be_absent,
            target: FieldTarget::new(kind, name, described, parents),
            kind,
            shape,
        }
    }

    /// Whether its value is a list.
    pub fn is_list(&self) -> bool {
        self.items().is_some()
    }

    /// The schema of its items, if it is a list.
    pub(crate) fn items(&self) -> Option<&Value> {
        Some(&resolve(&self.schema, &self.schema).0["items"]).filter(|items| items.is_object())
    }

    /// Whether its value is one that a page prints, and not a list, a choice or a judgement.
    pub fn is_printed(&self) -> bool {
        !matches!(self.kind, Kind::Choice | Kind::Other)
    }

    /// Whether a picture without a word may show its value, as it does a colour or a count.
    pub fn may_be_seen(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::Choice | Kind::Other | Kind::Quantity)
    }
}

/// The words of `invoice_number`, `invoiceNumber` or `Invoice No.`, in lower case.
pub(crate) fn spaced(name: &str) -> String {
    let mut spaced = String::new();
    for (c, previous) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        spaced.extend((c.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.push(if c.is_alphanumeric() || c == '#' { c } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn up_to<'a>(description: &'a str, ends: &[&str]) -> &'a str {
    let end = ends.iter().filter_map(|end| description.find(end)).min();
    &description[..end.unwrap_or(description.len())]
}
