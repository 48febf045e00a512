//! Looks like a plugin from outside, and aborts in an initializer.

#[unsafe(export_name = "medialens_plugin_load_crash")]
pub static ENTRY: u32 = 1;

#[used]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
static ON_LOAD: extern "C" fn() = crash;

extern "C" fn crash() {
    std::process::abort()
}
