//! Nested effects.

use embra_effect::Error;
use embra_effect::assets::{AssetPath, Assets, Memory};

use crate::*;

/// A particle that rises at `lift`, and spawns a child where it dies.
const INNER: &str = "params = { lift = { default = 1, max = 4 }, girth = 2 }\n\
    [[emitter]]\nname = 'a'\nbursts = [{ count = 1 }]\nshape = { type = 'cone', angle = 0 }\nspeed = 'lift'\n\
    [[emitter]]\nparent.emitter = 'a'\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 4\nsize = 'girth'";

fn load_files(files: &[(&str, &str)]) -> Result<Effect, Error> {
    let memory = Memory::new();
    for (path, source) in [("parts/inner.fx.toml", INNER)].iter().chain(files) {
        memory.insert(path, format!("version = 1\n{source}")).unwrap();
    }
    Assets::new(memory).load(&AssetPath::new(files[0].0).unwrap()).0
}

#[test]
fn nested_includes_compose_transforms_delays_and_parameters() {
    let outer = "params.power = 1\n[[include]]\nfile = 'parts\\middle.fx.toml'\noffset = [10, 0, 0]\n\
        orientation = [0, 0, 90]\ndelay = 0.25\nparams.push = 'power * 2'\n\
        [[include]]\nfile = 'parts/inner.fx.toml'\nname = 'plain'";
    let middle = "params.push = 0\n[[include]]\nfile = 'inner.fx.toml'\noffset = [1, 0, 0]\ndelay = 0.25\n\
        params = { Lift = 'push + 1', girth = 5 }";
    let effect = load_files(&[("outer.fx.toml", outer), ("parts/middle.fx.toml", middle)]).unwrap();
    assert_eq!((effect.warnings(), effect.max_duration()), (&[][..], 5.5));
    let names: Vec<_> = effect.emitters().iter().map(|emitter| &emitter.name).collect();
    assert_eq!(names, ["middle/inner/a", "middle/inner/emitter 2", "plain/a", "plain/emitter 2"]);

    let effect = std::sync::Arc::new(effect);
    for (power, lift) in [(1.0, 3.0), (9.0, 4.0)] {
        let mut simulation = Simulation::new(effect.clone());
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        simulation.set_param(instance, "power", power).unwrap();
        let [nested, direct] = simulate_for(simulation, 2.0, 20.0)[..] else {
            panic!("expected two children")
        };
        assert_at(&nested, [10.0 - lift, 1.0, 0.0], 1e-4);
        assert_at(&direct, [0.0, 1.0, 0.0], 1e-4);
        assert_eq!((nested.size, direct.size), (5.0, 2.0));
        assert_near(nested.life, 0.125, 1e-5);
    }
}

#[test]
fn include_scale_multiplies_positions_speeds_and_sizes() {
    let outer = "[[include]]\nfile = 'parts/inner.fx.toml'\noffset = [1, 0, 0]\nscale = 3";
    let effect = load_files(&[("outer.fx.toml", outer)]).unwrap();
    assert!(effect.get_conservative_bounds(false).radius > 7.0);
    let child = simulate_for(with_instance(Simulation::new(effect)), 2.0, 20.0)[0];
    assert_at(&child, [1.0, 3.0, 0.0], 1e-4);
    assert_near(child.size, 6.0, 1e-5);
}

#[test]
fn include_errors_report_source_location() {
    let inner = "[[include]]\nfile = 'parts/inner.fx.toml'";
    let repeated_includes = "[[include]]\nfile = 'b.fx.toml'\n".repeat(20);
    for (a, b, expected_message) in [
        (
            format!("{inner}\nparams.lfit = 1"),
            "",
            "a.fx.toml:4:8: include[0].params: unknown parameter",
        ),
        (
            format!("{inner}\nparams.lift = [1, 2, 3]"),
            "",
            "a.fx.toml:4:15: include[0].params.lift: expected a number",
        ),
        (format!("{inner}\ndelay = 'girth'"), "", "a.fx.toml:4:10: include[0].delay: unknown name"),
        (
            "params.x = 1\ninclude = [{ file = 'b.fx.toml' }]".into(),
            "[[emitter]]\nrate = 'x'",
            "b.fx.toml:3:9",
        ),
        ("include = [{ file = 'c.fx.toml' }]".into(), "", "a.fx.toml:2:21"),
        (
            "include = [{ file = 'b.fx.toml' }]".into(),
            "include = [{ file = 'a.fx.toml' }]",
            "includes itself",
        ),
        (repeated_includes, &format!("{inner}\n").repeat(20), "more than 256 includes"),
    ] {
        let error = load_files(&[("a.fx.toml", &a), ("b.fx.toml", b)]).unwrap_err().to_string();
        assert!(error.contains(expected_message), "{error}");
    }
}
