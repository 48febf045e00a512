//! The Files API, for a video that is too large to go in the request.

use std::{cmp::Reverse, collections::HashMap, thread, time::Duration};

use medialens_plugin_api::{
    Endpoint, Error, ErrorKind, Host, HttpRequest, HttpResponse, LogLevel, Media, MediaKind,
    Request, Result, json,
};
use serde::Deserialize;

use crate::{limits, reply};

/// The size that Google's own client sends.
const CHUNK_BYTES: usize = 8 << 20;

const POLL: Duration = Duration::from_millis(500);

/// The files of one call. They are deleted when this is dropped, however the call ends.
pub(crate) struct Uploads<'a> {
    endpoint: &'a Endpoint,
    host: &'a Host<'a>,
    /// By the file name of the part.
    files: HashMap<String, File>,
}

#[derive(Clone, Deserialize)]
struct File {
    name: String,
    uri: String,
    #[serde(default)]
    state: String,
    error: Option<Status>,
}

#[derive(Clone, Deserialize)]
struct Status {
    #[serde(default)]
    message: String,
}

#[derive(Deserialize)]
struct Created {
    file: File,
}

impl<'a> Uploads<'a> {
    pub fn new(endpoint: &'a Endpoint, host: &'a Host<'a>) -> Self {
        Self { endpoint, host, files: HashMap::new() }
    }

    /// If there is a video, uploads the largest parts until the others fit in the request.
    pub fn make_room_in(&mut self, request: &Request) -> Result<()> {
        let mut media = Vec::from_iter(request.media());
        if media.iter().all(|one| one.kind != MediaKind::Video) {
            return Ok(());
        }
        media.sort_by_key(|one| Reverse(one.bytes.len()));
        let mut inline: usize = media.iter().map(|one| one.bytes.len()).sum();
        for one in media {
            if inline as u64 <= limits::REQUEST_BYTES / 4 * 3 {
                break;
            }
            let file = self.upload(one).map_err(with_upload_hint)?;
            self.files.insert(one.file_name.clone(), file.clone());
            self.wait_until_active(file).map_err(with_upload_hint)?;
            inline -= one.bytes.len();
        }
        Ok(())
    }

    pub fn uri(&self, media: &Media) -> Option<&str> {
        self.files.get(&media.file_name).map(|file| file.uri.as_str())
    }

    fn upload(&self, media: &Media) -> Result<File> {
        let (mime, total) = (limits::type_name(&media.mime), media.bytes.len());
        let files = self.endpoint.url("/v1/files");
        let start =
            HttpRequest::post_json(upload_url(&files), &json!({"file": {"mimeType": mime}}))
                .header("x-goog-upload-protocol", "resumable")
                .header("x-goog-upload-command", "start")
                .header("x-goog-upload-header-content-length", &total.to_string())
                .header("x-goog-upload-header-content-type", mime);
        let mut response = self.send(start)?;
        let session =
            response.header("x-goog-upload-url").ok_or_else(|| bad_server("gave no URL"))?;
        // Neither the key nor the video may go to another server, and a proxy names Google's.
        let url = [split_origin(&files).0, split_origin(session).1].concat();
        for (offset, chunk) in (0..).step_by(CHUNK_BYTES).zip(media.bytes.chunks(CHUNK_BYTES)) {
            self.host.progress("uploading", offset as u64, total as u64);
            let command = if offset + chunk.len() < total { "upload" } else { "upload, finalize" };
            let post = HttpRequest::post(&url, mime, chunk.to_vec())
                .header("x-goog-upload-command", command)
                .header("x-goog-upload-offset", &offset.to_string());
            response = self.send(post)?;
        }
        let Created { file } = response.json()?;
        // The name goes into URLs.
        let is_plain = |id: &str| id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        match file.name.strip_prefix("files/") {
            Some(id) if !id.is_empty() && is_plain(id) => Ok(file),
            _ => Err(bad_server("gave the file no valid name")),
        }
    }

    fn wait_until_active(&self, mut file: File) -> Result<()> {
        let url = self.url_of(&file);
        while file.state == "PROCESSING" {
            thread::sleep(POLL.min(self.host.check()?));
            file = self.send(HttpRequest::get(&url))?.json()?;
        }
        if file.state == "FAILED" {
            let why = file.error.map(|it| format!(": {:.300}", it.message)).unwrap_or_default();
            return Err(Error::new(ErrorKind::Unsupported, format!("Gemini cannot read it{why}")));
        }
        Ok(())
    }

    fn url_of(&self, file: &File) -> String {
        self.endpoint.url(&format!("/v1/{}", file.name))
    }

    fn send(&self, request: HttpRequest) -> Result<HttpResponse> {
        let response = self.endpoint.send(request, self.host)?;
        if response.is_success() { Ok(response) } else { Err(reply::error(&response)) }
    }
}

impl Drop for Uploads<'_> {
    fn drop(&mut self) {
        for file in self.files.values() {
            let mut request = HttpRequest::get(self.url_of(file));
            request.method = "DELETE".into();
            if let Err(cause) = self.send(request) {
                let warning = format!("{} stays with Google for 48 hours: {cause}", file.name);
                self.host.log(LogLevel::Warn, &warning);
            }
        }
    }
}

/// `…/upload/v1/files` for `…/v1/files`, whatever the version.
fn upload_url(files: &str) -> String {
    let path = files.split('?').next().unwrap_or(files);
    let at = path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at);
    format!("{}/upload{}", &files[..at], &files[at..])
}

/// The scheme, host and port, and the rest, which is empty or starts with a slash.
fn split_origin(url: &str) -> (&str, &str) {
    url.split_at(url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at))
}

fn bad_server(what: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("the server {what}"))
}

fn with_upload_hint(error: Error) -> Error {
    let error = error.context("uploading");
    match error.kind {
        ErrorKind::Config | ErrorKind::Unsupported => {
            error.with_hint("`options.upload = false` sends frames and a transcript instead")
        }
        _ => error,
    }
}
