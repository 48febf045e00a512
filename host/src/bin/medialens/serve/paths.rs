//! The paths of the routes.

use medialens::Command;

pub const HEALTH: &str = "/healthz";
pub const METRICS: &str = "/metrics";
pub const OPENAPI: &str = "/openapi.json";
pub const PROVIDERS: &str = "/v1/providers";

pub fn of(command: Command) -> String {
    format!("/v1/{command}")
}
