//! The file format, its schema, and the examples in the documentation.

use embra_effect::assets::{AssetPath, Assets, Memory};
use embra_effect::modules::{ColorOverLife, Drag, Gravity, SizeOverLife};
use embra_effect::settings::write_keys;
use embra_effect::shapes::Cone;
use embra_effect::{
    Color, Curve, Description, Document, Effect, Emitter, Gradient, draw, json_schema, reference,
};

use crate::*;

#[test]
fn builder_equals_parsed_file() {
    let keys = [(0.0, "#ffffff00"), (0.1, "#bfe6ffff"), (0.6, "#3f8fffcc"), (1.0, "#10204000")];
    let water = Emitter::new()
        .name("water")
        .looping(true)
        .rate(66_667)
        .lifetime(1.0..2.0)
        .speed(4.0..8.0)
        .size(0.02..0.05)
        .rotation(0.0..360.0)
        .spin(-170.0..170.0)
        .shape(Cone::new().angle(25).radius(0.1))
        .module(Gravity::new())
        .module(Drag::new().amount(0.5))
        .module(
            ColorOverLife::new()
                .color(Gradient::new(keys.map(|(time, hex)| (time, Color::hex(hex).unwrap())))),
        )
        .module(SizeOverLife::new().scale(Curve::new([
            (0.0, 0.4),
            (0.2, 1.0),
            (0.7, 0.8),
            (1.0, 0.0),
        ])))
        .draw(draw::MaterialKeys::new().blend(draw::Blend::Additive));
    let file = Description::parse(FOUNTAIN).unwrap();
    assert_eq!(Description::new().emitter(water.clone()), file);
    assert_ne!(Description::new().emitter(water.shape(Cone::new())), file);
}

#[test]
fn hex_colors_are_srgb() {
    let Color([r, g, b, a]) = Color::hex("#FF800080").unwrap();
    assert_eq!((r, b, a), (1.0, 0.0, 128.0 / 255.0));
    assert!((g - 0.215_860_5).abs() < 1e-6);
    assert_eq!(Color::hex("#f80"), Color::hex("#ff8800ff"));
}

#[test]
fn parsing_ignores_case_whitespace_and_line_endings() {
    for original in [FOUNTAIN, HIT, EVERY_FORM] {
        let capitalized = original
            .replace("type = \"cone\"", "Type = \"Cone\"")
            .replace("[[emitter", "[[Emitter")
            .replace("[emitter", "[Emitter");
        for variant in [
            format!("\u{feff}{original}"),
            original.replace('\n', "\r\n"),
            original.replace(" = ", "\t=  "),
            original
                .replace("version = 1", "VERSION = 1.0")
                .replace("count = 14", "count = 14.0")
                .replace("= 500", "= 5e2"),
            capitalized
                .replace("\"additive\"", "'ADDITIVE'")
                .replace("min =", "Min =")
                .replace("#bfe6ff", "#BFE6FF"),
        ] {
            assert_eq!(Description::parse(&variant), Description::parse(original), "{variant}");
            assert_eq!(Effect::parse(&variant).unwrap().warnings(), []);
        }
    }
}

#[test]
fn write_then_parse_round_trips() {
    for text in [FOUNTAIN, HIT, EVERY_FORM] {
        let description = Description::parse(text).unwrap();
        let written = format!("version = 1\n{}", write_keys(&description));
        assert_eq!(
            format!("{:?}", Description::parse(&written).unwrap()),
            format!("{description:?}")
        );
    }
}

#[test]
fn schema_matches_parser() {
    let schema = jsonschema::validator_for(&json_schema()).unwrap();
    let is_valid =
        |text: &str| schema.is_valid(&serde_json::json!(text.parse::<toml::Table>().unwrap()));
    assert!([FOUNTAIN, HIT, EVERY_FORM].into_iter().all(is_valid));
    for keys in [
        "rte = 1",
        "rate = -1",
        "looping = 1",
        "size = { min = 1 }",
        "space = \"up\"",
        "module = [{ amount = 1 }]",
        "shape = { type = \"point\", radius = 1 }",
    ] {
        assert!(
            !is_valid(&with_keys(keys)) && Description::parse(&with_keys(keys)).is_err(),
            "{keys}"
        );
    }
}

#[test]
fn reference_page_is_current() {
    let page = include_str!("../../../../docs/reference.md").replace("\r\n", "\n");
    assert!(page == reference(), "run `cargo run -- schema --markdown > docs/reference.md`");
}

#[test]
fn recomputable_attributes_are_not_stored() {
    let columns = |text: &str| Effect::parse(text).unwrap().emitters()[0].columns;
    // The instance, the seed, position, velocity and age.
    assert_eq!(columns(FOUNTAIN), 9);
    assert_eq!(columns(&with_keys("space = \"local\"\nspeed = 0")), 3);
    assert_eq!(columns(&with_keys("speed = 0\nsize = \"time\"")), 7);
}

#[test]
fn capacity_follows_from_rate_and_lifetime() {
    let measure = |text: &str| {
        Effect::parse(text)
            .map(|effect| (effect.emitters()[0].capacity, effect.max_duration()))
            .unwrap()
    };
    assert_eq!(measure(FOUNTAIN), (133_334, 3.0));
    assert_eq!(measure(HIT), (14, 1.0));
    assert_eq!(
        measure(&with_keys("rate = 10\nlooping = true\nlifetime = 1e8\nmax_particles = 1000")).0,
        1000
    );
}

#[test]
fn documented_value_forms_compile() {
    let page = include_str!("../../../../docs/effect-files.md");
    let forms = page
        .lines()
        .skip_while(|line| !line.starts_with("| number |"))
        .take_while(|line| line.starts_with('|'));
    let mut key = "";
    let forms = forms.flat_map(|row| {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        key = [("number", "scale"), ("vector", "acceleration"), ("color", "color")].into_iter().find(|(kind, _)| *kind == cells[1]).map_or(key, |(_, key)| key);
        let module = if key == "color" { "color_over_life" } else { "gravity" };
        let file = move |form| format!("version = 1\nparams = {{ power = 1, wind = [1, 0, 0], tint = '#fff' }}\n[[emitter]]\nmodule = [{{ type = '{module}', {key} = {form} }}]");
        cells[2].split('`').skip(1).step_by(2).map(file).collect::<Vec<_>>()
    });
    assert!(forms.inspect(|file| _ = Effect::parse(file).unwrap()).count() > 12);
}

#[test]
fn documented_effects_compile_without_warnings() {
    let pages = [
        include_str!("../../../../docs/effect-files.md"),
        include_str!("../../../../docs/motion.md"),
        include_str!("../../../../docs/events.md"),
        include_str!("../../../../docs/gpu.md"),
        include_str!("../../../../docs/materials.md"),
        include_str!("../../../../docs/material-graphs.md"),
        include_str!("../../../../docs/custom-modules.md"),
    ];
    let blocks = pages.iter().flat_map(|page| page.split("```toml").skip(1));
    let (modules, effects): (Vec<_>, Vec<_>) = blocks
        .filter_map(|rest| rest.split("```").next())
        .partition(|file| file.contains("[inputs]"));
    let (materials, effects): (Vec<_>, Vec<_>) =
        effects.into_iter().partition(|file| file.contains("\n[output]"));
    assert!(modules.len() == 1 && materials.len() == 1 && effects.len() >= 17);
    let files = Memory::new();
    files.insert("energy.material.toml", materials[0]).unwrap();
    files.insert("spring.module.toml", modules[0]).unwrap();
    files.insert("common/sparks.fx.toml", effects[0]).unwrap();
    files.insert("bands.wgsl", "").unwrap();
    let assets = Assets::new(files);
    for text in effects {
        let effect = assets.compile_document(&Document::new(None, text), &AssetPath::ROOT);
        assert_eq!(effect.unwrap().warnings(), []);
    }
}

#[test]
fn library_page_lists_every_effect() {
    let page = include_str!("../../../../docs/library.md");
    for (name, text) in embra_effect::assets::LIBRARY {
        let effect = Effect::parse(text).unwrap();
        let params: Vec<_> =
            effect.params().iter().map(|slot| format!("`{}`", slot.name)).collect();
        let entry = format!("**`{name}`**<br>{}<br>{} |", effect.description(), params.join(", "));
        assert!(page.contains(&entry), "docs/library.md lacks: {entry}");
    }
}
