//! Why a person should look at a value.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A reason to look at a value: a code with its facts. The host puts it into words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line names its facts")]
pub enum Doubt {
    /// It does not occur in the input's text.
    NotFound,
    /// Another value fits nearly as well.
    NearTie,
    /// Only its place speaks for it, or a label that does not quite fit.
    Unlabelled,
    /// OCR is unsure of it, or of this `word` of it.
    Illegible {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        word: Option<String>,
    },
    /// There is no value, though one nearly fitted.
    NothingFits,
    /// There is no value, though one of its kind is printed that nothing explains.
    Unclaimed,
    /// There is no value, and the input has no words.
    NoText,
    /// Its confidence is under the least that passes, for no one reason.
    LowConfidence,
    /// A model gave it, and the document's layout gives another.
    LayoutDisagrees,
    /// It is from a mail and the other values from its attachments, or the reverse.
    Elsewhere,

    /// It may have the other sign, by what is printed around it.
    MinusSign,
    /// It may be of another size, as `1.190` and `2.5M` may.
    DecimalMark,
    /// It may be only a part of this `number`, which has spaces or a word such as `million`.
    PartOfNumber { number: String },
    /// The date could also be the `other`. `has_order` if the job says how dates are written.
    DateOrder { other: String, has_order: bool },
    /// It has a time zone, and the document prints none.
    ZoneAssumed,
    /// Its sign is that of several currencies.
    SharedSign,
    /// Its sign is also that of this `currency`, which the document names.
    OtherCurrency { currency: String },

    /// The model that was wanted could not be had.
    NoModel,
    /// No label names it, so only a larger model could tell it.
    NeedsModel,
    /// The provider does not follow prompts, and one was given.
    PromptIgnored,
    /// A small model wrote it.
    ModelsWords,
    /// A small model wrote this list, and was stopped before its end.
    CutShort,
    /// The model's time was used up on other fields.
    Unasked,

    /// Its column has no head that names the field.
    GuessedColumn,
    /// A field of its items has no column, and a column has no field.
    NoColumn,
    /// Its cell, or what stands at its label, is nothing that the schema allows.
    Unreadable,
    /// Its year is the document's, and is not printed in its cell.
    YearImplied,
    /// It is not printed, but the schema demands one.
    StandIn,
    /// Its row's quantity and price do not make its amount.
    Unmultiplied,
    /// The amounts of this list make none of the sums under it.
    Unsummed,
    /// This `line`, from 1, of the page with this index may be a row that was not taken.
    PassedOver { page_index: usize, line: u32 },
    /// The row on this `line` is left out, since the schema demands a `field` that it lacks.
    RowLacks { page_index: usize, line: u32, field: String },
    /// Its row may be a sum or a heading.
    MayBeNoRow,
    /// Another table may hold this list, or a part of it.
    OtherTable,
    /// The field states a condition, and the rows were not chosen by it.
    Unfiltered,
    /// This list is empty, since nothing fits its items.
    NoRows,

    /// One `place` of a long input gives this `value`, and another a `rival`.
    PiecesDisagree {
        place: Box<PageSpan>,
        value: Box<Value>,
        rival_place: Box<PageSpan>,
        rival: Box<Value>,
    },
    /// This row, from that `place`, repeats the last one of the piece before.
    RepeatedRow { place: PageSpan },

    /// The `rule` that reads it failed, in these rows and in `more` that are not listed. The
    /// `message` says how, by the titles of the schema's fields.
    CheckFailed {
        rule: String,
        violations: Vec<Violation>,
        more: usize,
        #[serde(default)]
        message: String,
    },
    /// Another value fitted better, but failed a check.
    ByRule,
    /// The model changed it after a check failed, and it could not be looked up.
    ChangedForCheck,
    /// Its check passed only after the model left values out.
    LeftOutForCheck,

    /// An e-invoice's XML gives it, but its printed page does not.
    NotPrinted,
    /// It is the total of an e-invoice of this `kind`, which is not booked as a plain one is.
    InvoiceType { kind: String },
    /// It is the total of an e-invoice, of which only this `amount` is to be paid.
    AmountDue { amount: Value },

    /// A code of this `format` on the page says `stated`, and the print does not.
    CodeDisagrees { format: String, stated: Box<Value> },
    /// The document's type is unsure. It may be this `other` one.
    DocumentType {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        other: Option<String>,
    },
    /// Another document may start at this `place`, and is read as a part of this one.
    MayBeSeveral { place: PageSpan },
    /// An `earlier` record of the batch is of the same document.
    Duplicate { earlier: String },

    /// It is not printed, and a person gave it for the earlier document with this `source`.
    Remembered { source: String },
    /// Another `provider` gave the runner-up.
    ProvidersDisagree { provider: String },

    /// A person has added its row, and not filled it in.
    NewRow,
    /// A row that a person has added to this list is held back, since it is not valid yet.
    UnfinishedRow,
    /// A person decided it before the document was split or joined, and its pages now give another.
    PagesChanged,
    /// The extraction failed, and nobody has filled it in.
    Unanswered,
    /// These are the rows that a person reviewed, and this run has read others.
    RowsChanged,
    /// A person's correction of it is not applied, for this `cause`.
    CorrectionNotApplied { cause: String },

    /// A provider's own reason, as a `message`.
    Other { message: String },
    /// A code from a later version.
    #[serde(other)]
    Unknown,
}

/// The pages on which something lies, as far as they are known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct PageSpan {
    /// The input, if there are several.
    pub source: Option<String>,
    /// The first page and the last.
    pub pages: Option<[u32; 2]>,
}

/// One way in which a rule does not hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Violation {
    /// For a rule about the items of lists, the index in each, from the outermost.
    pub row: Vec<usize>,
    /// The parts of the rule that decide it, each with its value.
    pub terms: Vec<(String, Value)>,
    /// Why the rule could not be worked out, if it could not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}
