//! The one place where a doubt or a failed check is put into words.

use medialens_plugin_api::{Doubt, PageSpan, Violation};
use serde_json::Value;

use crate::text::{self, printable, shorten, with_cents};

const MAX_SENTENCE_CHARACTERS: usize = 400;
const MAX_VALUE_CHARACTERS: usize = 60;

/// All that a person is told of a value's doubts.
pub(crate) fn review(doubts: &[Doubt], runner_up: Option<&Value>) -> Option<String> {
    Some(sentences(doubts, runner_up, false).join(" ")).filter(|all| !all.is_empty())
}

/// The same as a sentence for each reason. It says what to do where that is not plain.
pub(crate) fn sentences<'a>(
    doubts: impl IntoIterator<Item = &'a Doubt>,
    runner_up: Option<&Value>,
    is_money: bool,
) -> Vec<String> {
    let doubts = Vec::from_iter(doubts);
    let rival = runner_up
        .filter(|it| !it.is_array())
        .map(|it| if is_money { money(it) } else { quoted(it) });
    let mut clauses = Vec::new();
    for clause in doubts.iter().map(|it| clause(it, rival.as_deref())) {
        clauses.extend((!clauses.contains(&clause)).then_some(clause));
    }
    let is_about_value = |it: &&Doubt| !is_about_record(it);
    if let Some(rival) = rival.filter(|_| doubts.iter().any(is_about_value))
        && !clauses.iter().any(|it| it.contains(&rival))
    {
        clauses.push(format!("it could be {rival} instead"));
    }
    let safe = |clause: &String| shorten(&printable(clause), MAX_SENTENCE_CHARACTERS);
    match (&doubts[..], &clauses[..]) {
        // A plugin's own words stay as they are.
        ([Doubt::Other { .. }], [only]) => vec![safe(only)],
        _ => clauses.iter().map(|it| text::sentence(&safe(it))).collect(),
    }
}

/// Whether deciding the value at which a doubt stands does not settle it.
pub(crate) fn is_about_record(doubt: &Doubt) -> bool {
    matches!(doubt, Doubt::CheckFailed { .. } | Doubt::Duplicate { .. })
}

/// For a record that repeats this one.
pub(crate) fn duplicate(earlier: &str) -> String {
    format!("This looks like the same document as {earlier}, so leave it out unless both count.")
}

/// How a rule failed, for a model.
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

/// `rival` is the runner-up, as it is shown.
fn clause(doubt: &Doubt, rival: Option<&str>) -> String {
    use Doubt::*;
    const COMPARE: &str = "so compare it with the page";
    const CHOOSE: &str = "so check which is right";
    const LOOK: &str = "so look whether the document has it";
    const COMPARE_ROWS: &str = "so compare the rows with the page";
    let rival = rival.unwrap_or("another value");
    match doubt {
        NotFound => format!("this is not printed in the document, {COMPARE}"),
        NearTie => format!("it could nearly as well be {rival}, {CHOOSE}"),
        Unlabelled => "no label names this value, so check that it belongs here".into(),
        Illegible { word: None } => format!("the print is hard to read here, {COMPARE}"),
        Illegible { word: Some(word) } => format!("“{word}” is hard to read, {COMPARE}"),
        NothingFits => format!("{rival} nearly fits, so check whether it belongs here"),
        Unclaimed => "something on the page may belong here, so look for it".into(),
        NoText => format!("no text could be read, {LOOK}"),
        LowConfidence => "this is not certain, so look what the document says".into(),
        LayoutDisagrees => format!("the document's labels point to {rival}, {CHOOSE}"),
        Elsewhere => {
            "this is not from the same file as the rest, so check that it belongs here".into()
        }

        MinusSign => "this may have the other sign, so check whether it is negative".into(),
        DecimalMark => "its point or comma can be read in two ways, so check its size".into(),
        PartOfNumber { number } => format!("this may be only a part of {number}, {COMPARE}"),
        DateOrder { other, .. } => format!("the date could also be {other}, {CHOOSE}"),
        ZoneAssumed => "no time zone is printed, so check the one that is given".into(),
        SharedSign => "several currencies have this sign, so check which is meant".into(),
        OtherCurrency { currency } => format!("the document also names {currency}, {CHOOSE}"),

        NoModel => format!("no label names this field and no model could be asked, {LOOK}"),
        NeedsModel => "no label names this field, so fill it in or ask a larger model".into(),
        PromptIgnored => "your prompt was not followed, so check this or ask a larger model".into(),
        ModelsWords => format!("this is a guess and no quotation, {COMPARE}"),
        CutShort => "this list was cut short, so add what it lacks".into(),
        Unasked => format!("there was no time left for this field, {LOOK}"),

        GuessedColumn => "no heading names this column, so check that it is the right one".into(),
        NoColumn => format!("a column of the table was not understood, {COMPARE_ROWS}"),
        Unreadable => "what is printed here does not suit the field, so type it in".into(),
        YearImplied => "no year is printed here, so check the one that was assumed".into(),
        StandIn => "this is not printed and was assumed, so check it".into(),
        Unmultiplied => "the quantity times the price is not the amount, so check this row".into(),
        Unsummed => format!("these amounts add up to no sum that is printed, {COMPARE_ROWS}"),
        PassedOver { page_index, line } => {
            format!("{} may be a row too, so add it if it is", line_of(*page_index, *line))
        }
        RowLacks { page_index, line, field } => {
            let (line, field) = (line_of(*page_index, *line), field.replace('_', " "));
            format!("{line} is left out since it has no {field}, so add it if it is a row")
        }
        MayBeNoRow => "this row may be a sum or a heading, so remove it if it is".into(),
        OtherTable => format!("another table may belong to this list, {COMPARE_ROWS}"),
        Unfiltered => {
            "these rows were not held to the field's condition, so remove any that fail it".into()
        }
        NoRows => "no rows were found, so add any that the document has".into(),

        PiecesDisagree { place, value, rival_place, rival } => {
            let (ours, value, rival) = (pages(place), quoted(value), quoted(rival));
            let theirs =
                if rival_place == place { "another part of it" } else { &pages(rival_place) };
            format!("{ours} gives {value} but {theirs} gives {rival}, {CHOOSE}")
        }
        RepeatedRow { place } => {
            format!("this row of {} repeats the last, so check that both count", pages(place))
        }

        CheckFailed { message, .. } if !message.is_empty() => message.clone(),
        CheckFailed { .. } => format!("a check of this value fails, {COMPARE}"),
        ByRule => format!("this was chosen over {rival} since it makes the checks pass, {CHOOSE}"),
        ChangedForCheck => format!("the model changed this to make a check pass, {COMPARE}"),
        LeftOutForCheck => {
            "the model left values out to make a check pass, so look for what is missing".into()
        }

        NotPrinted => {
            "the e-invoice's data has this but its printed page does not, so check it".into()
        }
        InvoiceType { kind } => {
            format!("this is no plain invoice ({kind}), so check how to book it")
        }
        AmountDue { amount } => {
            format!("only {} of this is still due, so check what to pay", money(amount))
        }

        CodeDisagrees { format, stated } => {
            format!("the {format} on the page says {} instead, {CHOOSE}", quoted(stated))
        }
        DocumentType { other: None } => "no title says what this is, so check its type".into(),
        DocumentType { other: Some(other) } => {
            format!("this may be {}, so check its type", type_in_words(other))
        }
        MayBeSeveral { place } => {
            format!("another document may start on {}, so split it if one does", pages(place))
        }
        Remembered { source } => {
            format!("this is not printed but was given for {source}, so check that it holds here")
        }
        ProvidersDisagree { provider } => format!("“{provider}” read {rival}, {CHOOSE}"),
        Duplicate { earlier } => duplicate(earlier),

        NewRow => "this row is new, so fill it in or remove it".into(),
        UnfinishedRow => "a new row is held back, so finish it or remove it in the review".into(),
        Unanswered => "nothing could be read, so fill this in".into(),
        PagesChanged => {
            format!("this was decided for other pages, and these give {rival}, {CHOOSE}")
        }
        RowsChanged => format!("this run read other rows than were reviewed, {CHOOSE}"),
        CorrectionNotApplied { cause } => {
            format!("its correction no longer fits ({cause}), so decide it again")
        }

        Other { message } => message.clone(),
        _ => format!("the provider doubts this, {COMPARE}"),
    }
}

fn line_of(page_index: usize, line: u32) -> String {
    match page_index {
        0 => format!("line {line} of the first page"),
        _ => format!("line {line} of page {}", page_index.saturating_add(1)),
    }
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

fn money(value: &Value) -> String {
    if value.is_number() { with_cents(value.to_string()) } else { quoted(value) }
}

fn quoted(value: &Value) -> String {
    match value {
        Value::Null => "empty".into(),
        Value::Bool(truth) => if *truth { "“yes”" } else { "“no”" }.into(),
        Value::Number(number) if number.as_f64().is_some_and(|it| it.fract() != 0.0) => {
            with_cents(number.to_string())
        }
        Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
        Value::String(text) if text.parse::<jiff::civil::Date>().is_ok() => text.clone(),
        Value::String(text) => format!("“{}”", shorten(text, MAX_VALUE_CHARACTERS)),
        _ => shorten(&value.to_string(), MAX_VALUE_CHARACTERS),
    }
}
