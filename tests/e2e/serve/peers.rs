//! The official MCP client, and schemathesis.

use std::{env, process::Command};

use super::{ECHO, Served, TOKEN, pdf};
use crate::support::{Home, Run, pictures::png, project};

const REPLY: &str = r#"providers.echo.options.replies = ['{"total": 9.5}']"#;

/// What `mcp_client.py` expects.
const TOOLS: &str = "
    fetch = {allowed_hosts = ['127.0.0.1'], timeout_s = 999}
    sandbox = {allowed_dirs = ['~/work'], allow_text = true}
    providers.slow = {plugin = 'echo', max_concurrency = 1, limits.max_text_chars = 30000, options.delay_ms = 300}
";

/// Python in the home's working directory, with nothing of the developer's environment.
fn python(home: &Home) -> Command {
    let python =
        env::var_os("MEDIALENS_TEST_SERVING_PYTHON").expect("MEDIALENS_TEST_SERVING_PYTHON");
    let mut command = Command::new(python);
    command.current_dir(home.path("")).env_clear().env("HOME", home.root());
    command.env("MEDIALENS_TOKEN", TOKEN).env("PYTHONPATH", project().join("tests/peers"));
    command.env("PYTHONHASHSEED", "0");
    command
}

fn drive_tools(home: &Home, server: &str) {
    home.write("a.png", png(48, 32));
    home.write("a.pdf", pdf(&["Total 9.50"]));
    home.write("report.pdf", crate::retrieval::report(120, 87));
    let run = Run::of(python(home).arg(project().join("tests/peers/mcp_client.py")).arg(server));
    assert_eq!(run.ok().stdout, "2026-07-28\n2025-11-25\n");
}

#[test]
#[ignore = "needs Python with mcp"]
fn the_official_client_uses_the_tools_on_stdio() {
    drive_tools(
        Home::new().config(format!("{ECHO}{REPLY}{TOOLS}")),
        env!("CARGO_BIN_EXE_medialens"),
    );
}

#[test]
#[ignore = "needs Python with mcp"]
fn the_official_client_uses_the_tools_over_http() {
    let served =
        Served::with(&format!("{ECHO}{REPLY}{TOOLS}"), |it| it.env("MEDIALENS_TOKEN", TOKEN));
    drive_tools(&served.home, &format!("http://{}/mcp", served.address));
}

#[test]
#[ignore = "needs Python with schemathesis"]
fn the_server_keeps_to_its_openapi_document() {
    let served =
        Served::with(&format!("{ECHO}{REPLY}"), |it| it.arg("-v").env("MEDIALENS_TOKEN", TOKEN));
    let mut command = python(&served.home);
    command
        .args(["-m", "schemathesis.cli", "--config-file"])
        .arg(project().join("tests/peers/schemathesis.toml"));
    Run::of(command.args(["run", &format!("http://{}/openapi.json", served.address)])).ok();

    let log = served.log();
    for task in ["read", "search", "describe", "extract", "transcribe", "inspect", "understand"] {
        assert!(log.contains(&format!("/v1/{task} 200")), "no request to {task} succeeded");
    }
    assert!(!log.contains("GET http"), "a generated URL was fetched");
}
