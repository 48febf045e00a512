//! The JSON forms of protobuf's types.

use std::time::Duration;

use medialens_plugin_api::Value;

/// Reads a protobuf duration, such as `"1.5s"`.
pub(crate) fn duration(value: &Value) -> Option<Duration> {
    Duration::try_from_secs_f64(value.as_str()?.strip_suffix('s')?.parse().ok()?).ok()
}
