//! The points of ribbons.

use crate::*;

/// A ribbon of 0.8 s behind an emitter that moves at 4 m/s along X.
const TRAIL: &str = "duration = 9\noffset = ['time * 4', 0, 0]\nspeed = 0\nlifetime = 0.8\n\
    module = ['color_over_life']\ndraw.type = 'ribbon'";

#[test]
fn ribbon_tail_stays_one_lifetime_behind_the_head() {
    for keys in ["rate = 5", "rate = 10\ndraw.strands = 2", "rate = 61"] {
        let mut simulation = play_keys(&format!("{TRAIL}\n{keys}"));
        run_steps(&mut simulation, 1.0, 100.0);
        for _ in 0..100 {
            simulation.step(0.01).unwrap();
            let batch = simulation.batches().next().unwrap();
            for (tail, link) in batch.sprites.iter().zip(batch.links) {
                if link.remaining == 0.0 {
                    assert_near(link.length, 3.2, 0.02);
                    assert_near(tail.rgba()[3], 0.0, 0.07);
                }
            }
        }
    }
}

#[test]
fn ribbon_tail_never_jumps() {
    for keys in ["rate = 5", "rate = 'min(5, 6 + time)'", "rate = 5\nmax_particles = 9"] {
        let mut simulation = play_keys(&format!("{}\n{keys}", TRAIL.replace("= 9", "= 2")));
        let mut tails = Vec::new();
        while simulation.instance_count() > 0 {
            simulation.step(0.01).unwrap();
            tails.extend(collect_sprites(&simulation).last().map(|tail| tail.position[0]));
        }
        // The tail moves from the first point to the last, by 4 cm per step plus the 2% minimum segment.
        assert_near(tails[0], 0.4, 1e-3);
        assert_near(tails[tails.len() - 1], 7.6, 0.06);
        for pair in tails.windows(2) {
            assert!((-1e-4..0.06).contains(&(pair[1] - pair[0])), "{keys}: {pair:?}");
        }
    }
}

#[test]
fn corner_rounding_preserves_ends_and_stays_within_width() {
    let get_points = |size: f32| {
        let keys = format!(
            "offset = ['min(time, 0.5) * 4', 'max(time - 0.5, 0) * 4', 0]\nrate = 61\nspeed = 0\n\
            lifetime = 9\nsize = {size}\ndraw.type = 'ribbon'"
        );
        simulate_for(play_keys(&keys), 0.9, 60.0)
    };
    let narrow = get_points(0.01);
    assert!(narrow.iter().all(|point| point.position[1] == 0.0 || point.position[0] == 2.0));
    let wide = get_points(0.5);
    let offsets: Vec<_> =
        narrow.iter().zip(&wide).map(|(a, b)| get_position(a).distance(get_position(b))).collect();
    assert_eq!([offsets[0], offsets[offsets.len() - 1]], [0.0; 2]);
    assert!((0.1..0.25).contains(&offsets.into_iter().fold(0.0, f32::max)));
}
