//! Compares each operation with the standard library.

use std::ops::Range;

use embra_kernel::{Float, Input, Quat, Tracer, Vec3, hash};

use crate::{generate_uniform, run_at_every_level};

const EDGE_CASES: [f32; 12] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -2.5,
    1e-40,
    3e9,
    f32::MAX,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

type Operation = for<'tracer> fn([Float<'tracer>; 3]) -> Float<'tracer>;

fn run_operation(operation: Operation, operands: &[Vec<f32>; 3]) -> Vec<f32> {
    let tracer = Tracer::new();
    let result = operation([0, 1, 2].map(|column| tracer.float(Input::Column(column))));
    let columns = operands.each_ref().map(Vec::as_slice);
    run_at_every_level(tracer.compile(&[], &[result.into()]), &columns)
        .into_iter()
        .map(f32::from_bits)
        .collect()
}

/// Generates every triple of [`EDGE_CASES`].
fn generate_edge_case_operands() -> [Vec<f32>; 3] {
    let n = EDGE_CASES.len();
    [1, n, n * n].map(|period| (0..n * n * n).map(|lane| EDGE_CASES[lane / period % n]).collect())
}

#[track_caller]
fn assert_exact(operation: Operation, reference: fn([f32; 3]) -> f32) {
    for operands in [
        generate_edge_case_operands(),
        [1, 2, 3].map(|seed| generate_uniform(seed, 1001, -50.0, 50.0)),
    ] {
        for (lane, actual) in run_operation(operation, &operands).into_iter().enumerate() {
            let inputs = [0, 1, 2].map(|operand| operands[operand][lane]);
            let expected = reference(inputs);
            assert!(
                actual.to_bits() == expected.to_bits() || actual.is_nan() && expected.is_nan(),
                "{inputs:?}: {actual}, expected {expected}"
            );
        }
    }
}

/// Asserts that the error is at most `tolerance * max(|expected|, min_scale)` for operands in `range`.
#[track_caller]
fn assert_close(
    operation: Operation,
    reference: fn(f64, f64) -> f64,
    range: Range<f32>,
    tolerance: f64,
    min_scale: f64,
) {
    let operands = [1, 2, 3].map(|seed| generate_uniform(seed, 20_001, range.start, range.end));
    for (lane, actual) in run_operation(operation, &operands).into_iter().enumerate() {
        let [a, b, _] = operands.each_ref().map(|values| values[lane]);
        let expected = reference(a.into(), b.into());
        assert!(
            (f64::from(actual) - expected).abs() <= tolerance * expected.abs().max(min_scale),
            "({a}, {b}): {actual}, expected {expected}"
        );
    }
    assert!(
        run_operation(operation, &generate_edge_case_operands())
            .iter()
            .all(|result| result.is_finite())
    );
}

#[test]
fn arithmetic_is_exact() {
    assert_exact(|[a, b, _]| a + b, |[a, b, _]| a + b);
    assert_exact(|[a, b, _]| a - b, |[a, b, _]| a - b);
    assert_exact(|[a, b, _]| a * b, |[a, b, _]| a * b);
    assert_exact(|[a, b, _]| a / b, |[a, b, _]| a / b);
    assert_exact(|[a, b, c]| a * b + c, |[a, b, c]| a * b + c);
    assert_exact(|[a, ..]| -a, |[a, ..]| -a);
    assert_exact(|[a, ..]| a.abs(), |[a, ..]| a.abs());
    assert_exact(|[a, ..]| a.floor(), |[a, ..]| a.floor());
    assert_exact(|[a, ..]| a.sqrt(), |[a, ..]| if a > 0.0 { a.sqrt() } else { 0.0 });
    assert_exact(|[a, b, _]| a.min(b), |[a, b, _]| if a < b { a } else { b });
    assert_exact(|[a, b, _]| a.max(b), |[a, b, _]| if a > b { a } else { b });
}

#[test]
fn logic_is_exact() {
    fn to_float(condition: bool) -> f32 {
        f32::from(u8::from(condition))
    }
    assert_exact(|[a, b, c]| a.lt(b).select(b, c), |[a, b, c]| if a < b { b } else { c });
    assert_exact(|[a, b, _]| a.le(b).select(1.0, 0.0), |[a, b, _]| to_float(a <= b));
    assert_exact(|[a, b, _]| a.equals(b).select(1.0, 0.0), |[a, b, _]| to_float(a == b));
    assert_exact(
        |[a, b, c]| (a.gt(b) & b.ge(c)).select(1.0, 0.0),
        |[a, b, c]| to_float(a > b && b >= c),
    );
    assert_exact(
        |[a, b, c]| (a.lt(b) | !b.equals(c)).select(1.0, 0.0),
        |[a, b, c]| to_float(a < b || b != c),
    );
    assert_exact(
        |v| Vec3::from(v).is_finite().select(1.0, 0.0),
        |[a, b, c]| to_float((a + b + c).is_finite()),
    );
}

#[test]
fn trigonometry_is_within_tolerance() {
    for range in [-7.0..7.0, -1e4..1e4] {
        assert_close(|[a, ..]| a.sin(), |a, _| a.sin(), range.clone(), 3e-7, 1.0);
        assert_close(|[a, ..]| a.cos(), |a, _| a.cos(), range.clone(), 3e-7, 1.0);
        assert_close(|[a, b, _]| a.atan2(b), f64::atan2, range, 3e-7, 1.0);
    }
    assert_close(|[a, ..]| a.sin(), |a, _| a.sin(), -1e-3..1e-3, 2e-7, 0.0);
    let tracer = Tracer::new();
    assert_eq!(tracer.constant(0.0).cos().as_constant(), Some(1.0));
    assert_eq!(tracer.constant(0.0).atan2(0.0).as_constant(), Some(0.0));
}

#[test]
fn exponentials_are_within_tolerance() {
    assert_close(|[a, ..]| a.exp(), |a, _| a.exp(), -86.0..87.0, 2e-7, 0.0);
    for range in [1e-30..1e-25, 1e-3..3.0, 1.0..1e30] {
        assert_close(|[a, ..]| a.ln(), |a, _| a.ln(), range, 3e-7, 1e-3);
    }
    for range in [1e-4..1e-2, 1e-2..3.0, 1.0..1e6] {
        assert_close(|[a, ..]| a.mean_decay(), |x, _| -(-x).exp_m1() / x, range.clone(), 3e-7, 0.0);
        assert_close(
            |[a, ..]| a.mean_decay_integral(),
            |x, _| (x + (-x).exp_m1()) / (x * x),
            range,
            4e-7,
            0.0,
        );
    }
    let tracer = Tracer::new();
    let zero = tracer.constant(0.0);
    let at_zero = [zero.exp(), zero.mean_decay(), zero.mean_decay_integral(), (zero - 100.0).exp()];
    assert_eq!(at_zero.map(|value| value.as_constant().unwrap()), [1.0, 1.0, 0.5, 0.0]);
}

#[test]
fn pack_halves_rounds_and_clamps() {
    let low = [generate_uniform(1, 3000, 1e-4, 2.0), EDGE_CASES.into()].concat();
    let high = [generate_uniform(2, 3000, 1.0, 7e4), EDGE_CASES.into()].concat();
    let tracer = Tracer::new();
    let packed = tracer.float(Input::Column(0)).pack_halves(tracer.float(Input::Column(1)));
    let results = run_at_every_level(tracer.compile(&[], &[packed.into()]), &[&low, &high]);
    for (lane, bits) in results.into_iter().enumerate() {
        for (half, value) in [(bits as u16, low[lane]), ((bits >> 16) as u16, high[lane])] {
            let expected = if value > 1e-30 { value.min(65504.0) } else { 0.0 };
            let actual = half::f16::from_bits(half).to_f32();
            assert!((actual - expected).abs() <= expected / 2048.0, "{value} became {actual}");
        }
    }
}

fn generate_bit_patterns(count: u32, f: fn(u32) -> u32) -> Vec<f32> {
    (0..count).map(|index| f32::from_bits(f(index))).collect()
}

#[test]
fn hash_matches_scalar_hash_and_avalanches() {
    let tracer = Tracer::new();
    let program = tracer.compile(&[], &[tracer.uint(Input::Column(0)).hash().into()]);
    let hashes = run_at_every_level(program, &[&generate_bit_patterns(4096, |index| index)]);
    assert!(hashes.iter().copied().eq((0..4096).map(hash)));
    for bit in 0..32 {
        let flips: u32 = (0..4096).map(|x| (hash(x) ^ hash(x ^ 1 << bit)).count_ones()).sum();
        assert!((flips as f32 / 4096.0 - 16.0).abs() < 0.3, "bit {bit} flips {flips}");
    }
}

#[test]
fn random_is_uniform_and_independent_between_salts() {
    let seeds = generate_bit_patterns(25_600, hash);
    let get_bin_indices = |salt| -> Vec<usize> {
        let tracer = Tracer::new();
        let choice = tracer.uint(Input::Column(0)).random(salt, 3.0, 19.0);
        let choices = run_at_every_level(tracer.compile(&[], &[choice.into()]), &[&seeds]);
        choices.into_iter().map(|bits| (f32::from_bits(bits) - 3.0).min(15.5) as usize).collect()
    };
    let by_salt: Vec<_> = (0..12).map(get_bin_indices).collect();
    for (salt, first) in by_salt.iter().enumerate() {
        for second in &by_salt[..salt] {
            let mut counts = [0.0_f32; 256];
            first.iter().zip(second).for_each(|(a, b)| counts[a * 16 + b] += 1.0);
            // 255 degrees of freedom: the mean is 255 and the standard deviation 23.
            let chi_squared: f32 = counts.iter().map(|count| (count - 100.0).powi(2) / 100.0).sum();
            assert!(chi_squared < 350.0, "salt {salt}: {chi_squared}");
        }
    }
}

#[test]
fn from_euler_and_slerp_give_expected_axes() {
    let tracer = Tracer::new();
    let from_degrees = |degrees| Quat::from_euler(tracer.vector(degrees).map(Float::to_radians));
    let assert_axes = |rotation: Quat, expected: [[f32; 3]; 3]| {
        let actual = rotation
            .axes()
            .map(|axis| axis.to_array().map(|component| component.as_constant().unwrap()));
        let is_close = actual
            .as_flattened()
            .iter()
            .zip(expected.as_flattened())
            .all(|(a, b)| (a - b).abs() < 1e-6);
        assert!(is_close, "{actual:?}");
    };
    // The rotations about Z, X and Y move the X axis to Y, then to Z, then back to X.
    assert_axes(from_degrees([90.0; 3]), [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]]);
    let (sin, cos) = (-40_f32).to_radians().sin_cos();
    let quarter_way =
        from_degrees([0.0; 3]).slerp(from_degrees([0.0, 200.0, 0.0]), tracer.constant(0.25));
    assert_axes(quarter_way, [[cos, 0.0, -sin], [0.0, 1.0, 0.0], [sin, 0.0, cos]]);
}

#[test]
fn noise_has_expected_statistics_period_and_gradient() {
    let points = [1, 2, 3].map(|seed| generate_uniform(seed, 20_001, -30.0, 30.0));
    let noise: Operation = |point| Vec3::from(point).noise(5);
    let sample_translated = |axis: usize, distance: f32| {
        let mut translated = points.clone();
        translated[axis].iter_mut().for_each(|component| *component += distance);
        run_operation(noise, &translated)
    };
    let mean_product =
        |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>() / a.len() as f32;
    let values = run_operation(noise, &points);
    assert!(values.iter().all(|value| value.abs() <= 1.0));
    // Corners have a variance of 1/3, and interpolation along each axis scales it by 26/35.
    assert!((mean_product(&values, &values) - (26.0_f32 / 35.0).powi(3) / 3.0).abs() < 0.01);
    let other = run_operation(|point| Vec3::from(point).noise(6), &points);
    assert!(mean_product(&values, &other).abs() < 0.01);

    let slopes: [Operation; 3] = [
        |point| Vec3::from(point).noise_gradient(5).x,
        |point| Vec3::from(point).noise_gradient(5).y,
        |point| Vec3::from(point).noise_gradient(5).z,
    ];
    for (axis, slope) in slopes.into_iter().enumerate() {
        let before = sample_translated(axis, -0.005);
        let after = sample_translated(axis, 0.005);
        // The curvature jumps by up to 24 at a cell boundary, which limits the finite difference's accuracy.
        for (lane, slope) in run_operation(slope, &points).into_iter().enumerate() {
            assert!((slope - (after[lane] - before[lane]) * 100.0).abs() < 0.035, "axis {axis}");
        }
        for distance in [2.0, 3.0, 8.0, 128.0] {
            assert!(
                mean_product(&values, &sample_translated(axis, distance)).abs() < 0.015,
                "{distance}"
            );
        }
        let repeated = sample_translated(axis, embra_kernel::NOISE_PERIOD as f32);
        assert!(values.iter().zip(repeated).all(|(a, b)| (a - b).abs() < 1e-3));
        assert!(
            run_operation(slope, &generate_edge_case_operands())
                .iter()
                .all(|result| result.is_finite())
        );
    }
}

#[test]
fn look_up_floors_and_clamps_record_index() {
    assert_exact(
        |[a, ..]| {
            let records: Vec<_> =
                (0..40_u8).map(|index| [0.0, f32::from(index) * 3.0, 1.0]).collect();
            a.look_up(&embra_kernel::Table::new(&records), 1)
        },
        |[a, ..]| if a > 0.0 { a.floor().min(39.0) * 3.0 } else { 0.0 },
    );
}

#[test]
fn batched_lookups_return_each_field() {
    assert_exact(
        |[a, b, _]| {
            let records: Vec<_> =
                (0..50_u8).map(|index| [0, 1].map(|field| f32::from(2 * index + field))).collect();
            let table = embra_kernel::Table::new(&records);
            let a = a.min(40.0);
            let fields = [3, 0, 4, 1, 9, 6].map(|field| a.look_up(&table, field));
            fields.into_iter().fold(b.look_up(&table, 1), |sum, field| sum * 3.0 + field)
        },
        |[a, b, _]| {
            let first = |record: f32, last: f32| {
                if record > 0.0 { record.floor().min(last) * 2.0 } else { 0.0 }
            };
            let a = if a.is_nan() { 40.0 } else { a };
            [3.0, 0.0, 4.0, 1.0, 9.0, 6.0]
                .into_iter()
                .fold(first(b, 49.0) + 1.0, |sum, field| sum * 3.0 + (first(a, 40.0) + field))
        },
    );
}
