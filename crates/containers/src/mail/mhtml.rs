//! A web page that is saved with its resources in the form of a mail (RFC 2557).

use std::collections::HashMap;

use mail_parser::MimeHeaders;
use regex::regex;

use super::{Mail, MailBody, eml::text_of, entity::Entity};

/// Browsers name themselves as the sender, but then say where the page was.
pub(super) fn is_page(root: &Entity<'_>) -> bool {
    let page = if root.mime == "multipart/related" {
        root.parts.get(root_index(root))
    } else {
        Some(root)
    };
    let Some(page) = page.filter(|page| page.mime == "text/html") else { return false };
    let has_location = page.headers.content_location().is_some();
    root.headers.to().is_none() && (root.headers.from().is_none() || has_location)
}

/// Which part of `multipart/related` the others belong to (RFC 2387).
pub(super) fn root_index(related: &Entity<'_>) -> usize {
    let start = related.parameter("start").map(|id| id.trim_matches(['<', '>']));
    let is_start = |part: &Entity<'_>| start.is_some() && part.headers.content_id() == start;
    related.parts.iter().position(is_start).unwrap_or(0)
}

/// Fills in the page with its frames and pictures, and gives the files that are attached to it.
/// Styles, scripts, fonts and Office's own data show nothing.
pub(super) fn read<'e, 'a>(root: &'e Entity<'a>, mail: &mut Mail) -> Vec<&'e Entity<'a>> {
    let mut parts = Vec::from_iter(&root.parts);
    let main = if parts.is_empty() { root } else { parts.remove(root_index(root)) };
    let html = text_of(main);
    let (sheets, mut files) = (sheet_names(&html), Vec::new());
    // A page of frames has only an excuse for browsers without them.
    let has_frames = parts.iter().any(|part| part.mime == "text/html")
        && regex!(r"(?i-u)</frameset>\s*</html>\s*$").is_match(&html);
    mail.bodies.extend((!has_frames).then_some(MailBody::Html(html)));
    for part in parts.into_iter().flat_map(Entity::all) {
        let file_name = last_step(part.headers.content_location().unwrap_or_default());
        match part.mime.as_str() {
            _ if part.is_attached() => files.push(part),
            "text/html" if file_name == "tabstrip.htm" && !sheets.is_empty() => {}
            "text/html" => {
                let title = sheets.get(file_name).map(|name| format!("<h2>{name}</h2>"));
                mail.bodies.extend(title.map(MailBody::Html));
                mail.bodies.push(MailBody::Html(text_of(part)));
            }
            "image/png" | "image/jpeg" | "image/gif" | "image/webp" | "image/avif"
            | "image/bmp" | "image/tiff" => mail.pictures.extend(part.content().map(Vec::from)),
            "application/pdf" => files.push(part),
            // The page cannot refer to it, so it is no resource.
            _ if file_name.is_empty()
                && part.headers.content_id().is_none()
                && part.parts.is_empty() =>
            {
                files.push(part)
            }
            _ => {}
        }
    }
    files
}

/// Excel saves each sheet as a frame. These are their names in HTML, by the names of their files.
fn sheet_names(html: &str) -> HashMap<String, String> {
    let sheets = regex!(r#"<x:Name>([^<]*)</x:Name>\s*<x:WorksheetSource\s+HRef="([^"]*)""#);
    sheets.captures_iter(html).map(|it| (last_step(&it[2]).into(), it[1].into())).collect()
}

fn last_step(location: &str) -> &str {
    location.rsplit('/').next().unwrap_or(location)
}
