//! Compares the corners and tails of ribbons with the CPU's.

use crate::comparison::{Outliers, assert_particles_match};
use crate::support::{GPU, ManagerPair};

#[test]
fn gpu_matches_cpu_for_ribbon_corners_and_tails() {
    let sharp_corner =
        "offset = ['min(time, 0.5) * 4', 0, 'max(time - 0.5, 0) * 4']; rate = 61; size = 0.5";
    let sparse_points =
        "offset = ['time * 4', 0, 0]; rate = 7; module = ['color_over_life', 'size_over_life']";
    let helix = "offset = ['cos(time * 5.2)', 'time', 'sin(time * 5.2)']; rate = 31";
    for emitter_keys in [sharp_corner, sparse_points, helix] {
        for draw_keys in [
            "wrap = 'tile', dissolve = 'life'",
            "across = 'horizontal', wrap = 'life', width_along = 2",
            "across = 'emitter', wrap = 'segment'",
            "wrap = 'world'",
            "wrap = 'world', profile = 'tube'",
            "across = 'emitter', profile = 'cross'",
        ] {
            let keys = format!(
                "duration = 9; speed = 0; lifetime = 0.6; {emitter_keys}; draw = {{ type = 'ribbon', {draw_keys} }}"
            );
            let mut pair = ManagerPair::new(&keys, &GPU);
            for fx in pair.as_mut_array() {
                fx.play("a").start();
            }
            for _ in 0..12 {
                for fx in pair.as_mut_array() {
                    fx.update(0.103, &[]);
                }
                assert_particles_match(&mut pair, Outliers::None, &keys);
            }
        }
    }
}
