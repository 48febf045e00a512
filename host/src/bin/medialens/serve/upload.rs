//! A multipart form: its files and URLs become inputs, and the rest settings.

use std::{
    error::Error as StdError,
    ffi::OsString,
    iter,
    os::unix::ffi::OsStringExt,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::{
    body::{Body, Bytes},
    extract::{
        FromRequest, Multipart, Request,
        multipart::{Field as Part, MultipartError},
    },
};
use futures_util::stream;
use medialens::{Error, ErrorKind, Input, ServerSettings, text};
use tokio::{fs::File, io::AsyncWriteExt};

use super::{
    body::{Incoming, check_text_size},
    reply::Refusal,
};
use crate::{
    exit::{self, usage},
    service::{Field, Form, Kind, Task},
};

const MAX_INPUTS: usize = 256;

/// How much of one request's files stays in memory. The rest goes to temporary files.
const MEMORY_BYTES: usize = 1 << 20;

/// How far the parser may read without finding a part or any of its content. It holds all of that.
const MAX_UNPARSED_BYTES: usize = 2 << 20;

const FILE: Field = Field::new("file", Kind::Files, "The media. Its bytes decide its type.");
const URL: Field =
    Field::new("url", Kind::List, "A public `http` or `https` URL, or a `data` URL.");
pub const PATH: Field = Field::new("path", Kind::List, "A file, for a private server.");
const WORDS: Field = Field::new("words", Kind::Flag, "List each word with its box.");
pub const TOGETHER: Field = Field::new("together", Kind::Flag, "Give one answer for all inputs.");
pub const PER_PAGE: Field = Field::new("per_page", Kind::Flag, "Give a record for each page.");
pub const PER_ATTACHMENT: Field = Field::new(
    "per_attachment",
    Kind::Flag,
    "Give a record for each attachment of a mail or a PDF.",
);

/// The fields that a task's route takes.
pub fn form(task: Task) -> Form {
    let own: &[Field] = match task {
        Task::Read => &[WORDS],
        Task::Describe | Task::Extract => &[TOGETHER, PER_PAGE],
        _ => &[],
    };
    Form::new(
        [FILE, URL, PER_ATTACHMENT].into_iter().chain(task.settings()).chain(own.iter().copied()),
    )
}

/// The inputs in the order of their parts, and the settings.
pub async fn read(
    request: Request,
    mut form: Form,
    settings: &ServerSettings,
) -> Result<(Vec<Input>, Form), Refusal> {
    let (mut reader, mut inputs) = (Reader::default(), Vec::new());
    let mut parts = reader.open(request, settings).await?;
    while let Some(part) = reader.took(parts.next_field().await)? {
        let field = form.field(part.name().unwrap_or_default())?;
        match field.name {
            name if name == FILE.name => inputs.push(reader.file(part).await?),
            name if name == URL.name => inputs.push(Input::url(&reader.text(part).await?)),
            name if name == PATH.name => inputs.push(reader.path(part).await?),
            _ => form.put(field, reader.text(part).await?.into())?,
        }
        if inputs.len() > MAX_INPUTS {
            let message = format!("the request has over {MAX_INPUTS} inputs");
            return Err(Error::new(ErrorKind::TooLarge, message).with_hint("split it").into());
        }
    }
    if inputs.is_empty() {
        return Err(usage("there is no input").with_hint("send a `file` or a `url`").into());
    }
    Ok((inputs, form))
}

/// Keeps count of what one request holds in memory.
#[derive(Default)]
struct Reader {
    unparsed: Arc<AtomicUsize>,
    file_bytes: usize,
    text_bytes: usize,
}

impl Reader {
    async fn open(
        &self,
        request: Request,
        settings: &ServerSettings,
    ) -> Result<Multipart, Refusal> {
        let (head, body) = request.into_parts();
        let state = (Incoming::new(body, settings)?, self.unparsed.clone());
        let chunks = stream::try_unfold(state, |(mut body, unparsed)| async move {
            let Some(chunk) = body.next().await? else { return Ok(None) };
            if unparsed.fetch_add(chunk.len(), Ordering::Relaxed) > MAX_UNPARSED_BYTES {
                return Err(Refusal::from(malformed("no part was found in it")));
            }
            Ok(Some((chunk, (body, unparsed))))
        });
        let request = Request::from_parts(head, Body::from_stream(chunks));
        Multipart::from_request(request, &()).await.map_err(|_| {
            let message = "the body must be multipart/form-data, with a boundary";
            let error = Error::new(ErrorKind::Unsupported, message);
            error.with_hint("with curl, write -F file=@PATH").into()
        })
    }

    /// What the parser gave, or why it gave nothing.
    fn took<T>(&self, parsed: Result<T, MultipartError>) -> Result<T, Refusal> {
        self.unparsed.store(0, Ordering::Relaxed);
        parsed.map_err(|error| {
            let mut causes = iter::successors(error.source(), |&cause| cause.source());
            let ours = causes.find_map(|cause| cause.downcast_ref::<Refusal>()).cloned();
            ours.unwrap_or_else(|| malformed(&error.body_text()).into())
        })
    }

    async fn text(&mut self, part: Part<'_>) -> Result<String, Refusal> {
        Ok(text::decode(&self.bytes(part).await?).into_owned())
    }

    async fn path(&mut self, part: Part<'_>) -> Result<Input, Refusal> {
        Ok(Input::path(OsString::from_vec(self.bytes(part).await?)))
    }

    async fn bytes(&mut self, mut part: Part<'_>) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.took(part.chunk().await)? {
            self.text_bytes += chunk.len();
            check_text_size(self.text_bytes)?;
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }

    /// The one place where an upload becomes an input.
    async fn file(&mut self, mut part: Part<'_>) -> Result<Input, Refusal> {
        // Or the text of a path would be read in place of the file that was meant.
        let unnamed = || usage("`file` has no file name").with_hint("with curl, write file=@PATH");
        let (name, mut bytes) = (part.file_name().ok_or_else(unnamed)?.to_owned(), Vec::new());
        while let Some(chunk) = self.took(part.chunk().await)? {
            bytes.extend_from_slice(&chunk);
            if self.file_bytes + bytes.len() > MEMORY_BYTES {
                return Ok(Input::file(&name, self.spool(bytes.into(), part).await?));
            }
        }
        self.file_bytes += bytes.len();
        Ok(Input::bytes(&name, bytes))
    }

    /// The file has no name, so it is gone with the request, however that ends.
    async fn spool(&self, start: Bytes, mut rest: Part<'_>) -> Result<std::fs::File, Refusal> {
        let cannot = |cause| exit::io(cause).context("cannot keep the upload in a temporary file");
        let (mut file, mut next) = (File::from(tempfile::tempfile().map_err(cannot)?), Some(start));
        while let Some(chunk) = next {
            file.write_all(&chunk).await.map_err(cannot)?;
            next = self.took(rest.chunk().await)?;
        }
        file.flush().await.map_err(cannot)?;
        Ok(file.into_std().await)
    }
}

fn malformed(why: &str) -> Error {
    usage(why).context("the multipart body is malformed")
}
