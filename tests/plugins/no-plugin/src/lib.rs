//! Aborts when it is opened, which shows that the host never opens it.

#[used]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
static ON_LOAD: extern "C" fn() = unrelated_function;

#[unsafe(no_mangle)]
pub extern "C" fn unrelated_function() {
    std::process::abort()
}
