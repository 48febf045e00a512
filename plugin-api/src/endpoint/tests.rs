use std::path::Path;

use super::*;

const SERVICE: Service = Service {
    base_url: "https://api.example.com/v1",
    api_key_env: "EXAMPLE_KEY",
    key_header: "authorization",
};

fn open(options: Value) -> Result<Endpoint> {
    Endpoint::open(SERVICE, &Options::new(options, Path::new("")))
}

#[test]
fn only_the_makers_origin_gets_the_default_key() {
    for (url, expected) in [
        ("https://api.example.com/v1/", Some("EXAMPLE_KEY")),
        ("https://API.example.com/v2", Some("EXAMPLE_KEY")),
        ("http://api.example.com/v1", None),
        ("https://api.example.com:8443/v1", None),
        ("https://api.example.com.test/v1", None),
        ("https://other.test/https://api.example.com/v1", None),
    ] {
        assert_eq!(open(json!({"base_url": url})).unwrap().key_variable(), expected, "{url}");
    }
}

#[test]
fn joins_a_path_to_the_url_as_people_write_it() {
    for (base_url, path, expected) in [
        ("http://a/v1/", "/chat", "http://a/v1/chat"),
        ("http://a/v1/chat/completions", "/models", "http://a/v1/models"),
        ("http://a", "/v1/chat", "http://a/v1/chat"),
        ("http://v1", "/v1/chat", "http://v1/v1/chat"),
        ("http://a/v1beta", "/v1/chat", "http://a/v1beta/chat"),
        ("http://a/vision", "/v1/chat", "http://a/vision/v1/chat"),
        ("http://a/b?api-version=7", "/chat", "http://a/b/chat?api-version=7"),
    ] {
        assert_eq!(open(json!({"base_url": base_url})).unwrap().url(path), expected);
    }
}

#[test]
fn refuses_a_misplaced_secret_without_repeating_it() {
    for options in [
        json!({"api_key_env": "sk-hunter2"}),
        json!({"api_key_env": "AIzahunter2hunter2hunter2hunter2hunter2"}),
        json!({"headers_env": {"api-key": "hunter2=="}}),
        json!({"base_url": "https://me:hunter2@a/v1"}),
        json!({"base_url": "hunter2:8080/v1"}),
    ] {
        let error = open(options).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Config);
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}
