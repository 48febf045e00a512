//! `schema`, and the other ways in for someone who has none.

use std::fs;

use serde_json::{Value, json};

use crate::{
    providers::mock,
    support::{Home, Run, case, corpus, pdf},
};

/// A form with labels beside their values, labels over them, and a table.
fn visit(patient: &str, born: &str, ward: &str, allergies: &str) -> Vec<u8> {
    pdf::of_lines(&[&format!(
        "Day clinic\nPatient name:|{patient}\nDate of birth:|{born}\nInsurance number:|00{}\n\
         Weight:|7{}\nSmoker:|No\n{allergies}\nWard|{ward}\nAmount due|$1{}.50\n\n\
         Treatment|Given on|Fee\nDressing|2026-03-14|12.00\nX-ray|2026-03-15|80.00",
        patient.len() * 1111,
        patient.len() % 10,
        patient.len()
    )])
}

fn clinic() -> Home {
    let home = Home::with_local();
    home.write("in/a.pdf", visit("Ada Quill", "14 March 1980", "East", "Allergies:|Latex"));
    home.write("in/b.pdf", visit("Bo Marchetti", "2 May 1975", "North", ""));
    home.write("c.pdf", visit("Cy Underhill-Ray", "30 June 2001", "South", ""));
    home
}

#[test]
fn a_schema_from_two_samples_is_filled_on_a_third() {
    let home = clinic();
    let proposed = home.run(&["schema", "in"]).ok().says(&["2 samples"]).stdout;
    let expected = "Patient name str\nDate of birth date\nInsurance number str\nWeight float\n\
        Smoker bool\nAllergies? str\nWard str\nAmount due float\n\
        items [\n  Treatment str\n  Given on date\n  Fee float\n]\n";
    assert_eq!(proposed, expected);

    // People name the file as they like.
    home.write("visit.json", proposed);
    let items = json!([
        {"Treatment": "Dressing", "Given on": "2026-03-14", "Fee": 12},
        {"Treatment": "X-ray", "Given on": "2026-03-15", "Fee": 80},
    ]);
    assert_eq!(
        home.run(&["extract", "c.pdf", "--schema", "visit.json"]).ok().json(),
        json!({
            "Patient name": "Cy Underhill-Ray", "Date of birth": "2001-06-30",
            "Insurance number": "0017776", "Weight": 76, "Smoker": false, "Allergies": null,
            "Ward": "South", "Amount due": 116.5, "items": items,
        })
    );
}

#[test]
fn form_fields_tick_boxes_and_sheets_give_fields() {
    let propose = |folder, name| Home::new().run(&["schema", &case(folder, name)]).ok().stdout;
    assert_eq!(
        propose("forms", "filled-fields-a.pdf"),
        "Name str\nBusiness name or trading name str\nAddress str\n"
    );
    let ticked = propose("forms", "ticked-choices-a.pdf");
    let expected = "Employment (Permanent|Temporary|Hourly)\nSeen a doctor bool\n\
        On sick leave bool\nBody part [(Hand|Foot|Back|Head)]\n";
    assert!(ticked.ends_with(expected), "{ticked}");
    assert_eq!(
        propose("lists", "csv-misread-a.csv"),
        "items [\n  Date date\n  Description str\n  Reference str\n  Amount float\n]\n"
    );
}

#[test]
fn a_table_of_labels_and_values_is_no_list() {
    let home = Home::new();
    let rows = "Nome do paciente|Maria da Silva\nData de nascimento|25/11/1972\n\
        Número da guia|000123456\nConvênio|Unimed\nValor total|1.234,50";
    let html = rows.replace('|', "<td>").replace('\n', "<tr><td>");
    home.write("a.html", format!("<meta charset=utf-8><table><tr><td>{html}</table>"));
    let expected = "Nome do paciente str\nData de nascimento date\nNúmero da guia str\n\
        Convênio str\nValor total float\n";
    assert_eq!(home.run(&["schema", "a.html"]).ok().stdout.replace('?', ""), expected);
    let values = home.run(&["extract", "a.html", "-s", expected]).ok().json();
    assert_eq!([&values["Nome do paciente"], &values["Convênio"]], ["Maria da Silva", "Unimed"]);
}

#[test]
fn a_sample_that_cannot_be_read_is_named_and_one_without_labels_is_an_error() {
    let home = clinic();
    let run = home.run(&["schema", "in", "gone.pdf"]).says(&["error: gone.pdf", "2 samples"]);
    assert!(run.exits(1).stdout.starts_with("Patient name"));
    home.run(&["schema", "gone.pdf"]).exits(1).says(&["gone.pdf: no such file"]);
    home.write("cut.pdf", &fs::read(home.path("c.pdf")).unwrap()[..300]);
    home.run(&["schema", "cut.pdf"]).exits(1).says(&["error: cut.pdf: it is cut short"]);
    home.write("prose.txt", "It was a quiet day, and nothing was written down.");
    home.run(&["schema", "prose.txt"]).exits(1).says(&["no labelled value", "--provider"]);
    home.run(&["schema", &case("doubts", "invoice.pdf")]).ok().says(&["--preset invoice"]);
}

#[test]
fn a_model_is_asked_only_if_it_is_named_and_any_name_of_its_stays_a_name() {
    let field = |name: &str, of: &str| json!({"name": name, "type": of});
    let odd = "[\"Due\", date]: \u{1b}[2J\nnext";
    let table = json!({"name": "Care", "columns": [field("Unit price", "number")]});
    let first =
        json!({"fields": [field("Beds", "integer"), field(odd, "date")], "tables": [table]});
    let second = json!({"fields": [field("beds", "number")], "tables": [table]});
    let server = mock::answering(&[&first.to_string(), &second.to_string()]);
    let home = clinic();
    let provider = mock::provider("big", "openai", &server);
    home.config(format!("routes.document = ['big']\n{provider}"));
    let run = |more: &[&str]| {
        let mut command = home.command(&[&["schema", "in", "--json"], more].concat());
        Run::of(command.env("TEST_KEY", "key")).ok().json()
    };

    assert_eq!(run(&[]), run(&["-p", "local"]));
    assert_eq!(server.requests().len(), 0);
    let asked = run(&["-p", "big"]);
    let expected = "Beds float\n\"['Due', date]:  next\"? date\nCare [\n  Unit price float\n]";
    assert_eq!(asked["text"], expected);
    assert_eq!(asked["schema"]["required"], json!(["Beds", "Care"]));
    let told = mock::body(&server.requests()[1]);
    assert!(told.contains("Beds") && told.contains("Patient name"), "{told}");
}

#[test]
fn extract_without_a_schema_points_to_the_presets_and_to_schema() {
    let home = clinic();
    for args in [&["extract"][..], &["extract", "c.pdf"]] {
        home.run(args).exits(2).says(&["--preset invoice", "medialens schema"]);
    }
    let listed = home.run(&["preset"]).ok().stdout;
    let names = Vec::from_iter(listed.lines().map(|it| it.split_once(": ").unwrap().0));
    assert_eq!(names, ["invoice", "receipt", "statement"]);
}

#[test]
#[ignore = "needs the corpus and the OCR model"]
fn a_schema_from_two_real_documents_is_filled_on_the_others_of_their_layout() {
    let bare =
        |it: &Value| it.to_string().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    for set in ["1099", "w9", "katz-order", "wideorbit-contract", "wideorbit-invoice"] {
        let home = Home::with_local().with_ocr_model();
        let folder = fs::read_dir(corpus(&format!("labelled/same-{set}"))).unwrap();
        let mut files = Vec::from_iter(folder.map(|it| it.unwrap().path().display().to_string()));
        files.retain(|it| it.ends_with(".pdf"));
        files.sort();
        let files = Vec::from_iter(files.iter().map(String::as_str));
        home.write("s", home.run(&[&["schema"], &files[..2]].concat()).ok().stdout);

        let (mut given, mut labelled) = (0, 0);
        let records = home.run(&[&["extract", "-s", "s"], &files[2..]].concat()).ok().records();
        for (record, file) in records.iter().map(|it| (it, it["source"].as_str().unwrap())) {
            let right: Value =
                serde_json::from_slice(&fs::read(file.replace(".pdf", ".json")).unwrap()).unwrap();
            let values = record["data"].as_object().unwrap().values().filter(|it| !it.is_array());
            let values = Vec::from_iter(values.map(bare));
            // The two ends of a flight have one label.
            let right = right.as_object().unwrap().iter().filter(|(name, it)| {
                !name.starts_with("flight") && (it.is_string() || it.is_number())
            });
            for (_, value) in right {
                let whole = value.as_f64().map_or(bare(value), |it| (it as i64).to_string());
                given += usize::from(values.iter().any(|it| it.contains(&whole)));
                labelled += 1;
            }
        }
        assert!(labelled > 20 && 5 * given >= 4 * labelled, "{set}: {given} of {labelled}");
    }
}
