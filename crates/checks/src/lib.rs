//! Rules that an extraction should keep, such as `net + tax == total`.
//!
//! A rule is written in a subset of CEL, whose parser reads it. It is evaluated here, since CEL
//! has neither decimal amounts nor a way to pass over a null. A rule has no loops of its own, so
//! its cost is its length times the size of the value.
//!
//! ```
//! use medialens_checks::{Rule, Status};
//!
//! let rule = Rule::parse("sum(items.amount) == net")?;
//! let invoice = serde_json::json!({"items": [{"amount": 0.1}, {"amount": 0.2}], "net": 0.3});
//! assert_eq!(rule.status(&invoice), Status::Passed);
//! # Ok::<(), medialens_checks::Mistake>(())
//! ```

mod digits;
mod evaluate;
mod explain;
mod expression;
mod operand;
mod parse;
mod sentence;
mod types;

use std::{error, fmt};

use medialens_plugin_api::Violation;
use serde_json::Value;

pub use self::{
    digits::Scheme,
    expression::{Path, Step},
    sentence::Glossary,
    types::{FieldType, Type},
};
use self::{evaluate::Scope, expression::Expr, operand::Operand};

/// A parsed rule. It displays as it was written.
#[derive(Clone, Debug)]
pub struct Rule {
    text: String,
    expr: Expr,
}

/// What a rule says of a value. Of a list's rows, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// A null or missing value leaves it open.
    Skipped,
    /// It holds.
    Passed,
    /// It does not hold, or cannot be worked out from these values.
    Failed,
}

/// Why a rule failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The JSON pointers to the values that it read. Rows that keep the rule are left out.
    pub pointers: Vec<String>,
    /// The first few rows that break it, or the one way in which the whole value does.
    pub violations: Vec<Violation>,
    /// How many further rows do.
    pub more: usize,
}

/// What is wrong with a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The fault. It does not repeat the rule.
    pub message: String,
    /// What to write instead.
    pub hint: Option<String>,
}

impl Rule {
    /// Reads a rule, and refuses what would be wrong whatever its fields are.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let rule = Self { expr: parse::parse(text.trim())?, text: text.trim().into() };
        rule.check_types(&|_| Ok(FieldType::UNKNOWN))?;
        Ok(rule)
    }

    /// Refuses a rule that does not suit its fields, as `describe` knows them.
    pub fn check_types(
        &self,
        describe: &dyn Fn(&Path) -> Result<FieldType, Mistake>,
    ) -> Result<(), Mistake> {
        types::check(&self.expr, describe)
    }

    /// The fields that it names, each once.
    pub fn fields(&self) -> Vec<&Path> {
        self.expr.fields()
    }

    /// The same for a person, such as `the net, the tax and the total`.
    pub fn fields_in_words(&self, words: &dyn Glossary) -> String {
        sentence::fields(&self.expr, words)
    }

    /// Whether `value` keeps the rule. A rule that names the items of a list is for each of them.
    pub fn status(&self, value: &Value) -> Status {
        let mut status = Status::Skipped;
        Scope::new(value).for_each_row(&self.expr, &mut |_, outcome| {
            status = status.max(Status::of(&outcome));
        });
        status
    }

    /// Why `value` fails the rule, if it does.
    pub fn failure(&self, value: &Value) -> Option<Failure> {
        explain::failure(&self.expr, value)
    }

    /// The same for a person, such as `the net and the tax add up to 192.00, which is 0.20 less than
    /// the total`.
    pub fn failure_in_words(&self, value: &Value, words: &dyn Glossary) -> Option<String> {
        sentence::of(&self.expr, value, words)
    }
}

impl Status {
    fn of(outcome: &Result<Operand<'_>, String>) -> Self {
        match outcome {
            Ok(Operand::Null) => Self::Skipped,
            Ok(Operand::Truth(true)) => Self::Passed,
            _ => Self::Failed,
        }
    }
}

impl Mistake {
    /// A mistake without a hint.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), hint: None }
    }

    /// Says what to write instead.
    #[must_use]
    pub fn with_hint(self, hint: impl fmt::Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl error::Error for Mistake {}
