//! Checks that C has everything that Rust has, and that the C tests and the C# wrapper have everything that
//! C has. These tests read source text in rustfmt's layout.

use std::path::Path;

/// Returns the concatenated files under `directory` with `extension`, except the generated C# bindings.
fn read_sources(directory: &str, extension: &str) -> String {
    let entries = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(directory));
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|other| other == extension))
        .filter(|path| !path.ends_with("Native.g.cs"))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect()
}

/// Like [`read_sources`], but without comment lines.
fn read_code(directory: &str, extension: &str) -> String {
    let sources = read_sources(directory, extension);
    Vec::from_iter(sources.lines().filter(|line| !line.trim().starts_with("//"))).join("\n")
}

fn is_identifier_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn get_first_identifier(text: &str) -> &str {
    text.split(|character| !is_identifier_character(character)).next().unwrap()
}

fn get_last_identifier(text: &str) -> &str {
    text.rsplit(|character| !is_identifier_character(character)).next().unwrap()
}

/// Returns whether `code` contains `text`, and not only as the start of a longer identifier.
fn contains_identifier(code: &str, text: &str) -> bool {
    code.split(text).skip(1).any(|after| !after.starts_with(is_identifier_character))
}

/// Returns the identifier after `prefix` in each line of the top-level items that begin with `heading`.
fn list_members<'a>(code: &'a str, heading: &str, prefix: &str) -> Vec<&'a str> {
    let bodies = code.split(heading).skip(1).map(|after| after.split("\n}").next().unwrap());
    let members = bodies.flat_map(str::lines).filter_map(|line| line.strip_prefix(prefix));
    let names: Vec<_> = members.map(get_first_identifier).filter(|name| !name.is_empty()).collect();
    assert!(!names.is_empty(), "no item begins with `{heading}`");
    names
}

struct Function {
    name: String,
    parameters: Vec<String>,
    comment: String,
}

fn list_functions() -> Vec<Function> {
    let header = read_sources("include", "h");
    let (_, declarations) = header.split_once("extern \"C\" {").unwrap();
    let parse_function = |paragraph: &str| {
        let (comment, declaration): (Vec<_>, Vec<_>) =
            paragraph.lines().partition(|line| line.starts_with("//"));
        let declaration = declaration.concat();
        let (before, parameters) = declaration.strip_suffix(");")?.split_once('(')?;
        Some(Function {
            name: get_last_identifier(before).into(),
            parameters: parameters
                .split(',')
                .map(|text| get_last_identifier(text).into())
                .collect(),
            comment: comment.concat(),
        })
    };
    let functions: Vec<_> = declarations.split("\n\n").filter_map(parse_function).collect();
    assert_eq!(functions.len(), read_code("src", "rs").matches("#[unsafe(no_mangle)]").count());
    functions
}

fn assert_none_missing(description: &str, missing: impl IntoIterator<Item = impl std::fmt::Debug>) {
    let missing = Vec::from_iter(missing);
    assert!(missing.is_empty(), "{description}: {missing:#?}");
}

fn list_unreferenced_functions(code: &str) -> impl Iterator<Item = String> {
    let names = list_functions().into_iter().map(|function| function.name);
    names.filter(|name| !contains_identifier(code, name))
}

#[test]
fn every_function_has_a_c_test() {
    assert_none_missing("no C test calls", list_unreferenced_functions(&read_code("tests/c", "c")));
}

#[test]
fn every_function_has_a_csharp_wrapper() {
    let wrapper = read_code("csharp", "cs");
    // `EmbraPose.At` builds the pose without a native call.
    let missing = list_unreferenced_functions(&wrapper).filter(|name| name != "embra_pose_at");
    assert_none_missing("no C# method calls", missing);
}

#[test]
fn every_csharp_method_has_a_test() {
    let wrapper = read_code("csharp", "cs");
    let tests = read_code("tests/csharp", "cs");
    let declarations = wrapper
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("public ") && !line.contains(" operator "));
    let declarations = declarations.map(|line| line.split('=').next().unwrap());
    let names = declarations.filter_map(|line| Some(get_last_identifier(line.split_once('(')?.0)));
    // `foreach` calls these.
    let names = names.filter(|name| !["GetEnumerator", "MoveNext"].contains(name));
    let is_called =
        |name| [".", "new "].iter().any(|prefix| tests.contains(&format!("{prefix}{name}(")));
    assert_none_missing("no C# test calls", names.filter(|&name| !is_called(name)));
}

#[test]
fn every_function_comment_describes_parameters_and_result() {
    let mut missing = Vec::new();
    for Function { name, parameters, comment } in list_functions() {
        let names = parameters.iter().filter(|&name| name != "manager" && name != "void");
        let expected_texts = names.map(|name| format!("`{name}`")).chain(["Returns".into()]);
        missing.extend(
            expected_texts
                .filter(|text| !comment.contains(text))
                .map(|text| format!("{name}: {text}")),
        );
    }
    assert_none_missing("the comment lacks", missing);
}

/// The compiler checks the other enums. These are `non_exhaustive`, or are converted only from C.
#[test]
fn every_enum_variant_is_converted() {
    let rust_code = read_code("../embra/src", "rs") + &read_code("../embra-shader/src", "rs");
    let c_code = read_code("src", "rs");
    for path in [
        "embra::Attach",
        "embra::EndReason",
        "embra::Event",
        "embra::InstanceStatus",
        "embra::Property<'a>",
        "embra_shader::Language",
    ] {
        let heading = format!("\npub enum {} {{", path.split_once("::").unwrap().1);
        let variants = list_members(&rust_code, &heading, "    ").into_iter();
        let paths = variants.map(|variant| format!("{}::{variant}", path.trim_end_matches("<'a>")));
        assert_none_missing("C lacks", paths.filter(|path| !contains_identifier(&c_code, path)));
    }
}

/// The public methods and fields that the C interface does not use.
const UNUSED_MEMBERS: &[&[&str]] = &[
    // The GPU back end requires wgpu.
    &["attach_gpu", "detach_gpu", "gpu", "places", "wait_for_gpu", "backend"],
    // Only the wgpu renderer has the stateless shaders.
    &["set_stateless_drawing", "has_stateless_drawing"],
    // A C host creates its pipelines when it receives the event of a load.
    &["add_resource_loader", "poll_resources"],
    // Each of these sets one field of `Rules`.
    &[
        "lasting",
        "when_late",
        "when_owner_ends",
        "offset",
        "follow",
        "priority",
        "cull",
        "layer",
        "mask",
        "unscaled",
    ],
    // C uses `try_start`, `with_source` and `context`.
    &["start", "new", "by", "aimed_at"],
    // Compiled cues reach C in a pack.
    &["add_compiled_cues"],
    // `EmbraEvent.is_repeat` marks the other events.
    &["iter_new_events"],
];

#[test]
fn every_public_method_and_field_is_used() {
    let rust_code = read_code("../embra/src", "rs");
    let c_code = read_code("src", "rs");
    let is_used = |name: &str, suffix: &str| {
        UNUSED_MEMBERS.concat().contains(&name)
            || [".", "Effects::"].iter().any(|prefix| match suffix {
                "" => contains_identifier(&c_code, &format!("{prefix}{name}")),
                _ => c_code.contains(&format!("{prefix}{name}{suffix}")),
            })
    };
    for heading in [
        "impl Effects {",
        "impl<'a> Play<'a> {",
        "impl Cast<'_> {",
        "impl Tagged<'_> {",
        "impl Trigger<'_> {",
        "impl Replay {",
        "impl ReplayBuffer {",
    ] {
        let methods = list_members(&rust_code, heading, "    pub fn ");
        assert_none_missing(heading, methods.iter().filter(|name| !is_used(name, "(")));
    }
    for name in
        ["Budget", "PoolStats<'a>", "ProjectileEvent", "Rules", "SignalEvent", "Settings", "Stats"]
    {
        let fields = list_members(&rust_code, &format!("pub struct {name} {{"), "    pub ");
        assert_none_missing(name, fields.iter().filter(|name| !is_used(name, "")));
    }
}

#[test]
fn csharp_type_names_differ_from_unity_type_names() {
    let code = read_code("csharp", "cs") + include_str!("../csharp/Native.g.cs");
    let declarations = code.lines().filter(|line| line.starts_with("    public "));
    let names = declarations
        .map(|line| get_last_identifier(line.split([':', '<', '(']).next().unwrap().trim()));
    let names: Vec<_> = names.collect();
    assert!(
        names.contains(&"Effects") && names.contains(&"Status") && names.contains(&"EmbraPose")
    );
    let unity_names =
        include_str!("unity_type_names.txt").lines().filter(|line| !line.starts_with('#'));
    let clashes = unity_names.flat_map(str::split_whitespace).filter(|name| names.contains(name));
    assert_none_missing("`UnityEngine` has", clashes);
}
