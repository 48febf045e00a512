//! The option `command`: a program, and arguments with placeholders.

use std::{
    ffi::OsString,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use medialens_plugin_api::{Error, ErrorKind, Options, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Placeholder {
    File,
    Files,
    Prompt,
    PromptFile,
    Schema,
    SchemaFile,
    Model,
    Language,
}

const PLACEHOLDERS: [(&str, Placeholder); 8] = [
    ("{file}", Placeholder::File),
    ("{files}", Placeholder::Files),
    ("{prompt}", Placeholder::Prompt),
    ("{prompt_file}", Placeholder::PromptFile),
    ("{schema}", Placeholder::Schema),
    ("{schema_file}", Placeholder::SchemaFile),
    ("{model}", Placeholder::Model),
    ("{language}", Placeholder::Language),
];

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];

#[derive(PartialEq)]
enum WordPart {
    Literal(OsString),
    Blank(Placeholder),
}

/// Parsed once, so that nothing which is filled in can be read as a placeholder.
pub(crate) struct Template {
    program: PathBuf,
    arguments: Vec<Vec<WordPart>>,
    /// Where the program runs: beside the configuration file, like its other relative paths.
    pub(crate) folder: PathBuf,
}

impl Template {
    pub(crate) fn parse(words: &[String], options: &Options) -> Result<Self> {
        let Some((program, arguments)) = words.split_first() else {
            return Err(invalid("it names no program"));
        };
        if blanks(&pieces(program)).next().is_some() {
            return Err(invalid("the program's name cannot hold a placeholder"));
        }
        check_scripts(words)?;
        let parse = |word: &String| match pieces(word) {
            plain if word.starts_with("~/") && blanks(&plain).next().is_none() => {
                Ok(vec![WordPart::Literal(options.path(word).into())])
            }
            mixed
                if word != "{files}" && blanks(&mixed).any(|blank| blank == Placeholder::Files) =>
            {
                Err(invalid("{files} must be an argument by itself"))
            }
            pieces => Ok(pieces),
        };
        Ok(Self {
            program: options.program(program),
            arguments: arguments.iter().map(parse).collect::<Result<_>>()?,
            folder: options.path("."),
        })
    }

    /// What to call the program in a message.
    pub(crate) fn name(&self) -> String {
        format!("`{}`", self.program.file_name().unwrap_or_default().display())
    }

    pub(crate) fn uses(&self, placeholder: Placeholder) -> bool {
        self.arguments.iter().flatten().any(|piece| *piece == WordPart::Blank(placeholder))
    }

    pub(crate) fn names_files(&self) -> bool {
        self.uses(Placeholder::File) || self.uses(Placeholder::Files)
    }

    pub(crate) fn names_prompt(&self) -> bool {
        self.uses(Placeholder::Prompt) || self.uses(Placeholder::PromptFile)
    }

    /// The program's file.
    pub(crate) fn locate(&self) -> Result<PathBuf> {
        medialens_process::find(&self.program).ok_or_else(|| {
            let is_bare = self.program.components().count() == 1;
            let fault = if is_bare { "is not on PATH" } else { "is not an executable file" };
            Error::new(ErrorKind::Config, format!("`{}` {fault}", self.program.display()))
                .with_hint("install it, or give its path first in `command`, each argument apart")
        })
    }

    /// The program, and each fixed argument read as a path.
    pub(crate) fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let fixed = self.arguments.iter().filter_map(|argument| match &argument[..] {
            [WordPart::Literal(word)] => Some(self.folder.join(word)),
            _ => None,
        });
        [self.locate().unwrap_or_else(|_| self.program.clone())].into_iter().chain(fixed)
    }

    /// The arguments, with `files` for `{files}` and what `value` gives for the other placeholders.
    pub(crate) fn fill(
        &self,
        files: &[PathBuf],
        value: impl Fn(Placeholder) -> Result<OsString>,
    ) -> Result<Vec<OsString>> {
        let mut arguments = Vec::new();
        for pieces in &self.arguments {
            if pieces[..] == [WordPart::Blank(Placeholder::Files)] {
                arguments.extend(files.iter().map(OsString::from));
                continue;
            }
            let mut argument = OsString::new();
            for piece in pieces {
                match piece {
                    WordPart::Literal(word) => argument.push(word),
                    WordPart::Blank(blank) => push_as_text(&mut argument, &value(*blank)?),
                }
            }
            arguments.push(argument);
        }
        Ok(arguments)
    }
}

/// A leading space keeps text from being read as an option, or as `@file` of more arguments.
fn push_as_text(argument: &mut OsString, text: &OsString) {
    if argument.is_empty() && text.as_bytes().first().is_some_and(|byte| b"-+@".contains(byte)) {
        argument.push(" ");
    }
    argument.push(text);
}

/// Other braces stay as they are, and so does a shell's `${file}`.
fn pieces(word: &str) -> Vec<WordPart> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for (at, _) in word.match_indices('{').filter(|(at, _)| !word[..*at].ends_with('$')) {
        if let Some((name, blank)) = PLACEHOLDERS.iter().find(|row| word[at..].starts_with(row.0)) {
            pieces.extend([WordPart::Literal(word[done..at].into()), WordPart::Blank(*blank)]);
            done = at + name.len();
        }
    }
    pieces.push(WordPart::Literal(word[done..].into()));
    pieces.retain(|piece| !matches!(piece, WordPart::Literal(word) if word.is_empty()));
    pieces
}

fn blanks(pieces: &[WordPart]) -> impl Iterator<Item = Placeholder> {
    pieces.iter().filter_map(|piece| match piece {
        WordPart::Blank(blank) => Some(*blank),
        WordPart::Literal(_) => None,
    })
}

/// Text that is filled into the script of `sh -c` would run as code, whatever quotes surround it.
fn check_scripts(words: &[String]) -> Result<()> {
    use Placeholder::{Language, Model, Prompt, Schema};
    let is_shell = |word: &String| SHELLS.iter().any(|shell| Path::new(word).ends_with(shell));
    let gives_script =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let after_shell = words.iter().skip_while(|word| !is_shell(word));
    let script = after_shell.skip_while(|word| !gives_script(word)).find(|w| !w.starts_with('-'));
    let is_text = |blank| matches!(blank, Prompt | Schema | Model | Language);
    if script.is_some_and(|script| blanks(&pieces(script)).any(is_text)) {
        return Err(invalid("a shell would run the text that fills a placeholder in its script")
            .with_hint(r#"pass it on: ["sh", "-c", "tool \"$1\"", "sh", "{prompt}"]"#));
    }
    Ok(())
}

fn invalid(fault: &str) -> Error {
    Error::new(ErrorKind::Config, fault).context("`command`")
}
