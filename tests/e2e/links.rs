//! The links between the manual's pages lead to files and headings that exist.

use std::{fs, path::Path};

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::project;

/// The anchor of each heading, as GitHub makes it.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |line: &str| {
        let title = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    fs::read_to_string(page).unwrap().lines().filter(|it| it.starts_with('#')).map(anchor).collect()
}

#[test]
fn no_link_is_broken() {
    let docs = walkdir::WalkDir::new(project().join("docs")).into_iter().flatten();
    let pages =
        docs.map(|it| it.into_path()).filter(|it| it.extension().is_some_and(|it| it == "md"));
    let mut broken = Vec::new();
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|it| project().join(it))) {
        for event in Parser::new_ext(&fs::read_to_string(&page).unwrap(), Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there =
                target.exists() && (anchor.is_empty() || anchors(&target).contains(&anchor.into()));
            if !is_there && !file.contains("://") {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
