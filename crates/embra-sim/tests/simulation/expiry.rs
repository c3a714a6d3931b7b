//! When particles are removed: at a respawn, after one frame, or never.

use proptest::prelude::*;

use crate::*;

proptest! {
    #![proptest_config(create_proptest_config(60))]

    #[test]
    fn a_lifetime_equal_to_the_cycle_leaves_no_gap(
        cycle in prop::sample::select(&[0.1_f32, 0.25, 0.3, 0.5, 1.0, 5.0][..]),
        hertz in prop::sample::select(&[25.0_f32, 30.0, 60.0, 144.0, 240.0][..]),
        live_count in 1_usize..4,
        is_stream: bool,
        start_seconds in prop::sample::select(&[0.0_f32, 1800.0, 86_400.0][..]),
    ) {
        let spawns = match is_stream {
            true => format!("rate = {}", 1.0 / f64::from(cycle)),
            false => format!("duration = {cycle}\nbursts = [{{ count = 1 }}]"),
        };
        let lifetime = cycle * live_count as f32;
        let mut simulation = play_keys(&format!("looping = true\nlifetime = {lifetime}\n{spawns}"));
        simulation.step(start_seconds).unwrap();
        run_steps(&mut simulation, lifetime + cycle, hertz);
        for frame in 0..(20.0 * hertz) as u32 {
            simulation.step(1.0 / hertz).unwrap();
            prop_assert_eq!(simulation.particle_count(), live_count, "in frame {}", frame);
        }
    }
}

#[test]
fn a_looping_glow_never_blinks_in_uneven_frames() {
    let mut simulation =
        play_keys("looping = true\nduration = 0.05\nlifetime = 0.05\nbursts = [{ count = 1 }]");
    for frame in 0..100_000 {
        simulation.step(0.004 + (embra_effect::kernel::hash(frame) % 1000) as f32 * 2e-5).unwrap();
        assert_eq!(simulation.particle_count(), 1, "in frame {frame}");
    }
}

const FLASH: &str = "delay = 0.13\nbursts = [{ count = 1 }]\nlifetime = 0.01\nspeed = 0";

#[test]
fn a_flash_shorter_than_a_step_is_drawn_once() {
    for hertz in [5.0, 10.0, 30.0] {
        for events in ["", "events = [{ on = 'death' }]"] {
            let mut simulation = play_keys(&format!("{FLASH}\n{events}"));
            let mut drawn = Vec::new();
            let mut death_times = Vec::new();
            for _ in 0..hertz as u32 {
                simulation.step(1.0 / hertz).unwrap();
                let step_sprites = collect_sprites(&simulation);
                death_times.extend(simulation.events().iter().map(|(_, event)| event.time));
                simulation.step(0.0).unwrap();
                assert_eq!(collect_sprites(&simulation).len(), step_sprites.len());
                drawn.extend(step_sprites);
            }
            assert_eq!(drawn.len(), 1, "at {hertz} Hz");
            assert_near(drawn[0].life, 0.5, 0.2);
            assert_eq!(death_times.len(), usize::from(!events.is_empty()));
            death_times.iter().for_each(|&time| assert_near(time as f32, 0.14, 1e-5));
            assert_eq!(simulation.instance_count(), 0);
        }
    }
}

#[test]
fn flash_in_undrawn_steps_is_drawn_in_next_frame() {
    let mut simulation = play_keys(FLASH);
    for step in 0..12 {
        simulation.options.undrawn_seconds = step as f32 * FRAME_SECONDS;
        simulation.step(FRAME_SECONDS).unwrap();
    }
    assert_eq!(collect_sprites(&simulation).len(), 1);
    simulation.options.undrawn_seconds = 0.0;
    simulation.step(FRAME_SECONDS).unwrap();
    assert_eq!(simulation.instance_count(), 0);
}

#[test]
fn expired_flashes_do_not_accumulate_in_long_steps() {
    let stream = "looping = true\nrate = 1000\nlifetime = 0.0105";
    assert_eq!(simulate_for(play_keys(stream), 1.0, 10.0).len(), 10);
    let repeated = "looping = true\nduration = 0.03\nbursts = [{ count = 1 }]\nlifetime = 0.005";
    assert_eq!(simulate_for(play_keys(repeated), 1.0, 10.0).len(), 1);
    assert!(simulate_for(play_keys(FLASH), 1.0, 1.0).is_empty());

    let mut simulation = load_simulation(&format!("version = 1\n[[emitter]]\n{FLASH}"));
    let instance = simulation.play(Pose::IDENTITY, 1).unwrap();
    simulation.skip_ahead(instance, 0.2).unwrap();
    assert!(simulate_for(simulation, FRAME_SECONDS, 60.0).is_empty());
}

#[test]
fn persistent_particle_outlives_lifetime() {
    let keys = "bursts = [{ count = 1 }]\npersistent = true\nlifetime = 2\nsize = 1\nspeed = 0\n\
        module = [{ type = 'size_over_life', scale = { curve = [[0, 0], [1, 3]] } }]";
    let mut simulation = play_keys(keys);
    run_steps(&mut simulation, 1.0, 60.0);
    assert_near(collect_sprites(&simulation)[0].size, 1.5, 1e-3);
    for _ in 0..10 {
        simulation.step(1e6).unwrap();
        assert_near(collect_sprites(&simulation)[0].size, 3.0, 1e-3);
        assert_eq!(collect_sprites(&simulation)[0].life, 1.0);
    }
}

#[test]
fn persistent_ribbon_keeps_tail() {
    let keys = "rate = 10\npersistent = true\nlifetime = 0.5\nspeed = 0\noffset = ['time', 0, 0]\n\
        draw = { type = 'ribbon', attach = false }";
    let points = simulate_for(play_keys(keys), 5.0, 60.0);
    assert_eq!(points.len(), 10);
    assert_near(points.iter().map(|point| point.position[0]).fold(1.0, f32::min), 0.05, 1e-4);
}

#[test]
fn looping_stream_of_persistent_particles_is_rejected() {
    let error =
        Effect::parse("version = 1\n[[emitter]]\nlooping = true\nrate = 5\npersistent = true");
    assert!(error.unwrap_err().to_string().contains("particles alive"));
}
