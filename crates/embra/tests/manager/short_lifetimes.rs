//! A short-lived particle is drawn for at least one frame.

use embra::Settings;

use crate::*;

/// The lifetimes of a flash: longer than a step of 1/60 s, and shorter.
const LIFETIMES: [f32; 2] = [0.045, 0.005];

/// Fires shots with a flash of `lifetime` after `delay`, at each level of detail of `mobile()` and in
/// two update groups. Each flash must be drawn, never twice in a frame, and with no `delay` in the frame
/// of its play call if that frame takes a step.
fn assert_flashes_are_drawn(lifetime: f32, delay: f32, frame_rate: u8, fixed_step: Option<f32>) {
    let mut fx = create_manager();
    fx.settings = Settings::mobile();
    fx.settings.fixed_step = fixed_step;
    fx.add_group("late", 1);
    let keys = format!(
        "bursts = [{{ count = 1 }}]\nlifetime = {lifetime}\ndelay = {delay}\nsize = 1\nlight.range = 2\n\
        [[emitter]]\nbursts = [{{ count = 1 }}]\nsize = 2\nlifetime = 2"
    );
    add_effect(&mut fx, "shot", &create_effect_source(&keys));
    let frame_seconds = 1.0 / f32::from(frame_rate);
    let is_immediate = delay == 0.0 && fixed_step.is_none_or(|step| step <= frame_seconds);
    for (index, distance) in
        [5.0, 40.0, 80.0].into_iter().flat_map(|distance| [distance; 8]).enumerate()
    {
        let case =
            format!("{lifetime} s after {delay} s at {frame_rate} fps, {distance} m, #{index}");
        fx.play("shot").group(["default", "late"][index / 4 % 2]).start();
        // An odd number of frames, so that the shots start at every phase of an update interval.
        let counts = (0..frame_rate * 2 + 1).map(|_| {
            update(&mut fx, frame_seconds, &[camera_at([0.0, 0.0, distance])]);
            let count = collect_sprites(&fx).iter().filter(|sprite| sprite.size == 1.0).count();
            assert_eq!(fx.lights().len(), count, "{case}");
            count
        });
        let counts: Vec<_> = counts.collect();
        assert_eq!(counts.iter().max(), Some(&1), "{case}");
        assert!(counts[0] == 1 || !is_immediate, "{case}: {counts:?}");
        assert_eq!(counts.last(), Some(&0), "{case}");
    }
}

fn assert_all_flashes_are_drawn(frame_rates: &[u8], fixed_step: Option<f32>) {
    for &frame_rate in frame_rates {
        for lifetime in LIFETIMES {
            for delay in [0.0, 0.13, 0.47] {
                assert_flashes_are_drawn(lifetime, delay, frame_rate, fixed_step);
            }
        }
    }
}

#[test]
fn a_flash_is_drawn_at_every_level_of_detail() {
    assert_all_flashes_are_drawn(&[10, 30], None);
}

#[test]
fn a_flash_is_drawn_under_a_fixed_step() {
    assert_all_flashes_are_drawn(&[5, 10, 24, 30, 90], Some(1.0 / 60.0));
}
