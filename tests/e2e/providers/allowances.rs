//! A 429 for the day or longer ends the asking, and one for the minute is waited out.

use serde_json::json;

use super::mock::{self, User, outcomes};
use crate::support::server::{Server, response};

#[test]
fn a_spent_allowance_is_quota_and_is_not_asked_for_each_input() {
    let groq = |span| {
        let message = format!(
            "Rate limit reached for model `m` in organization `o` service tier `on_demand` on \
             {span}: Limit 1000, Used 999, Requested 20. Please try again in 6m29s."
        );
        json!({"message": message, "type": "tokens", "code": "rate_limit_exceeded"})
    };
    let openrouter = json!({
        "message": "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock more",
        "code": 429,
        "metadata": {"error_type": "rate_limit_exceeded"},
    });
    for (name, error) in [
        ("groq", groq("tokens per day (TPD)")),
        ("groq", groq("requests per day (RPD)")),
        ("openrouter", openrouter),
        ("ollama", json!("you have reached your weekly usage limit")),
        ("azure", json!({"message": "Rate limit of 50 per 86400s exceeded for UserByModelByDay."})),
    ] {
        let body = json!({"error": error}).to_string();
        let server = Server::start(move |_| response(429, &[("retry-after", "0")], &body));
        let user = User::of(name, &server);
        assert_eq!(outcomes(&user.describe()), ["quota"], "{error}");
        user.many(6);
        user.run(&["describe", "many", "-p", "p", "-j1"]).exits(1);
        assert_eq!(server.requests().len(), 2, "{error}");
    }
}

#[test]
fn a_limit_for_the_minute_is_waited_out() {
    for message in [
        "Rate limit reached for model `m` on tokens per minute (TPM): Limit 8000, Used 5747, \
         Requested ~4251. Please try again in 15s.",
        "Rate limit exceeded: free-models-per-min. Add credits for 1000 requests per day",
        "This request would exceed the maximum of 30,000 input tokens per minute",
    ] {
        let server = Server::start(move |request| match request.index {
            0 => mock::failure(429, message),
            _ => mock::answer(request, "fine"),
        });
        assert_eq!(outcomes(&User::of("groq", &server).describe()), ["rate_limited", "ok"]);
    }
}
