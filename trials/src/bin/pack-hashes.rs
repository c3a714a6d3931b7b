//! Replays every effect of the pack on standard input, and prints a table of hashes.

#[path = "../console.rs"]
mod console;
#[path = "../../../crates/embra-wgpu/tests/golden/replay.rs"]
mod replay;
#[path = "../../../crates/embra-wgpu/tests/golden/table.rs"]
mod table;
#[path = "../../../crates/embra-wgpu/tests/golden/world.rs"]
mod world;

use embra::Pack;

/// Reads the input through the host's `read_byte`, which returns -1 at the end.
#[cfg(target_arch = "wasm32")]
#[expect(unsafe_code, reason = "an import can be declared in no other way")]
fn read_input() -> std::io::Result<Vec<u8>> {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        safe fn read_byte() -> i32;
    }
    Ok(std::iter::from_fn(|| u8::try_from(read_byte()).ok()).collect())
}

#[cfg(not(target_arch = "wasm32"))]
fn read_input() -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)?;
    Ok(bytes)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pack = Pack::from_bytes(read_input()?)?;
    console::print_text(&table::compute_pack_hash_table(&pack)?);
    Ok(())
}
