//! The tools, and what each takes.

use medialens::{
    Command,
    service::{Form, Service},
};
use serde_json::json;

const SOURCE: &str =
    "The media: the path of a file in an allowed folder, a public http(s) URL, or a data URL.";
const SOURCE_WITHOUT_PATHS: &str = "The media: a public http(s) URL, or a data URL. Never a path.";
const MEMBER: &str = "A file in the mail, archive or PDF that `source` is. Where a result names \
    `a.eml/b.pdf`, give `a.eml` as `source` and `b.pdf` here.";
const CURSOR: &str =
    "A long result comes in parts. For the next, repeat the call with this set to `next_cursor`.";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Of(Command),
    Outline,
    Picture,
}

impl Kind {
    pub fn all() -> impl Iterator<Item = Self> {
        Command::OF_MEDIA.into_iter().map(Self::Of).chain([Self::Outline, Self::Picture])
    }

    pub fn name(self) -> String {
        match self {
            Self::Of(command) => command.to_string(),
            Self::Outline => "outline".into(),
            Self::Picture => "picture".into(),
        }
    }

    pub fn about(self) -> &'static str {
        match self {
            Self::Of(command) => command.about(),
            Self::Outline => {
                "Lists the headings and the figures of a document, with their pages. Choose it to \
                 learn which `pages` to read."
            }
            Self::Picture => {
                "Shows you a page of a PDF or a picture, or a part of one. Choose it to look at a \
                 figure, or to check a value where a result's `box` says that it is printed."
            }
        }
    }

    pub fn command(self) -> Command {
        if let Self::Of(command) = self { command } else { Command::Read }
    }

    pub fn form(self, service: &Service, takes_paths: bool) -> Form {
        // A call has one result, and no room for boxes or for its text twice.
        let form = service.form(self.command()).without(&[
            "per_page",
            "per_attachment",
            "words",
            "chunks",
            "outline",
        ]);
        let form = form.with("cursor", json!({"type": "string", "description": CURSOR}));
        let form = match self {
            Self::Of(Command::Inspect) => form.without(&["cursor"]),
            Self::Of(Command::Read) => form.without(&["max_chars"]),
            Self::Of(Command::Search) => {
                let about = "Further media to search with it.";
                form.with(
                    "more_sources",
                    json!({"type": "array", "items": {"type": "string"}, "description": about}),
                )
            }
            Self::Of(_) => form,
            Self::Outline => form.without(&["max_chars", "format"]),
            Self::Picture => {
                let about =
                    "Its left, top, right and bottom, as fractions of the page. By default all.";
                let edge = json!({"type": "number", "minimum": 0, "maximum": 1});
                form.without(&["max_chars", "format", "cursor", "pages", "language"])
                    .with(
                        "page",
                        json!({"type": "integer", "minimum": 1, "description": "By default 1."}),
                    )
                    .with("box", json!({"type": "array", "items": edge, "description": about}))
            }
        };
        let form = form.with("member", json!({"type": "string", "description": MEMBER}));
        form.requiring("source", if takes_paths { SOURCE } else { SOURCE_WITHOUT_PATHS })
    }
}
