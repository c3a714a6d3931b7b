//! Particle Designer files.

use std::io::Write;

use base64::Engine;

use crate::*;

const DEFAULT_SETTINGS: [(&str, f64); 13] = [
    ("maxParticles", 100.0),
    ("duration", -1.0),
    ("particleLifespan", 4.0),
    ("angle", 90.0),
    ("speed", 50.0),
    ("startParticleSize", 10.0),
    ("finishParticleSize", 30.0),
    ("startColorRed", 1.0),
    ("startColorAlpha", 1.0),
    ("finishColorBlue", 1.0),
    ("yCoordFlipped", 1.0),
    ("blendFuncSource", 770.0),
    ("blendFuncDestination", 1.0),
];

fn build_settings(overrides: &[(&str, f64)]) -> plist::Dictionary {
    DEFAULT_SETTINGS
        .iter()
        .chain(overrides)
        .map(|&(key, value)| (key, plist::Value::Real(value)))
        .collect()
}

fn encode_xml(settings: plist::Dictionary) -> Vec<u8> {
    let mut bytes = Vec::new();
    plist::Value::from(settings).to_writer_xml(&mut bytes).unwrap();
    bytes
}

/// Returns the name and the contents of the default emitter as an XML plist, a binary plist and a pex.
pub(crate) fn build_all_formats() -> [(&'static str, Vec<u8>); 3] {
    let mut binary = Vec::new();
    plist::Value::from(build_settings(&[])).to_writer_binary(&mut binary).unwrap();
    let pex = "<particleEmitterConfig>\n<yCoordFlipped value='1'/><maxParticles value='100'/><duration value='-1'/><particleLifeSpan value='4'/>\n\
        <angle value='90'/><speed value='50.00'/><startParticleSize value='10'/><FinishParticleSize value='30'/>\n\
        <startColor red='1' alpha='1'/><finishColor blue='1'/><blendFuncSource value='770'/>\n\
        <blendFuncDestination value='1'/></particleEmitterConfig>";
    [("a.plist", encode_xml(build_settings(&[]))), ("a.PLIST", binary), ("a.pex", pex.into())]
}

/// Returns the particle whose age is closest to 2 s. The emitter spawns 25 particles a second.
fn get_half_life_particle(overrides: &[(&str, f64)]) -> Sprite {
    let particles = simulate(&import_file("a.plist", encode_xml(build_settings(overrides))), 3.0);
    *particles.iter().min_by(|a, b| (a.life - 0.5).abs().total_cmp(&(b.life - 0.5).abs())).unwrap()
}

#[test]
fn all_formats_give_same_effect_with_max_particles_alive() {
    let results = build_all_formats().map(|(name, bytes)| import_file(name, bytes));
    assert!(results.iter().all(|imported| imported.text == results[0].text));
    assert_near([simulate(&results[0], 9.0).len() as f32], [100.0], 1.0);
}

#[test]
fn gravity_mode_converts_motion_size_and_color() {
    let sprite = get_half_life_particle(&[("gravityx", 10.0)]);
    assert_position(&sprite, [20.0, 100.0, 0.0], 1.2);
    assert_near([sprite.size], [20.0], 0.2);
    assert_near(sprite.rgba(), [0.214, 0.0, 0.214, 0.5], 0.03);
    assert_position(
        &get_half_life_particle(&[("yCoordFlipped", -1.0), ("gravityy", 10.0)]),
        [0.0, -120.0, 0.0],
        1.5,
    );
    assert_position(
        &get_half_life_particle(&[("radialAcceleration", 10.0)]),
        [0.0, 120.0, 0.0],
        1.5,
    );
    assert!(
        get_half_life_particle(&[("tangentialAcceleration", 10.0)]).position[0] < -15.0,
        "positive tangential acceleration must be counterclockwise"
    );
    assert_near([get_half_life_particle(&[("finishParticleSize", -1.0)]).size], [10.0], 1e-3);
}

#[test]
fn flipped_plist_negates_both_axes() {
    let overrides = [("yCoordFlipped", -1.0), ("angle", 45.0), ("gravityx", 10.0)];
    assert_position(&get_half_life_particle(&overrides), [-90.7, -70.7, 0.0], 1.5);
}

#[test]
fn pex_without_flip_key_has_y_pointing_down() {
    let pex = "<config><maxParticles value='1'/><particleLifeSpan value='1'/><duration value='1'/>\
        <angle value='300'/><speed value='100'/><startParticleSize value='1'/></config>";
    assert_position(&simulate(&import_file("a.pex", pex), 1.0)[0], [25.0, 43.3, 0.0], 0.1);
}

#[test]
fn rotation_is_clockwise_or_follows_direction() {
    let spinning = get_half_life_particle(&[("rotationStart", 20.0), ("rotationEnd", 60.0)]);
    assert_near([spinning.rotation.rem_euclid(360.0)], [320.0], 0.5);
    let mut settings = build_settings(&[("angle", 45.0)]);
    settings.insert("rotationIsDir".into(), true.into());
    let imported = import_file("a.plist", encode_xml(settings));
    assert_near([simulate(&imported, 0.1)[0].rotation], [45.0], 1e-3);
}

#[test]
fn source_factor_of_one_uses_alpha_only_for_alpha_blending() {
    let premultiplied = [("blendFuncSource", 1.0), ("blendFuncDestination", 771.0)];
    let imported = import_file("a.plist", encode_xml(build_settings(&premultiplied)));
    // The default blend mode is `alpha`, with which a transparent particle draws nothing.
    assert!(!imported.text.contains("blend ="), "{}", imported.text);
    assert_near([get_half_life_particle(&premultiplied).rgba()[3]], [0.5], 0.01);
    assert_near([get_half_life_particle(&[("blendFuncSource", 1.0)]).rgba()[3]], [1.0], 0.01);
}

#[test]
fn particles_far_below_the_screen_are_hidden() {
    let overrides = [("gravityy", -4096.0), ("speed", 0.0), ("duration", 0.04)];
    let imported = import_file("a.plist", encode_xml(build_settings(&overrides)));
    // A particle falls 2,048 pixels in 1 s.
    let is_drawn = |seconds| simulate(&imported, seconds).iter().any(|sprite| sprite.size > 0.0);
    assert_eq!([0.95, 1.1].map(is_drawn), [true, false]);
    assert_eq!(imported.notes[0].setting, "Lifespan");
}

#[test]
fn stated_emission_rate_replaces_derived_rate() {
    let imported = import_file("a.plist", encode_xml(build_settings(&[("emissionRate", 10.0)])));
    assert_eq!(simulate(&imported, 2.0).len(), 20);
}

#[test]
fn radius_mode_spirals_inward_from_opposite_angle() {
    let overrides = [
        ("emitterType", 1.0),
        ("angle", 0.0),
        ("maxRadius", 100.0),
        ("minRadius", 20.0),
        ("rotatePerSecond", 45.0),
    ];
    assert_position(&get_half_life_particle(&overrides), [0.0, -60.0, 0.0], 1.5);
}

#[test]
fn zero_lifespan_keeps_particles_visible() {
    for variance in [0.0, 2.0] {
        let imported = import_file(
            "a.plist",
            encode_xml(build_settings(&[
                ("particleLifespan", 0.0),
                ("particleLifespanVariance", variance),
            ])),
        );
        assert!((50..=101).contains(&simulate(&imported, 3.0).len()), "{}", imported.text);
    }
}

#[test]
fn embedded_and_adjacent_textures_are_saved_under_output_directory() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&materials::encode_png(9)).unwrap();
    let data = base64::prelude::BASE64_STANDARD.encode(encoder.finish().unwrap());
    for (data, texture_path) in [(&*data, "out/textures/a.png"), ("", "out/textures/star.png")] {
        let project = TestProject::new();
        let mut settings = build_settings(&[]);
        project.add_asset("Star.PNG", materials::encode_png(9));
        settings.insert("textureFileName".into(), "..\\..\\art/star.png".into());
        settings.insert("textureImageData".into(), data.into());
        let imported = project.import("a.plist", encode_xml(settings)).unwrap();
        assert_eq!(imported.notes, []);
        imported.save(false).unwrap();
        let mut files = list_files(project.directory.path());
        files.retain(|file| !file.starts_with("Assets/"));
        assert_eq!(files, ["out/a.fx.toml", texture_path]);
    }
}
