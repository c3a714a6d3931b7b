//! A polyline or spline through 3D points.

use embra_kernel::{Float, Spline, Vec3};
use serde_json::json;

use super::curve::read_key_list;
use super::{Curve, CurveKey};
use crate::settings::{
    Data, FieldType, Key, Schema, Setting, check_number, create_type_error, number_schema,
    number_to_toml, read_list, read_number,
};
use crate::{Diagnostic, limits};

/// The control points of a path, in order. The path is closed if the last point equals the first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(pub Vec<[f32; 3]>);

impl<const N: usize> From<[[f32; 3]; N]> for Path {
    fn from(points: [[f32; 3]; N]) -> Self {
        Self(points.into())
    }
}

impl Path {
    /// Returns a function from a fraction of the path's length to a position. `smooth` rounds the
    /// corners.
    pub fn create_sampler<'t>(&self, smooth: bool) -> impl Fn(Float<'t>) -> Vec3<'t> + use<'t> {
        let splines = self.build_splines(smooth);
        move |fraction| splines.each_ref().map(|spline| fraction.sample(spline)).into()
    }

    /// Returns the position on the rounded path at each of `fractions` of its length.
    pub fn sample_positions(&self, fractions: impl Iterator<Item = f32>) -> Vec<glam::Vec3> {
        let tracer = embra_kernel::Tracer::new();
        let sample = self.create_sampler(true);
        let get_position = |fraction| {
            let Vec3 { x, y, z } = sample(tracer.constant(fraction));
            [x, y, z].map(|component| component.as_constant().unwrap_or_default()).into()
        };
        fractions.map(get_position).collect()
    }

    fn build_splines(&self, smooth: bool) -> [Spline; 3] {
        let mut points: Vec<_> = self.0.iter().copied().map(glam::Vec3::from).collect();
        points.dedup();
        let segments: Vec<_> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let length =
            segments.iter().map(|segment| segment.length()).sum::<f32>().max(f32::MIN_POSITIVE);
        let is_closed = segments.len() > 1 && points.first() == points.last();
        // The tangent at a point bisects the two adjacent segments.
        let get_tangent = |index: usize| {
            let before = segments[..index].last().or(segments.last().filter(|_| is_closed));
            let after = segments.get(index).or(segments.first().filter(|_| is_closed));
            let directions =
                before.into_iter().chain(after).map(|segment| segment.normalize_or_zero());
            directions.sum::<glam::Vec3>().normalize_or_zero() * length
        };
        std::array::from_fn(|axis| {
            let mut distance = 0.0;
            let keys = points.iter().enumerate().map(|(index, point)| {
                let time = distance / length;
                let slopes = smooth.then(|| [get_tangent(index)[axis]; 2]);
                distance += segments.get(index).map_or(0.0, |segment| segment.length());
                CurveKey { time, value: point[axis], slopes }
            });
            Curve { keys: keys.collect(), smooth: false }.spline()
        })
    }
}

const SYNTAX_HELP: &str = "write `[[0, 0, 0], [1, 2, 0], …]`";

impl Setting for Path {
    fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
        self.0 = read_list(read_key_list(data, SYNTAX_HELP)?, |point| {
            let coordinates = point
                .as_array()
                .map(|coordinates| read_list(coordinates, read_number))
                .transpose()?;
            let coordinates = coordinates.and_then(|coordinates| coordinates.try_into().ok());
            coordinates.ok_or_else(|| create_type_error("a point of [x, y, z]", point, SYNTAX_HELP))
        })?;
        Ok(())
    }

    fn write(&self) -> Option<Data> {
        let points = self.0.iter().map(|point| Data::Array(point.map(number_to_toml).into()));
        Some(Data::Array(points.collect()))
    }

    fn check(&self, key: &Key) -> Result<(), Diagnostic> {
        if !(2..=limits::KEYS).contains(&self.0.len()) {
            let max = limits::KEYS;
            let count = self.0.len();
            let message = format!("a path has 2 to {max} points, and this path has {count}");
            return Err(Diagnostic::new(message).help(SYNTAX_HELP));
        }
        self.0.iter().enumerate().try_for_each(|(index, point)| {
            let checked = point.iter().try_for_each(|&coordinate| check_number(coordinate, key));
            checked.map_err(|diagnostic| diagnostic.with_parent_key(index))
        })
    }

    fn schema(&self, key: &Key) -> Schema {
        let point =
            json!({ "type": "array", "items": number_schema(key), "minItems": 3, "maxItems": 3 });
        json!({ "type": "array", "items": point, "minItems": 2, "maxItems": limits::KEYS })
    }

    fn field_type(&self) -> FieldType {
        FieldType::List(FieldType::NumberArray(3).into(), vec![0; 3].into())
    }

    fn format_type_name(&self) -> String {
        "list of points".into()
    }
}
