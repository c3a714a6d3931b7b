//! Loading the built-in library from its sources, and from a pack.
//!
//! Each measurement runs in a new process, because a process generates each built-in texture only once.

use std::collections::HashSet;
use std::hint::black_box;
use std::process::Command;

use clap::ValueEnum;
use embra::asset::limits;
use embra::effect::assets::{BUILT_IN, LIBRARY};
use embra::{AssetPath, Cooker, Effects, Memory, Pack};
use embra_shader::get_texture_slots;

use crate::print_header;
use crate::scene::{median, time_call};

const ROUND_COUNT: usize = 9;
const PACK_FILE_NAME: &str = "library.embra";

/// Where one measurement loads the library from.
#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LibraryOrigin {
    Sources,
    PackFile,
    PackInMemory,
}

fn iter_library_paths() -> impl Iterator<Item = String> {
    LIBRARY.iter().map(|(name, _)| format!("{BUILT_IN}{name}"))
}

/// Gets the RGBA pixels of each loaded texture's mip chain, as a renderer does to upload them.
fn get_mip_chains(fx: &Effects) {
    let mut keys = HashSet::new();
    let materials = fx.loaded_effects().flat_map(|effect| effect.iter_materials());
    for slot in materials.flat_map(|material| get_texture_slots(material)) {
        if keys.insert(slot.get_key()) {
            slot.get_mip_chain(limits::TEXTURE_SIDE).for_each_band(|band| _ = black_box(band));
        }
    }
}

/// Returns the milliseconds until the library's effects and mip chains are ready to draw. The pack is in
/// the working directory.
pub(crate) fn time_loading(origin: LibraryOrigin) -> f64 {
    let bytes = std::fs::read(PACK_FILE_NAME).expect("a readable pack");
    let mut fx = Effects::new();
    time_call(|| {
        match origin {
            LibraryOrigin::Sources => {
                iter_library_paths().for_each(|path| _ = fx.load(&path).expect("a valid effect"));
            }
            LibraryOrigin::PackFile => fx.load_pack(PACK_FILE_NAME).expect("a valid pack"),
            LibraryOrigin::PackInMemory => {
                let pack = Pack::from_bytes(bytes).expect("a valid pack");
                fx.add_pack(PACK_FILE_NAME, &pack).expect("a valid pack");
            }
        }
        get_mip_chains(&fx);
    })
}

pub(crate) fn print_tables() {
    let mut cooker = Cooker::new(Memory::new());
    for path in iter_library_paths() {
        cooker.add_file(&AssetPath::new(&path).expect("a valid path")).expect("a valid effect");
    }
    let bytes = cooker.finish().bytes;
    let directory = tempfile::tempdir().expect("a temporary directory");
    std::fs::write(directory.path().join(PACK_FILE_NAME), &bytes).expect("a writable directory");

    let origins = ["sources", "pack-file", "pack-in-memory"];
    let mut times = origins.map(|_| Vec::new());
    for _ in 0..ROUND_COUNT {
        for (origin, times) in origins.iter().zip(&mut times) {
            let mut command = Command::new(std::env::current_exe().expect("this program"));
            let output = command.args(["--time-loading", origin]).current_dir(&directory).output();
            let stdout = output.expect("this program").stdout;
            times.push(String::from_utf8_lossy(&stdout).trim().parse().expect("milliseconds"));
        }
    }

    let medians = times.map(|times| median(&times));
    print_header(&[
        &format!("The library, {:.1} MB cooked", bytes.len() as f64 / 1e6),
        "ms",
        "Speedup",
    ]);
    let labels =
        ["From sources", "From a pack file in the system's cache", "From a pack in memory"];
    for (label, milliseconds) in labels.iter().zip(medians) {
        println!("| {label} | {milliseconds:.1} | {:.1}× |", medians[0] / milliseconds);
    }
}
