//! The page's files, which are part of the program.

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "theme.css",
    "layout.css",
    "form.css",
    "api.js",
    "app.js",
    "changes.js",
    "dialogs.js",
    "dom.js",
    "editor.js",
    "form.js",
    "keyboard.js",
    "keys.js",
    "lines.js",
    "list.js",
    "offers.js",
    "order.js",
    "picker.js",
    "picture.js",
    "player.js",
    "queue.js",
    "record.js",
    "search.js",
    "status.js",
    "tab.js",
    "text.js",
    "viewer.js",
];

/// A file's type and content.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let (_, content) = FILES.iter().find(|(own, _)| *own == name)?;
    let mime = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((mime, content))
}
