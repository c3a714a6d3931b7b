//! Checks that the ABI version, the C header and the C# bindings match the Rust source. With `EMBRA_GENERATE` set,
//! regenerates them.

use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn assert_up_to_date(path: &str, generated: &str) {
    let path = Path::new(ROOT).join(path);
    if std::env::var_os("EMBRA_GENERATE").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let stored = std::fs::read_to_string(&path).unwrap().replace('\r', "");
    assert!(
        stored == generated.replace('\r', ""),
        "run `EMBRA_GENERATE=1 cargo test -p embra-capi --test generated`"
    );
}

/// The C# types that get the prefix `Embra`, because `UnityEngine` has a type of the same name.
const PREFIXED_TYPES: [&str; 11] = [
    "Bounds", "Camera", "Event", "Joint", "Light", "Logger", "Material", "Pose", "Ray", "Sprite",
    "Texture",
];

/// The condition under which the library is linked statically. The Unity editor always loads it dynamically.
const STATIC_LINK_CONDITION: &str = "(EMBRA_STATIC || UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS \
    || UNITY_WEBGL || UNITY_SWITCH) && !UNITY_EDITOR";

/// This is one test, because the header and the bindings contain the version.
#[test]
fn generated_files_are_up_to_date() {
    assert_up_to_date("src/version.rs", &generate_version_source());
    assert_up_to_date("include/embra.h", &generate_header());
    assert_up_to_date("csharp/Native.g.cs", &generate_csharp_bindings());
}

fn generate_header() -> String {
    let config = cbindgen::Config::from_file(Path::new(ROOT).join("cbindgen.toml")).unwrap();
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(Path::new(ROOT).join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    String::from_utf8(generated).unwrap()
}

/// Returns `src/version.rs` with the checksum of the header's declarations as its constant.
fn generate_version_source() -> String {
    let header = generate_header();
    let declarations = header
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("//") && !line.contains("EMBRA_ABI_VERSION"));
    let checksum = crc32fast::hash(String::from_iter(declarations).as_bytes());
    let source = std::fs::read_to_string(Path::new(ROOT).join("src/version.rs")).unwrap();
    let (before, remainder) = source.split_once("u32 = ").unwrap();
    let (_, after) = remainder.split_once(';').unwrap();
    // 31 bits fit a signed literal in C and C#.
    format!("{before}u32 = {};{after}", checksum >> 1)
}

/// Returns `line` with its field name in PascalCase, if `line` declares a struct field.
fn rename_field_to_pascal_case(line: &str) -> String {
    let is_field = line.ends_with(';')
        && line.contains("public ")
        && !line.contains("extern")
        && !line.contains(" const ");
    let Some((prefix, name)) = line.rsplit_once(' ').filter(|_| is_field) else {
        return format!("{line}\n");
    };
    let words =
        name.trim_start_matches('@').split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
    format!("{prefix} {}\n", words.collect::<String>())
}

fn generate_csharp_bindings() -> String {
    let mut sources: Vec<_> = std::fs::read_dir(Path::new(ROOT).join("src"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    sources.sort();
    let file = tempfile::NamedTempFile::new().unwrap();
    sources
        .iter()
        .fold(csbindgen::Builder::new(), csbindgen::Builder::input_extern_file)
        .always_included_types(["Property", "Falloff", "Language", "Preset", "Relation"])
        .csharp_namespace("Embra")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        .csharp_dll_name("embra_capi")
        .csharp_dll_name_if(STATIC_LINK_CONDITION, "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_use_nint_types(false)
        .csharp_generate_const_filter(|name| name == "ABI_VERSION")
        .csharp_type_rename(|name| match PREFIXED_TYPES.contains(&name.as_str()) {
            true => format!("Embra{name}"),
            false => name,
        })
        .generate_csharp_file(&file)
        .unwrap();
    std::fs::read_to_string(&file).unwrap().lines().map(rename_field_to_pascal_case).collect()
}
