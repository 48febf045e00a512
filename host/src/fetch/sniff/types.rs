//! The types that can be handled, with their file name extensions.

use medialens_containers::types as container_types;
use medialens_plugin_api::MediaKind;

/// Each type with its extensions, the usual one first.
const TYPES: &[(&str, &[&str])] = &[
    ("image/jpeg", &["jpg", "jpeg", "jpe", "jfif"]),
    ("image/png", &["png", "apng"]),
    ("image/gif", &["gif"]),
    ("image/webp", &["webp"]),
    ("image/heic", &["heic", "heif", "hif"]),
    ("image/avif", &["avif"]),
    ("image/tiff", &["tiff", "tif"]),
    ("image/bmp", &["bmp"]),
    ("image/vnd.microsoft.icon", &["ico"]),
    ("image/jxl", &["jxl"]),
    ("image/jp2", &["jp2", "j2k", "jpf", "jpx"]),
    ("image/svg+xml", &["svg"]),
    ("application/pdf", &["pdf"]),
    (container_types::DOCX, &["docx", "docm", "dotx"]),
    (container_types::XLSX, &["xlsx", "xlsm", "xlsb"]),
    (container_types::PPTX, &["pptx", "pptm", "ppsx"]),
    (container_types::DOC, &["doc"]),
    (container_types::XLS, &["xls"]),
    (container_types::XML_SPREADSHEET, &["xls"]),
    (container_types::PPT, &["ppt", "pps"]),
    (container_types::ODT, &["odt"]),
    (container_types::ODS, &["ods"]),
    (container_types::ODP, &["odp"]),
    (container_types::RTF, &["rtf"]),
    (container_types::EPUB, &["epub"]),
    (container_types::EML, &["eml", "mht", "mhtml"]),
    (container_types::MSG, &["msg"]),
    (container_types::MBOX, &["mbox"]),
    (container_types::ZIP, &["zip"]),
    (container_types::SEVEN_ZIP, &["7z"]),
    (container_types::TAR, &["tar"]),
    (container_types::GZIP, &["gz", "tgz"]),
    ("audio/wav", &["wav"]),
    ("audio/mpeg", &["mp3", "mpga"]),
    ("audio/flac", &["flac"]),
    ("audio/ogg", &["ogg", "opus", "oga"]),
    ("audio/mp4", &["m4a", "m4b"]),
    ("audio/aac", &["aac"]),
    ("audio/x-caf", &["caf"]),
    ("audio/aiff", &["aiff", "aif", "aifc"]),
    ("audio/amr", &["amr"]),
    ("audio/x-ms-wma", &["wma"]),
    ("audio/ac3", &["ac3"]),
    ("video/x-ms-wmv", &["wmv"]),
    ("video/mxf", &["mxf"]),
    ("video/mp4", &["mp4", "m4v", "3gp"]),
    ("video/quicktime", &["mov"]),
    ("video/webm", &["webm"]),
    ("audio/webm", &["webm", "weba"]),
    ("video/x-matroska", &["mkv"]),
    ("audio/x-matroska", &["mka"]),
    ("video/x-msvideo", &["avi"]),
    ("video/ogg", &["ogv"]),
    ("video/mpeg", &["mpg", "mpeg"]),
    ("video/mp2t", &["m2ts"]),
    ("video/x-flv", &["flv"]),
    ("text/plain", &["txt", "log"]),
    ("text/markdown", &["md", "markdown"]),
    ("text/csv", &["csv", "tsv"]),
    ("text/html", &["html", "htm"]),
    ("application/json", &["json"]),
];

/// The extension, without its dot, that services expect for a type.
pub(crate) fn extension(mime: &str) -> &'static str {
    TYPES.iter().find(|(known, _)| *known == mime).map_or("bin", |(_, extensions)| extensions[0])
}

/// The type that an extension stands for, in any letter case.
pub(crate) fn mime_of_extension(extension: &str) -> Option<&'static str> {
    let is_it = |known: &&str| known.eq_ignore_ascii_case(extension);
    TYPES.iter().find(|(_, extensions)| extensions.iter().any(is_it)).map(|(mime, _)| *mime)
}

/// Whether it is the type of an archive, a mail or an Office file.
pub(super) fn is_container(mime: &str) -> bool {
    [&container_types::ARCHIVES[..], &container_types::MAILS, &container_types::OFFICE]
        .iter()
        .any(|all| all.contains(&mime))
}

/// Whatever is not a picture, a recording or a document counts as text.
pub(super) fn kind_of(mime: &str) -> MediaKind {
    match mime.split_once('/') {
        Some(("image", _)) => MediaKind::Image,
        Some(("audio", _)) => MediaKind::Audio,
        Some(("video", _)) => MediaKind::Video,
        Some(("application", "pdf")) => MediaKind::Document,
        _ if is_container(mime) => MediaKind::Document,
        _ => MediaKind::Text,
    }
}
