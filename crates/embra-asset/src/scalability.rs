//! Culling, level of detail, quality and budget settings.

use serde::{Deserialize, Serialize};

use crate::error::Diagnostic;
use crate::{keyed_struct, limits, string_enum};

keyed_struct! {
    /// The culling, level of detail and budget settings of an effect.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct Scalability as "scalability" {
        /// The behavior of an instance while it is culled.
        cull: Cull = Cull::Auto;
        /// An instance further than this from every camera is culled.
        cull_distance: Option<f32> = None, unit "m", from 0.0;
        /// The bounding radius at a scale of 1. The default is a conservative computed bound, which
        /// position-dependent forces can make too large for culling.
        radius: Option<f32> = None, unit "m", from 0.0;
        /// The levels of detail after level 0, nearest first. If the list is empty, the game's default
        /// levels apply.
        levels as "lod": Vec<Lod> = Vec::new(), to limits::LODS as f32;
        /// The default priority of an instance when a budget is full.
        priority: Priority = Priority::Normal;
        /// The maximum number of simultaneous instances.
        max_instances: Option<i64> = None, from 0.0;
    }
}

keyed_struct! {
    /// A level of detail.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct Lod as "lod" {
        /// The distance to the nearest camera at which this level starts.
        distance: f32 = 30.0_f32, unit "m", from 0.0;
        /// Multiplies spawn rates and counts. A burst keeps at least one particle unless this is 0.
        rate: f32 = 0.5_f32, from 0.0, to 1.0;
        /// The number of frames between simulation updates.
        update_every: i64 = 1, from 1.0, to 16.0;
    }
}

keyed_struct! {
    /// An emitter's spawn rate multiplier at each quality level. 0 disables the emitter.
    #[derive(PartialEq, Serialize, Deserialize)]
    pub struct QualityRates as "quality" {
        /// At low quality.
        low: f32 = 1.0_f32, from 0.0, to 16.0;
        /// At medium quality.
        medium: f32 = 1.0_f32, from 0.0, to 16.0;
        /// At high quality, which is the default.
        high: f32 = 1.0_f32, from 0.0, to 16.0;
        /// At ultra quality.
        ultra: f32 = 1.0_f32, from 0.0, to 16.0;
    }
}

impl QualityRates {
    /// Returns the multiplier at `quality`.
    pub fn at(&self, quality: Quality) -> f32 {
        match quality {
            Quality::Low => self.low,
            Quality::Medium => self.medium,
            Quality::High => self.high,
            Quality::Ultra => self.ultra,
        }
    }
}

/// A spawn rate multiplier for each level of detail, from level 0. The last also applies to all later
/// levels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LodRates(pub Vec<f32>);

impl LodRates {
    /// Returns the multiplier at `level`.
    #[inline]
    pub fn at(&self, level: usize) -> f32 {
        self.0.get(level).or(self.0.last()).copied().unwrap_or(1.0)
    }
}

impl<const N: usize> From<[f32; N]> for LodRates {
    fn from(rates: [f32; N]) -> Self {
        Self(rates.into())
    }
}

string_enum! {
    /// The quality level of the hardware.
    #[derive(Serialize, Deserialize)]
    pub enum Quality {
        /// For low-end hardware.
        Low as "low",
        /// For phones.
        Medium as "medium",
        /// The level at which effects are authored.
        High as "high",
        /// For high-end hardware.
        Ultra as "ultra",
    }
}

string_enum! {
    /// The behavior of an instance while it is culled, and so not drawn. Except with `kill`, an
    /// instance that will end keeps simulating, so that it ends on time.
    #[derive(Serialize, Deserialize)]
    pub enum Cull {
        /// `catch_up` if that gives an identical image, and otherwise `simulate`.
        Auto as "auto",
        /// A looping instance sleeps, and simulates the skipped time when it becomes visible.
        CatchUp as "catch_up",
        /// A looping instance sleeps, and resumes from the same state.
        Pause as "pause",
        /// The instance keeps simulating.
        Simulate as "simulate",
        /// The instance ends.
        Kill as "kill",
    }
}

string_enum! {
    /// The priority of an instance when a budget is full. At equal priority, the nearer instance is
    /// kept.
    #[derive(Serialize, Deserialize)]
    pub enum Priority {
        /// Decoration.
        Low as "low",
        /// The default.
        Normal as "normal",
        /// For effects that the player should notice.
        High as "high",
        /// For effects that the player must see. The instance is never dropped, reduced by distance or
        /// killed by culling.
        Critical as "critical",
    }
}

impl Scalability {
    /// Checks that the `lod` levels are in order of increasing distance.
    pub fn check_order(&self) -> Result<(), Diagnostic> {
        match self.levels.windows(2).position(|pair| pair[1].distance <= pair[0].distance) {
            Some(index) => {
                let diagnostic =
                    Diagnostic::new("`distance` must be greater than the previous level's")
                        .help("list the levels nearest first");
                Err(diagnostic
                    .with_parent_key("distance")
                    .with_parent_key(index + 1)
                    .with_parent_key("lod")
                    .with_parent_key("scalability"))
            }
            None => Ok(()),
        }
    }
}
