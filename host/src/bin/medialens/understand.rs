//! `understand`, for one message or as a sidecar that answers JSON lines.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    io::{self, BufRead, Read},
    num::NonZeroUsize,
    sync::LazyLock,
    thread,
};

use clap::Args;
use medialens::{
    Call, Command, Error, ErrorKind, Message, Status, UnderstandOptions, Understanding,
};
use medialens_text as text;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::Value;
use tokio::{sync::mpsc, task::JoinSet};

use crate::{
    args::{self, Asking, InputFlags},
    exit::{self, Exit, Result},
    parse::MessageArgument,
    session::Session,
};

/// Room for data URLs, or for the longest text even if JSON spells each of its bytes with six.
const MAX_LINE_BYTES: usize = 8 * Message::MAX_BYTES;

/// More than there are calls, so that a few slow messages do not hold up the quick ones.
const MESSAGES_PER_CALL: usize = 4;
const USUAL_JOBS: usize = 8;

#[derive(Args, Serialize)]
pub struct Understand {
    #[command(flatten)]
    #[serde(skip)]
    message: MessageArgument,
    /// Answer each {"id", "message"} line of stdin with a JSON line, as soon as it is ready
    #[arg(long, conflicts_with = "message")]
    #[serde(skip)]
    lines: bool,
    /// Cut each description or transcript to this many characters
    #[arg(long, value_name = "N")]
    #[serde(skip)]
    max_chars: Option<NonZeroUsize>,
    /// The language spoken in recordings, such as en or de [default: detected]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: InputFlags,
    #[command(flatten)]
    #[serde(flatten)]
    asking: Asking,
}

impl Understand {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let job = args::job(Command::Understand, &self)?;
        // Read first: once there is a host, Ctrl-C no longer ends a read of stdin.
        let message = (!self.lines).then(|| self.message.read()).transpose()?;
        let call = session.call(session.asking_builder(&self.asking)?, &job, None).await?;
        let mut options = UnderstandOptions::default().job(job);
        if let Some(chars) = self.max_chars {
            options = options.max_chars(chars);
        }
        let Some(message) = message else {
            let jobs = self.asking.calls.jobs.map_or(USUAL_JOBS, usize::from);
            return serve(&call, &options.data_urls(), jobs * MESSAGES_PER_CALL, session).await;
        };

        let understanding = call.understand(&message, &options).await?;
        session.check_not_interrupted()?;
        errors(&understanding).for_each(|error| session.console.error(error));
        session.show(&understanding, &understanding.text)?;
        Ok(Exit::after(errors(&understanding).count()))
    }
}

fn errors(understanding: &Understanding) -> impl Iterator<Item = &Error> {
    understanding.records.iter().filter_map(|record| record.error.as_ref())
}

/// A line of stdin: its id, as far as that could be read, and its message.
struct Request {
    id: Value,
    message: medialens::Result<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Response {
    id: Value,
    status: Status,
    #[serde(flatten)]
    understanding: Option<Understanding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

async fn serve(
    call: &Call,
    options: &UnderstandOptions,
    at_once: usize,
    session: &Session,
) -> Result<Exit> {
    let mut requests = read_requests();
    let mut running = JoinSet::new();
    let (mut is_open, mut failures) = (true, 0);
    while is_open || !running.is_empty() {
        let has_room = running.len() < at_once;
        tokio::select! {
            request = requests.recv(), if is_open && has_room => match request {
                Some(request) => drop(running.spawn(respond(call.clone(), options.clone(), request))),
                None => is_open = false,
            },
            Some(response) = running.join_next() => {
                let response = response.map_err(exit::io)?;
                failures += response.understanding.as_ref().map_or(1, |read| errors(read).count());
                session.console.print_json(&response)?;
            }
            // What is running has been cancelled, and is still answered.
            () = session.interrupted(), if is_open => is_open = false,
        }
    }
    session.check_not_interrupted()?;
    Ok(Exit::after(failures))
}

async fn respond(call: Call, options: UnderstandOptions, request: Request) -> Response {
    let Request { id, message, notes } = request;
    let outcome = async { call.understand(&message?, &options).await }.await;
    let (status, understanding, error) = match outcome {
        Ok(read) => (Status::Ok, Some(read), None),
        Err(error) => (Status::Error, None, Some(error)),
    };
    Response { id, status, understanding, error, notes }
}

/// Reads stdin on a thread of its own, no faster than the requests are taken.
fn read_requests() -> mpsc::Receiver<Request> {
    let (sender, receiver) = mpsc::channel(1);
    thread::spawn(move || -> Option<()> {
        let mut stdin = io::stdin().lock();
        for number in 1_u64.. {
            let mut line = Vec::new();
            let read = stdin.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line);
            let Request { id, message, notes } = match read.ok().filter(|&bytes| bytes > 0)? {
                MAX_LINE_BYTES if !line.ends_with(b"\n") => {
                    stdin.skip_until(b'\n').ok()?;
                    let limit = text::size(MAX_LINE_BYTES as u64);
                    let error =
                        Error::new(ErrorKind::TooLarge, format!("it is over the limit of {limit}"));
                    Request { id: Value::Null, message: Err(error), notes: Vec::new() }
                }
                _ if line.trim_ascii().is_empty() => continue,
                _ => Request::read(&without_half_pairs(&text::decode(&line))),
            };
            let message = message.map_err(|error| error.context(format!("line {number}")));
            sender.blocking_send(Request { id, message, notes }).ok()?;
        }
        None
    });
    receiver
}

/// JavaScript's `slice` can cut an emoji in half, which no Rust string can hold.
fn without_half_pairs(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})";
        Regex::new(pattern).expect("the pattern is valid")
    });
    ESCAPE.replace_all(json, |found: &Captures| {
        found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned()
    })
}

impl Request {
    /// The fields are read apart, so that a bad message is still answered with its id.
    fn read(line: &str) -> Self {
        #[derive(Default, Deserialize)]
        struct Id {
            id: Value,
        }
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Body {
            message: String,
        }
        let Id { id } = serde_json::from_str(line).unwrap_or_default();
        let message = serde_json::from_str(line).map(|Body { message }| message).map_err(|cause| {
            let cause = cause.to_string();
            exit::usage(cause.rsplit_once(" at line ").map_or(&*cause, |(what, _)| what)).with_hint(
                r#"each line must be a JSON object such as {"id": 1, "message": "text"}"#,
            )
        });
        let keys: BTreeMap<String, IgnoredAny> = serde_json::from_str(line).unwrap_or_default();
        let unknown = keys.into_keys().filter(|key| key != "id" && key != "message");
        let notes = unknown.map(|key| format!("ignored the unknown key `{key}`")).collect();
        Self { id, message, notes }
    }
}
