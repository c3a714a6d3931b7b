//! Corrupt files, and files in other text encodings.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

#[test]
fn error_has_file_name_cause_and_help() {
    let valid = build_prefab("");
    let cyclic = YAML_HEADER.to_owned() + &nesting::build_instance(64, "a.prefab", 0, &[]);
    let [_, (_, binary), (_, pex)] = designer::build_all_formats();
    for (name, bytes, cause, help) in [
        ("a.prefab", &b"\0\0\0\x16\0\x002021.3.5f1\0\xff"[..], "binary", "Force Text"),
        ("a.prefab", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS", "git lfs pull"),
        ("a.prefab", cyclic.as_bytes(), "a > a", "remove one"),
        ("a.prefab", &valid.as_bytes()[..valid.find("--- !u!199").unwrap()], "truncated", "again"),
        (
            "a.prefab",
            &valid.as_bytes()[..valid.find("startSpeed").unwrap()],
            "line 22",
            "truncated",
        ),
        ("a.plist", &binary[..binary.len() / 2], "truncated", "export the file again"),
        ("a.pex", &pex[..pex.len() / 2], "truncated", "export the file again"),
    ] {
        let error = TestProject::new().import(name, bytes).err().expect(cause);
        let message = format!("{error} {error:?}");
        assert!(
            message.contains(name) && message.contains(cause) && message.contains(help),
            "{message}"
        );
    }
}

#[test]
fn bom_crlf_and_utf16_give_same_effect() {
    let [(_, xml), _, (_, pex)] = designer::build_all_formats();
    let [xml, pex] = [xml, pex].map(|bytes| String::from_utf8(bytes).unwrap());
    for (name, text) in [("火.prefab", build_prefab("")), ("火.plist", xml), ("火.pex", pex)] {
        let with_bom_and_crlf = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = with_bom_and_crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = import_file(name, &text).text;
        assert_eq!(
            [import_file(name, with_bom_and_crlf).text, import_file(name, utf16).text],
            [&*expected; 2]
        );
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mutation {
    /// The position in the file, as a fraction of its length.
    position: f64,
    /// Selects the kind of mutation, and the value that is written.
    selector: u8,
}

/// Applies `mutations` to `bytes`. Each replaces the next number with an edge case, inserts a byte, or
/// deletes the bytes through the next number.
pub(crate) fn apply_mutations(mut bytes: Vec<u8>, mutations: &[Mutation]) -> Vec<u8> {
    const EDGE_CASES: [&str; 10] =
        ["0", "1", "2", "3", "-1", "1e30", "-Infinity", "NaN", "9223372036854775807", "1e-30"];
    for &Mutation { position, selector } in mutations {
        let offset = (position * bytes.len() as f64) as usize;
        let number_start =
            offset + bytes[offset..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
        let number_end = number_start
            + bytes[number_start..].iter().take_while(|byte| b".0123456789".contains(byte)).count();
        let edge_case = EDGE_CASES[usize::from(selector) % EDGE_CASES.len()];
        match selector {
            0..230 => drop(bytes.splice(number_start..number_end, edge_case.bytes())),
            230..250 => bytes.insert(offset, selector.wrapping_mul(offset as u8)),
            _ => drop(bytes.drain(offset..number_end)),
        }
    }
    bytes
}

pub(crate) fn arbitrary_mutations(count: Range<usize>) -> impl Strategy<Value = Vec<Mutation>> {
    let mutation =
        (0.0..1.0, any::<u8>()).prop_map(|(position, selector)| Mutation { position, selector });
    prop::collection::vec(mutation, count)
}

/// Compiles `imported`, and counts its emitters without the timers that delayed sub-emitters add.
pub(crate) fn count_compiled_emitters(imported: &Imported) -> usize {
    imported.compile().unwrap().emitters().iter().filter(|emitter| !emitter.is_timer).count()
}

/// The environment variable `PROPTEST_CASES` overrides `cases`.
pub(crate) fn seeded_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded_config(400))]

    #[test]
    fn mutated_file_compiles_or_returns_error_with_name(file_index in 0..4_usize, mutations in arbitrary_mutations(1..6)) {
        let files = [&designer::build_all_formats()[..], &[("a.prefab", build_prefab("").into())]].concat();
        let (name, bytes) = files[file_index].clone();
        match TestProject::new().import(name, apply_mutations(bytes, &mutations)) {
            Ok(imported) => prop_assert!(count_compiled_emitters(&imported) <= imported.emitter_count),
            Err(error) => prop_assert!(error.to_string().contains(name)),
        }
    }
}
