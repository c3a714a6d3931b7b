//! Reads `Curve` resources, and the parameters that are a random range times a curve.

use super::value::Object;
use crate::min_max_curve::{Keyframe, MinMaxCurve};

/// The number of values that a `Curve` stores for each point.
const POINT_VALUE_COUNT: usize = 5;
/// The number of segments of a curve that is resampled.
const SEGMENT_COUNT: u8 = 16;

/// Converts a `Curve`. Its Bézier segments have their handles at thirds, and so are Hermite segments.
pub(super) fn read_curve(curve: &Object) -> MinMaxCurve {
    let (points, _) = curve.get("_data").as_list().as_chunks::<POINT_VALUE_COUNT>();
    let keyframes = points.iter().filter_map(|[position, in_slope, out_slope, ..]| {
        let [time, value] = position.to_numbers().try_into().ok()?;
        Some(Keyframe { time, value, in_slope: in_slope.to_f32()?, out_slope: out_slope.to_f32()? })
    });
    let mut keyframes: Vec<_> = keyframes.collect();
    keyframes.sort_by(|a, b| a.time.total_cmp(&b.time));
    let is_within_limits = keyframes.len() <= embra_effect::limits::KEYS
        && keyframes.iter().all(|key| (0.0..=1.0).contains(&key.time));
    let curve = MinMaxCurve::from_keyframes(keyframes);
    if is_within_limits {
        return curve;
    }
    let times = (0..=SEGMENT_COUNT).map(|index| f32::from(index) / f32::from(SEGMENT_COUNT));
    MinMaxCurve::from_points(&Vec::from_iter(times.map(|time| [time, curve.evaluate(time)])))
}

/// A value that each particle draws from a range.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub(super) min: f32,
    pub(super) max: f32,
}

impl Range {
    /// Reads the properties `{name}_min` and `{name}_max`. As in Godot, setting one bound past the other moves both.
    pub(super) fn read(object: &Object, name: &str, default: f32) -> Self {
        let min = object.get_f32(&format!("{name}_min"), default);
        let max = object.get_f32(&format!("{name}_max"), default.max(min));
        Self { min: min.min(max), max }
    }

    pub(super) fn to_value(self) -> MinMaxCurve {
        MinMaxCurve::from_range(self.min, self.max)
    }

    pub(super) fn multiply_by(self, curve: Option<MinMaxCurve>) -> MinMaxCurve {
        match curve {
            Some(curve) => MinMaxCurve::between(curve.clone() * self.min, curve * self.max),
            None => self.to_value(),
        }
    }
}
