//! Vector fields, height fields and models from files, and the game's force fields.

use embra_sim::ForceField;

use crate::*;

/// In a box of side 2 around the origin, the vector is (x + 1, 0, 1).
const FGA: &str = "2,1,2,\n-5,-5,-5,\n5,5,5,\n0,0,1,\n2,0,1,\n0,0,1,\n2,0,1,\n";

fn simulate_vector_field(keys: &str, file: &str) -> Result<Vec3, embra_effect::Error> {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nspeed = 0\nmodule = [{{ type = 'vector_field', file = 'art/a', {keys} }}]"
    );
    Ok(get_position(
        &simulate_for(with_instance(Simulation::new(compile_with_file(&keys, file)?)), 0.5, 400.0)
            [0],
    ))
}

#[test]
fn vector_field_applies_velocity_or_force_within_box() {
    let exponential_distance = 0.5_f32.exp() - 1.0;
    for (keys, expected) in [
        // x' = x + 1, and x'' = x + 1.
        ("strength = 1", [exponential_distance, 0.0, 0.5]),
        ("acts_as = 'force'", [0.5_f32.cosh() - 1.0, 0.0, 0.125]),
        ("orientation = [0, 0, 90]", [0.0, exponential_distance, 0.5]),
        ("size = [4, 4, 4], strength = 2", [2.0 * exponential_distance, 0.0, 1.0]),
        ("offset = [0, 4, 0]", [0.0; 3]),
        ("offset = [0, 4, 0], tiled = true", [exponential_distance, 0.0, 0.5]),
    ] {
        let actual = simulate_vector_field(keys, FGA).unwrap();
        assert!(actual.abs_diff_eq(expected.into(), 5e-3), "{keys}: {actual}");
    }
}

#[test]
fn fga_parser_accepts_format_variants_and_reports_errors() {
    let reformatted =
        format!("\u{feff}{}", FGA.replace(",\n", "\r\n").replace(',', ", ").replace('2', "2.000"));
    assert_eq!(
        simulate_vector_field("tiled = false", &reformatted),
        simulate_vector_field("tiled = false", FGA)
    );
    for (file, expected_message) in [
        (&FGA[..30], "ends early"),
        (&format!("{FGA}1,2,3"), "more vectors"),
        (&FGA.replace("-5,\n", "nan,\n"), "`nan` in line 2"),
        ("9999,9999,9999,", "9999 × 9999 × 9999"),
    ] {
        let error = simulate_vector_field("tiled = false", file).unwrap_err();
        assert!(
            error.key() == "emitter[0].module[0].file"
                && error.message().contains(expected_message),
            "{error}"
        );
    }
}

/// Returns the hit position and normal of a particle that moves straight down from each XZ coordinate
/// in `start_positions`.
fn collect_hits(
    collider_keys: &str,
    file: Vec<u8>,
    start_positions: &[[f32; 2]],
) -> Vec<(Vec3, Vec3)> {
    let keys = format!(
        "{SINGLE_PARTICLE_KEYS}\nspeed = -40\nevents = [{{ on = 'collision' }}]\n\
        module = [{{ type = 'collision', response = 'stick', solids = [{{ file = 'art/a', {collider_keys} }}] }}]"
    );
    let mut simulation = Simulation::new(compile_with_file(&keys, file).unwrap());
    start_positions.iter().for_each(|&[x, z]| _ = simulation.play([x, 9.0, z], 1));
    let mut hits = Vec::new();
    for _ in 0..30 {
        simulation.step(FRAME_SECONDS).unwrap();
        hits.extend(
            simulation
                .events()
                .iter()
                .map(|(instance, hit)| (instance.slot(), hit.position, hit.normal)),
        );
    }
    hits.sort_by_key(|&(slot, ..)| slot);
    hits.into_iter().map(|(_, point, normal)| (point, normal)).collect()
}

#[test]
fn height_field_hit_has_slope_position_and_normal() {
    // The terrain rises by 4 m towards +Z, the image's bottom, over 8 m.
    let mut png = std::io::Cursor::new(Vec::new());
    let heights = image::ImageBuffer::from_fn(3, 5, |_, y| image::Luma([(y * 65_535 / 4) as u16]));
    heights.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let hits = collect_hits(
        "type = 'height_field', size = [8, 4, 8]",
        png.into_inner(),
        &[[1.0, -3.0], [-2.0, 1.0], [0.0, 50.0]],
    );
    let slope = Vec3::new(0.0, 2.0, -1.0).normalize();
    let expected_hits =
        [([1.0, 0.5, -3.0], slope), ([-2.0, 2.5, 1.0], slope), ([0.0, 4.0, 50.0], Vec3::Y)];
    assert_eq!(hits.len(), 3);
    for ((point, normal), (expected_position, expected_normal)) in
        hits.into_iter().zip(expected_hits)
    {
        assert!(
            point.abs_diff_eq(expected_position.into(), 1e-3)
                && normal.abs_diff_eq(expected_normal, 1e-3),
            "{point} {normal}"
        );
    }
}

#[test]
fn distance_field_matches_model_surface() {
    let hits = collect_hits(
        "type = 'distance_field', scale = 0.5",
        surfaces::create_glb(),
        &[[0.25, 0.25]],
    );
    let (point, normal) = hits[0];
    assert!(point.abs_diff_eq(Vec3::new(0.25, 2.5, 0.25), 0.02) && normal.y > 0.99, "{hits:?}");

    let drop_on_sphere = |x: f32| {
        let keys = format!(
            "{SINGLE_PARTICLE_KEYS}\noffset = [{x}, 5, 0]\nspeed = -30\nmodule = [{{ type = 'collision', response = 'stick', solids = [{{ type = 'distance_field', file = 'builtin:sphere', scale = 2 }}] }}]"
        );
        simulate_for(play_keys(&keys), 0.5, 60.0)[0]
    };
    assert_at(&drop_on_sphere(0.6), [0.6, 0.8, 0.0], 0.03);
    assert_at(&drop_on_sphere(1.1), [1.1, -10.0, 0.0], 1e-3);
}

#[test]
fn nearest_force_fields_apply_each_force_with_falloff() {
    let simulate_fields = |keys: &str, fields: &[ForceField]| {
        let mut simulation = play_keys(&format!(
            "{SINGLE_PARTICLE_KEYS}\nspeed = 0\nmodule = [{{ type = 'force_fields', {keys} }}]"
        ));
        simulation.set_force_fields(fields.iter().copied()).unwrap();
        simulate_for(simulation, 1.0, 100.0)[0]
    };
    let distant_field = ForceField { position: Vec3::X * 1000.0, ..ForceField::default() };
    let push = ForceField { push: Vec3::Y * 2.0, layers: 2, ..distant_field };
    let default_keys = "strength = 1";
    assert_at(&simulate_fields(default_keys, &[push]), [0.0, 1.0, 0.0], 1e-3);
    assert_at(&simulate_fields("strength = 3", &[push, push]), [0.0, 6.0, 0.0], 1e-3);
    assert_at(&simulate_fields("layers = 5", &[push]), [0.0; 3], 1e-9);
    assert_at(
        &simulate_fields(default_keys, &[ForceField { range: 4000.0, ..push }]),
        [0.0, 0.75, 0.0],
        1e-3,
    );
    assert_at(
        &simulate_fields(default_keys, &[ForceField { range: 900.0, ..push }]),
        [0.0; 3],
        1e-9,
    );
    let pull = ForceField { pull: 4.0, ..distant_field };
    assert_at(&simulate_fields(default_keys, &[pull]), [2.0, 0.0, 0.0], 1e-3);
    assert_at(
        &simulate_fields("most = 1", &[ForceField { range: 4000.0, ..push }, pull]),
        [2.0, 0.0, 0.0],
        1e-3,
    );
    // The vortex is counterclockwise from above, so a particle at -X moves towards +Z.
    assert_at(
        &simulate_fields(default_keys, &[ForceField { swirl: Vec3::Y * 2.0, ..distant_field }]),
        [0.0, 0.0, 1.0],
        1e-2,
    );
    assert_at(
        &simulate_fields(
            default_keys,
            &[ForceField { wind: Vec3::Z * 3.0, drag: 1.0, ..distant_field }],
        ),
        [0.0, 0.0, 3.0 / 1_f32.exp()],
        1e-3,
    );
    assert_eq!(
        play_keys(SINGLE_PARTICLE_KEYS)
            .set_force_fields([ForceField { pull: f32::NAN, ..distant_field }]),
        Err(embra_sim::Error::InvalidForceField { field: "pull" })
    );
}
