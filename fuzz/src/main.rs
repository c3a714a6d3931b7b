//! Passes libFuzzer's input to the reader that the environment variable `READER` names.

#![cfg_attr(feature = "link", no_main)]

mod playback;
mod readers;
mod value_mutator;

use std::sync::LazyLock;

use embra::cues::CueFile;
use embra::effect::Description;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

static READER: LazyLock<String> =
    LazyLock::new(|| std::env::var("READER").expect("`READER` names a reader"));

#[cfg(not(feature = "link"))]
fn main() -> Result<(), &'static str> {
    Err("this build has no libFuzzer: use `scripts/fuzz`")
}

fuzz_target!(|bytes: &[u8]| readers::read(&READER, bytes));

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mutated = match READER.as_str() {
        "effect" if seed.is_multiple_of(2) => {
            value_mutator::mutate_values::<Description>(&bytes[..size], seed)
        }
        "cues" if seed.is_multiple_of(2) => {
            value_mutator::mutate_values::<CueFile>(&bytes[..size], seed)
        }
        _ => None,
    };
    match mutated.filter(|text| text.len() <= max_size) {
        Some(text) => {
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => fuzzer_mutate(bytes, size, max_size),
    }
});
