//! A `tesseract` that reads `Total 9.50` in any picture, and counts how often it is asked.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf};

use super::Home;

const SCRIPT: &str = r#"#!/bin/sh
case $1 in --version) echo 'tesseract 5.0.0'; exit ;; esac
echo >> "$0.calls"
if [ -e "$0.broken" ]; then echo 'out of order' >&2; exit 1; fi
printf 'level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\n'
printf '5\t1\t1\t1\t1\t1\t2\t2\t24\t22\t96\tTotal\n5\t1\t1\t1\t1\t2\t32\t2\t24\t22\t96\t9.50\n'
"#;

pub struct Tesseract(pub PathBuf);

impl Tesseract {
    /// Puts it into a folder that is to be all of `PATH`.
    pub fn install(home: &Home) -> Self {
        // A shell writes it, or a test that forks meanwhile could keep it busy.
        let (text, program) =
            (home.write(home.root().join("bin/script"), SCRIPT), home.root().join("bin/tesseract"));
        assert!(
            std::process::Command::new("cp").args([&text, &program]).status().unwrap().success()
        );
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        Self(program)
    }

    pub fn folder(&self) -> PathBuf {
        self.0.with_file_name("")
    }

    pub fn calls(&self) -> u64 {
        fs::metadata(self.0.with_extension("calls")).map_or(0, |file| file.len())
    }

    pub fn set_broken(&self, is_broken: bool) {
        let mark = self.0.with_extension("broken");
        if is_broken { fs::write(mark, "") } else { fs::remove_file(mark) }.unwrap();
    }
}
