//! The one place where a doubt or a failed check is put into words.

use medialens_plugin_api::{Doubt, PageSpan, Violation};
use serde_json::Value;

use crate::text::{printable, shorten};

const MAX_SENTENCE_CHARACTERS: usize = 400;
const MAX_VALUE_CHARACTERS: usize = 60;

/// All that a person is told of a value's doubts.
pub(crate) fn review(doubts: &[Doubt], runner_up: Option<&Value>) -> Option<String> {
    let mut sentences = Vec::from_iter(doubts.iter().map(sentence));
    if let Some(value) = runner_up.filter(|it| !doubts.is_empty() && !it.is_array()).map(quoted)
        && !sentences.iter().any(|it| it.contains(&value))
    {
        sentences.push(format!("the runner-up is {value}"));
    }
    let safe = sentences.iter().map(|it| shorten(&printable(it), MAX_SENTENCE_CHARACTERS));
    safe.reduce(|all, next| format!("{all}; {next}"))
}

/// How a rule failed. A model is told this too.
pub(crate) fn explanation(violations: &[Violation], more: usize) -> String {
    let explain = |Violation { row, terms, error }: &Violation| {
        let terms = terms.iter().map(|(term, value)| match value {
            Value::Object(_) => format!("{term} is an object"),
            _ => format!("{term} is {value}"),
        });
        let cause = error.clone().or(terms.reduce(|all, next| format!("{all} and {next}")));
        let cause = cause.unwrap_or("it never holds".into());
        match Vec::from_iter(row.iter().map(|index| (index + 1).to_string())).join(".") {
            row if row.is_empty() => cause,
            row => format!("in row {row}, {cause}"),
        }
    };
    let rest = (more > 0).then(|| format!("and {more} more"));
    Vec::from_iter(violations.iter().map(explain).chain(rest)).join("; ")
}

fn sentence(doubt: &Doubt) -> String {
    use Doubt::*;
    let sentence = match doubt {
        NotFound => "not found in the input's text",
        NearTie => "another value fits nearly as well",
        Unlabelled => "no label plainly names this value",
        Illegible { word: None } => "OCR is unsure of these characters",
        Illegible { word: Some(word) } => &format!("OCR was unsure of `{word}`"),
        NothingFits => "nothing fits well enough",
        Unclaimed => "nothing fits, but a value of this kind is printed that no field has taken",
        NoText => "no text was found in the input",
        LowConfidence => "its confidence is low",
        LayoutDisagrees => "the document's layout gives another value",
        Elsewhere => "it is not from the same file as the other values",

        MinusSign => "the number may have the other sign",
        DecimalMark => "this number can be read in another way",
        PartOfNumber { number } => &format!("it may be only a part of the number {number}"),
        DateOrder { other, has_order: true } => &format!("the date could also be {other}"),
        DateOrder { other, .. } => &format!("the date could also be {other}; set --date-order"),
        ZoneAssumed => "no time zone is printed, so this one may be wrong",
        SharedSign => "several currencies have this sign",
        OtherCurrency { currency } => &format!("the document names the currency {currency}"),

        NoModel => "the layout could not tell, and the model could not be had",
        NeedsModel => {
            "no label names this field; if it takes judgement, use a larger model, by --provider"
        }
        PromptIgnored => {
            "this provider did not follow the prompt; use a larger model, by --provider"
        }
        ModelsWords => "these are a small model's own words",
        CutShort => "a small model wrote this list, and was stopped: it may lack items",
        Unasked => "nothing fits, and the model's time was used up on other fields",

        GuessedColumn => "no head plainly names this column",
        NoColumn => "a field has no column, and a column has no field",
        Unreadable => "what is printed for it could not be read as the schema asks",
        YearImplied => "this date has no year, so it was given the document's",
        StandIn => "this value is not printed, but the schema demands one",
        Unmultiplied => "the quantity and the price of this row do not make its amount",
        Unsummed => "the amounts of this list make none of the sums printed under it",
        PassedOver { page_index, line } => {
            let page = page_index.saturating_add(1);
            &format!("line {line} on page {page} of those read may be a missing row")
        }
        RowLacks { page_index, line, field } => &format!(
            "line {line} on page {} of those read is left out: it has no `{field}`, which the schema does not let be null",
            page_index.saturating_add(1)
        ),
        MayBeNoRow => "this row may be a sum or a heading",
        OtherTable => "another table may hold this list, or a part of it",
        NoRows => "no table and no repeated lines fit this list",

        PiecesDisagree { place, value, rival_place, rival } => {
            let (ours, value, rival) = (pages(place), quoted(value), quoted(rival));
            let theirs =
                if rival_place == place { "another part of it" } else { &pages(rival_place) };
            &format!("{ours} gives {value}, but {theirs} gives {rival}")
        }
        RepeatedRow { place } => &format!("this row of {} repeats the last one", pages(place)),

        CheckFailed { rule, violations, more } => {
            &format!("the check `{rule}` failed: {}", explanation(violations, *more))
        }
        ByRule => "another value fitted better, but failed a check",
        ChangedForCheck => {
            "the model changed it after a check failed, and it could not be looked up"
        }
        LeftOutForCheck => "its check passed only after the model left values out",

        NotPrinted => "the XML gives it, but the printed page does not show it",
        InvoiceType { kind } => &format!("it is no plain invoice; its type is: {kind}"),
        AmountDue { amount } => &format!("the amount that is still due is {}", quoted(amount)),

        CodeDisagrees { format, stated } => {
            &format!("the {format} on the page says {}, and the print does not", quoted(stated))
        }
        DocumentType { other: None } => "nothing plainly says what type of document this is",
        DocumentType { other: Some(other) } => &format!("this may be {}", type_in_words(other)),
        MayBeSeveral { place } => &format!("another document may start on {}", pages(place)),
        Remembered { source } => &format!("it is not printed, and is what was given for {source}"),
        ProvidersDisagree { provider } => &format!("`{provider}` gave another value"),
        Duplicate { earlier } => &format!("this is the same document as {earlier}"),

        NewRow => "the row is new, and this is not filled in yet",
        Unanswered => "the extraction failed, and this is not filled in yet",
        RowsChanged => {
            "these are the rows as they were reviewed, and this run has read them differently"
        }
        CorrectionNotApplied { cause } => {
            &format!("its correction is kept, but not applied: {cause}")
        }

        Other { message } => message,
        _ => "the provider doubts it, for a reason that this version does not know",
    };
    sentence.into()
}

/// Such as `a credit note`, for `credit_note`.
pub(crate) fn type_in_words(name: &str) -> String {
    let article = if name.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" };
    format!("{article} {}", name.replace('_', " "))
}

/// Such as `page 3 of a.pdf`.
fn pages(PageSpan { source, pages }: &PageSpan) -> String {
    let pages = match pages {
        Some([first, last]) if first == last => format!("page {first}"),
        Some([first, last]) => format!("one of pages {first} to {last}"),
        None => "a part of the input".into(),
    };
    source.as_ref().map_or(pages.clone(), |source| format!("{pages} of {source}"))
}

fn quoted(value: &Value) -> String {
    shorten(&value.to_string(), MAX_VALUE_CHARACTERS)
}
