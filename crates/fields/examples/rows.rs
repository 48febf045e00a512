//! scratch
use medialens_document::*;
use medialens_fields::*;
use serde_json::{Value, json};
fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let schema: Value = serde_json::from_slice(&std::fs::read(&args[0]).unwrap()).unwrap();
    let form = Form::of(&schema).unwrap();
    let rules: Vec<_> = schema["x-checks"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|r| medialens_checks::Rule::parse(r.as_str().unwrap()).unwrap())
        .collect();
    for path in &args[1..] {
        let text = std::fs::read_to_string(path).unwrap();
        let document = if path.ends_with(".doc") {
            serde_json::from_str(&text).unwrap()
        } else {
            Document::new(vec![Page::from_text(1, ReadBy::Text, &text)])
        };
        let answers = Chooser::new(&document, None).with_rules(&rules).answer(&form);
        let mut doubts = serde_json::Map::new();
        for (f, a) in form.fields().iter().zip(&answers) {
            if a.doubt.is_some() || a.question.is_some() {
                doubts.insert(
                    f.pointer.clone(),
                    json!(format!(
                        "{:?} {:?} ask={}",
                        a.doubt,
                        a.runner_up.as_ref().map(|v| v.to_string()),
                        a.question.is_some()
                    )),
                );
            }
            for (p, c) in &a.inner {
                if let Some(d) = c.doubt {
                    doubts.insert(format!("{}{p}", f.pointer), json!(format!("{d:?}")));
                }
            }
        }
        let data = form.assemble(&mut answers.into_iter().map(|a| a.value));
        let checks: Vec<_> = rules.iter().map(|r| format!("{:?}", r.status(&data))).collect();
        println!("{}", json!({"data": data, "doubts": doubts, "checks": checks}));
    }
}
