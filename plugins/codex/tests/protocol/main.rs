//! The plugin against a scripted stand-in for Codex, through the real ABI.
#![allow(clippy::unwrap_used)]

/// Lists a module's tests. One that is left out is reported as dead code.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[(&str, fn())] = &[$((stringify!($name), $name)),*];
    };
}

mod lifetime;
mod stage;
mod stand_in;
mod start;
mod turns;

use std::{env, path::Path, process::ExitCode};

use libtest_mimic::{Arguments, Trial};
use medialens_plugin_api::json;

fn main() -> ExitCode {
    let args: Vec<String> = env::args().collect();
    match args.as_slice() {
        [link, args @ ..] if link.ends_with("/codex") => stand_in::main(Path::new(link), args),
        [_, flag, folder, prompt] if flag == "--host" => {
            stage::ask(&stage::open(Path::new(folder), json!({})), prompt).unwrap();
        }
        _ => {
            let tests = [start::TESTS, turns::TESTS, lifetime::TESTS].concat();
            let trial = |(name, test): (&str, fn())| {
                Trial::test(name, move || {
                    test();
                    Ok(())
                })
            };
            let trials = tests.into_iter().map(trial).collect();
            return libtest_mimic::run(&Arguments::from_args(), trials).exit_code();
        }
    }
    ExitCode::SUCCESS
}
