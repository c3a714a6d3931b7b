//! Spawning by distance, repeated bursts, and ranges between curves.

use crate::*;

#[test]
fn rate_over_distance_spaces_spawns_evenly_at_any_speed_and_frame_rate() {
    for hertz in [5.0, 60.0, 240.0] {
        let mut simulation = create_simulation(
            Emitter::new().rate_over_distance(4.0).looping(true).speed(0.0).lifetime(9.0),
        );
        let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
        for frame in 1..=hertz as u32 {
            let x = 10.0 * (frame as f32 / hertz).powi(2);
            simulation.set_pose(instance, [x, 0.0, 0.0]).unwrap();
            simulation.step(1.0 / hertz).unwrap();
        }
        simulation.teleport(instance, [500.0, 0.0, 0.0]).unwrap();
        let sprites = simulate_for(simulation, 1.0, hertz);
        assert_eq!(sprites.len(), 40, "a teleport and a stationary instance must spawn nothing");
        for (index, sprite) in sprites.iter().enumerate() {
            assert_at(sprite, [0.125 + 0.25 * index as f32, 0.0, 0.0], 1e-3);
        }
    }
}

#[test]
fn burst_repeats_with_interval_and_probability() {
    for hertz in [0.5, 60.0] {
        let keys = "lifetime = 4\nbursts = [{ time = 0.2, count = 1, cycles = 3, interval = 0.4 }]";
        let ages: Vec<_> = simulate_for(play_keys(keys), 2.0, hertz)
            .iter()
            .map(|sprite| (sprite.life * 400.0).round())
            .collect();
        assert_eq!(ages, [180.0, 140.0, 100.0]);
    }
    let mut simulation =
        play_keys("bursts = [{ count = 7, cycles = 1000, interval = 0.001, probability = 0.3 }]");
    run_steps(&mut simulation, 1.0, 60.0);
    assert_eq!(count_spawned(&simulation) % 7, 0);
    assert_near(count_spawned(&simulation) as f32 / 7.0, 300.0, 45.0);
}

#[test]
fn random_range_accepts_curves_and_gradients() {
    let keys = "bursts = [{ count = 4000 }]\nlifetime = 2\nsize = 1\nmodule = [\
        { type = 'size_over_life', scale = { min = { curve = [[0, 0], [1, 2]] }, max = { curve = [[0, 0], [1, 6]] } } },\
        { type = 'spin', speed = { min = 10, max = { curve = [[0, 0], [1, 120]] } } },\
        { type = 'color_over_life', color = { min = '#00f', max = { gradient = [[0, '#000'], [1, '#f00']] } } }]";
    let early = simulate_for(play_keys(keys), 0.5, 2.0);
    let late = simulate_for(play_keys(keys), 1.0, 2.0);
    for (early, late) in early.iter().zip(&late) {
        assert_near(late.size, 2.0 * early.size, 1e-5);
        assert_near(late.rgba()[0] * 2.0 + late.rgba()[2], 1.0, 2e-3);
    }
    let assert_range = |measure: fn(&Sprite) -> f32, min: f32, max: f32| {
        let iter_values = || late.iter().map(measure);
        assert_near(iter_values().fold(f32::MAX, f32::min), min, 0.01 * max);
        assert_near(iter_values().fold(f32::MIN, f32::max), max, 0.01 * max);
    };
    assert_range(|sprite| sprite.size, 1.0, 3.0);
    assert_range(|sprite| sprite.rotation, 10.0, 30.0);
    assert_range(|sprite| sprite.rgba()[2], 0.0, 1.0);
}

#[test]
fn prewarm_matches_earlier_start() {
    let keys = "rate = 20\nlifetime = 2\nlooping = true\nbursts = [{ count = 5, time = 0.25 }]\n\
        shape = { type = 'cone', angle = 0 }\nmodule = [{ type = 'gravity' }]";
    let get_heights = |extra_keys: &str, seconds| {
        let sprites = simulate_for(play_keys(&format!("{keys}\n{extra_keys}")), seconds, 100.0);
        let mut heights: Vec<_> = sprites.iter().map(|sprite| sprite.position[1]).collect();
        heights.sort_by(f32::total_cmp);
        heights
    };
    assert!(get_heights("prewarm = 3\ndelay = 1", 0.9).is_empty());
    let prewarmed = get_heights("prewarm = 3\ndelay = 1", 1.12);
    let expected = get_heights("", 3.12);
    assert_eq!(prewarmed.len(), expected.len());
    prewarmed
        .iter()
        .zip(expected)
        .for_each(|(actual, expected)| assert_near(*actual, expected, 1e-2));
}
