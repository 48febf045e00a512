//! `parse`, and the MESSAGE argument that it shares with `understand`.

use std::{
    env,
    ffi::OsString,
    io::{self, IsTerminal, Read},
    os::unix::ffi::OsStringExt,
};

use clap::Args;
use medialens::{Error, ErrorKind, Message, Result};
use medialens_text as text;

use crate::{
    exit::{self, Exit},
    session::Session,
};

#[derive(Args)]
pub struct Parse {
    #[command(flatten)]
    message: MessageArgument,
}

#[derive(Args)]
pub struct MessageArgument {
    /// A chat message, which may hold MEDIA: tokens [default: stdin]
    #[arg(allow_hyphen_values = true)]
    message: Option<OsString>,
}

impl Parse {
    pub fn run(self, session: &Session) -> exit::Result<Exit> {
        session.console.print_json(&medialens::parse(&self.message.read()?)?)?;
        Ok(Exit::Success)
    }
}

impl MessageArgument {
    pub fn read(self) -> Result<String> {
        let bytes = match self.message.filter(|message| message != "-") {
            Some(message) => message.into_vec(),
            None => return read_stdin(),
        };
        let message = text::decode(&bytes).into_owned();
        // A message may start like a list, but a lone word after a hyphen is a mistyped flag.
        let is_flag = message.starts_with('-') && !message.contains(char::is_whitespace);
        if is_flag && !env::args_os().any(|argument| argument == "--") {
            return Err(exit::usage(format!("unknown flag `{message}`"))
                .with_hint("if this is the message, put -- before it"));
        }
        Ok(message)
    }
}

fn read_stdin() -> Result<String> {
    if io::stdin().is_terminal() {
        tracing::info!("reading the message from stdin; end it with Ctrl-D");
    }
    let mut bytes = Vec::new();
    io::stdin().take(Message::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(exit::io)?;
    if bytes.len() > Message::MAX_BYTES {
        let (size, limit) = (bytes.len(), text::size(Message::MAX_BYTES as u64));
        let message = format!("the message is at least {size} bytes, over the limit of {limit}");
        return Err(Error::new(ErrorKind::TooLarge, message).with_hint("split the message"));
    }
    Ok(text::decode(&bytes).into_owned())
}
