//! Turns what goes wrong in Codex into the host's kinds of error.

use std::{env, fmt::Display, io};

use medialens_plugin_api::{Error, ErrorKind, HttpResponse, Value};

/// The version that the tests run against.
const TESTED_VERSION: &str = "0.177.3";

/// How much of Codex's or a server's text is quoted.
const QUOTED_CHARS: usize = 400;

/// Whether the host has stopped waiting, as opposed to something having failed.
pub(crate) fn gave_up(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Timeout | ErrorKind::Cancelled)
}

pub(crate) fn not_isolated(version: &str, cause: &dyn Display) -> Error {
    let message = format!("will not use Codex {version}, which cannot be isolated: {cause}");
    Error::new(ErrorKind::Unsupported, message)
        .with_hint(format!("the tested version is `npm install -g @openai/codex@{TESTED_VERSION}`"))
        .permanent()
}

pub(crate) fn folder(cause: io::Error) -> Error {
    let message = format!("cannot use a private folder in {}: {cause}", env::temp_dir().display());
    Error::new(ErrorKind::Unavailable, message)
        .with_hint("set TMPDIR to another folder")
        .permanent()
}

pub(crate) fn unreadable(method: &str, cause: &serde_json::Error) -> Error {
    let message = format!("cannot read Codex's reply to `{method}`: {cause}");
    Error::new(ErrorKind::PluginFailed, message)
}

/// The `error` member of a JSON-RPC reply.
pub(crate) fn of_request(method: &str, error: &Value) -> Error {
    const OVERLOADED: i64 = -32001;
    let kind = match (error["code"].as_i64(), error["data"]["input_error_code"].as_str()) {
        (_, Some("input_too_large")) => ErrorKind::TooLarge,
        (Some(OVERLOADED), _) => ErrorKind::Unavailable,
        _ => ErrorKind::PluginFailed,
    };
    let cause = excerpt(error["message"].as_str().unwrap_or_default());
    Error::new(kind, format!("Codex rejected `{method}`: {cause}"))
}

/// The `error` member of a turn that did not complete. An interrupted turn has none.
pub(crate) fn of_turn(error: &Value) -> Error {
    let Some(message) = error["message"].as_str() else {
        return Error::new(ErrorKind::Unavailable, "Codex ended the turn before it was complete");
    };
    // For a bad request, the message is the body of the response.
    let body: Value = serde_json::from_str(message).unwrap_or_default();
    let kind = match &error["codexErrorInfo"] {
        Value::Object(info) => of_status(info.values().find_map(|v| v["httpStatusCode"].as_u64())),
        info => info.as_str().and_then(of_name).unwrap_or_else(|| of_text(message)),
    };
    Error::new(kind, excerpt(body["error"]["message"].as_str().unwrap_or(message)))
}

fn of_status(status: Option<u64>) -> ErrorKind {
    match status.and_then(|status| u16::try_from(status).ok()) {
        Some(status @ 300..) => HttpResponse::new(status, "").error().kind,
        // The connection failed, or broke in mid-stream.
        _ => ErrorKind::Unavailable,
    }
}

fn of_name(name: &str) -> Option<ErrorKind> {
    Some(match name {
        "unauthorized" => ErrorKind::Auth,
        "usageLimitExceeded"
        | "sessionBudgetExceeded"
        | "apiKeySpendLimitExceeded"
        | "projectSpendLimitExceeded"
        | "organizationSpendLimitExceeded" => ErrorKind::Quota,
        "rateLimitExceeded" => ErrorKind::RateLimited,
        "internalServerError"
        | "serverOverloaded"
        | "flexUnavailable"
        | "policyCapacityUnavailable" => ErrorKind::Unavailable,
        "contextWindowExceeded" => ErrorKind::TooLarge,
        "modelNotFound" => ErrorKind::Config,
        "cyberPolicy" | "bioPolicy" | "misalignmentPolicyViolation" | "inferenceHookDenied" => {
            ErrorKind::Refused
        }
        _ => return None,
    })
}

/// Codex files several unlike failures under `other`, and only their wording tells them apart.
fn of_text(message: &str) -> ErrorKind {
    let signs = [
        ("reason: content_filter", ErrorKind::Refused),
        ("Incomplete response returned", ErrorKind::Truncated),
        ("stream disconnected", ErrorKind::Unavailable),
        ("context_length_exceeded", ErrorKind::TooLarge),
    ];
    let found = signs.into_iter().find(|(sign, _)| message.contains(sign));
    found.map_or(ErrorKind::Unsupported, |(_, kind)| kind)
}

/// The start of a text on one line. Words stay whole, or the host could not redact a secret.
pub(crate) fn excerpt(text: &str) -> String {
    let mut quoted = String::new();
    for word in text.split_whitespace() {
        if quoted.chars().count() + word.chars().count() > QUOTED_CHARS {
            return quoted + "…";
        }
        quoted.extend([word, " "]);
    }
    quoted.pop().map_or_else(|| "no reason given".into(), |_| quoted)
}

#[cfg(test)]
mod tests {
    use medialens_plugin_api::json;

    use super::*;

    #[test]
    fn each_failure_of_a_turn_has_a_kind() {
        let http = |name: &str, status: Option<u16>| json!({name: {"httpStatusCode": status}});
        let cut = "stream disconnected before completion";
        let cases = [
            (json!("other"), r#"{"error":{"message":"bad schema"}}"#, "unsupported"),
            (json!("other"), r#"{"error":{"code":"context_length_exceeded"}}"#, "too_large"),
            (json!("other"), &format!("{cut}: stream closed"), "unavailable"),
            (
                json!("other"),
                "Incomplete response returned, reason: max_output_tokens",
                "truncated",
            ),
            (
                json!("other"),
                &format!("{cut}: Incomplete response returned, reason: content_filter"),
                "refused",
            ),
            (http("httpConnectionFailed", Some(401)), "", "auth"),
            (http("httpConnectionFailed", Some(403)), "", "auth"),
            (http("httpConnectionFailed", None), "", "unavailable"),
            (http("responseStreamDisconnected", Some(200)), "", "unavailable"),
            (http("responseTooManyFailedAttempts", Some(429)), "", "rate_limited"),
            (json!("modelNotFound"), "", "config"),
            (json!("usageLimitExceeded"), "", "quota"),
            (json!("internalServerError"), "", "unavailable"),
            (json!("serverOverloaded"), "", "unavailable"),
            (json!("contextWindowExceeded"), "", "too_large"),
            (json!("rateLimitExceeded"), "", "rate_limited"),
            (json!("cyberPolicy"), "", "refused"),
            (json!("fromALaterVersion"), "", "unsupported"),
        ];
        for (info, message, kind) in cases {
            let error = json!({"codexErrorInfo": info, "message": message});
            assert_eq!(of_turn(&error).kind.to_string(), kind, "{error}");
        }
    }

    #[test]
    fn an_excerpt_never_splits_a_word() {
        assert_eq!(excerpt(" two\n lines "), "two lines");
        assert_eq!(excerpt(&format!("key: {}", "k".repeat(QUOTED_CHARS))), "key: …");
        assert_eq!(excerpt("\n"), "no reason given");
    }
}
