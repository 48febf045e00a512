//! The flags, held to the settings that the library declares and to the released docs.

use std::collections::BTreeSet;

use clap::CommandFactory;
use medialens::{Command, service::Form};

use crate::Cli;

fn settings(command: Command) -> BTreeSet<String> {
    Form::of(command).schema()["properties"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn each_command_has_a_flag_for_its_own_settings_and_for_no_other() {
    let all = Vec::from_iter(Command::OF_MEDIA.into_iter().chain([Command::Understand]));
    let known = BTreeSet::from_iter(all.iter().copied().flat_map(settings));
    let cli = Cli::command();
    for command in all {
        let flags = cli.find_subcommand(command.to_string()).unwrap().get_arguments();
        let flags = flags.map(|it| it.get_long().unwrap_or(it.get_id().as_str()).replace('-', "_"));
        // That of `understand` cuts descriptions, and is no setting of a job.
        let is_setting = |flag: &String| {
            known.contains(flag) && (command, &**flag) != (Command::Understand, "max_chars")
        };
        let flags = BTreeSet::from_iter(flags.filter(is_setting));
        assert_eq!(flags, settings(command), "{command}");
    }
}

#[test]
fn every_flag_that_the_released_docs_show_is_still_there() {
    let mut cli = Cli::command();
    cli.build();
    for line in include_str!("../../../../tests/fixtures/released/813faf3/flags.txt").lines() {
        let (command, flags) = line.split_once(':').unwrap();
        let command = command.split(' ').fold(&cli, |it, name| it.find_subcommand(name).unwrap());
        for flag in flags.split_whitespace().map(|flag| flag.trim_start_matches('-')) {
            let is_it = |it: &clap::Arg| {
                it.get_long() == Some(flag)
                    || it.get_short().is_some_and(|it| it.to_string() == flag)
            };
            assert!(command.get_arguments().any(is_it), "`{command}` has lost {flag}");
        }
    }
}

#[test]
fn the_help_of_each_command_has_examples_that_parse() {
    let cli = Cli::command();
    let commands = cli.get_subcommands().flat_map(|it| it.get_subcommands().chain([it]));
    for command in commands.filter(|it| !it.is_hide_set()) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(help.contains(&format!(" {}", command.get_name())), "{command}: {help}");
        for example in help.lines().skip(1) {
            let (_, typed) = example.rsplit_once("medialens ").unwrap();
            let typed = typed.split(" > ").next().unwrap().split('\'').enumerate();
            let words = typed.flat_map(|(at, it)| match at % 2 {
                0 => it.split_whitespace().collect(),
                _ => vec![it],
            });
            let parsed = cli.clone().try_get_matches_from(["medialens"].into_iter().chain(words));
            assert!(parsed.is_ok(), "{example}: {parsed:?}");
        }
    }
}
