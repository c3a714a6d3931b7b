//! Steps that share a loop give the same bits as each step alone.

use embra_kernel::{
    BLOCK, Column, Input, Kernel, Piece, Rows, Scratch, SimdLevel, Spline, Traced, Tracer, Vec3,
};

use crate::{generate_uniform, run_at_every_level};

fn read_point(tracer: &Tracer) -> Vec3<'_> {
    [0, 1, 2].map(|column| tracer.float(Input::Column(column))).into()
}

/// Asserts that a program with all `outputs` gives each the same bits as a program with only that output.
fn assert_outputs_are_independent(tracer: &Tracer, outputs: &[Traced]) {
    let inputs = [1, 2, 3].map(|seed| generate_uniform(seed, BLOCK, -0.5, 2.5));
    let mut block = [Column::splat(0.0); 3];
    for (column, values) in block.iter_mut().zip(&inputs) {
        column.floats_mut().copy_from_slice(values);
    }
    let mut kernel = Kernel::new(tracer.compile(&[], outputs).into());
    let mut rows = Rows::new(0);
    let mut scratch = Scratch::default();
    for (index, &output) in outputs.iter().enumerate() {
        let columns = inputs.each_ref().map(Vec::as_slice);
        let expected = run_at_every_level(tracer.compile(&[], &[output]), &columns);
        for level in SimdLevel::available() {
            kernel.bind(level, &[], &mut rows, BLOCK, &mut scratch);
            let mut runner = kernel.runner(&rows, &mut scratch);
            let results = runner.run(&mut block, BLOCK);
            let actual = Vec::from_iter((0..BLOCK).map(|lane| results.lane(index, lane)));
            assert_eq!(actual, expected, "output {index} on {level}");
        }
    }
}

#[test]
fn noise_slope_pairs_match_single_slopes() {
    let tracer = Tracer::new();
    let Vec3 { x, y, z } = read_point(&tracer).noise_gradient(5);
    for slopes in [&[x, y][..], &[y, z], &[x, z], &[x, y, z]] {
        assert_outputs_are_independent(
            &tracer,
            &Vec::from_iter(slopes.iter().map(|&slope| slope.into())),
        );
    }
}

#[test]
fn gradient_channels_match_single_pairs() {
    for piece_count in [2, 4, 5] {
        let tracer = Tracer::new();
        let point = read_point(&tracer);
        let [red, green, blue, alpha] = [1.0, 2.0, 3.0, 4.0].map(|channel: f32| {
            let create_piece = |index: u8| Piece {
                start: f32::from(index) * 0.4,
                coefficients: [channel + f32::from(index), 0.7 - channel, 0.0, 0.0, 0.0],
            };
            point.x.sample(&Spline::new(&Vec::from_iter((0..piece_count).map(create_piece))))
        });
        let low = (red * point.y).pack_halves(green * 0.5);
        let high = blue.pack_halves(alpha * point.z);
        assert_outputs_are_independent(&tracer, &[low.into(), high.into()]);
    }
}

#[test]
fn chains_round_after_each_operation() {
    let [x, y, z] = [1, 2, 3].map(|seed| generate_uniform(seed, BLOCK, -9.0, 9.0));
    for link_count in 1..=9 {
        let tracer = Tracer::new();
        let point = read_point(&tracer);
        // Applies the same links to traced values and to `f32`.
        macro_rules! apply_links {
            ($x:expr, $y:expr, $z:expr) => {
                (0..link_count).fold($x, |value, link| match link % 5 {
                    0 => value * 0.3 + $y,
                    1 => $z * 1.7 + value,
                    2 => $y - value,
                    3 => value - 0.1,
                    _ => value + $z,
                })
            };
        }
        let program = tracer.compile(&[], &[apply_links!(point.x, point.y, point.z).into()]);
        let expected = (0..BLOCK).map(|lane| apply_links!(x[lane], y[lane], z[lane]).to_bits());
        assert_eq!(
            run_at_every_level(program, &[&x, &y, &z]),
            Vec::from_iter(expected),
            "{link_count} links"
        );
    }
}
