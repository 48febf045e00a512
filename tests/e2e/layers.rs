//! The host's modules, held to the layers that `docs/architecture.md` gives.

use std::{collections::HashMap, fs};

use regex::Regex;

use crate::support::project;

/// The modules that a file names after `crate::`, alone or in braces.
fn used_by(source: &str) -> Vec<String> {
    let code = Regex::new(r"//.*").unwrap().replace_all(source, "");
    let name = |path: &str| {
        String::from_iter(path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_'))
    };
    let mut used = Vec::new();
    for (at, prefix) in code.match_indices("crate::") {
        let (rest, mut depth) = (&code[at + prefix.len()..], 0);
        used.push(name(rest));
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => used.push(name(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    used
}

#[test]
fn a_module_uses_only_those_in_the_rows_below_its_own() {
    let page = fs::read_to_string(project().join("docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|it| it.starts_with("The host's modules")).unwrap();
    let rows = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let mut layers = HashMap::new();
    for (layer, row) in rows.enumerate() {
        layers.extend(row.split('`').step_by(2).map(|module| (module, layer)));
    }

    let root = project().join("host/src");
    for module in layers.keys() {
        assert!(
            root.join(module).exists() || root.join(format!("{module}.rs")).exists(),
            "{module}"
        );
    }
    for file in walkdir::WalkDir::new(&root).into_iter().flatten() {
        let path = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
        let module = path.split(['/', '.']).next().unwrap();
        if !path.ends_with(".rs") || ["bin", "lib", "fuzzing"].contains(&module) {
            continue;
        }
        let own = layers.get(module).unwrap_or_else(|| panic!("`{module}` is in no row"));
        for used in used_by(&fs::read_to_string(file.path()).unwrap()) {
            // A name that `lib.rs` exports would hide its module.
            let is_below = layers.get(&*used).is_some_and(|theirs| theirs > own);
            assert!(is_below || used == module || used.is_empty(), "{path} uses `{used}`");
        }
    }
}
