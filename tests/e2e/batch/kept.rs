//! An output that holds a person's work is never replaced.

use std::fs;

use crate::support::{
    Home, Run,
    pdf::{Pdf, text_at},
};

fn describe(home: &Home, inputs: &[&str], output: &str) -> Run {
    home.run(&[&["describe", "-p", "echo", "-o", output], inputs].concat()).ok()
}

#[test]
fn an_output_is_kept_if_it_was_changed_or_is_a_strangers_and_only_then() {
    for extension in ["csv", "xlsx", "json", "jsonl"] {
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

#[test]
fn an_output_is_kept_if_the_new_one_lacks_some_of_its_inputs_or_their_answers() {
    for extension in ["csv", "xlsx", "json", "jsonl"] {
        let (home, output) = (Home::new(), format!("out.{extension}"));
        let names = ["a.txt", "=b, \"&\" <c>.txt", "d\ne.txt"];
        names.iter().for_each(|name| drop(home.write(name, name)));
        let copy = |number| fs::read(home.path(format!("out.kept-{number}.{extension}"))).ok();
        describe(&home, &names[..2], &output);
        describe(&home, &[names[2], names[1], home.path("./a.txt").to_str().unwrap()], &output);
        assert_eq!(copy(1), None);

        let whole = fs::read(home.path(&output)).ok();
        describe(&home, &names[..2], &output).says(&["covers 1 input that this run lacks"]);
        assert_eq!(copy(1), whole);

        let answered = fs::read(home.path(&output)).ok();
        fs::remove_file(home.path(names[1])).unwrap();
        for prompt in ["one", "two"] {
            let args = ["describe", "-p", "echo", "--prompt", prompt, "-o", &output];
            home.run(&[&args, &names[..2]].concat()).exits(1);
            assert_eq!((&copy(2), copy(3)), (&answered, None));
        }
    }
}

#[test]
fn another_file_under_the_same_name_is_another_input() {
    for extension in ["csv", "xlsx", "jsonl"] {
        let (home, output) = (Home::new(), format!("out.{extension}"));
        let copy = |number| fs::read(home.path(format!("out.kept-{number}.{extension}"))).ok();
        home.write("scan.txt", "January");
        describe(&home, &["scan.txt"], &output);
        let january = fs::read(home.path(&output)).ok();

        home.write("scan.txt", "The month after");
        describe(&home, &["scan.txt"], &output).says(&["covers 1 input that this run lacks"]);
        assert_eq!(copy(1), january);

        // Saved again as it was, and asked something else.
        home.write("scan.txt", "The month after");
        describe(&home, &["scan.txt", "--prompt", "Which month?"], &output);
        assert_eq!(copy(2), None);
    }
}

#[test]
fn a_page_that_had_its_own_row_counts_as_an_input() {
    for output in ["out.csv", "out.xlsx", "out.jsonl"] {
        let (home, page) = (Home::new(), text_at(72, 700, "A page of some length"));
        home.write("a.pdf", Pdf::default().page(&page).page(&page).bytes());
        for (pages, is_kept) in [("1", false), ("1-2", false), ("2", true)] {
            let run = describe(&home, &["a.pdf", "--per-page", "--pages", pages], output);
            assert_eq!(run.stderr.contains("is kept as"), is_kept, "{output} {pages}");
        }
    }
}

#[test]
fn writing_needs_no_temporary_folder_and_removes_what_a_killed_run_left() {
    let home = Home::new();
    home.write("a.txt", "a");
    let [abandoned, in_use, other] =
        [".medialens-a1B2c3.part", ".medialens-d4E5f6.part", ".medialens-backup"]
            .map(|it| home.write(it, "half"));
    let writer = fs::File::open(&in_use).unwrap();
    writer.lock().unwrap();
    let mut command = home.command(&["describe", "a.txt", "-p", "echo", "-o", "out.xlsx"]);
    Run::of(command.env("TMPDIR", home.path("missing"))).ok();
    assert_eq!([abandoned, in_use, other].map(|path| path.exists()), [false, true, true]);
}
