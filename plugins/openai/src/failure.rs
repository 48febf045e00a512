//! What a failed response means. Servers share a few codes, and otherwise only words.

use medialens_plugin_api::{Error, ErrorKind, HttpResponse, Result, Value, json};

/// The values of `error.code` and `error.type` that say more than the status does.
const CODES: &[(&str, ErrorKind)] = &[
    ("insufficient_quota", ErrorKind::Quota),
    ("billing_not_active", ErrorKind::Quota),
    ("credit_balance_exhausted", ErrorKind::Quota),
    ("organization_spend_limit_exceeded", ErrorKind::Quota),
    ("organization_usage_limit_exceeded", ErrorKind::Quota),
    ("project_spend_limit_exceeded", ErrorKind::Quota),
    ("context_length_exceeded", ErrorKind::TooLarge),
    ("exceed_context_size_error", ErrorKind::TooLarge),
    ("content_filter", ErrorKind::Refused),
    ("content_policy_violation", ErrorKind::Refused),
];

/// OpenRouter's `error.metadata.error_type`, which is the same whoever is behind it.
const ROUTED_TYPES: &[(&str, ErrorKind)] = &[
    ("context_length_exceeded", ErrorKind::TooLarge),
    ("string_too_long", ErrorKind::TooLarge),
    ("payload_too_large", ErrorKind::TooLarge),
    ("max_tokens_exceeded", ErrorKind::Truncated),
    ("authentication", ErrorKind::Auth),
    ("payment_required", ErrorKind::Quota),
    ("rate_limit_exceeded", ErrorKind::RateLimited),
    ("provider_overloaded", ErrorKind::Unavailable),
    ("provider_unavailable", ErrorKind::Unavailable),
    ("server", ErrorKind::Unavailable),
    ("timeout", ErrorKind::Unavailable),
    ("content_policy_violation", ErrorKind::Refused),
    ("refusal", ErrorKind::Refused),
];

/// Each release of each server words an overflow anew, but it names one of these...
const ROOMS: &[&str] = &[
    "context length",
    "context size",
    "context window",
    "context limit",
    "n_ctx",
    "model length",
    "prompt length",
    "input length",
    "input token",
    "total image size",
];

/// ...with one of these.
const EXCESSES: &[&str] =
    &["exceed", "greater", "longer", "maximum", "overflow", "reached", "truncate", "too large"];

/// The overflows that are worded in another way.
const OVERFLOWS: &[&str] = &[
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "input too long",
    "too large to process",
    "context length of only",
    "reduce the length of the",
];

/// The spans of a rate limit, as they read without spaces and hyphens.
const SHORT_SPANS: &[&str] = &["persec", "permin", "byminute"];
const LONG_SPANS: &[&str] =
    &["perday", "byday", "daily", "perweek", "weekly", "permonth", "monthly", "usagelimit"];

pub(crate) fn check(response: &HttpResponse) -> Result<()> {
    let body: Value = response.json().unwrap_or_default();
    let stated = body.pointer("/choices/0/error").unwrap_or(&body["error"]);
    let mut error = match (response.is_success(), stated.is_null()) {
        (false, _) => response.error(),
        (true, true) => return Ok(()),
        (true, false) => after_success(response, stated),
    };
    let routed = ROUTED_TYPES.iter().find(|it| stated["metadata"]["error_type"] == it.0);
    let coded = CODES.iter().find(|it| stated["code"] == it.0 || stated["type"] == it.0);
    // A router has words of its own, beside those that it passes on.
    let words = format!("{error} {}", stated["message"].as_str().unwrap_or("")).to_lowercase();
    error.kind = match coded.or(routed).map_or(error.kind, |(_, kind)| *kind) {
        ErrorKind::RateLimited if is_spent_for_long(&words) => ErrorKind::Quota,
        // No wait would make room for it.
        ErrorKind::RateLimited if Overdraft::of(&words).is_some() => ErrorKind::TooLarge,
        ErrorKind::Unsupported | ErrorKind::Unavailable if is_overflow(&words) => {
            ErrorKind::TooLarge
        }
        // LM Studio.
        _ if words.contains("unexpected endpoint or method") => ErrorKind::Config,
        // OpenRouter's moderation, whose 403 is about one input and not about the key.
        _ if stated["metadata"]["reasons"].is_array() => ErrorKind::Refused,
        kind => kind,
    };
    Err(error)
}

/// A router has sent its 200 by the time that the model behind it fails.
fn after_success(response: &HttpResponse, stated: &Value) -> Error {
    let mut meant = response.clone();
    meant.body = json!({"error": stated}).to_string().into_bytes();
    match stated["code"].as_u64().and_then(|code| u16::try_from(code).ok()) {
        Some(status @ 400..600) => {
            meant.status = status;
            meant.error()
        }
        _ => Error::new(ErrorKind::Unavailable, meant.error()),
    }
}

fn is_overflow(words: &str) -> bool {
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    let is_about_pace = has_any(&["rate limit", "per min"]);
    !is_about_pace && (has_any(OVERFLOWS) || has_any(ROOMS) && has_any(EXCESSES))
}

/// The first span counts: any other is from an offer of a larger plan.
fn is_spent_for_long(words: &str) -> bool {
    let letters = words.replace([' ', '-', '_'], "");
    let first = |spans: &[&str]| spans.iter().filter_map(|span| letters.find(span)).min();
    first(LONG_SPANS).is_some_and(|long| first(SHORT_SPANS).is_none_or(|short| long < short))
}

/// One request that asks for more tokens than the plan has for a whole minute.
pub(crate) struct Overdraft {
    pub limit: u64,
    pub requested: u64,
}

impl Overdraft {
    /// From Groq's and OpenAI's "Limit 8000, Requested 9000", in lower case.
    pub fn of(words: &str) -> Option<Self> {
        let (limit, requested) =
            (number_after(words, ": limit ")?, number_after(words, ", requested ")?);
        (requested > limit).then_some(Self { limit, requested })
    }
}

pub(crate) fn number_after(words: &str, label: &str) -> Option<u64> {
    let rest = words.split_once(label)?.1.trim_start_matches(['`', '~']);
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
