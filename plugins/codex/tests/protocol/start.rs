//! Isolation, login and the choice of model.

use std::{env, fs, path::Path, process::Command};

use medialens_plugin_api::{
    ErrorKind, Request, SchemaDialect, Task, Value, json, testing::Harness,
};
use medialens_plugin_codex::Codex;

use crate::stage::{Stage, ask, open};

tests![
    nothing_starts_until_there_is_something_to_send,
    codex_gets_private_folders_and_little_of_the_environment,
    tools_are_off_in_the_settings_the_catalog_and_the_thread,
    a_codex_that_cannot_be_isolated_is_refused_by_version,
    a_missing_program_says_how_to_install_it,
    the_login_is_linked_and_survives_the_clearing_up,
    logged_out_is_an_auth_error_before_any_turn,
    a_key_replaces_the_login_and_stays_off_the_disk,
    a_custom_endpoint_gets_no_login_and_takes_any_model,
    the_default_model_takes_text_and_images,
    a_named_model_must_be_listed_and_take_both,
];

fn nothing_starts_until_there_is_something_to_send() {
    let stage = Stage::new("");
    let codex = stage.open();
    assert_eq!(
        codex.limits(Task::Extract, None).unwrap().schema_dialect,
        SchemaDialect::OpenaiStrict
    );
    let error = codex.run(&Request::new(Task::Describe, "what?", vec![])).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Unsupported);
    assert!(stage.log().is_empty());
}

fn codex_gets_private_folders_and_little_of_the_environment() {
    let stage = Stage::new("");
    let mut host = Command::new(env::current_exe().unwrap());
    host.arg("--host").arg(stage.path()).arg("hello").env_clear().env("TMPDIR", stage.path());
    host.envs([("OPENAI_API_KEY", "secret"), ("NODE_OPTIONS", "-r x"), ("NO_PROXY", "a")]);
    assert!(host.status().unwrap().success());

    let start = &stage.heard("start")[0];
    assert_eq!(start["args"], json!(["app-server", "--strict-config"]));
    let mut names: Vec<&String> = start["env"].as_object().unwrap().keys().collect();
    // macOS adds a variable of its own to every process.
    names.retain(|name| !name.starts_with("__"));
    names.sort();
    assert_eq!(names, ["CODEX_HOME", "HOME", "NO_PROXY", "TMPDIR"]);
    let root = stage.private_home().parent().unwrap().file_name().unwrap().to_owned();
    for folder in [&start["cwd"], &start["env"]["HOME"], &start["env"]["TMPDIR"]] {
        assert!(Path::new(folder.as_str().unwrap()).parent().unwrap().ends_with(&root));
    }
}

fn tools_are_off_in_the_settings_the_catalog_and_the_thread() {
    let stage = Stage::new("");
    let codex = stage.open();
    ask(&codex, "hello").unwrap();

    assert!(stage.config().contains("features.shell_tool = false\n"));
    let catalog = fs::read(stage.private_home().join("catalog.json")).unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&catalog).unwrap()["models"][0],
        json!({"slug": "a", "tool_mode": null, "apply_patch_tool_type": null, "experimental_supported_tools": []})
    );
    let thread = &stage.heard("thread/start")[0];
    assert_eq!(thread["config"], json!({"mcp_servers": {"managed": {"enabled": false}}}));
    assert_eq!((&thread["ephemeral"], &thread["baseInstructions"]), (&json!(true), &json!("")));
}

fn a_codex_that_cannot_be_isolated_is_refused_by_version() {
    let cases = [
        ("no catalog", "unrecognized subcommand"),
        ("unknown setting", "Codex exited: Error: unknown field `agents`"),
        ("managed shell", "`features.shell_tool` to true"),
        ("required shell", "`features.shell_tool` to true"),
        ("required catalog", "`model_catalog_json`"),
        ("instructions", "AGENTS.md"),
    ];
    for (quirk, cause) in cases {
        let stage = Stage::new(quirk);
        let error = ask(&stage.open(), "hello").unwrap_err();
        assert_eq!(error.kind, ErrorKind::Unsupported, "{error}");
        assert!(error.message.contains("Codex 9.9.9,") && error.message.contains(cause), "{error}");
        assert!(stage.heard("turn/start").is_empty());
    }
}

fn a_missing_program_says_how_to_install_it() {
    let codex = Harness::open::<Codex>(json!({"command": "no-such-codex"})).unwrap();
    let error = codex.ready(None).unwrap_err();
    assert_eq!(error.message, "there is no program `no-such-codex` on PATH");
    assert!(error.permanent && error.hint.unwrap().contains("npm install"));
}

fn the_login_is_linked_and_survives_the_clearing_up() {
    let stage = Stage::new("");
    let login = stage.path().join("auth.json");
    fs::write(&login, "old").unwrap();
    let codex = stage.open();
    assert_eq!(codex.ready(None).unwrap(), "Codex 9.9.9, with a ChatGPT login, model first");
    fs::write(stage.private_home().join("auth.json"), "refreshed").unwrap();
    drop(codex);
    stage.assert_cleared();
    assert_eq!(fs::read_to_string(login).unwrap(), "refreshed");
}

fn logged_out_is_an_auth_error_before_any_turn() {
    let stage = Stage::new("logged out");
    let error = ask(&stage.open(), "hello").unwrap_err();
    assert_eq!(error.kind, ErrorKind::Auth);
    assert!(error.hint.unwrap().contains("`codex login`"));
    assert!(stage.heard("thread/start").is_empty());
    stage.assert_cleared();
}

fn a_key_replaces_the_login_and_stays_off_the_disk() {
    let stage = Stage::new("");
    fs::write(stage.path().join("auth.json"), "{}").unwrap();
    let codex = open(stage.path(), json!({"api_key_env": "KEY"}));
    let error = codex.ready(None).unwrap_err();
    assert_eq!((error.kind, error.message.as_str()), (ErrorKind::Auth, "KEY is not set"));

    let codex = codex.secret("KEY", "sk-test\n");
    codex.ready(None).unwrap();
    assert_eq!(
        stage.heard("account/login/start"),
        [json!({"type": "apiKey", "apiKey": "sk-test"})]
    );
    assert!(stage.config().contains("cli_auth_credentials_store = \"ephemeral\"\n"));
    assert!(
        !stage.config().contains("sk-test") && !stage.private_home().join("auth.json").exists()
    );
}

fn a_custom_endpoint_gets_no_login_and_takes_any_model() {
    let stage = Stage::new("logged out");
    fs::write(stage.path().join("auth.json"), "{}").unwrap();
    let codex = open(stage.path(), json!({"base_url": "http://127.0.0.1/\"\nnotify = 1"}));
    assert!(codex.ready(Some("unlisted")).unwrap().ends_with("custom endpoint, model unlisted"));
    assert!(!stage.private_home().join("auth.json").exists());
    assert!(stage.config().contains(r#"base_url = "http://127.0.0.1/\"\nnotify = 1""#));
}

fn the_default_model_takes_text_and_images() {
    // The quirk is the model that Codex marks as its default.
    for (marked, chosen) in [("second", "second"), ("blind", "first")] {
        let stage = Stage::new(marked);
        assert_eq!(ask(&stage.open(), "hello").unwrap().model.unwrap(), chosen);
        assert_eq!(stage.heard("thread/start")[0]["model"], chosen);
    }
    let error = Stage::new("no vision").open().ready(None).unwrap_err();
    assert_eq!(error.message, "Codex lists no model that takes text and images");
}

fn a_named_model_must_be_listed_and_take_both() {
    let stage = Stage::new("");
    let codex = stage.open();
    assert!(codex.ready(Some("hidden")).unwrap().ends_with("model hidden"));
    let cases = [
        ("absent", "Codex does not list a model `absent`"),
        ("blind", "`blind` does not take image input"),
        ("mute", "`mute` does not take text input"),
    ];
    for (model, message) in cases {
        let error = codex.ready(Some(model)).unwrap_err();
        assert_eq!((error.kind, error.message.as_str()), (ErrorKind::Config, message));
        assert_eq!(error.hint.unwrap(), "choose from `first`, `second`");
    }
}
