//! Lists, rules and running text, on small made-up pages.
#![allow(clippy::unwrap_used)]

use medialens_checks::Rule;
use medialens_document::{Document, Page, ReadBy, printed::Conventions};
use medialens_fields::{Answer, Chooser, Doubt, Form};
use serde_json::{Map, Value, json};

/// An object of nullable fields, from the likes of `name, total:number`.
fn object(fields: &str) -> Value {
    let field = |field: &str| {
        let (name, of) = field.split_once(':').unwrap_or((field, "string"));
        let schema = match of {
            "date" => json!({"type": ["string", "null"], "format": "date"}),
            _ => json!({"type": [of, "null"]}),
        };
        (name.to_string(), schema)
    };
    json!({"type": "object", "properties": Map::from_iter(fields.split(", ").map(field))})
}

fn list(fields: &str) -> Value {
    json!({"type": "array", "items": object(fields)})
}

/// The value and the answers for a text whose pages are parted by form feeds.
fn extract(schema: &Value, text: &str, rules: &[&str]) -> (Value, Vec<Answer>) {
    let page = |(number, text)| Page::from_text(number, ReadBy::Text, text);
    let document = Document::new((1..).zip(text.split('\x0c')).map(page).collect());
    let rules = Vec::from_iter(rules.iter().map(|rule| Rule::parse(rule).unwrap()));
    let conventions = Conventions::of(&document, &Default::default());
    let form = Form::of(schema, &conventions).unwrap();
    let answers =
        Chooser { rules: &rules, ..Chooser::default() }.answer(&form, &document, &conventions);
    (form.assemble(&mut answers.iter().map(|answer| answer.value.clone())), answers)
}

/// Each row of a list at the schema's root, as its values between bars.
fn rows(fields: &str, text: &str) -> Vec<String> {
    let (items, _) = extract(&list(fields), text, &[]);
    let row = |item: &Value| {
        let names = fields.split(", ").map(|field| field.split(':').next().unwrap());
        Vec::from_iter(names.map(|name| item[name].to_string().replace('"', ""))).join("|")
    };
    items.as_array().expect("a list").iter().map(row).collect()
}

const ITEM: &str = "description, quantity:number, unit_price:number, amount:number";

#[test]
fn follows_a_table_across_pages_and_leaves_out_what_is_no_row() {
    let text = "\
Pos  Bezeichnung                     Menge  Einzelpreis   Betrag
     Werkstatt
1    Regal aus Eiche, geölt und mit      2        50,00   100,00
     fünf Böden
2    Schraube                          100         0,10    10,00
     Übertrag                                             110,00
\x0c\
Pos  Bezeichnung                     Menge  Einzelpreis   Betrag
     Übertrag                                             110,00
3    Total Care Seife                    1         2,50     2,50
     Zwischensumme                                        112,50
     Lager
\x0c\
4    Schraube                          100         0,10    10,00
     Summe                                                122,50
     MwSt. 19 %                                            23,28";
    assert_eq!(
        rows(ITEM, text),
        [
            "Regal aus Eiche, geölt und mit fünf Böden|2|50|100",
            "Schraube|100|0.1|10",
            "Total Care Seife|1|2.5|2.5",
            "Schraube|100|0.1|10",
        ]
    );
    let (_, answers) = extract(&list(ITEM), text, &[]);
    let (_, cell) = answers[0].cells().find(|(pointer, _)| *pointer == "/2/amount").unwrap();
    assert_eq!(cell.place.map(|place| (place.page_index, place.line)), Some((1, 3)));
    assert_eq!(answers[0].doubt, None);
}

#[test]
fn arithmetic_tells_columns_that_have_no_heads() {
    let text = "Bolt    4.00    3   12.00\nNut     0.50   10    5.00\nWasher  0.25    8    2.00";
    assert_eq!(rows(ITEM, text), ["Bolt|3|4|12", "Nut|10|0.5|5", "Washer|8|0.25|2"]);
}

#[test]
fn arithmetic_tells_a_sum_in_an_unknown_language() {
    let text = "\
Artikel      Antal   À-pris   Summa
Skruv M8        10     2,50   25,00
Mutter           4     1,25    5,00
Att betala                    30,00";
    assert_eq!(rows(ITEM, text), ["Skruv M8|10|2.5|25", "Mutter|4|1.25|5"]);
}

#[test]
fn a_statement_has_signed_amounts_and_dates_without_a_year() {
    let text = "\
Statement of 31 Jan 2025

Date     Description        Withdrawals   Deposits    Balance
01 Jan   Opening balance                               100.00
03 Jan   Card payment             12.00                 88.00
05 Jan   Refund                               2.00      90.00";
    assert_eq!(
        rows("date:date, description, amount:number", text),
        ["2025-01-03|Card payment|-12", "2025-01-05|Refund|2"]
    );
}

#[test]
fn reads_the_lines_of_a_receipt() {
    let text = "\
CORNER SHOP
Date: 03.05.2025
Milk              2.40 A
  2 x 1.20
3 Rolls           1.50 A
Espresso beans
  2 @ 6.00       12.00 B
TOTAL            15.90
CASH             20.00
CHANGE            4.10";
    assert_eq!(rows(ITEM, text), ["Milk|2|1.2|2.4", "Rolls|3|null|1.5", "Espresso beans|2|6|12"]);
}

#[test]
fn a_name_may_have_a_line_of_its_own_above_or_below_its_numbers() {
    let (head, total) = ("Item      Qty  Price  Amount", "Total                  14.00");
    let names = ["WALL PAINT WHITE MATT 7 LITRES", "TAPE"];
    let numbers = ["1618        2   6.00   12.00", "2430        1   2.00    2.00"];
    for [first, second] in [[names, numbers], [numbers, names]] {
        let text = [head, first[0], second[0], first[1], second[1], total].join("\n");
        assert_eq!(rows(ITEM, &text), ["WALL PAINT WHITE MATT 7 LITRES|2|6|12", "TAPE|1|2|2"]);
    }
}

#[test]
fn reads_csv_markdown_tabs_and_repeated_labels() {
    for text in [
        "City,Name,Age\nLeeds,\"Okafor, Ana\",31\n,Bo,7",
        "City;Name;Age\nLeeds;Okafor, Ana;31\n;Bo;7",
        "# People\n\n| City | Name | Age |\n|---|---|--:|\n| Leeds | Okafor, Ana | 31 |\n| | Bo | 7 |",
        "Name\tAge\tCity\nOkafor, Ana\t31\tLeeds\nBo\t7\t-",
        "Name: Okafor, Ana\nAge: 31\nCity: Leeds\n\nName: Bo\nAge: 7",
    ] {
        assert_eq!(
            rows("name, age:integer, city", text),
            ["Okafor, Ana|31|Leeds", "Bo|7|null"],
            "{text}"
        );
    }
}

#[test]
fn each_list_takes_the_table_that_its_name_calls() {
    let text = "\
Earnings
Description      Amount
Base           3,000.00
Overtime         120.00

Deductions
Description      Amount
Union dues        15.00";
    let lines = list("description, amount:number");
    let pay = json!({"type": "object", "properties": {"deductions": lines, "earnings": lines}});
    let (value, _) = extract(&json!({"properties": {"pay": pay}}), text, &[]);
    assert_eq!(value["pay"]["deductions"], json!([{"description": "Union dues", "amount": 15}]));
    assert_eq!(value["pay"]["earnings"].as_array().unwrap().len(), 2);
}

#[test]
fn finds_lists_of_plain_values() {
    let text = "\
Attendees: Ana Okafor, Bo Lind and Cy Tanaka

Decisions
- Buy a second van, if the bank
  agrees
- Close on Mondays

Write to ana@example.org or bo@example.org.";
    let texts = json!({"type": "array", "items": {"type": "string"}});
    let schema = json!({"properties": {"attendees": texts, "decisions": texts, "emails": texts}});
    assert_eq!(
        extract(&schema, text, &[]).0,
        json!({
            "attendees": ["Ana Okafor", "Bo Lind", "Cy Tanaka"],
            "decisions": ["Buy a second van, if the bank agrees", "Close on Mondays"],
            "emails": ["ana@example.org", "bo@example.org"],
        })
    );
}

#[test]
fn doubts_rows_and_lists_that_do_not_add_up_and_invents_none() {
    let text = "\
Item    Qty   Price   Amount
Bolt      3    4.00    12.00
Nut      10    0.50     6.00
Total                  25.00";
    let (_, answers) = extract(&list(ITEM), text, &[]);
    let doubt = |at| answers[0].cells().find(|(pointer, _)| *pointer == at).unwrap().1.doubt;
    assert_eq!((doubt("/0/amount"), doubt("/1/amount")), (None, Some(Doubt::Unmultiplied)));
    assert_eq!(answers[0].doubt, Some(Doubt::Unsummed));

    let (items, answers) = extract(&list(ITEM), "Thank you for your visit.\nTotal  9.50", &[]);
    assert_eq!((items, answers[0].doubt.clone()), (json!([]), Some(Doubt::NoRows)));
}

#[test]
fn a_rule_takes_in_printed_charges_and_computes_nothing() {
    let text = |total: &str| {
        format!(
            "Item       Qty   Price   Amount\nBolt         3    4.00    12.00\n\
             Nut         10    0.50     5.00\nSubtotal                  17.00\n\
             Discount                   2.00\nShipping                   4.50\n\
             Total                     {total}"
        )
    };
    let mut schema = object("total:number");
    schema["properties"]["items"] = list("description, amount:number");
    let amounts = |total| {
        let (value, _) = extract(&schema, &text(total), &["sum(items.amount) == total"]);
        let items = value["items"].as_array().unwrap().iter();
        json!([Vec::from_iter(items.map(|item| &item["amount"])), value["total"]])
    };
    assert_eq!(amounts("19.50"), json!([[12, 5, -2, 4.5], 19.5]));
    assert_eq!(amounts("29.50"), json!([[12, 5], 29.5]));
}

#[test]
fn a_rule_chooses_between_candidates() {
    let (schema, text) =
        (object("fee:number, deposit:number"), "Fee: 30.00\nFee: 8.00\nDeposit: 20.00");
    assert_eq!(extract(&schema, text, &[]).0["fee"], 30);
    assert_eq!(extract(&schema, text, &["fee < deposit"]).0["fee"], 8);
    assert_eq!(extract(&schema, text, &["fee == deposit + 1"]).0["fee"], 30);
}

#[test]
fn a_rule_fills_no_null_with_what_would_pass_anyway() {
    let text = "Description   Qty   Rate    Amount\nShelf           2   40.00    80.00\n\
                Fitting         1   25.00    25.00\n\nTotal                       105.00";
    let number = json!({"type": ["number", "null"]});
    let schema = json!({"properties": {"net": number, "tax": number, "total": number}});
    for rule in ["net + tax == total", "net > 0", "total > 500 || tax < total"] {
        let expected = json!({"net": null, "tax": null, "total": 105});
        assert_eq!(extract(&schema, text, &[rule]).0, expected, "{rule}");
    }
}

#[test]
fn goes_to_the_passages_of_a_long_document() {
    let filler = "Any notice to the Licensee about the fee shall be in writing, and costs of more\n\
                  than $500 need the consent of the Licensor, who may ask Vale Audit LLC to check.\n\n";
    let text = format!(
        "This Agreement is made on 3 May 2024 between Alder Quay, Inc., a Delaware\n\
         corporation (the \"Licensor\"), and Ana Okafor, as Licensee.\n\n{filler}\x0c\
         \"Renewal Date\" means 1 June 2027, or the next business day after that.\n\n{filler}\
         7. Royalty. The Licensee shall pay $1.5 million within a month of signing.\n\n{filler}\x0c\
         9. This Agreement is governed by the laws of the State of North Carolina.\n\n{filler}",
        filler = filler.repeat(3)
    );
    let fields =
        "licensor, licensee, agreement_date:date, renewal_date:date, royalty:number, governing_law";
    let (value, answers) = extract(&object(fields), &text, &[]);
    assert_eq!(
        value,
        json!({
            "licensor": "Alder Quay, Inc.",
            "licensee": "Ana Okafor",
            "agreement_date": "2024-05-03",
            "renewal_date": "2027-06-01",
            "royalty": 1_500_000,
            "governing_law": "North Carolina",
        })
    );
    assert!(answers.iter().all(|answer| answer.doubt.is_none()));
}

#[test]
fn any_text_gives_only_cells_that_it_holds() {
    let words = [
        "Qty", "Amount", "Total", "Größe", "1,50", "2", "x", "€", "-", "|", ",", ":", "(a)", "“",
        ".", "  ", "    ", "\n", "\n", "\x0c",
    ];
    let mut chance = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let text = Vec::from_iter((0..120).map(|_| words[chance.usize(..words.len())])).join(" ");
        let (items, _) = extract(&list(ITEM), &text, &[]);
        for item in items.as_array().into_iter().flatten() {
            let description = item["description"].as_str().unwrap_or_default();
            let mut letters = description.split(|c: char| !c.is_alphabetic());
            assert!(letters.all(|word| text.contains(word)), "{description} in {text}");
        }
    }
}

#[test]
fn a_column_whose_head_says_part_of_a_name_is_taken_with_a_doubt() {
    let text = "\
SKU      Product            Shelf    Quantity
AB-17    Hinge              North           4
CD-20    Total Shine wax    South           9
EF-31    Bracket            North           2";
    assert_eq!(
        rows("product_code, product_name, count:integer", text),
        ["AB-17|Hinge|4", "CD-20|Total Shine wax|9", "EF-31|Bracket|2"]
    );
    let text =
        "Test      Result   Reference\nSodium       139   135 - 145\nUrea          31   17 - 43";
    let fields = "test, result:number, reference_limit";
    assert_eq!(rows(fields, text), ["Sodium|139|135 - 145", "Urea|31|17 - 43"]);
    let (_, answers) = extract(&list(fields), text, &[]);
    assert!(answers[0].cells().any(|(_, it)| it.doubt == Some(Doubt::GuessedColumn)));
}

#[test]
fn a_field_without_a_column_is_doubted_beside_a_column_without_a_field() {
    let doubt = |text| extract(&list("test, result:number, method"), text, &[]).1[0].doubt.clone();
    let strange = "Test      Result   Verf.\nSodium       139   M-12\nUrea          31   M-40";
    assert_eq!(doubt(strange), Some(Doubt::NoColumn));
    assert_eq!(doubt("Test      Result\nSodium       139\nUrea          31"), None);
}

#[test]
fn a_name_may_have_a_unit_or_a_word_for_money_in_it() {
    let text = "\
Date         Price band   Weight   Amount
2025-03-04   Economy        1.50    12.00
2025-03-05   Express        0.25     7.50";
    assert_eq!(
        rows("paid_on:date, price_band, weight_kg:number, cost:number", text),
        ["2025-03-04|Economy|1.5|12", "2025-03-05|Express|0.25|7.5"]
    );
}

#[test]
fn a_csv_goes_on_after_an_empty_line_and_a_cell_in_error_is_no_number() {
    let text = "sep=,\nitem,amount\nBolt,12.50\n\nNut,#DIV/0!\n  \nWasher,7.10\nScrew,0.20";
    assert_eq!(
        rows("item, amount:number", text),
        ["Bolt|12.5", "Nut|null", "Washer|7.1", "Screw|0.2"]
    );
    let (_, answers) = extract(&list("item, amount:number"), text, &[]);
    let (_, cell) = answers[0].cells().find(|(pointer, _)| *pointer == "/1/amount").unwrap();
    assert_eq!((cell.doubt.clone(), cell.place.unwrap().line), (Some(Doubt::Unreadable), 5));
}

#[test]
fn nothing_stands_in_for_what_a_row_does_not_print() {
    let text = "\
Part     Weight
Bolt        3.5
Washer        -
Nut         1.5
Screw       n/a";
    assert_eq!(
        rows("part, weight:number", text),
        ["Bolt|3.5", "Washer|null", "Nut|1.5", "Screw|null"]
    );

    let item = json!({"part": {"type": "string"}, "weight": {"type": "number"}});
    let item = json!({"type": "object", "properties": item, "required": ["part", "weight"]});
    let (items, answers) = extract(&json!({"type": "array", "items": item}), text, &[]);
    assert_eq!(items, json!([{"part": "Bolt", "weight": 3.5}, {"part": "Nut", "weight": 1.5}]));
    let lacks = |line| Doubt::RowLacks { page_index: 0, line, field: "weight".into() };
    assert_eq!(answers[0].left_out, [lacks(3), lacks(5)]);
}

#[test]
fn a_running_balance_tells_debits_from_credits() {
    let text = "\
Date          Details            Amount    Balance
2026-03-01    Opening balance               100.00
2026-03-02    Bakery               4.00      96.00
2026-03-03    Wages              500.00     596.00
2026-03-05    Garage              80.00     516.00";
    assert_eq!(rows("description, amount:number", text), ["Bakery|-4", "Wages|500", "Garage|-80"]);
}

#[test]
fn a_list_of_blocks_that_no_table_holds_is_empty_and_doubted() {
    let text = "\
Mara Quill

Experience

Joiner, Fenwick Joinery          2019 - 2023
Built stairs and doors for 40 houses.

Skills     Planing     Gluing
Languages  Welsh       English";
    let schema = json!({"properties": {"jobs": list("employer, title, start:date")}});
    let (data, answers) = extract(&schema, text, &[]);
    assert_eq!((&data["jobs"], &answers[0].doubt), (&json!([]), &Some(Doubt::NoRows)));
}

#[test]
fn a_lone_name_that_is_joined_to_the_item_above_is_a_doubt() {
    let text = |line: &str| {
        format!("Part      Weight\nBolt         3.5\n{line}\nNut          1.5\nPin          0.5")
    };
    let left_out =
        |line| extract(&list("part, weight:number"), &text(line), &[]).1.remove(0).left_out;
    assert_eq!(left_out("Washer"), [Doubt::PassedOver { page_index: 0, line: 3 }]);
    assert_eq!(left_out("of steel"), []);
}

#[test]
fn the_parties_of_a_contract_are_those_that_it_is_between() {
    let text = format!("\
This Agreement is entered into as of March 4, 2021 by and between Alder Quay, Inc., a corporation
organized under the laws of the State of Delaware, on behalf of itself and Quay Labs LLC (the
\"Company\"), and Ana Okafor, an individual residing at 12 Mill Road, Tulsa (the \"Recipient\").
{}This Agreement shall be governed by and construed under the laws of the State of Oregon.
", "The Recipient shall keep what the Company tells her in confidence, and use it for no other end.\n".repeat(9));
    let schema = json!({"properties": {
        "effective_date": {"type": "string", "format": "date"}, "jurisdiction": {}, "parties": list("name"),
    }});
    let parties = json!([{"name": "Alder Quay, Inc."}, {"name": "Ana Okafor"}]);
    assert_eq!(
        extract(&schema, &text, &[]).0,
        json!({"effective_date": "2021-03-04", "jurisdiction": "Oregon", "parties": parties})
    );
}

#[test]
fn a_list_goes_on_under_a_head_that_says_a_little_more() {
    let text = "Name         Club      Time (wind)\nAna Okafor   Leeds     11.20\nBo Lind      York      11.45\n\n\
                The second heat was run an hour later, after the rain had stopped.\n\n\
                Lane   Name         Club      Time\n1      Cy Marsh     Hull      11.31\n2      Di Novak     Bath      11.62";
    let schema = json!({"properties": {"results": list("name, club, time")}});
    let (value, _) = extract(&schema, text, &[]);
    let names =
        Value::from_iter(value["results"].as_array().unwrap().iter().map(|it| it["name"].clone()));
    assert_eq!(names, json!(["Ana Okafor", "Bo Lind", "Cy Marsh", "Di Novak"]));
}

#[test]
fn a_condition_on_the_rows_that_is_not_applied_is_a_doubt() {
    let text =
        "Date        Payee    Amount\n2026-01-02  Baker    5.00\n2026-01-03  Garage   700.00\n";
    for (name, description, is_doubted) in [
        ("payments", "Those over $100", true),
        ("payments_after_2025", "", true),
        ("payments", "Only the largest", true),
        ("zahlungen", "über 100 Euro", true),
        ("payments", "Each row of table 2, with dates such as 2026-03-14", false),
        ("payments_2", "", false),
    ] {
        let mut rows = list("date:date, amount:number");
        rows["description"] = description.into();
        let (data, answers) = extract(&json!({"properties": {name: rows}}), text, &[]);
        assert_eq!(data[name].as_array().unwrap().len(), 2);
        assert_eq!(
            answers[0].left_out.contains(&Doubt::Unfiltered),
            is_doubted,
            "{name}: {description}"
        );
    }
}
