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
use medialens::{
    Command, Error, ErrorKind, Input, ServerSettings,
    service::{Form, Service, Values},
};
use medialens_text as text;
use serde_json::json;
use tokio::{fs::File, io::AsyncWriteExt};

use super::{
    body::{Incoming, check_text_size},
    reply::Refusal,
};
use crate::exit::{self, usage};

const MAX_INPUTS: usize = 256;

/// How much of one request's files stays in memory. The rest goes to temporary files.
const MEMORY_BYTES: usize = 1 << 20;

/// How far the parser may read without finding a part or any of its content. It holds all of that.
const MAX_UNPARSED_BYTES: usize = 2 << 20;

/// The fields that a command's route takes.
pub fn form(service: &Service, command: Command) -> Form {
    let list = |items, about| json!({"type": "array", "items": items, "description": about});
    let (text, file) = (json!({"type": "string"}), json!({"type": "string", "format": "binary"}));
    let form = service.form(command);
    if command == Command::Understand {
        let about = "Cut each description or transcript to this length.";
        let max_chars =
            json!({"type": "integer", "minimum": 1, "maximum": u32::MAX, "description": about});
        let form = form.with("max_chars", max_chars);
        return form.requiring("message", "A chat message, whose MEDIA: tokens hold URLs.");
    }
    let mut form = form
        .with("file", list(&file, "The media. Its bytes decide its type."))
        .with("url", list(&text, "A public `http` or `https` URL, or a `data` URL."));
    if service.is_private {
        form = form.with("path", list(&text, "A file."));
    }
    if matches!(command, Command::Describe | Command::Extract) {
        let about = "Give one answer for all inputs.";
        form = form.with("together", json!({"type": "boolean", "description": about}));
    }
    form
}

/// The inputs in the order of their parts, and the other fields.
pub async fn read(
    request: Request,
    form: &Form,
    settings: &ServerSettings,
) -> Result<(Vec<Input>, Values), Refusal> {
    let (mut reader, mut inputs, mut values) = (Reader::default(), Vec::new(), Values::new());
    let mut parts = reader.open(request, settings).await?;
    while let Some(part) = reader.took(parts.next_field().await)? {
        let name = part.name().unwrap_or_default().to_owned();
        form.field(&name)?;
        match &*name {
            "file" => inputs.push(reader.file(part).await?),
            "url" => inputs.push(Input::url(&reader.text(part).await?)),
            "path" => inputs.push(reader.path(part).await?),
            _ => form.put(&mut values, &name, reader.text(part).await?.into())?,
        }
        if inputs.len() > MAX_INPUTS {
            let message = format!("the request has over {MAX_INPUTS} inputs");
            return Err(Error::new(ErrorKind::TooLarge, message).with_hint("split it").into());
        }
    }
    if inputs.is_empty() {
        return Err(usage("there is no input").with_hint("send a `file` or a `url`").into());
    }
    Ok((inputs, values))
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
