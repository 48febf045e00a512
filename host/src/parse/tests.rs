use serde::Deserialize;

use super::*;
use crate::error::ErrorKind;

#[track_caller]
fn check(message: &str, media: &[&str], text: &str) {
    let parsed = parse(message).unwrap();
    assert_eq!(parsed.media, media, "in {message:?}");
    assert_eq!(parsed.text, text, "in {message:?}");
}

#[track_caller]
fn check_unchanged(messages: &[&str]) {
    for &message in messages {
        assert_eq!(parse(message).unwrap(), Message { text: message.into(), ..Message::default() });
    }
}

#[test]
fn the_specified_cases_hold() {
    #[derive(Deserialize)]
    struct Cases {
        cases: Vec<Case>,
    }
    #[derive(Deserialize)]
    struct Case {
        name: String,
        input: String,
        media: Vec<String>,
        text: Option<String>,
        audio_as_voice: bool,
    }
    let Cases { cases } =
        serde_json::from_str(include_str!("../../../tests/cases/media-tokens.json")).unwrap();
    assert!(!cases.is_empty());
    for Case { name, input, media, text, audio_as_voice } in cases {
        let parsed = parse(&input).unwrap();
        assert_eq!((parsed.media, parsed.audio_as_voice), (media, audio_as_voice), "{name}");
        if let Some(text) = text {
            assert_eq!(parsed.text.replace("\r\n", "\n"), text, "{name}");
        }
    }
}

#[test]
fn a_url_leaves_the_punctuation_around_it() {
    let url = "https://e.com/a.png";
    for after in [".", "?!", ", then", "。好", "…", "\"}", "'}]", "\\nnext", "|x", "😀"] {
        check(&format!("See MEDIA:{url}{after}"), &[url], &format!("See{after}"));
    }
    check("看MEDIA:https://e.com/a.png这个", &[url], "看这个");
    check("(MEDIA:https://e.com/a_(b).png, here)", &["https://e.com/a_(b).png"], "(, here)");
    check("_MEDIA:https://e.com/a_", &["https://e.com/a"], "");
    for url in [
        "HTTPS://E.COM/A",
        "https://e.com/a?sig=x__",
        "https://e.com/a?next=a,https://b|c&f[0]=media:x",
        "https://e.com/wiki/Media:Map.png",
        "https://e.com/写真.png",
        "http://[2001:db8::1]:81/a",
        "https://e.com/a.png/large",
    ] {
        check(&format!("MEDIA:{url} big"), &[url], "big");
    }
}

#[test]
fn a_path_ends_at_its_first_extension_before_a_boundary() {
    for path in [
        "/t/A.JPG",
        "/t/a.pdf.png",
        "/t/a.png_small.webp",
        "/t/scans.pdf/page 1.tif",
        "C:\\scans.pdf\\page 1.tif",
        "/t/Bob's photo (1), final.jpeg",
        "/t/[draft] a & b.docx",
        "pics/my photo.png",
        "my photo.png",
        "写真.png",
        "😀.png",
    ] {
        check(&format!("MEDIA:{path}"), &[path], "");
        check(&format!("MEDIA: {path}"), &[path], "");
        check(&format!("Is MEDIA:{path} like b.png?"), &[path], "Is like b.png?");
    }
    check("看MEDIA:/t/a.png这个", &["/t/a.png"], "看这个");
    check(r#"{"a":"MEDIA:/t/a.png\nb"}"#, &["/t/a.png"], r#"{"a":"\nb"}"#);
}

#[test]
fn a_path_without_an_extension_needs_an_upper_case_prefix_that_begins_the_line() {
    check("MEDIA:/t/upload-81 the bridge", &["/t/upload-81"], "the bridge");
    check("a\n  MEDIA: \"/t/no extension\"", &["/t/no extension"], "a");
    check("MEDIA:uploads/x\nMEDIA: uploads/81", &["uploads/x", "uploads/81"], "");
    check("MEDIA:/t/a.png.bak", &["/t/a.png.bak"], "");
    check_unchanged(&["see MEDIA:/etc/hosts", "media:/t/x", "see MEDIA:\"/t/x\"", "MEDIA:notes"]);
}

#[test]
fn quotes_hold_anything_on_their_line() {
    for quoted in ["“{}”", "‘{}’", "<{}>", "'{}'", "\\\"{}\\\"", "**{}**", "\" {} \""] {
        for reference in ["/t/Bob's a.png b.png", "/t/Social media: plan.pdf", "https://e.com/a."] {
            check(&format!("a MEDIA: {} b", quoted.replace("{}", reference)), &[reference], "a b");
        }
    }
    check_unchanged(&[
        "MEDIA:\"/t/a\nb.png\"",
        "MEDIA:\"\"",
        "MEDIA:<path>",
        "MEDIA: \"fake news\"",
    ]);
}

#[test]
fn a_link_gives_its_target() {
    let url = "https://e.com/a.png";
    for link in ["[chart]({})", "![]({})", "[{}]", "({})", "<{}|a.png>", "\u{200e}{}"] {
        check(&format!("a MEDIA:{} b", link.replace("{}", url)), &[url], "a b");
    }
    check_unchanged(&["MEDIA: [none]", "MEDIA: (see below)", "MEDIA:[a](b)"]);
}

#[test]
fn a_list_ends_where_a_caption_begins() {
    check(
        "MEDIA:a.png, b.png;/t/c d.png 'e f.png'",
        &["a.png", "b.png", "/t/c d.png", "e f.png"],
        "",
    );
    check("MEDIA:http://a/1,http://b/2MEDIA:c.png", &["http://a/1", "http://b/2", "c.png"], "");
    check("MEDIA:/t/x /t/b.png", &["/t/x", "/t/b.png"], "");
    check("MEDIA:a.png from https://e.com/b.png", &["a.png"], "from https://e.com/b.png");
    check("MEDIA:a.png \"The bridge\" MEDIA:a.png", &["a.png", "a.png"], "\"The bridge\"");
    check("MEDIA:a.png\nb.png", &["a.png"], "b.png");
}

#[test]
fn file_urls_become_paths() {
    for (url, path) in [
        ("FILE://localhost/t/%E6%9C%88.png", "/t/月.png"),
        ("file:/t/a b.png", "/t/a b.png"),
        ("file:///C:/t/a.png", "C:/t/a.png"),
        ("file://srv/share/a.png", "\\\\srv\\share\\a.png"),
    ] {
        check(&format!("a MEDIA:{url}"), &[path], "a");
    }
    check_unchanged(&["MEDIA:file:///t/a%00.png", "MEDIA:file:///t/%ff.png"]);
}

#[test]
fn a_data_url_is_a_token_where_that_is_asked_for() {
    const URL: &str = "data:image/png;base64,AA+/AA==";
    let read = |message: String| parse_with(&message, DataUrls::AreMedia);
    for (written, text) in
        [("MEDIA:@. Ok?", ". Ok?"), ("a MEDIA: \"@\" b", "a b"), ("MEDIA:![a](@)", "")]
    {
        let parsed = read(written.replace('@', URL)).unwrap();
        assert_eq!((parsed.media, parsed.text.as_str()), (vec![URL.to_owned()], text), "{written}");
    }
    for text in [format!("`MEDIA:{URL}`"), format!("see {URL}"), "MEDIA: data: none, so far".into()]
    {
        assert_eq!(read(text.clone()).unwrap().text, text);
    }

    let long = format!("data:;base64,{}", "A".repeat(Message::MAX_BYTES));
    assert_eq!(read(format!("MEDIA:{long}")).unwrap().media, [long.as_str()]);
    for too_long in [format!("no token {long}"), format!("MEDIA:{long}\n").repeat(8)] {
        assert_eq!(read(too_long).unwrap_err().kind, ErrorKind::TooLarge);
    }
}

#[test]
fn prose_is_left_alone() {
    check_unchanged(&[
        "MEDIA:",
        "MEDIA:\n/t/a.png",
        "MEDIA: N/A",
        "MEDIA: 24/7 coverage",
        "MEDIA: coverage of report.pdf was poor",
        "MEDIA: .png files only",
        "MEDIA: Please see report.pdf.",
        "The prefix is MEDIA:. See a.png",
        "MEDIA: see https://e.com/a.png",
        "MEDIA: https://",
        "MEDIA:https://...",
        "MEDIA:data:image/png;base64,AAAA",
        "MEDIA:s3://bucket/a.png",
        "On social media: look at photo.png",
        "SOCIAL_MEDIA:/t/a.png",
        "social-media: https://e.com",
        "https://e.com/wiki/MEDIA:Map.png",
        "<media:thumbnail url=\"http://e.com/a.jpg\">",
        " \r\n[[audio]] \t\r\n",
    ]);
}

#[test]
fn code_is_text_inside_lists_and_quotes_too() {
    check_unchanged(&[
        "- a\n\n  ```\n  MEDIA:a.png\n  ```",
        "> ~~~\n> MEDIA:a.png",
        "a\r~~~\rMEDIA:a.png\r~~~",
        "1. a\n\n       MEDIA:a.png",
        "``a ` MEDIA:a.png``",
        "`a\nMEDIA:a.png`",
        "````\n```\nMEDIA:a.png\n````",
        "\u{feff}```\r\nMEDIA:a.png\r\n```",
    ]);
    check("```\na\n```\nMEDIA:a.png", &["a.png"], "```\na\n```");
    check("a ` b MEDIA:a.png", &["a.png"], "a ` b");
    check("- a\n\n    MEDIA:a.png", &["a.png"], "- a");
    check("MEDIA:a.png `MEDIA:b.png`", &["a.png"], "`MEDIA:b.png`");
}

#[test]
fn emphasis_goes_only_when_it_held_nothing_else() {
    for message in ["***MEDIA:a.png***", "__MEDIA:a.png__", "**_MEDIA:a.png_**", "**MEDIA:** a.png"]
    {
        check(message, &["a.png"], "");
    }
    check("**MEDIA:a.png MEDIA:b.png** *MEDIA:c.png*", &["a.png", "b.png", "c.png"], "");
    check("**see MEDIA:a.png**", &["a.png"], "**see**");
    check("a **MEDIA:a.png here**", &["a.png"], "a **here**");
}

#[test]
fn the_text_keeps_its_layout() {
    check("a  b\n\nMEDIA:a.png\n\n  - c\n\n\n\td", &["a.png"], "a  b\n\n  - c\n\n\n\td");
    check("a\r\n MEDIA:a.png \r\nMEDIA:b.png\r\n\r\nb", &["a.png", "b.png"], "a\r\n\r\nb");
    check("\u{feff}MEDIA:a.png\n\n  b MEDIA:b.png \nc", &["a.png", "b.png"], "  b\nc");
    check("a\n  MEDIA:a.png b", &["a.png"], "a\n  b");
}

#[test]
fn the_voice_tag_counts_in_any_case_and_spacing() {
    for tag in ["[[ Audio_As_Voice ]]", "[[AUDIO_AS_VOICE\t]]", "**[[audio as voice]]**"] {
        let parsed = parse(&format!("a {tag} b\nMEDIA:https://e.com/a{tag}")).unwrap();
        assert!(parsed.audio_as_voice);
        assert_eq!((&*parsed.text, &*parsed.media[0]), ("a b", "https://e.com/a"));
    }
    check("[[audio_as_voice]] MEDIA:/t/note", &["/t/note"], "");
}

#[test]
fn the_limits_are_exact() {
    let path = |chars: usize| format!("/{}.png", "é".repeat(chars - 5));
    check(&format!("MEDIA:{}", path(4096)), &[&path(4096)], "");
    check_unchanged(&[&format!("MEDIA:{}", path(4097)), &"a".repeat(Message::MAX_BYTES)]);
    assert_eq!(parse(&"a".repeat(Message::MAX_BYTES + 1)).unwrap_err().kind, ErrorKind::TooLarge);

    assert_eq!(parse(&"MEDIA:a.png\n".repeat(64)).unwrap().media.len(), 64);
    let error = parse(&format!("MEDIA:{}", "a.png ".repeat(65))).unwrap_err();
    assert_eq!(error.message, "the message has at least 65 references, over the limit of 64");
}

/// Messages put together from the pieces that the tokenizer cares about.
fn random_messages(seed: u64, tokens: &[&str]) -> impl Iterator<Item = String> {
    let plain = "/ \\ . .png .pdf a é 月 😀 : , ( ) [ ] [[ ]] < > \" ' ` ``` ~~~ * ** _ ~ - # “ ” % %20 \
                 http://h file:// C: \n \n \r\n \r \t \0 \u{202f} \u{feff} \u{2028} ?";
    let pieces = [&plain.split(' ').collect::<Vec<_>>(), &[" "; 6][..], &["    "], tokens].concat();
    let mut random = fastrand::Rng::with_seed(seed);
    (0..20_000).map(move |_| {
        (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    })
}

#[test]
fn any_message_parses_and_nothing_is_invented() {
    let tokens = [
        ["MEDIA:"; 6],
        ["media:", "MEDIA:/", "MEDIA:a.png", "**MEDIA:", "MEDIA:http://h", "[[audio_as_voice]]"],
    ];
    let mut found = 0;
    for message in random_messages(1, tokens.as_flattened()) {
        let parsed = parse(&message).unwrap();
        let mut original = message.chars();
        assert!(parsed.text.chars().all(|kept| original.any(|c| c == kept)), "{message:?}");
        for reference in &parsed.media {
            assert!(message.contains(reference) || message.contains("file:"), "{message:?}");
        }
        if parsed.media.is_empty() && !parsed.audio_as_voice {
            assert_eq!(parsed.text, message);
        }
        found += parsed.media.len();
    }
    assert!(found > 1000, "only {found} references were tried");
}

#[test]
fn a_message_without_tokens_is_unchanged() {
    for message in random_messages(2, &["MEDIA;", "multimedia:", "[[audio]]"]) {
        check_unchanged(&[&message]);
    }
}
