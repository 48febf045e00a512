//! Rewrites RTF to what it shows, since the parser knows no hidden, deleted or raised text, and no
//! symbol fonts.

use std::collections::HashMap;

use medialens_language::symbols::{self, SymbolFont};

use super::tokens::{Token, tokens};
use crate::{instruction, runs::Mark, text::is_among};

/// The groups whose bytes are not the document's text.
const NOT_TEXT: &str = "stylesheet colortbl info pict objdata listtable listoverridetable listtext pntext \
    bkmkstart bkmkend themedata datastore sn sv xe tc";

/// The control words that stand for characters.
const CHARACTERS: &str =
    "~ _ - tab line emdash endash lquote rquote ldblquote rdblquote bullet enspace emspace";

#[derive(Default)]
pub(super) struct Shown {
    pub rtf: Vec<u8>,
    pub has_hidden_text: bool,
    pub has_changes: bool,
}

/// What holds within a group.
#[derive(Clone, Copy, Default)]
struct State {
    destination: Destination,
    is_hidden: bool,
    is_deleted: bool,
    script: Option<Mark>,
    font: Option<i32>,
    /// How many characters follow a Unicode one for older programs, if that is not one.
    substitutes: Option<i32>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Destination {
    #[default]
    Text,
    Fonts,
    Instruction,
    /// The result of a field that has been written already.
    Replaced,
    Other,
}

#[derive(Default)]
struct Writer {
    shown: Shown,
    state: State,
    outer: Vec<State>,
    fonts: HashMap<i32, SymbolFont>,
    usual_font: Option<i32>,
    /// A font's name, or a field's instruction.
    words: String,
    open_mark: Option<Mark>,
    /// How many of the next characters stand for a Unicode one, and whether that has been kept.
    substitutes: (i32, bool),
}

pub(super) fn as_shown(rtf: &[u8]) -> Shown {
    let mut writer = Writer::default();
    for (token, bytes) in tokens(rtf) {
        if writer.is_kept(token) {
            writer.shown.rtf.extend_from_slice(bytes);
        }
    }
    writer.shown
}

impl Writer {
    fn is_kept(&mut self, token: Token<'_>) -> bool {
        match token {
            Token::Byte(_) if self.substitutes.0 > 0 => {
                self.substitutes.0 -= 1;
                return self.substitutes.1;
            }
            Token::Byte(byte) => return self.character(Some(byte.into())),
            Token::Word(b"u", Some(code)) => {
                let is_kept = self.character(char::from_u32((code as u16).into()));
                self.substitutes = (self.state.substitutes.unwrap_or(1), is_kept);
                return is_kept;
            }
            Token::Word(name, _) if is_among(CHARACTERS, name) => {
                return self.character(None);
            }
            Token::Other => return true,
            _ => {}
        }
        self.substitutes.0 = 0;
        self.mark(None);
        match token {
            Token::Open => self.outer.push(self.state),
            Token::Close => self.state = self.outer.pop().unwrap_or_default(),
            // Without its end, a paragraph runs into the next.
            Token::Word(b"par", _) if self.state.is_hidden || self.state.is_deleted => {
                return self.drop();
            }
            Token::Word(name, number) => self.word(name, number),
            _ => {}
        }
        true
    }

    fn word(&mut self, name: &[u8], number: Option<i32>) {
        let (state, is_on) = (&mut self.state, number != Some(0));
        match name {
            b"plain" => {
                let State { destination, substitutes, .. } = *state;
                *state = State { destination, substitutes, ..State::default() };
            }
            b"v" => state.is_hidden = is_on,
            b"deleted" | b"mvf" => state.is_deleted = is_on,
            b"revised" => self.shown.has_changes |= is_on,
            b"super" | b"up" => state.script = is_on.then_some(Mark::Raised),
            b"sub" | b"dn" => state.script = is_on.then_some(Mark::Lowered),
            b"nosupersub" => state.script = None,
            b"uc" => state.substitutes = number,
            b"deff" => self.usual_font = number,
            b"f" => state.font = number,
            b"fonttbl" => state.destination = Destination::Fonts,
            b"panose" | b"falt" | b"fname" => state.destination = Destination::Other,
            b"fldinst" => {
                (state.destination, self.words) = (Destination::Instruction, String::new())
            }
            b"shptxt" => state.destination = Destination::Text,
            b"fldrslt" if state.destination == Destination::Text => {
                // Word leaves the result of a symbol empty. A word of its own must come before its text.
                if let Some(symbol) = instruction::symbol(&self.words)
                    .filter(|_| !state.is_hidden && !state.is_deleted)
                {
                    state.destination = Destination::Replaced;
                    self.shown.rtf.extend(br"\fldrslt");
                    self.write(symbol);
                }
            }
            _ if is_among(NOT_TEXT, name) => state.destination = Destination::Other,
            _ => {}
        }
    }

    /// Tells whether it is kept as it is written. A byte is a character only in a symbol font.
    fn character(&mut self, character: Option<char>) -> bool {
        let State { destination, is_hidden, is_deleted, script, font, .. } = self.state;
        match (destination, character) {
            (Destination::Fonts, Some(';')) => {
                self.fonts.extend(font.zip(SymbolFont::named(&std::mem::take(&mut self.words))));
            }
            (Destination::Fonts | Destination::Instruction, _) => self.words.extend(character),
            (Destination::Other, _) => {}
            (Destination::Replaced, _) => return self.drop(),
            (Destination::Text, _) if is_hidden || is_deleted => {
                self.shown.has_changes |= is_deleted;
                self.shown.has_hidden_text |=
                    is_hidden && character.is_some_and(|it| !it.is_whitespace());
                return self.drop();
            }
            (Destination::Text, _) => {
                self.mark(script);
                let font = font.or(self.usual_font).and_then(|it| self.fonts.get(&it).copied());
                let symbol = character.map(|it| symbols::typed(font, it));
                if let Some(symbol) =
                    symbol.filter(|it| Some(*it) != character || (font.is_some() && !it.is_ascii()))
                {
                    self.write(symbol);
                    return false;
                }
            }
        }
        true
    }

    /// Leaves a token out. The control word before it must still end.
    fn drop(&mut self) -> bool {
        if !self.shown.rtf.ends_with(b"{}") {
            self.shown.rtf.extend(b"{}");
        }
        false
    }

    fn mark(&mut self, mark: Option<Mark>) {
        if self.open_mark != mark {
            let marks = [std::mem::replace(&mut self.open_mark, mark), mark];
            marks.into_iter().flatten().for_each(|mark| self.write(mark.character()));
        }
    }

    fn write(&mut self, character: char) {
        for unit in character.encode_utf16(&mut [0; 2]) {
            self.shown.rtf.extend(format!(r"{{\uc0\u{} }}", *unit as i16).bytes());
        }
    }
}
