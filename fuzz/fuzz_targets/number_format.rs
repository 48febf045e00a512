//! A number, and on the next line its format.
#![no_main]

use medialens_containers::types;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((number, code)) = text.split_once('\n') else { return };
    let code = code.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let cells = ["Number", "DateTime", "String"]
        .map(|kind| format!(r#"<Cell><Data Type="{kind}">{number}</Data></Cell>"#));
    let book = format!(
        r#"<Workbook><Styles><Style ID="Default"><NumberFormat Format="{code}"/></Style></Styles>
        <Worksheet><Row>{}</Row></Worksheet></Workbook>"#,
        cells.concat()
    );
    medialens_fuzz::read_office(book.into(), types::XML_SPREADSHEET);
});
