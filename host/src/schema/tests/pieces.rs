use medialens_plugin_api::SchemaDialect::{Anthropic, Gemini, OpenaiStrict};

use super::*;

#[test]
fn a_piece_may_lack_anything_but_half_a_row() {
    let piece =
        short("day date, kind a|b, to {city}, rows [name, n int]").named("x").for_piece().unwrap();
    assert_eq!(piece.name(), "x");
    for valid in [json!({}), json!({"day": null, "kind": null, "to": {"city": null}, "rows": []})] {
        piece.validate(&valid).unwrap();
    }
    for invalid in
        [json!({"day": "soon"}), json!({"kind": "c"}), json!({"rows": [{"n": 1}]}), json!(null)]
    {
        assert!(piece.validate(&invalid).is_err(), "{invalid}");
    }
    for dialect in [OpenaiStrict, Anthropic, Gemini] {
        let wire = piece.wire(dialect);
        assert_eq!(wire.note(), None);
        wire.read(r#"{"day": null, "kind": "a", "to": null, "rows": []}"#).unwrap();
    }
}

#[test]
fn a_recursive_schema_has_one_for_its_pieces() {
    let parts = json!({"type": "array", "items": {"$ref": "#"}, "minItems": 1});
    let tree = schema(
        json!({"properties": {"name": {"type": "string"}, "parts": parts}, "required": ["name"]}),
    );
    let piece = tree.for_piece().unwrap();
    piece.validate(&json!({"parts": [{"parts": [{"name": "a", "parts": []}]}]})).unwrap();
    assert!(piece.validate(&json!({"parts": [{"name": 1}]})).is_err());
    assert_eq!(piece.wire(OpenaiStrict).note(), None);
}
