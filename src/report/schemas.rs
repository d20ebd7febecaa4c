//! Keeps the published JSON Schemas in step with the types that they describe.

use std::path::Path;

use crate::config::Settings;
use crate::record::Receipt;

#[test]
fn the_published_schemas_are_current() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/schemas");
    for (name, schema) in [("receipt", schemars::schema_for!(Receipt)), ("settings", schemars::schema_for!(Settings))] {
        let path = dir.join(format!("{name}.schema.json"));
        let current = format!("{:#}\n", schema.to_value());
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            crate::store::replace(&path, current.as_bytes()).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == current,
            "{name}.schema.json is out of date; run `UPDATE_SCHEMAS=1 cargo test --bin patchdeck schemas`"
        );
    }
}
