//! Replays each built-in effect at each SIMD level, and prints
//! `TARGET LEVEL EFFECT PARTICLE_COUNT HASH...`.

#[path = "../console.rs"]
mod console;
#[path = "../../../crates/embra-wgpu/tests/golden/replay.rs"]
mod replay;
#[path = "../../../crates/embra-wgpu/tests/golden/world.rs"]
mod world;

use std::env::consts::ARCH;

use embra::effect::assets::LIBRARY;
use embra::{Effects, Error, Memory, SimdLevel};

fn main() -> Result<(), Error> {
    for simd_level in SimdLevel::available() {
        for (name, _) in LIBRARY {
            let mut fx = Effects::with_source(Memory::new());
            fx.settings.simd = simd_level;
            let effect = fx.load(&format!("builtin:{name}"))?;
            let hashes = replay::replay_effect(fx, effect)?;
            console::print_text(&format!("{ARCH} {simd_level} {name} {hashes}\n"));
        }
    }
    Ok(())
}
