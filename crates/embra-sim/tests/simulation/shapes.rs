//! Compares each shape's positions and directions with the moments of a uniform distribution.

use glam::Vec3;

use crate::*;

/// Returns the spawn position and direction of many particles of `shape`.
fn sample_shape(shape: &str) -> Vec<(Vec3, Vec3)> {
    let simulate_with_speed = |speed| {
        simulate_for(
            play_keys(&format!(
                "bursts = [{{ count = 20000 }}]\nlifetime = 9\nspeed = {speed}\nshape = {shape}"
            )),
            1.0,
            1.0,
        )
    };
    let samples: Vec<_> = simulate_with_speed(0)
        .iter()
        .zip(simulate_with_speed(1))
        .map(|(start, end)| (get_position(start), get_position(&end) - get_position(start)))
        .collect();
    assert!(samples.iter().all(|(_, direction)| (direction.length() - 1.0).abs() < 1e-5));
    samples
}

#[track_caller]
fn assert_mean(
    samples: &[(Vec3, Vec3)],
    measure: impl Fn(Vec3, Vec3) -> Vec3,
    expected: impl Into<Vec3>,
) {
    let mean = samples.iter().map(|&(start, direction)| measure(start, direction)).sum::<Vec3>()
        / samples.len() as f32;
    let expected = expected.into();
    assert!(
        mean.abs_diff_eq(expected, 0.025 * expected.length().max(1.0)),
        "{mean}, expected {expected}"
    );
}

fn all_point_outward(samples: &[(Vec3, Vec3)]) -> bool {
    samples.iter().all(|(start, direction)| start.normalize().abs_diff_eq(*direction, 1e-3))
}

#[test]
fn point_emits_in_all_directions() {
    let samples = sample_shape("\"point\"");
    assert!(samples.iter().all(|(start, _)| *start == Vec3::ZERO));
    assert_mean(&samples, |_, direction| direction, Vec3::ZERO);
    assert_mean(&samples, |_, direction| direction * direction, [1.0 / 3.0; 3]);
}

#[test]
fn circle_fills_disc_or_rim() {
    let disc = sample_shape("{ type = \"circle\", radius = 2 }");
    assert!(all_point_outward(&disc) && disc.iter().all(|(start, _)| start.length() <= 2.0001));
    assert_mean(&disc, |start, _| start * start, [1.0, 0.0, 1.0]);
    let rim = sample_shape("{ type = \"circle\", radius = 2, thickness = 0 }");
    assert!(rim.iter().all(|(start, _)| (start.length() - 2.0).abs() < 1e-5));
}

#[test]
fn rectangle_and_box_fill_uniformly_and_emit_upward() {
    for (shape, size) in [
        ("{ type = \"rectangle\", width = 2, depth = 6 }", [2.0, 0.0, 6.0]),
        ("{ type = \"box\", size = [2, 4, 6] }", [2.0, 4.0, 6.0]),
    ] {
        let samples = sample_shape(shape);
        let size = Vec3::from(size);
        assert!(
            samples
                .iter()
                .all(|(start, direction)| start.abs().cmple(size / 2.0).all()
                    && direction.y > 0.9999)
        );
        assert_mean(&samples, |start, _| start * start, size * size / 12.0);
        assert_mean(
            &samples,
            |start, _| start * Vec3::new(start.y, start.z, start.x) / 4.0,
            Vec3::ZERO,
        );
    }
}

#[test]
fn spheres_and_hemispheres_fill_their_volume() {
    let ball = sample_shape("{ type = \"sphere\", radius = 2 }");
    assert!(all_point_outward(&ball));
    assert_mean(&ball, |start, _| start * start, [0.8; 3]);
    let shell = sample_shape("{ type = \"sphere\", radius = 2, thickness = 0.25 }");
    assert!(shell.iter().all(|(start, _)| (1.4999..2.0001).contains(&start.length())));
    let dome = sample_shape("{ type = \"hemisphere\", radius = 2 }");
    assert!(all_point_outward(&dome) && dome.iter().all(|(start, _)| start.y >= 0.0));
    assert_mean(&dome, |start, _| start, [0.0, 0.75, 0.0]);
}

#[test]
fn cone_directions_diverge_from_base() {
    let cone = sample_shape("{ type = \"cone\", angle = 60, radius = 2 }");
    assert!(
        cone.iter().all(|(start, direction)| direction.y > 0.4999 && start.dot(*direction) >= 0.0)
    );
    assert_mean(&cone, |start, _| start * start, [1.0, 0.0, 1.0]);
    assert_mean(&cone, |_, direction| direction, [0.0, 0.75, 0.0]);
    let hollow = sample_shape("{ type = \"cone\", angle = 60, thickness = 0 }");
    assert!(hollow.iter().all(|(_, direction)| (direction.y - 0.5).abs() < 1e-5));
}

#[test]
fn line_ring_and_cylinder_fill_uniformly() {
    let line = sample_shape("{ type = 'line', length = 6 }");
    assert_mean(&line, |start, direction| start * start + direction, [3.0, 1.0, 0.0]);
    let ring = sample_shape("{ type = 'ring', radius = 2, inner_radius = 1 }");
    assert!(ring.iter().all(|(start, _)| (0.9999..2.0001).contains(&start.length())));
    assert_mean(&ring, |start, direction| start * start + direction, [1.25, 1.0, 1.25]);
    let cylinder = sample_shape("{ type = 'cylinder', radius = 2, height = 6 }");
    assert_mean(&cylinder, |start, _| start * start, [1.0, 3.0, 1.0]);
    assert_mean(&cylinder, |start, direction| start * direction, [2.0 / 3.0, 0.0, 2.0 / 3.0]);
}

#[test]
fn torus_fills_volume_uniformly() {
    let torus = sample_shape("{ type = 'torus', radius = 2, tube_radius = 2 }");
    // The torus's moment of inertia about the axis is R² + 3r²/4, and the mean of y² is r²/4.
    assert_mean(&torus, |start, _| start * start, [3.5, 1.0, 3.5]);
}

#[test]
fn cone_with_length_fills_volume() {
    let cone = sample_shape("{ type = 'cone', angle = 60, length = 4 }");
    assert!(cone.iter().all(|(start, direction)| start.cross(*direction).length() < 1e-4));
    assert_mean(&cone, |start, _| start, [0.0, 1.5, 0.0]);
}

#[test]
fn arc_runs_counterclockwise_from_x_axis() {
    for shape in ["circle", "sphere", "hemisphere", "ring", "torus", "cylinder"] {
        let samples = sample_shape(&format!("{{ type = '{shape}', arc = 90 }}"));
        assert!(samples.iter().all(|(start, _)| start.x > -1e-5 && start.z < 1e-5), "{shape}");
    }
}

#[test]
fn shape_applies_transform_and_direction_blend() {
    let moved = sample_shape(
        "{ type = 'line', scale = [6, 1, 1], orientation = [0, 0, 90], offset = [2, 0, 0] }",
    );
    assert_mean(&moved, |start, direction| start * start + direction, [3.0, 3.0, 0.0]);
    assert!(all_point_outward(&sample_shape("{ type = 'box', outward_direction = 1 }")));
    let random = sample_shape("{ type = 'box', random_direction = 1 }");
    assert_mean(&random, |_, direction| direction * direction + direction, [1.0 / 3.0; 3]);
    // Blending halfway to a random direction halves the angle, whose mean cosine is then 2/3.
    assert_mean(
        &sample_shape("{ type = 'box', random_direction = 0.5 }"),
        |_, direction| direction,
        [0.0, 2.0 / 3.0, 0.0],
    );
    assert_mean(
        &sample_shape("{ type = 'point', scatter = 2 }"),
        |start, _| start * start,
        [0.8; 3],
    );
}

#[test]
fn spline_is_sampled_by_arc_length() {
    let polyline = sample_shape(
        "{ type = 'spline', smooth = false, points = [[0, 0, 0], [3, 0, 0], [3, 1, 0]] }",
    );
    assert_mean(&polyline, |start, _| start, [1.875, 0.125, 0.0]);
    assert_mean(&polyline, |_, direction| direction, [0.75, 0.25, 0.0]);
    let points = "[[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0], [1, 0, 0]]";
    let closed_loop = sample_shape(&format!("{{ type = 'spline', points = {points} }}"));
    assert!(closed_loop.iter().all(|(start, direction)| {
        (start.length() - 1.0).abs() < 0.05 && start.cross(*direction).z > 0.9
    }));
}

#[test]
fn ordered_spawn_modes_give_exact_positions() {
    let get_positions = |keys: &str, hertz| -> Vec<[f32; 3]> {
        let sprites =
            simulate_for(play_keys(&format!("speed = 0\nlifetime = 9\n{keys}")), 1.0, hertz);
        sprites.iter().map(|sprite| sprite.position.map(|x| (x * 1e3).round() / 1e3)).collect()
    };
    for hertz in [1.0, 60.0] {
        let get_x_coordinates = |emission_keys, keys| -> Vec<f32> {
            let keys = format!("{emission_keys}\nshape = {{ type = 'line', length = 8, {keys} }}");
            get_positions(&keys, hertz).iter().map(|point| point[0]).collect()
        };
        assert_eq!(
            get_x_coordinates("bursts = [{ count = 4 }]", "order = 'spread'"),
            [-3.0, -1.0, 1.0, 3.0]
        );
        assert_eq!(get_x_coordinates("rate = 4", "order = 'spread'"), [-3.0, -1.0, 1.0, 3.0]);
        assert_eq!(
            get_x_coordinates("rate = 4", "order = 'loop', order_rate = 2"),
            [-2.0, 2.0, -2.0, 2.0]
        );
        assert_eq!(
            get_x_coordinates("rate = 4", "order = 'ping_pong', order_rate = 2"),
            [-2.0, 2.0, 2.0, -2.0]
        );
        assert_eq!(
            get_x_coordinates("rate = 5", "order = 'sequence', steps = 4"),
            [-3.0, -1.0, 1.0, 3.0, -3.0]
        );
        assert!(get_x_coordinates("rate = 99", "steps = 2").iter().all(|x| x.abs() == 2.0));
    }
    let grid = "{ type = 'grid', count = [3, 2, 2], spacing = [1, 2, 4], order = 'spread' }";
    let points = [-1.0, 1.0].map(|y| [-2.0, 2.0].map(|z| [-1.0, 0.0, 1.0].map(|x| [x, y, z])));
    assert_eq!(
        get_positions(&format!("bursts = [{{ count = 12 }}]\nshape = {grid}"), 1.0),
        points.as_flattened().as_flattened()
    );
}
