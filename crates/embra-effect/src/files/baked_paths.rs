//! Baked particle paths: the file format, and the lookup tables that programs sample.

use embra_kernel::{Float, Input, Table, Tracer, Uint, Vec3};

use crate::{Diagnostic, limits};

const SIGNATURE: &[u8; 8] = b"EmbraPth";
const VERSION: u32 = 2;

/// The recorded paths of an emitter's particles, in effect space.
///
/// The file has the signature `EmbraPth`; the version, the number of paths and the number of points
/// in each, as `u32`; the fingerprint, as `u64`; and for each path its lifetime and its points, as
/// `f32`. All are little-endian. Version 1 has no fingerprint.
#[derive(Clone, Debug, PartialEq)]
pub struct BakedPaths {
    /// The duration of each path, in seconds.
    pub lifetimes: Vec<f32>,
    /// The points of all paths. Each path has the same count, evenly spaced in time from spawn to
    /// death.
    pub points: Vec<[f32; 3]>,
    /// The [fingerprint](crate::assets::Assets::fingerprint_motion) of the recorded emitter. If
    /// `None`, the file has version 1.
    pub fingerprint: Option<u64>,
}

impl BakedPaths {
    /// Rejects a `path_count` of 0, a `point_count` for each path below 2, and a total above the
    /// limit.
    pub fn check_size(path_count: usize, point_count: usize) -> Result<(), Diagnostic> {
        let max = limits::GRID_POINTS;
        if path_count > 0 && point_count > 1 && path_count.saturating_mul(point_count) <= max {
            return Ok(());
        }
        let help = format!("use at least 1 path of 2 points, and at most {max} points in all");
        Err(Diagnostic::new(format!("there cannot be {path_count} paths of {point_count} points"))
            .help(help))
    }

    /// Serializes the paths to the file format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let version = if self.fingerprint.is_some() { VERSION } else { 1 };
        let mut header =
            vec![version, self.lifetimes.len() as u32, self.get_points_per_path() as u32];
        header.extend(self.fingerprint.iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]));
        let paths =
            self.lifetimes.iter().zip(self.points.chunks(self.get_points_per_path().max(1)));
        let numbers = paths
            .flat_map(|(lifetime, points)| [lifetime].into_iter().chain(points.as_flattened()));
        let words = header.into_iter().chain(numbers.map(|number| number.to_bits()));
        SIGNATURE.iter().copied().chain(words.flat_map(u32::to_le_bytes)).collect()
    }

    /// Parses and validates the file contents `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        let create_format_error =
            |cause: &str| Diagnostic::new(cause).help("record the paths again with `embra bake`");
        let words = bytes.strip_prefix(SIGNATURE).unwrap_or_default().as_chunks().0;
        let Some((header, words)) = words.split_first_chunk() else {
            return Err(create_format_error("this is not a file of baked paths"));
        };
        let [version, path_count, point_count] =
            header.map(|word| u32::from_le_bytes(word) as usize);
        if !(1..=VERSION as usize).contains(&version) {
            let message =
                format!("the file has version {version}, and this Embra reads 1 to {VERSION}");
            return Err(Diagnostic::new(message).help("open it with a newer Embra"));
        }
        Self::check_size(path_count, point_count)?;
        let (fingerprint, words) = match words {
            [low, high, rest @ ..] if version > 1 => {
                (Some(u64::from_le_bytes(bytemuck::cast([*low, *high]))), rest)
            }
            _ => (None, words),
        };
        let numbers: Vec<_> = words.iter().map(|&word| f32::from_le_bytes(word)).collect();
        let paths = numbers.chunks(1 + 3 * point_count);
        if numbers.len() != path_count * (1 + 3 * point_count)
            || !numbers.iter().all(|number| number.abs() <= limits::NUMBER)
            || paths.clone().any(|path| path[0] < 0.0)
        {
            return Err(create_format_error("the baked paths are truncated or damaged"));
        }
        Ok(Self {
            lifetimes: paths.clone().map(|path| path[0]).collect(),
            points: paths.flat_map(|path| path[1..].as_chunks().0).copied().collect(),
            fingerprint,
        })
    }

    fn get_points_per_path(&self) -> usize {
        self.points.len() / self.lifetimes.len().max(1)
    }

    pub(crate) fn build_tables(&self) -> PathTables {
        let point_count = self.get_points_per_path();
        let path_count = self.lifetimes.len();

        let (low, high) = self
            .points
            .iter()
            .fold((glam::Vec3::INFINITY, glam::Vec3::NEG_INFINITY), |(low, high), &point| {
                (low.min(point.into()), high.max(point.into()))
            });
        let quantum = ((high - low).max_element() / (QUANTIZATION_LEVELS - 1.0)).max(1e-12);
        let quantize = |index: usize| {
            ((glam::Vec3::from(self.points[index]) - low) / quantum)
                .round()
                .min(glam::Vec3::splat(QUANTIZATION_LEVELS - 1.0))
        };
        // Particles that are adjacent in memory have similar ages, so records are ordered by
        // segment, then by path.
        let starts = (0..point_count - 1)
            .flat_map(|segment| (0..path_count).map(move |path| path * point_count + segment));
        let segments: Vec<_> = starts
            .map(|start| (quantize(start) + quantize(start + 1) / QUANTIZATION_LEVELS).to_array())
            .collect();
        PathTables {
            lifetimes: Table::new(self.lifetimes.as_chunks::<1>().0),
            segments: Table::new(&segments),
            segment_count: point_count as f32 - 1.0,
            low: low.into(),
            quantum,
            high: high.into(),
            fingerprint: self.fingerprint,
            max_lifetime: self.lifetimes.iter().copied().fold(0.0, f32::max),
        }
    }
}

/// The number of quantization levels along the longest axis of the bounding box of all paths.
const QUANTIZATION_LEVELS: f32 = 4096.0;
/// Keeps a fraction of 1 from indexing past the end.
const ALMOST_ONE: f32 = 0.999_999;

/// The salt of the random value that selects a particle's path.
const PATH_SALT: u32 = 0xba4ed;

/// A point on a baked path.
pub(crate) struct PathSample<'t> {
    pub(crate) position: Vec3<'t>,
    /// The derivative of the position with respect to the normalized age.
    pub(crate) derivative: Vec3<'t>,
}

/// Baked paths as lookup tables.
#[derive(Clone)]
pub(crate) struct PathTables {
    lifetimes: Table,
    /// Each value packs a segment's quantized start as the integer part and its end as the
    /// fraction, so that a particle needs one fetch.
    segments: Table,
    segment_count: f32,
    low: [f32; 3],
    high: [f32; 3],
    quantum: f32,
    pub(crate) fingerprint: Option<u64>,
    pub(crate) max_lifetime: f32,
}

impl PathTables {
    /// The index of the path of the particle with `seed`.
    fn select_path<'t>(&self, seed: Uint<'t>) -> Float<'t> {
        let count = self.lifetimes.record_count() as f32;
        (seed.random(PATH_SALT, 0.0, 1.0) * (count * ALMOST_ONE)).floor()
    }

    pub(crate) fn sample_lifetime<'t>(&self, seed: Uint<'t>) -> Float<'t> {
        self.select_path(seed).look_up(&self.lifetimes, 0)
    }

    /// Traces a value whose bounds contain every point, for bounds analysis.
    pub(crate) fn trace_any_point<'t>(&self, t: &'t Tracer) -> Vec3<'t> {
        let fraction = t.float(Input::Uniform(0)).clamp(0.0, 1.0);
        t.vector(self.low).lerp(t.vector(self.high), fraction)
    }

    /// Samples the path of the particle with `seed` at the normalized age `life`.
    pub(crate) fn sample<'t>(&self, seed: Uint<'t>, life: Float<'t>) -> PathSample<'t> {
        let t = life.tracer();
        let progress = life * (self.segment_count * ALMOST_ONE);
        let segment = progress.floor();
        let record = segment * self.lifetimes.record_count() as f32 + self.select_path(seed);
        let packed = Vec3::from([0, 1, 2].map(|axis| record.look_up(&self.segments, axis)));
        let from = packed.map(Float::floor);
        let weight = progress - segment;
        let to = packed - from;
        let low = t.vector(self.low);
        let position = from * ((1.0 - weight) * self.quantum)
            + (to * (weight * (self.quantum * QUANTIZATION_LEVELS)) + low);
        PathSample {
            position,
            derivative: (to * QUANTIZATION_LEVELS - from) * (self.quantum * self.segment_count),
        }
    }
}
