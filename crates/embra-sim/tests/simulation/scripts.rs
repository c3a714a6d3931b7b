//! Custom attributes, modules written as expressions, and modules from other crates in files.

use embra_effect::assets::{AssetPath, Assets, Memory};
use embra_effect::{Error, Particle, Value, settings};

use crate::*;

#[test]
fn script_matches_built_in_modules_exactly() {
    let simulate_modules =
        |modules| simulate_for(play_keys(&format!("rate = 99\nmodule = [{modules}]")), 0.5, 60.0);
    assert_eq!(
        simulate_modules(
            "{ type = 'script', forces = { acceleration = [0, -9.81, 0], drag = 0.5 }, draw = { size = 'size * life' } }"
        ),
        simulate_modules(
            "'gravity', { type = 'drag', amount = 0.5 }, { type = 'size_over_life', scale = 'life' }"
        ),
    );
}

#[test]
fn attributes_persist_and_stage_assignments_are_simultaneous() {
    let keys = "size = 2\nattributes = { heat = 'size * 4', a = 1, b = 0, home = [1, 2, 3], glow = '#f00' }\n\
        module = [{ type = 'script', inputs = { cooling = 3 }, spawn = { velocity = [2, 0, 0] }, \
        update = { heat = 'heat - cooling * dt', a = 'b', b = 'a', kill = 'heat < 0 ? 1 : 0' }, \
        draw = { size = 'heat', rotation = 'a + 10 * b', position = 'position + home', color = 'glow' } }]";
    let sprite = simulate_single_particle(keys, 33.0 / 32.0, 32.0);
    assert_eq!(sprite.position, [1.0 + 33.0 / 16.0, 2.0, 3.0]);
    assert_eq!((sprite.size, sprite.rotation), (8.0 - 99.0 / 32.0, 10.0));
    assert_eq!(sprite.rgba(), [1.0, 0.0, 0.0, 1.0]);
    assert!(
        simulate_for(play_keys(&format!("{SINGLE_PARTICLE_KEYS}\n{keys}")), 3.0, 32.0).is_empty()
    );
}

#[test]
fn mutable_attribute_makes_bounds_unlimited() {
    let compute_radius = |update| {
        let keys = format!(
            "version = 1\n[[emitter]]\nrate = 1\nattributes = {{ a = 1, b = 1 }}\n\
             module = [{{ type = 'script', update = {{ {update} }}, draw = {{ size = 'b' }} }}]"
        );
        Effect::parse(&keys).unwrap().get_conservative_bounds(false).radius
    };
    assert!(compute_radius("a = 'a * 2'") < 3.0);
    assert!(compute_radius("a = 'a * 2', b = 'a'") > 0.7 * embra_effect::limits::NUMBER);
}

const LIFT: &str =
    "version = 1\n[inputs]\nlift = 2\nside = 0\n[forces]\nacceleration = 'vec3(side, lift, 0)'";

fn load_with_module(module: &str, keys: &str) -> Result<Effect, Error> {
    let files = Memory::new();
    let path = AssetPath::ROOT.join("fx/a.fx.toml").unwrap();
    let effect = format!(
        "version = 1\n[[emitter]]\n{SINGLE_PARTICLE_KEYS}\nspeed = 0\nmodule = [{{ type = 'script', {keys} }}]"
    );
    files.insert("fx/a.fx.toml", effect).unwrap();
    files.insert("modules/升.module.toml", module).unwrap();
    let assets = Assets::new(files.clone());
    let (effect, dependencies) = assets.load(&path);
    if effect.is_ok() {
        files.insert("modules/升.module.toml", "").unwrap();
        assert!(
            dependencies.are_stale(assets.source()),
            "a change to the module reloads the effect"
        );
    }
    effect
}

#[test]
fn effect_overrides_inputs_of_shared_module_file() {
    let reformatted = format!("\u{feff}{}", LIFT.replace('\n', "\r\n"));
    let effect = load_with_module(
        &reformatted,
        r"file = '..\Modules\升.module.toml', inputs = { Side = 6 }",
    );
    assert_at(
        &simulate_for(with_instance(Simulation::new(effect.unwrap())), 1.0, 60.0)[0],
        [3.0, 1.0, 0.0],
        1e-4,
    );
}

/// The file has every stage of the first version of the format, and must load in every later release.
#[test]
fn stored_module_file_runs_each_stage() {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nattributes.heat = 2\nmodule = [{{ type = 'script', file = 'art/a' }}]"
    );
    let effect = compile_with_file(&keys, include_str!("every_stage.v1.module.toml")).unwrap();
    let sprite = simulate_for(with_instance(Simulation::new(effect)), 1.0, 60.0)[0];
    assert_at(&sprite, [1.0, 1.0, 0.0], 1e-4);
    assert_near(sprite.size, 3.0, 1e-4);
    assert_eq!(sprite.rgba(), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn script_errors_report_source_location() {
    let file = "file = '../modules/升.module.toml'";
    let misspelled = LIFT.replace("side,", "sde,");
    let misplaced = LIFT.replace("[forces]", "[draw]");
    for (module, keys, location, expected_message) in [
        (&*misspelled, file.into(), "升.module.toml:6:22", "did you mean `side`?"),
        (&*misplaced, file.into(), "升.module.toml:6:1", "cannot be set at this stage"),
        ("version = 1\nfile = 'b'", file.into(), "升.module.toml:2", "cannot name another"),
        (LIFT, format!("{file}, inputs = {{ lfit = 1 }}"), "a.fx.toml:7", "did you mean `lift`?"),
        (LIFT, format!("{file}, inputs = {{ lift = 'x' }}"), "a.fx.toml:7", "unknown name `x`"),
        (LIFT, format!("{file}, draw = {{ size = 1 }}"), "a.fx.toml:7", "both a file and stages"),
        (LIFT, "file = 'none.toml'".into(), "a.fx.toml:7", "none.toml"),
        (LIFT, "draw = { sise = 1 }".into(), "a.fx.toml:7", "did you mean `size`?"),
        (LIFT, "draw = { size = [1, 2, 3] }".into(), "a.fx.toml:7", "expected a number"),
    ] {
        let error = load_with_module(module, &keys).unwrap_err().to_string();
        assert!(error.contains(location) && error.contains(expected_message), "{keys}: {error}");
    }
}

settings! {
    /// A test double for a module from another crate, with per-particle state.
    struct Odometer as "odometer" {
        /// The size for each meter traveled.
        gain: Value = 1.0;
    }
}

impl Module for Odometer {
    fn state(&self) -> usize {
        1
    }

    fn update(&self, particle: &mut Particle) {
        let distance = (particle.position - particle.start()).length();
        *particle.state(0) += distance;
    }

    fn draw(&self, particle: &mut Particle) {
        particle.size = *particle.state(0) * particle.number(&self.gain);
    }
}

#[test]
fn effect_file_can_use_registered_module() {
    let keys = "speed = 2\nmodule = ['collision', { type = 'odometer', gain = 3 }]";
    assert!(Effect::parse(&format!("version = 1\n[[emitter]]\n{keys}")).is_err());
    <dyn Module>::register::<Odometer>();
    assert_near(simulate_single_particle(keys, 1.0, 60.0).size, 6.0, 1e-4);
}
