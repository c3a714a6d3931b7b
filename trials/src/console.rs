//! Standard output for the programs that also run on wasm32.

/// Writes `text` through the host's `write_byte`, since wasm32-unknown-unknown has no standard output.
#[cfg(target_arch = "wasm32")]
#[expect(unsafe_code, reason = "an import can be declared in no other way")]
pub(crate) fn print_text(text: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn write_byte(byte: u32);
    }
    text.bytes().for_each(|byte| write_byte(byte.into()));
}

/// Writes `text` to standard output.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn print_text(text: &str) {
    print!("{text}");
}
