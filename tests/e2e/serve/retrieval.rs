//! Pages, search, pictures and long data, for an agent.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{
    ECHO,
    tools::{Agent, inside},
};
use crate::{
    fetching::assert_fails,
    retrieval::{FACT, report},
    support::{
        Home,
        pdf::{Pdf, SCAN, text_at},
        pictures,
    },
};

fn all_parts(agent: &mut Agent, tool: &str, mut arguments: Value) -> Vec<Value> {
    let mut parts = vec![agent.record(tool, arguments.clone())];
    while let Some(cursor) = parts[parts.len() - 1].get("next_cursor") {
        arguments["cursor"] = cursor.clone();
        parts.push(agent.record(tool, arguments.clone()));
    }
    assert!(parts.iter().all(|part| part.to_string().len() < 24_000));
    parts
}

#[test]
fn read_marks_each_page_and_search_takes_several_sources() {
    let home = Home::new();
    home.write("a.pdf", report(40, 33));
    home.write("b.pdf", report(2, 0));
    let mut agent = Agent::start(&home);
    let parts = all_parts(&mut agent, "read", json!({"source": "a.pdf"}));
    let text = String::from_iter(parts.iter().map(|part| inside(&part["text"])));
    let pages = Vec::from_iter(text.split("<!-- page ").skip(1));
    assert!(pages.len() == 40 && pages[32].starts_with("33 -->") && pages[32].contains(FACT));
    assert!(parts[1]["notes"].to_string().contains("it starts on page"));

    let query = json!({"source": "b.pdf", "more_sources": ["a.pdf"], "query": "lighthouse", "max_chars": 300});
    let record = agent.record("search", query);
    assert_eq!(
        (&record["hits"][0]["source"], &record["hits"][0]["pages"]),
        (&json!("a.pdf"), &json!([33]))
    );
    assert!(record["untrusted_content"].as_str().unwrap().contains("`hits`"));
    assert_fails(
        &agent.record("read", json!({"source": "a.pdf", "figures": "out"})),
        "config",
        &["unknown field"],
    );
}

#[test]
fn an_outline_has_headings_and_figures_and_a_picture_shows_a_box() {
    let home = Home::new();
    let prose =
        text_at(60, 600, "The harbour was rebuilt in the spring, after the storms had ended.");
    let titled =
        format!("BT /F 22 Tf 60 640 Td (Repairs) Tj ET {prose} q 0.5 0 0 0.25 100 200 cm {SCAN} Q");
    home.write("a.pdf", Pdf::default().page(&prose).page(&titled).bytes());
    home.write("a.png", pictures::png(400, 200));
    let mut agent = Agent::start(&home);
    let record = agent.record("outline", json!({"source": "a.pdf", "ocr": "never"}));
    assert_eq!(
        (&record["outline"], record.get("text")),
        (&json!([{"level": 1, "title": "Repairs", "page": 2}]), None)
    );

    let figure = json!({"source": "a.pdf", "page": 2, "box": record["figures"][0]["box"]});
    let mut picture = |arguments| {
        let encoded = agent.call("picture", arguments)["content"][1]["data"].take();
        image::load_from_memory(&STANDARD.decode(encoded.as_str().unwrap()).unwrap())
            .unwrap()
            .into_rgb8()
    };
    let (drawn, quadrants) = (picture(figure), pictures::quadrants(2, 2));
    let corner = picture(json!({"source": "a.png", "box": [0.5, 0.5, 1, 1]}));
    assert_eq!(corner.dimensions(), (200, 100));
    let last = drawn.get_pixel(drawn.width() - 9, drawn.height() - 9);
    for (seen, at) in [(drawn.get_pixel(9, 9), 0), (last, 1), (corner.get_pixel(9, 9), 1)] {
        assert!(
            (0..3).all(|it| seen[it].abs_diff(quadrants.get_pixel(at, at)[it]) < 20),
            "{seen:?}"
        );
    }
    for (arguments, kind) in [
        (json!({"source": "a.pdf", "page": 3}), "unsupported"),
        (json!({"source": "a.png", "page": 2}), "unsupported"),
        (json!({"source": "a.pdf", "box": [0.5, 0, 0.5, 1]}), "config"),
        (json!({"source": "a.pdf", "box": [0.5]}), "config"),
        (json!({"source": "../a.pdf"}), "denied"),
    ] {
        assert_fails(&agent.record("picture", arguments), kind, &[]);
    }
}

#[test]
fn a_hit_in_an_attachment_can_be_read_and_seen_within_the_sandbox_only() {
    let home = Home::new();
    let cover = Pdf::default()
        .page(&text_at(60, 500, "See the report."))
        .embedding("b.pdf", &report(3, 2))
        .bytes();
    home.write("a.pdf", &cover);
    home.write(home.root().join("outside.pdf"), &cover);
    let mut agent = Agent::start(&home);
    let found = agent.record("search", json!({"source": "a.pdf", "query": "lighthouse"}));
    assert_eq!(found["hits"][0]["source"], "a.pdf/b.pdf");
    let read = agent.record("read", json!({"source": "a.pdf", "member": "b.pdf", "pages": "2"}));
    assert!(inside(&read["text"]).contains(FACT));
    let shown = agent.call("picture", json!({"source": "a.pdf", "member": "b.pdf", "page": 3}));
    assert_eq!(shown["content"][1]["type"], "image");
    assert_fails(
        &agent.record("read", json!({"source": "../outside.pdf", "member": "b.pdf"})),
        "denied",
        &[],
    );
}

#[test]
fn long_data_comes_in_parts_that_have_every_row_once_with_its_evidence() {
    let rows = Vec::from_iter(
        (0..800).map(|at| json!({"name": format!("Article number {at}"), "amount": 1000 + at})),
    );
    let reply = json!({"order": {"items": rows}, "total": 7});
    let home = Home::new();
    home.config(format!("{ECHO}providers.echo.options.replies = ['{reply}']"));
    home.write("a.csv", "name,amount\nArticle,1\nOther,2\n");
    let schema = "order {items [name, amount int]}, total int";
    let parts = all_parts(
        &mut Agent::start(&home),
        "extract",
        json!({"source": "a.csv", "schema": schema}),
    );
    assert_eq!(parts[0]["data"]["total"], 7);
    let mut seen = Vec::new();
    for part in &parts {
        let first = seen.len();
        seen.extend_from_slice(part["data"]["order"]["items"].as_array().unwrap());
        assert_eq!(
            part["rows"]["/data/order/items"],
            json!({"first": first, "last": seen.len() - 1, "of": 800})
        );
        assert!(
            (first..seen.len())
                .all(|at| part["evidence"][format!("/order/items/{at}/amount")].is_object())
        );
    }
    assert_eq!(seen, rows);
}

#[test]
fn a_mails_body_and_csv_are_read_and_other_text_is_not() {
    let (home, table) = (Home::new(), "name,amount\nTea,1\nMilk,2\n");
    for name in ["a.csv", "a.txt", "Chrome Passwords.csv", "admin_accessKeys.csv"] {
        home.write(name, table);
    }
    home.write(
        "a.eml",
        "From: ann@example.com\nTo: bo@example.com\nSubject: Tea\n\nCome at five.\n",
    );
    home.write("export.csv", "name,url,password\nShop,shop.example,hunter2\nBank,bank.example,x\n");
    let mut agent = Agent::start(&home);
    let mut read = |source: &str| agent.record("read", json!({"source": source}));
    assert!(inside(&read("a.csv")["text"]).contains("| Tea | 1 |"));
    assert!(inside(&read("a.eml")["text"]).contains("Come at five."));
    for name in ["a.txt", "export.csv", "Chrome Passwords.csv", "admin_accessKeys.csv"] {
        assert_fails(&read(name), "denied", &["allow_text"]);
    }
    home.run_with_stdin(&["understand", "-", "-p", "echo", "--json"], "MEDIA:a.csv")
        .says(&["allow_text"]);
}
