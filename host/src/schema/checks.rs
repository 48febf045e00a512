//! Rules that a valid value should also keep, such as `net + tax == total`.

use medialens_checks::{self as checks, Failure, FieldType, Path, Rule, Status, Step, Type};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    FieldKind, Mistake, Schema,
    shape::{Id, Kind, Shapes, Variant},
    shorten,
};
use crate::{
    error::{self, Result},
    text,
};

/// Where a schema lists its rules.
pub(super) const KEYWORD: &str = "x-checks";
const MAX_RULES: usize = 100;

/// What one of a schema's rules says of an extraction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// As it was written.
    pub rule: String,
    /// Whether it holds.
    pub status: CheckStatus,
    /// Whether it fails, and a person has said that the document is so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
}

impl Check {
    /// Whether it fails, and nobody has accepted that.
    pub fn is_open(&self) -> bool {
        self.status == CheckStatus::Failed && !self.accepted
    }
}

/// A rule that does not hold.
pub(crate) struct FailedCheck {
    pub rule: String,
    /// It has at least one pointer.
    pub failure: Failure,
    /// For a person.
    pub sentence: String,
}

/// Whether a rule holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckStatus {
    /// It does.
    Passed,
    /// It does not: a value is wrong, or the document is.
    Failed,
    /// A value that it needs is null or absent.
    Skipped,
}

impl Schema {
    /// Adds a rule that extractions are checked by, as `x-checks` in the schema does.
    ///
    /// ```
    /// let schema: medialens::Schema = "net float, tax float, total float".parse()?;
    /// assert!(schema.clone().check("net + tax == total").is_ok());
    /// assert!(schema.check("net + vat == total").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(mut self, rule: &str) -> Result<Self> {
        let parsed = Rule::parse(rule).and_then(|rule| {
            rule.check_types(&|path| describe(self.shapes(), path)).map(|()| rule)
        });
        let rule = parsed.map_err(|checks::Mistake { message, hint }| {
            let rule = shorten(rule.trim(), 120);
            let error = error::config(text::printable(&format!("check `{rule}`: {message}")));
            error::hinting(hint.as_deref().map(text::printable), error)
        })?;
        if !self.rules().contains(&rule.to_string()) {
            self.rules.push(rule);
        }
        if self.rules.len() > MAX_RULES {
            return Err(too_many_rules());
        }
        Ok(self)
    }

    /// Its rules, as they were written.
    pub(crate) fn rules(&self) -> Vec<String> {
        self.rules.iter().map(Rule::to_string).collect()
    }

    /// What each rule says of `data`, and why if it failed.
    pub(crate) fn run_checks(&self, data: &Value) -> Vec<(Check, Option<Failure>)> {
        let run = |rule: &Rule| {
            let (status, failure) = match rule.status(data) {
                Status::Passed => (CheckStatus::Passed, None),
                Status::Skipped => (CheckStatus::Skipped, None),
                Status::Failed => (CheckStatus::Failed, rule.failure(data)),
            };
            (Check { rule: rule.to_string(), status, accepted: false }, failure)
        };
        self.rules.iter().map(run).collect()
    }

    /// The fields that one of its rules reads, in words.
    pub(crate) fn checked_by(&self, rule: &str) -> Option<String> {
        Some(self.rule(rule)?.fields_in_words(self))
    }

    /// The failure of a rule that an emptied value leaves open, if `data` has any of its others.
    pub(crate) fn unsettled_check(&self, rule: &str, data: &Value) -> Option<FailedCheck> {
        let parsed = self.rule(rule)?;
        let mut pointers = Vec::from_iter(parsed.fields().iter().map(|it| self.pointer_to(it)));
        pointers.retain(|at| data.pointer(at).is_some_and(|it| !it.is_null()));
        let sentence = text::sentence(&text::printable(&format!(
            "the check of {} failed and an empty value does not settle that, so compare them with the page",
            parsed.fields_in_words(self)
        )));
        let failure = Failure { pointers, violations: Vec::new(), more: 0 };
        (!failure.pointers.is_empty()).then(|| FailedCheck { rule: rule.into(), failure, sentence })
    }

    fn rule(&self, text: &str) -> Option<&Rule> {
        self.rules.iter().find(|it| it.to_string() == text)
    }

    /// What each rule says of `data`, with a sentence if it failed.
    pub(crate) fn explain_checks(&self, data: &Value) -> Vec<(Check, Option<FailedCheck>)> {
        let explain = |rule: &Rule, mut failure: Failure| {
            // It has read only nulls.
            if failure.pointers.is_empty() {
                let first = rule.fields().first().map(|field| self.pointer_to(field));
                failure.pointers.push(first.unwrap_or_else(|| self.anchor()));
            }
            let sentence = text::sentence(&text::printable(&rule.failure_in_words(data, self)?));
            Some(FailedCheck { rule: rule.to_string(), failure, sentence })
        };
        let all = self.rules.iter().zip(self.run_checks(data));
        all.map(|(rule, (check, failure))| (check, failure.and_then(|it| explain(rule, it))))
            .collect()
    }

    /// Adds the rules that stood under [`KEYWORD`].
    pub(super) fn with_listed_checks(self, listed: Option<Value>) -> Result<Self, Mistake> {
        let Some(listed) = listed else { return Ok(self) };
        let rules: Vec<String> = serde_json::from_value(listed).map_err(|_| {
            let error = error::config("it must be a list of rules");
            Mistake::at(format!("/{KEYWORD}"), error.with_hint(r#"write ["net + tax == total"]"#))
        })?;
        if rules.len() > MAX_RULES {
            return Err(too_many_rules().into());
        }
        rules.iter().enumerate().try_fold(self, |schema, (index, rule)| {
            schema.check(rule).map_err(|error| Mistake::at(format!("/{KEYWORD}/{index}"), error))
        })
    }
}

fn too_many_rules() -> error::Error {
    error::config(format_args!("there are more than {MAX_RULES} checks"))
}

/// What the schema has at `path`, in any of its alternatives.
fn describe(shapes: &Shapes, path: &Path) -> Result<FieldType, checks::Mistake> {
    /// A list may be its own item.
    const MAX_LISTS: usize = 16;
    let variants = |mut ids: Vec<Id>| -> Vec<&Variant> {
        ids.sort_unstable();
        ids.dedup();
        shapes.non_null_variants(&ids).collect()
    };
    let (mut here, mut lists, mut taken) = (variants(vec![shapes.root]), Vec::new(), 0);
    loop {
        let (so_far, step) = (Path(path.0[..taken].to_vec()), path.0.get(taken));
        if here.iter().any(|it| matches!(it.kind, Kind::Any)) || lists.len() > MAX_LISTS {
            return Ok(FieldType::UNKNOWN);
        }
        let items: Vec<Id> = here.iter().filter_map(|it| it.item(0)).collect();
        let inner: Vec<Id> = match step {
            None | Some(Step::Key(_)) if !items.is_empty() => {
                lists.push(so_far);
                here = variants(items);
                continue;
            }
            None => return Ok(FieldType { holds: common_type(&here), lists: Some(lists) }),
            Some(Step::Key(key)) => here.iter().filter_map(|it| it.member(key)).collect(),
            Some(Step::Index(index)) => here.iter().filter_map(|it| it.item(*index)).collect(),
        };
        taken += 1;
        if inner.is_empty() {
            return Err(no_such_field(shapes, Path(path.0[..taken].to_vec()), &here));
        }
        here = variants(inner);
    }
}

fn no_such_field(shapes: &Shapes, path: Path, around: &[&Variant]) -> checks::Mistake {
    let mistake = checks::Mistake::new(format_args!("the schema has no field `{path}`"));
    let properties = || around.iter().flat_map(|variant| variant.properties());
    let Some(Step::Key(key)) = path.0.last().filter(|_| properties().next().is_some()) else {
        return mistake;
    };
    let has_it = |id: Id| shapes[id].variants.iter().any(|it| it.property(key).is_some());
    let holder = properties().find(|property| {
        let mut items = shapes[property.shape].variants.iter().filter_map(|it| it.item(0));
        has_it(property.shape) || items.any(has_it)
    });
    mistake.with_hint(match holder {
        Some(holder) => format!("did you mean `{}.{key}`?", holder.name),
        None => text::suggest(key, properties().map(|property| property.name.as_str())),
    })
}

fn common_type(variants: &[&Variant]) -> Type {
    let types = variants.iter().map(|variant| match FieldKind::of(variant) {
        FieldKind::Boolean => Type::Truth,
        FieldKind::Integer | FieldKind::Number => Type::Number,
        FieldKind::Date | FieldKind::DateTime => Type::Date,
        FieldKind::Text => Type::Text,
        FieldKind::Object => Type::Object,
        FieldKind::Any | FieldKind::List => Type::Any,
    });
    types.reduce(|a, b| if a == b { a } else { Type::Any }).unwrap_or(Type::Any)
}
