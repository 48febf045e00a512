//! Plugins and hosts of other versions keep working with today's.

use serde_json::json;

use crate::support::{
    Home, Run, library, pictures,
    server::{Server, response},
};

#[test]
fn a_plugin_built_for_the_first_api_still_works() {
    let (home, server) = (Home::new(), Server::start(|_| response(200, &[], "[7]")));
    home.install("fixture_frozen");
    home.write("a.png", pictures::png(16, 16));
    home.write("schema.json", r#"{"type": "object", "required": ["model"]}"#);
    let extract = "extract a.png -p frozen --schema schema.json --prompt Look. --json --no-cache";
    let extract: Vec<&str> = extract.split(' ').collect();

    for isolate in [false, true] {
        let url = server.url("/");
        home.config(format!("[providers.frozen]\nisolate = {isolate}\noptions.url = '{url}'"));
        let error = &home.run(&extract).exits(1).json()["error"];
        assert_eq!((&error["kind"], &error["hint"]), (&json!("auth"), &json!("set FROZEN_KEY")));

        let run = Run::of(home.command(&extract).env("FROZEN_KEY", "open sesame")).ok();
        let record = run.says(&["a line from the past"]).json();
        let seen = json!({
            "model": "first", "schema": ["model"], "instructions": "Look.", "kept": null, "server": [7],
        });
        assert_eq!(record["data"], seen);
        assert_eq!(record["usage"], json!({"input_tokens": 3, "output_tokens": 4}));
        let sent = server.requests().pop().unwrap();
        assert_eq!(sent.header("x-key"), Some("open sesame"));
        assert_eq!(image::guess_format(&sent.body).unwrap(), image::ImageFormat::Jpeg);
    }
    assert!(home.run(&["doctor", "-p", "frozen"]).ok().stdout.contains("thawed"));
}

#[test]
fn a_plugin_with_an_appended_function_loads_beside_one_without() {
    let home = Home::new();
    home.install("fixture_appended");
    home.install("fixture_frozen");
    home.write("a.png", pictures::png(16, 16));
    home.config("routes.image = ['frozen', 'appended']");
    let record = home.run(&["describe", "a.png", "--json"]).ok().json();
    assert_eq!(record["attempts"][0]["message"], "there is no key");
    assert_eq!(record["text"], "from the future");
}

#[test]
#[allow(unsafe_code, reason = "the plugin boundary")]
fn the_first_loader_reads_a_plugin_of_today() {
    use fixture_api_v1::abi::{Entry, Plugin};

    // SAFETY: the library is this project's, its entry is a static, and it is never unloaded.
    let plugin = unsafe {
        let echo = libloading::Library::new(library("medialens_plugin_echo")).unwrap();
        let entry = Box::leak(Box::new(echo)).get::<*const Entry>("medialens_plugin_echo");
        Plugin::from_export(*entry.unwrap()).unwrap()
    };
    assert_eq!(plugin.manifest().unwrap().id, "echo");
}
