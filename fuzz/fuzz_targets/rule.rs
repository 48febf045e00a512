//! A check and a value: a rule that fails says why, and points only to what is there.
#![no_main]

use medialens_checks::{Rule, Status};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (rule, json) = text.split_once('\n').unwrap_or((text, ""));
    let Ok(rule) = Rule::parse(rule) else { return };
    let value: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    assert_eq!(rule.status(&value) == Status::Failed, rule.failure(&value).is_some());
    let mut pointers = rule.failure(&value).into_iter().flat_map(|failure| failure.pointers);
    assert!(pointers.all(|pointer| value.pointer(&pointer).is_some()));
});
