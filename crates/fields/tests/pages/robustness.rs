//! On any page, an answer has its field's type and is printed on the line that it names.

use medialens_language::script::plain;
use serde_json::{Map, Value, json};

use crate::{answers, text};

const PIECES: &str = "Total|Date|Tel|No|Lot|Bill to|Sold by|Straße|Jalan|GmbH|Co.|Sdn Bhd|(|)|&|:|:|,|.|-|#|n°|%|€|\
    $|@x.de|12|0|50667|Köln|NY|LS2 7AB|1.234,50|9.90|3 May 25|10:30|DE89 3704 0044 0532|合計|é|٣|ﬃ|·|\n|\n|\n|  |  ";
const NAMES: &str = "supplier customer name address city street zip country date due_date time \
    timestamp total tax currency invoice_number vat_id iban phone email website note";

#[test]
fn jumbled_pages_give_typed_values_from_the_lines_that_they_name() {
    let pieces: Vec<&str> = PIECES.split('|').collect();
    let typed = |(of, names): (&'static str, &'static str)| {
        names.split(' ').map(move |name| (name.to_string(), json!({"type": of})))
    };
    let fields = [("string", NAMES), ("number", "net amount_due rate weight")];
    let properties: Map<String, Value> = fields.into_iter().flat_map(typed).collect();
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..100 {
        let piece = |_| [pieces[random.usize(..pieces.len())], ["", " ", " "][random.usize(..3)]];
        let page: String = (0..60).flat_map(piece).collect();
        let all = answers(&text(&page), properties.clone().into(), true);
        for (answer, schema) in all.iter().zip(properties.values()) {
            let Some(value) = &answer.value else { continue };
            assert_eq!(value.is_number(), schema["type"] == "number", "{value} from {page}");
            let place = answer.place.expect("a value has a place");
            let line = page.lines().nth(place.line as usize - 1).expect("the line is on the page");
            // A value may go on below its first line, and a currency's sign becomes its code.
            let first = value.as_str().and_then(|text| text.split([' ', ',']).next());
            let is_code = matches!(first, Some("EUR" | "USD" | "AUD"));
            let is_printed =
                first.is_none_or(|word| plain(line).contains(word.trim_start_matches('-')));
            assert!(is_printed || is_code, "{value} is not on line {} of {page}", place.line);
        }
    }
}
