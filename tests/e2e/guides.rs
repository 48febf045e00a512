//! The commands in `docs/guides` run, and print what the pages show.

use std::{
    env, fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::{
    review::Review,
    support::{Home, Run, project, workbook},
};

/// The info string and the text of each fenced block.
fn blocks(page: &str) -> Vec<(String, String)> {
    let markdown = fs::read_to_string(project().join("docs/guides").join(page)).unwrap();
    let events = Vec::from_iter(Parser::new(&markdown));
    let block = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), Event::Text(text)] => {
            Some((info.to_string(), text.to_string()))
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    let all = walkdir::WalkDir::new(project().join(folder)).into_iter().map(Result::unwrap);
    all.map(walkdir::DirEntry::into_path).filter(|it| it.is_file())
}

/// A home whose working directory has what the pages use of a checkout.
fn checkout() -> Home {
    let home = Home::new();
    symlink(project().join("plugin-api"), home.path("plugin-api")).unwrap();
    for file in files("examples") {
        home.write(file.strip_prefix(project()).unwrap(), fs::read(&file).unwrap());
    }
    home
}

/// A shell in the home, whose `PATH` starts with medialens and the folders of these programs.
fn shell(home: &Home, programs: &[&str]) -> Command {
    let folders = [env!("CARGO_BIN_EXE_medialens")].iter().chain(programs);
    let folders = folders.map(|program| Path::new(program).parent().unwrap().to_owned());
    let path = env::join_paths(folders.chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let mut shell = Command::new("/bin/sh");
    shell.current_dir(home.path("")).env_clear().env("HOME", home.root());
    shell.env("PATH", path.unwrap()).env("HF_HUB_OFFLINE", "1").arg("-ec");
    shell
}

/// Gives each `sh` block to `run`, expects each `text` block in what that printed, and writes each
/// block that names a file.
fn follow(page: &str, home: &Home, mut run: impl FnMut(&str) -> Run) {
    let (mut printed, mut outputs) = (String::new(), 0);
    for (info, text) in blocks(page) {
        match info.split(' ').collect::<Vec<_>>()[..] {
            ["sh"] => {
                let done = run(&text).ok();
                printed = (done.stderr + &done.stdout).replace('\r', "");
            }
            ["text"] => {
                assert!(printed.contains(&text), "{page} shows\n{text}but got\n{printed}");
                outputs += 1;
            }
            [_, file] => drop(home.write(file, text)),
            _ => panic!("{page} has a block of `{info}`"),
        }
    }
    assert!(outputs > 0);
}

#[test]
fn a_review_of_march_serves_april() {
    let home = checkout();
    follow("bookkeeping.md", &home, |script| {
        if !script.contains("--review") {
            return Run::of(shell(&home, &[]).arg(script));
        }
        // Without a `PATH`, no browser is found to open.
        let mut command = home.command(&Vec::from_iter(script.split_whitespace().skip(1)));
        let review = Review::of(command.env("PATH", home.root().join("bin")));
        review.enter(0, &[("/invoice_number", Some("D-916"))]);
        review.enter(1, &[("/total", Some("192.00"))]);
        review.finish()
    });
    let sheets = workbook::read(&home.path("books.xlsx"));
    assert_eq!(sheets[0].rows[1]["total"].value.as_f64(), Some(192.0));
    assert_eq!((sheets[0].rows.len(), sheets[1].rows.len()), (2, 4));
}

#[test]
fn a_form_gets_a_schema() {
    let home = checkout();
    follow("own-form.md", &home, |script| Run::of(shell(&home, &[]).arg(script)));
}

#[test]
#[ignore = "needs jq"]
fn a_handbook_becomes_cited_chunks() {
    let home = checkout();
    follow("retrieval.md", &home, |script| Run::of(shell(&home, &[]).arg(script)));
}

#[test]
#[ignore = "needs Codex, and Python with mcp"]
fn an_agent_gets_the_tools() {
    let home = checkout();
    let programs = ["MEDIALENS_TEST_CODEX", "MEDIALENS_TEST_SERVING_PYTHON"];
    let [codex, python] = programs.map(|name| env::var(name).expect(name));
    follow("agent.md", &home, |script| Run::of(shell(&home, &[&codex, &python]).arg(script)));
    let config = fs::read_to_string(home.root().join(".codex/config.toml")).unwrap();
    assert!(config.contains("[mcp_servers.medialens]"), "{config}");
}

#[test]
#[ignore = "needs a package registry, and compiles the API's dependencies again"]
fn a_plugin_goes_from_its_scaffold_into_the_folder() {
    let home = checkout();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-plugin");
    fs::create_dir_all(&target).unwrap();
    // Cargo needs the developer's environment, and keeps its work between runs.
    let cargo = format!(
        "cargo() {{ [ -e opening/target ] || ln -s \"$BUILDS\" opening/target; \
         HOME=$OWN_HOME CARGO_TARGET_DIR=$BUILDS '{}' \"$@\"; }}",
        env!("CARGO")
    );
    let is_cargos = |name: &str| !["HOME", "PATH"].contains(&name) && !name.starts_with("XDG_");
    follow("plugin.md", &home, |script| {
        let mut shell = shell(&home, &[]);
        shell.envs(env::vars().filter(|(name, _)| is_cargos(name))).env_remove("MEDIALENS_CONFIG");
        shell.env("BUILDS", &target).env("OWN_HOME", env::var_os("HOME").unwrap());
        let run = Run::of(shell.arg(format!("{cargo}\n{script}")));
        assert!(!run.stderr.contains("warning"), "{run:#?}");
        run
    });
}
