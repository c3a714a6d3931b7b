//! Spline evaluation, at piece counts that cover every lookup strategy.

use embra_kernel::{Input, Kernel, Piece, Spline, Tracer};

use crate::{generate_uniform, run_at_every_level};

/// Generates `count` pieces of `degree` that start at 0.1. The last piece is constant.
fn generate_pieces(count: usize, degree: usize) -> Vec<Piece> {
    let piece = |index: usize| {
        let coefficients = generate_uniform(index as u32, 5, -2.0, 2.0);
        let degree = if index + 1 == count { 0 } else { degree };
        Piece {
            start: 0.1 + 0.8 * index as f32 / count as f32,
            coefficients: std::array::from_fn(|power| {
                if power <= degree { coefficients[power] } else { 0.0 }
            }),
        }
    };
    (0..count).map(piece).collect()
}

fn evaluate_reference(pieces: &[Piece], x: f32) -> f64 {
    let piece = pieces.iter().rfind(|piece| piece.start <= x).unwrap_or(&pieces[0]);
    let x = f64::from(x - piece.start).max(0.0);
    piece.coefficients.iter().zip(0..).map(|(&term, power)| f64::from(term) * x.powi(power)).sum()
}

fn sample_spline(spline: &Spline, positions: &[f32]) -> Vec<f32> {
    let tracer = Tracer::new();
    let program = tracer.compile(&[], &[tracer.float(Input::Column(0)).sample(spline).into()]);
    run_at_every_level(program, &[positions]).into_iter().map(f32::from_bits).collect()
}

#[test]
fn sample_matches_reference_and_is_exact_at_knots() {
    for count in (1..=35).chain([64, 500]) {
        for degree in [1, 4] {
            let pieces = generate_pieces(count, degree);
            let spline = Spline::new(&pieces);
            let positions = generate_uniform(9, 700, -0.2, 1.2);
            let bounds = spline.bounds();
            for (x, actual) in positions.iter().zip(sample_spline(&spline, &positions)) {
                assert!(
                    (f64::from(actual) - evaluate_reference(&pieces, *x)).abs() < 1e-6,
                    "{count} pieces at {x}"
                );
                assert!((bounds.min - 1e-6..=bounds.max + 1e-6).contains(&actual));
            }
            let (knots, values): (Vec<_>, Vec<_>) =
                pieces.iter().map(|piece| (piece.start, piece.coefficients[0])).unzip();
            assert_eq!(sample_spline(&spline, &knots), values, "{count} pieces");
        }
    }
}

#[test]
fn scalar_sample_has_the_bits_of_a_lane() {
    let mut positions = generate_uniform(3, 50, -0.2, 1.2);
    positions.extend([0.1, -0.0, f32::NAN, f32::NEG_INFINITY, f32::MAX]);
    for count in [2, 4, 7, 12, 40] {
        for degree in [1, 4] {
            let spline = Spline::new(&generate_pieces(count, degree));
            let tracer = Tracer::new();
            let value = tracer.float(Input::Uniform(0)).sample(&spline);
            let mut kernel = Kernel::new(tracer.compile(&[], &[value.into()]).into());
            for (x, expected) in positions.iter().zip(sample_spline(&spline, &positions)) {
                let actual = kernel.evaluate(|_| x.to_bits());
                assert_eq!(actual.to_bits(), expected.to_bits(), "{count} pieces at {x}");
            }
        }
    }
}

#[test]
fn integral_matches_midpoint_sum() {
    let pieces = generate_pieces(6, 3);
    let positions = [0.0, 0.05, 0.3, 0.77, 1.0];
    for (end, actual) in
        positions.into_iter().zip(sample_spline(&Spline::new(&pieces).integral(), &positions))
    {
        let heights =
            (0..100_000).map(|step| evaluate_reference(&pieces, end * (step as f32 + 0.5) / 1e5));
        let expected = heights.sum::<f64>() * f64::from(end) / 1e5;
        assert!(
            (f64::from(actual) - expected).abs() < 1e-4,
            "to {end}: {actual}, expected {expected}"
        );
    }
}
