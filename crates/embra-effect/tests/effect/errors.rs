//! Invalid input produces an error with a location, a cause and a suggestion.

use embra_effect::{Description, Effect, Emitter, limits};
use proptest::prelude::*;

use crate::*;

/// Asserts that `marked` fails with an error that contains each of `expected`, at the span between
/// « and ».
#[track_caller]
fn assert_error(marked: &str, expected: &[&str]) {
    let text = marked.replace(['«', '»'], "");
    let start = marked.find('«').unwrap();
    let error = Effect::parse(&text).unwrap_err();
    let location = error.location().unwrap();
    let message_text = error.to_string();
    assert_eq!(location.span, start..marked.find('»').unwrap() - '«'.len_utf8(), "{message_text}");
    assert_eq!(location.line, text[..start].split('\n').count());
    assert!(
        error.help().is_some() && expected.iter().all(|part| message_text.contains(part)),
        "{message_text}"
    );
}

#[test]
fn unknown_name_suggests_nearest_match() {
    for (keys, expected) in [
        (
            "«lifetme» = 1",
            &["line 3: emitter[0]: unknown key `lifetme`", "did you mean `lifetime`?"][..],
        ),
        ("«colour» = \"#fff\"", &["did you mean `color`?"]),
        ("«loop» = true", &["did you mean `looping`?"]),
        ("«zzz» = 1", &["expected one of: name, "]),
        ("space = «\"wrld\"»", &["emitter[0].space", "did you mean `world`?"]),
        ("shape = { type = «\"con\"» }", &["unknown shape type", "did you mean `cone`?"]),
        (
            "[[emitter.module]]\ntype = \"drag\"\n«amont» = 1",
            &["emitter[0].module[0]", "did you mean `amount`?"],
        ),
        ("size = { min = 1, «mx» = 2 }", &["did you mean `max`?"]),
        ("size = \"2 * «sine»(1)\"", &["unknown function", "did you mean `sin`?"]),
        ("size = '1 + «lifetme»'", &["did you mean `lifetime`?"]),
        ("color = «\"ff8800\"»", &["did you mean `#ff8800`?"]),
        ("rate = 1\n«Rate» = 2", &["`rate` and `Rate` are the same key"]),
    ] {
        assert_error(&with_keys(keys), expected);
    }
}

#[test]
fn type_error_names_expected_type() {
    for (keys, expected) in [
        ("looping = «\"yes\"»", &["expected true or false, found the string `yes`"][..]),
        ("size = «[1, 2]»", &["found a list of 2", "{ min = 1, max = 2 }"]),
        ("size = «{ min = 1 }»", &["no `max`"]),
        ("size = { curve = [[0, 1], «[1]»] }", &["emitter[0].size.curve[1]"]),
        ("size = { curve = [[0.5, 1], [«0.2», 1]] }", &["in order of time"]),
        ("delay = «{ curve = [[0, 1]] }»", &["cannot be a curve"]),
        ("offset = «[1, 2]»", &["expected a vector"]),
        ("max_particles = «1.5»", &["an integer"]),
        ("module = [«{ amount = 1 }»]", &["no `type`"]),
        ("color = { gradient = [[0, «\"#12345\"»]] }", &["not a color"]),
        ("size = «\"position\"»", &["expected a number, found a vector"]),
        ("size = \"«life»\"", &["not known yet", "size_over_life"]),
        (
            "size = \"«heat»\"\nattributes.heat = 1",
            &["attribute `heat` is not known yet", "script"],
        ),
        ("size = \"(1 + 2«»\"", &["expected `)`"]),
        ("size = \"0«,»5\"", &["with a point"]),
        ("size = \"«2m»\"", &["no unit"]),
        ("size = \"«mix»(1, 2)\"", &["write `mix(a, b, t)`"]),
        ("size = \"1 «?» 2 : 3\"", &["expected a condition"]),
    ] {
        assert_error(&with_keys(keys), expected);
    }
    assert_error("version = «2»", &["newer Embra"]);
    assert_error("«»[[emitter]]", &["version = 1"]);
    assert_error("version = 1\n[params]\n«\"my power\"» = 1", &["could not use the name"]);
    assert_error(
        "version = 1\n[params]\npower = «{ default = 5, max = 2 }»",
        &["above the limit of 2"],
    );
    let backslash = Effect::parse(&with_keys("draw.texture = \"art\\smoke.png\"")).unwrap_err();
    assert!(
        backslash.location().unwrap().line == 3
            && backslash.help().unwrap().contains("single quotes")
    );
}

#[test]
fn syntax_error_help_names_cause() {
    for (text, expected) in [
        (HIT.replace('\n', "\r"), "line ends"),
        (format!("```toml\n{HIT}```\n"), "code fence"),
        (with_keys("<<<<<<< HEAD\nrate = 1\n=======\nrate = 2\n>>>>>>> art\n"), "merge conflict"),
    ] {
        let error = Effect::parse(&text).unwrap_err();
        assert!(error.location().is_some() && error.help().unwrap().contains(expected), "{error}");
    }
}

#[test]
fn limit_error_names_limit() {
    for (keys, expected) in [
        ("lifetime = «-1»", "below the limit of 0"),
        ("speed = «inf»", "above the limit"),
        ("speed = { min = «nan», max = 1 }", "NaN"),
        ("shape = { type = \"cone\", angle = «200» }", "from 0 to 180"),
        ("color = [1, 1, 1, «255»]", "from 0 to 1"),
        ("bursts = [{ count = «16000001.0e1» }]", "16000000"),
        ("max_particles = «16000001»", "16000000"),
        ("rate = «1e7»\nlifetime = 2\nlooping = true", "20000000 particles alive"),
        ("looping = true\nduration = «0»", "at least 0.001"),
    ] {
        assert_error(&with_keys(keys), &[expected]);
    }
    let tags = format!("version = 1\ntags = [{}«'a'»]", "'a',".repeat(limits::TAGS));
    assert_error(&tags, &["the limit is 128"]);
    let message = |text: String| {
        Effect::parse(&text).err().map(|error| error.to_string()).unwrap_or_default()
    };
    let emitters =
        |count| format!("version = 1\n{}", "[[emitter]]\nenabled = false\n".repeat(count));
    assert_eq!(message(emitters(limits::EMITTERS)), "");
    assert!(message(emitters(limits::EMITTERS + 1)).contains("the limit is 1024"));
    assert!(message(format!("version = 1\n#{}", " ".repeat(16 << 20))).contains("16 MiB"));

    for (open, close) in [("(", ")"), ("-", ""), ("abs(", ")"), ("1^", ""), ("1<2?1:", "")] {
        let nested = |depth| {
            message(with_keys(&format!(
                "speed = \"{}1{}\"",
                open.repeat(depth),
                close.repeat(depth)
            )))
        };
        assert_eq!(nested(limits::EXPRESSION_DEPTH), "");
        assert!(nested(limits::EXPRESSION_DEPTH + 1).contains("nests deeper"), "{open}");
    }
    assert_eq!(message(with_keys(&format!("speed = \"1{}\"", "+1".repeat(2000)))), "");
    assert!(message(with_keys(&format!("speed = \"1{}\"", "+1".repeat(3000)))).contains("4096"));
}

#[test]
fn builder_values_are_validated() {
    let error = Description::new().emitter(Emitter::new().size(f32::NAN)).compile().unwrap_err();
    assert_eq!((error.key().as_str(), error.location()), ("emitter[0].size", None));
}

#[test]
fn suspicious_settings_produce_warnings() {
    let effect = Effect::parse(
        "version = 1\n[params]\npower = 1\n[[emitter]]\n[[emitter]]\nrate = 5\nsize = 0",
    )
    .unwrap();
    let warnings: Vec<_> =
        effect.warnings().iter().map(|warning| warning.format_summary()).collect();
    let expected = [
        "line 3: params: no expression uses the parameter `power`",
        "line 4: emitter[0]: this emitter emits nothing",
        "line 7: emitter[1].size: particles with no size are never seen",
    ];
    assert_eq!(warnings, expected);
}

#[test]
fn invisible_emitter_produces_warning() {
    let warning = |keys: &str| {
        let effect = Effect::parse(&format!("version = 1\nparams.p = {{ default = 0, max = 1 }}\n[[emitter]]\nrate = 'p + 5'\n{keys}")).unwrap();
        effect.warnings().iter().map(|warning| warning.message()).collect::<String>()
    };
    for (keys, expected) in [
        ("lifetime = 0", "no lifetime"),
        ("module = [{ type = 'size_over_life', scale = 0 }]", "no size"),
        ("color = [1, 1, 1, 0]", "little alpha"),
        (
            "module = [{ type = 'color_over_life', color = { gradient = [[0, '#ff000000'], [1, '#00ff0000']] } }]",
            "little alpha",
        ),
        ("color = [1, 1, 1, 0.4]\ndraw.blend = 'cutout'", "little alpha"),
        ("color = '#000000'\ndraw.blend = 'additive'", "no light"),
        ("draw = { blend = 'additive', intensity = 0 }", "no light"),
        ("draw.dissolve = 1", "dissolved"),
        ("draw.type = 'none'", "draw nothing"),
        ("shape = { type = 'sphere', align = true }", "`align` does nothing"),
    ] {
        assert!(warning(keys).contains(expected), "{keys}: {}", warning(keys));
    }
    for keys in [
        "size = 'p'",
        "color = '#000000'",
        "color = [1, 1, 1, 0]\ndraw.blend = 'premultiplied'",
        "draw.dissolve = 'life'",
        "draw.type = 'none'\nlight = {}",
        "size = 0\nevents = [{}]",
    ] {
        assert_eq!(warning(keys), "", "{keys}");
    }
}

proptest! {
    #![proptest_config(create_seeded_config(400))]

    #[test]
    fn mutated_file_compiles_or_returns_located_error(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4_usize, "[-0-9e.,(){}\\[\\]\"#火 a-z\n]{0,3}"), 1..4)) {
        let mut text = EVERY_FORM.to_owned();
        for (index, len, new) in edits {
            let start = text.floor_char_boundary(index.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + len), &new);
        }
        if let Err(error) = Effect::parse(&text) {
            prop_assert!(error.location().is_some() && error.help().is_some(), "{}", error);
        }
    }
}
