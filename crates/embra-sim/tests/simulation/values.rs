//! Ranges, curves, expressions and parameters, observed through a particle's draw data.

use embra_effect::Color;
use embra_sim::Pose;

use crate::*;

/// Evaluates `expression` for a particle with an age of 0.5 s and a lifetime of 2 s.
fn evaluate_expression(expression: &str) -> f32 {
    let source = format!(
        "version = 1\n[params]\npower = 3\nwind = [1, 2, 2]\ntint = \"#ff000080\"\n\"强度\" = 5\n\
         [[emitter]]\nbursts = [{{ count = 1 }}]\nlifetime = 2\nspeed = 4\nsize = 1\nshape = {{ type = \"cone\", angle = 0 }}\n\
         module = [{{ type = \"size_over_life\", scale = \"100 + ({expression})\" }}]"
    );
    simulate_for(with_instance(load_simulation(&source)), 0.5, 2.0)[0].size - 100.0
}

#[test]
fn expressions_evaluate_to_expected_values() {
    let pi = std::f32::consts::PI;
    for (expression, expected) in [
        ("1 + 2 * 3 - 8 / 4 / 2", 6.0),
        ("-2 ^ 2 + 2 ^ 3 ^ 0 + 2 ^ -1", -1.5),
        ("(1 + 2) * -.5e1", -15.0),
        ("-1 % 3 + 7.5 % 2", 3.5),
        ("power / (life - 0.25)", 0.0),
        ("life < 0.5 && !(age > 1) ? 1 : 2", 1.0),
        ("life >= 0.5 || power != 3 ? 1 : power == 3 ? 2 : 3", 2.0),
        ("age + lifetime + life + time + progress", 3.75),
        ("position.y + speed + velocity.y + size", 11.0),
        ("POWER * Sin(PI / 2) + 强度", 8.0),
        ("length(wind) + distance(wind, 0) + dot(normalize(wind), vec3(3, 0, 0))", 7.0),
        ("cross(vec3(1, 0, 0), wind).z + (wind * 2 + wind.zyx).x", 6.0),
        (
            "tint.r + tint.a + (tint * #808080).r + rgba(wind, 4).a + rgb(0, 0, 0).a",
            6.0 + 128.0 / 255.0 + 0.21586,
        ),
        ("mix(2, 6, life) + lerp(wind, 0, 0.5).y", 4.0),
        ("min(power, 2) + max(power, 2) + clamp(power, 0, 1.5) + saturate(-power)", 6.5),
        ("step(1, power) + smoothstep(0, 1, life)", 1.156_25),
        ("abs(-power) + sign(-power) + floor(age) + ceil(age) + round(age) + fract(-life)", 4.75),
        (
            "sqrt(life) + pow(power, age) + pow(-2, power) + exp(log(power))",
            0.5 + 3_f32.sqrt() - 8.0 + 3.0,
        ),
        ("cos(radians(60)) + tan(pi * life) + degrees(atan2(age, age))", 46.5),
        ("asin(age) + acos(age - 1)", pi / 6.0 + 2.0 * pi / 3.0),
        ("rand() == rand() ? 1 : rand(7, 7)", 7.0),
    ] {
        assert!(
            (evaluate_expression(expression) - expected).abs() < 1e-4,
            "`{expression}` is {}, expected {expected}",
            evaluate_expression(expression)
        );
    }
}

#[test]
fn curves_interpolate_linearly_smoothly_or_in_steps() {
    let sample_sizes = |curve: &str| -> Vec<f32> {
        let keys = format!(
            "bursts = [{{ count = 1 }}]\nsize = 1\nmodule = [{{ type = \"size_over_life\", scale = {curve} }}]"
        );
        let mut simulation = play_keys(&keys);
        (0..7)
            .map(|_| simulation.step(0.125).map(|()| collect_sprites(&simulation)[0].size).unwrap())
            .collect()
    };
    assert_eq!(
        sample_sizes("{ curve = [[0.25, 1], [0.75, 3]] }"),
        [1.0, 1.0, 1.5, 2.0, 2.5, 3.0, 3.0]
    );
    assert_eq!(
        sample_sizes("{ curve = [[0, 1], [0.5, 1], [0.5, 2]] }"),
        [1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 2.0]
    );
    assert_eq!(
        sample_sizes("{ curve = [[0, 0], [0.5, 32], [1, 0]], smooth = true }"),
        [5.0, 16.0, 27.0, 32.0, 27.0, 16.0, 5.0]
    );
    assert_eq!(
        sample_sizes("{ curve = [[0, 0, 0], [1, 64, 128]] }"),
        [1.0, 4.0, 9.0, 16.0, 25.0, 36.0, 49.0]
    );
    assert_eq!(
        sample_sizes("{ curve = [[0, 0, -8], [1, 0, 8]] }"),
        [0.0; 7],
        "an overshoot must be clamped to the setting's range"
    );
}

#[test]
fn start_values_follow_the_cycle() {
    let sprites = simulate_for(
        play_keys("rate = 4\nlooping = true\nlifetime = 9\nsize = { curve = [[0, 0], [1, 8]] }"),
        2.0,
        1.0,
    );
    for (sprite, expected) in sprites.iter().zip([1.0, 3.0, 5.0, 7.0, 1.0, 3.0, 5.0, 7.0]) {
        assert_near(sprite.size, expected, 1e-4);
    }
    assert_eq!(sprites.len(), 8);
}

#[test]
fn random_ranges_are_uniform_and_sampled_once() {
    let mut simulation = play_keys(
        "bursts = [{ count = 4000 }]\nsize = { min = 1, max = 3 }\ncolor = { min = [0, 4, 0], max = [4, 0, 0] }",
    );
    simulation.step(0.1).unwrap();
    let first = collect_sprites(&simulation);
    for quarter in 0..4 {
        let count =
            first.iter().filter(|sprite| ((sprite.size - 1.0) * 2.0) as u32 == quarter).count();
        assert_near(count as f32, 1000.0, 100.0);
    }
    assert!(first.iter().all(|sprite| (sprite.rgba()[0] + sprite.rgba()[1] - 4.0).abs() < 0.01));
    assert!(
        simulate_for(simulation, 0.5, 10.0)
            .iter()
            .zip(&first)
            .all(|(a, b)| (a.size, a.color) == (b.size, b.color))
    );

    let mut simulation =
        load_simulation("version = 1\n[[emitter]]\nbursts = [{ count = { min = 2, max = 4 } }]");
    let instances: Vec<_> =
        (0..900).map(|seed| simulation.play(Pose::IDENTITY, seed).unwrap()).collect();
    simulation.step(FRAME_SECONDS).unwrap();
    for count in 2..=4 {
        assert_near(
            instances
                .iter()
                .filter(|&&instance| simulation.get_instance_particle_count(instance) == Ok(count))
                .count() as f32,
            300.0,
            50.0,
        );
    }
}

#[test]
fn parameters_apply_at_spawn_in_start_values_and_immediately_in_modules() {
    let mut simulation = load_simulation(
        "version = 1\n[params]\npower = { default = 1, max = 4 }\ntint = \"#ffffff\"\n[[emitter]]\nlooping = true\nlifetime = 9\n\
         rate = \"power\"\nsize = \"power\"\nmodule = [{ type = \"color_over_life\", color = \"tint\" }]",
    );
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.step(1.0).unwrap();
    simulation.set_param(instance, "Power", 9.0).unwrap();
    simulation.set_param(instance, "tint", Color([0.0, 2.0, 0.0, 1.0])).unwrap();
    simulation.step(1.0).unwrap();
    let sprites = collect_sprites(&simulation);
    assert_eq!(
        sprites.iter().map(|sprite| sprite.size).collect::<Vec<_>>(),
        [1.0, 4.0, 4.0, 4.0, 4.0]
    );
    assert!(sprites.iter().all(|sprite| sprite.rgba() == [0.0, 2.0, 0.0, 1.0]));

    let get_error_message = |result: Result<(), embra_sim::Error>| result.unwrap_err().to_string();
    assert!(
        get_error_message(simulation.set_param(instance, "powr", 1.0))
            .contains("did you mean `power`?")
    );
    assert!(
        get_error_message(simulation.set_param(instance, "tint", 1.0))
            .contains("is a color, not a number")
    );
}

#[test]
fn tracks_follow_cycle_in_every_expression() {
    let source = "version = 1\nparams.power = 3\n[[emitter]]\nduration = 2\nlifetime = 9\nspeed = 0\n\
        tracks = { swell = { curve = [[0, 0], [1, 2]] }, power = 'power * time' }\n\
        bursts = [{ time = 0.5, count = 'swell * 4' }]\noffset = ['power', 0, 0]\nrotation = 'swell'\nsize = 1\n\
        module = [{ type = 'size_over_life', scale = 'swell' }]";
    let sprites = simulate_for(with_instance(load_simulation(source)), 1.5, 8.0);
    assert_eq!(sprites.len(), 2);
    assert_eq!((sprites[0].position[0], sprites[0].rotation, sprites[0].size), (1.5, 0.5, 1.5));

    for (keys, expected_message) in
        [("delay = 'swell'", "`swell` is a track"), ("tracks.unused = 'x'", "tracks.unused")]
    {
        let source = format!("version = 1\n[[emitter]]\ntracks.swell = 1\n{keys}");
        let error = Effect::parse(&source).unwrap_err().to_string();
        assert!(error.contains(expected_message), "{error}");
    }
}
