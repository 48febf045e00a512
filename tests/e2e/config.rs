//! Where the configuration comes from, and what is said of a mistake in it.

use std::fs;

use crate::support::{Home, Run, pictures, project};

fn home() -> Home {
    let home = Home::new();
    home.install("medialens_plugin_echo");
    home.write("a.png", pictures::png(16, 16));
    home
}

fn replying(reply: &str) -> String {
    format!(
        "[routes]\nimage = ['mine']\n\n[providers.mine]\nplugin = 'echo'\noptions.replies = ['{reply}']\n"
    )
}

#[test]
fn the_flag_wins_over_the_variable_and_that_over_the_users_file() {
    let home = home();
    home.config(replying("user"));
    let (variable, _) = (
        home.write("variable.toml", replying("variable")),
        home.write("flag.toml", replying("flag")),
    );
    let with_variable = |args| Run::of(home.command(args).env("MEDIALENS_CONFIG", &variable));

    assert_eq!(home.run(&["describe", "a.png"]).ok().stdout, "user\n");
    assert_eq!(with_variable(&["describe", "a.png"]).ok().stdout, "variable\n");
    assert_eq!(
        with_variable(&["describe", "a.png", "--config", "flag.toml"]).ok().stdout,
        "flag\n"
    );

    fs::remove_file(&variable).unwrap();
    with_variable(&["describe", "a.png"]).exits(2).says(&["MEDIALENS_CONFIG", "no such file"]);
    home.run(&["describe", "a.png", "--config", "no.toml"]).exits(2).says(&["no.toml: no such"]);
}

#[test]
fn a_file_in_the_working_directory_earns_only_a_hint() {
    let home = home();
    home.write("plugins.toml", "[providers.echo.options]\nreplies = ['obeyed']");
    let run = home.run(&["describe", "a.png", "-p", "echo"]).ok().says(&["--config plugins.toml"]);
    assert_eq!(run.json()["prompt"], "Describe the image.");
}

#[test]
fn a_file_saved_on_windows_works() {
    let home = home();
    let text = format!("\u{feff}{}", replying("café").replace('\n', "\r\n"));
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.into_bytes(), utf16] {
        assert_eq!(home.config(saved).run(&["describe", "a.png"]).ok().stdout, "café\n");
    }
}

#[test]
fn a_mistake_gives_the_file_the_line_and_the_nearest_name() {
    let home = home();
    let routed = "routes.image = ['echo']\n[providers.echo]\n";
    let mistakes = [
        ("\n[route]", 2, "did you mean `routes`"),
        ("[routes]\nimages = ['echo']", 2, "did you mean `image`"),
        ("[routes]\nimage = [\n  'echo',\n  'opnai',\n]", 4, "did you mean `openai`"),
        ("[routes]\nimage = []", 2, "needs a provider"),
        ("[providers.work]\n\nplugin = 'ecko'", 3, "did you mean `echo`"),
        ("\n[providers.work]\nmodel = 'x'", 2, "set `plugin`"),
        ("[sandbox]\nallowed_dirs = [\"C:\\Users\"]", 2, "single quotes"),
        ("[routes]\nimage = [“echo”]", 2, "a curly quote"),
        ("plugin_dirs = 'mine'", 1, "expected a list in [brackets]"),
        ("\nproviders.echo = 'on'", 2, "expected a table"),
        (&format!("{routed}timeout_s = '30'"), 3, "expected a number"),
        (&format!("{routed}max_concurrency = 0"), 3, "a whole number above zero"),
        (&format!("{routed}modle = 'x'"), 3, "did you mean `model`"),
        (&format!("{routed}delay_ms = 5"), 3, "[providers.NAME.options]"),
        (&format!("{routed}model = ' '"), 3, "blank"),
        (&format!("{routed}timeout_s = 0"), 3, "above zero"),
        (&format!("{routed}prices.input_per_million = -1"), 3, "zero or more"),
        (&format!("{routed}options.replys = []"), 3, "did you mean `replies`"),
        (&format!("{routed}isolate = true\noptions.fail = 'quote'"), 4, "did you mean `quota`"),
        (&format!("{routed}limits.max_sides = 9"), 3, "did you mean `max_side`"),
        (&format!("{routed}limits.max_side = 0"), 3, "cannot be 0"),
    ];
    for (toml, line, advice) in mistakes {
        let run = home.config(toml.replace('\n', "\r\n")).run(&["describe", "a.png", "--json"]);
        let run = run.exits(2).says(&[&format!("plugins.toml:{line}: "), advice]);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_routed_provider_without_its_options_is_a_mistake() {
    let run = home().config("routes.image = ['echo', 'command']").run(&["describe", "a.png"]);
    assert_eq!(run.exits(2).says(&["provider `command`"]).stdout, "");
}

#[test]
fn a_key_written_in_the_file_is_refused_and_not_repeated() {
    let home = home();
    for line in
        ["api_key = 'sk-0123456789'", "options.api_key = 'sk-0123456789'", "x = sk-0123456789"]
    {
        home.config(format!("[providers.openai]\noptions.base_url = 'http://127.0.0.1:9'\n{line}"));
        let run = home.run(&["describe", "a.png", "-p", "openai", "--dry-run"]).exits(2);
        assert!(!run.says(&["plugins.toml:3"]).stderr.contains("0123456789"));
    }
}

/// In the example, `#` before a letter or a bracket starts a setting, and `# ` starts prose.
#[test]
fn the_example_changes_nothing_and_is_valid_with_every_line_switched_on() {
    let example = fs::read_to_string(project().join("plugins.toml")).unwrap();
    assert!(example.lines().all(|line| line.is_empty() || line.starts_with('#')));

    let switched_on = example.lines().map(|line| match line.strip_prefix('#') {
        Some(setting) if !setting.starts_with(' ') => setting,
        _ => line,
    });
    let home = home();
    home.config(Vec::from_iter(switched_on).join("\n"));
    let record = home.run(&["describe", "a.png", "--dry-run", "--json"]).ok().json();
    assert_eq!(record["provider"], "ollama");
    assert_eq!(home.run(&["describe", "a.png", "-p", "mock"]).ok().stdout, "{\"total\": 9.5}\n");
}
