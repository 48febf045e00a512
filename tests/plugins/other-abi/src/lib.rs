//! Only the version at the start of an entry may be read before it is known to match.

#[unsafe(export_name = "medialens_plugin_other_abi")]
pub static ENTRY: u32 = 999;
