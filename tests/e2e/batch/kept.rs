//! An output that holds a person's work is never replaced.

use std::fs;

use crate::support::{Home, Run};

fn describe(home: &Home, inputs: &[&str], output: &str) -> Run {
    home.run(&[&["describe", "-p", "echo", "-o", output], inputs].concat()).ok()
}

#[test]
fn an_output_is_kept_if_it_was_changed_or_is_a_strangers_and_only_then() {
    for extension in ["csv", "xlsx", "jsonl"] {
        let (home, output) = (Home::new(), format!("out.{extension}"));
        let copy = |number| format!("out.kept-{number}.{extension}");
        home.write("a.txt", "a");
        home.write(&output, "my own notes");
        describe(&home, &["."], &output).says(&["warning", &copy(1), "1 succeeded"]);
        assert_eq!(fs::read(home.path(copy(1))).unwrap(), b"my own notes");

        home.write("b.txt", "b");
        assert!(!describe(&home, &["."], &output).says(&["2 succeeded"]).stderr.contains("kept"));

        let edited = [fs::read(home.path(&output)).unwrap(), b"checked".to_vec()].concat();
        home.write(&output, &edited);
        describe(&home, &["."], &output).says(&["has changed since", &copy(2)]);
        assert_eq!(fs::read(home.path(copy(2))).unwrap(), edited);
        assert_eq!(fs::read(home.path(copy(1))).unwrap(), b"my own notes");
    }
}

#[test]
fn kept_copies_and_corrections_are_not_inputs() {
    let home = Home::new();
    let names = ["a.kept-cool.txt", "out.corrections.jsonl", "out.kept-1.csv"];
    names.iter().for_each(|name| drop(home.write(name, name)));
    // As a shell's `*` would name them.
    describe(&home, &names, "out.csv").says(&["1 succeeded"]);
    describe(&home, &["."], "../other.csv").says(&["2 succeeded"]);
}
