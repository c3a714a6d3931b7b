//! Reads Unity's `AnimationCurve` and `MinMaxCurve`.

use glam::Vec2;

use super::yaml::{MAX_FLOAT, Node};
use crate::min_max_curve::{Keyframe, MinMaxCurve};

/// A curve with more keyframes is resampled.
const MAX_KEYFRAMES: usize = 48;
const RESAMPLED_SEGMENT_COUNT: u8 = 24;
/// The number of lines that approximate a segment with weighted tangents.
const WEIGHTED_SUBDIVISION_COUNT: u8 = 8;
/// The weight of an unweighted tangent.
const DEFAULT_WEIGHT: f32 = 1.0 / 3.0;

// The flags of Unity's `WeightedMode`.
const WEIGHTED_IN: i64 = 1;
const WEIGHTED_OUT: i64 = 2;

// The values of Unity's `ParticleSystemCurveMode`.
const MODE_CURVE: i64 = 1;
const MODE_TWO_CURVES: i64 = 2;
const MODE_TWO_CONSTANTS: i64 = 3;

fn read_keyframe(node: &Node) -> Keyframe {
    Keyframe {
        time: node["time"].to_f32(),
        value: node["value"].to_f32(),
        in_slope: node["inSlope"].to_f32(),
        out_slope: node["outSlope"].to_f32(),
    }
}

/// Returns the weight under `key`, if `flag` is set in the weighted mode of `keyframe`.
fn read_weight(keyframe: &Node, key: &str, flag: i64) -> Option<f32> {
    (keyframe["weightedMode"].to_i64() & flag != 0).then(|| keyframe[key].to_f32().clamp(0.0, 1.0))
}

/// Samples the time and value along the Bézier segment from `start` to `end`, excluding `start`.
fn sample_weighted_segment(
    start: Keyframe,
    end: Keyframe,
    out_weight: f32,
    in_weight: f32,
) -> impl Iterator<Item = [f32; 2]> {
    let duration = end.time - start.time;
    let p0 = Vec2::new(start.time, start.value);
    let p3 = Vec2::new(end.time, end.value);
    let p1 = p0 + Vec2::new(1.0, start.out_slope) * duration * out_weight;
    let p2 = p3 - Vec2::new(1.0, end.in_slope) * duration * in_weight;
    // De Casteljau's algorithm.
    (1..=WEIGHTED_SUBDIVISION_COUNT).map(move |index| {
        let t = f32::from(index) / f32::from(WEIGHTED_SUBDIVISION_COUNT);
        let middle = p1.lerp(p2, t);
        p0.lerp(p1, t).lerp(middle, t).lerp(middle.lerp(p2.lerp(p3, t), t), t).into()
    })
}

/// Appends the segment from `start_node` to `end_node` to `keys`, whose last key is the segment's start.
fn append_segment(keys: &mut Vec<Keyframe>, start_node: &Node, end_node: &Node) {
    let start = read_keyframe(start_node);
    let end = read_keyframe(end_node);
    let out_weight = read_weight(start_node, "outWeight", WEIGHTED_OUT);
    let in_weight = read_weight(end_node, "inWeight", WEIGHTED_IN);
    // An infinite slope makes the segment a step.
    if start.out_slope.abs().max(end.in_slope.abs()) >= MAX_FLOAT {
        let last_index = keys.len() - 1;
        keys[last_index].out_slope = 0.0;
        keys.push(Keyframe { time: end.time, value: start.value, in_slope: 0.0, out_slope: 0.0 });
        keys.push(Keyframe { in_slope: 0.0, ..end });
    } else if out_weight.is_some() || in_weight.is_some() {
        let out_weight = out_weight.unwrap_or(DEFAULT_WEIGHT);
        let in_weight = in_weight.unwrap_or(DEFAULT_WEIGHT);
        for [time, value] in sample_weighted_segment(start, end, out_weight, in_weight) {
            let last_index = keys.len() - 1;
            let previous = &mut keys[last_index];
            let time = time.clamp(previous.time, end.time.max(previous.time));
            let slope = (value - previous.value) / (time - previous.time).max(1e-4);
            previous.out_slope = slope;
            keys.push(Keyframe { time, value, in_slope: slope, out_slope: end.out_slope });
        }
    } else {
        keys.push(end);
    }
}

/// Reads an `AnimationCurve`.
pub(super) fn read_animation_curve(node: &Node) -> MinMaxCurve {
    let mut key_nodes: Vec<_> = node["m_Curve"].items().iter().collect();
    key_nodes.sort_by(|a, b| a["time"].to_f32().total_cmp(&b["time"].to_f32()));
    let mut keys = Vec::from_iter(key_nodes.first().copied().map(read_keyframe));
    for [start, end] in key_nodes.array_windows() {
        append_segment(&mut keys, start, end);
    }
    // The outer slopes have no effect, and a key with equal slopes is shorter in the effect file.
    if let [first, .., last] = &mut keys[..] {
        first.in_slope = first.out_slope;
        last.out_slope = last.in_slope;
    }
    let is_within_limits =
        keys.len() <= MAX_KEYFRAMES && keys.iter().all(|key| (0.0..=1.0).contains(&key.time));
    let curve = MinMaxCurve::from_keyframes(keys);
    if is_within_limits {
        return curve;
    }
    let points: Vec<_> = (0..=RESAMPLED_SEGMENT_COUNT)
        .map(|index| f32::from(index) / f32::from(RESAMPLED_SEGMENT_COUNT))
        .map(|time| [time, curve.evaluate(time)])
        .collect();
    MinMaxCurve::from_points(&points)
}

/// Reads a `MinMaxCurve`, or the float that old Unity versions store instead. A missing value is
/// `default`.
pub(super) fn read_curve_or(node: &Node, default: f32) -> MinMaxCurve {
    let scalar = node["scalar"].or(node).to_f32_or(default);
    let read_scaled = |key| read_animation_curve(&node[key]) * scalar;
    match node["minMaxState"].to_i64() {
        MODE_CURVE => read_scaled("maxCurve"),
        MODE_TWO_CURVES => MinMaxCurve::between(read_scaled("minCurve"), read_scaled("maxCurve")),
        MODE_TWO_CONSTANTS if node["minScalar"].is_present() => {
            MinMaxCurve::from_range(node["minScalar"].to_f32(), scalar)
        }
        MODE_TWO_CONSTANTS => MinMaxCurve::from_range(
            read_scaled("minCurve").evaluate(0.0),
            read_scaled("maxCurve").evaluate(0.0),
        ),
        _ => MinMaxCurve::Constant(scalar),
    }
}

/// Reads a `MinMaxCurve` whose default is 0.
pub(super) fn read_curve(node: &Node) -> MinMaxCurve {
    read_curve_or(node, 0.0)
}

/// Reads the `MinMaxCurve` for each axis, from the three `keys` of `module`.
pub(super) fn read_axis_curves(module: &Node, keys: [&str; 3]) -> [MinMaxCurve; 3] {
    keys.map(|key| read_curve(&module[key]))
}
