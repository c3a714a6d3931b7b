//! Procedural meshes. To add one, add a file here and a line to the list below.

mod finish;
mod polyhedron;
mod surface;

use dyn_clone::DynClone;
use embra_asset::{AssetPath, Model};
pub use surface::{Resolution, Surface, SurfaceVertex};

use crate::files::Files;
use crate::settings::{Entry, Setting, Settings, members};
use crate::values::{Profile, Ramp};
use crate::{Diagnostic, settings};

members! {
    MeshGenerator, "procedural mesh", ProceduralMesh:
    cylinder::Cylinder,
    cone::Cone,
    ring::Ring,
    dome::Dome,
    arc::Arc,
    crescent::Crescent,
    spiral::Spiral,
    tube::Tube,
    rock::Rock,
    shard::Shard,
}

/// A type of procedural mesh.
pub trait MeshGenerator: Settings + DynClone {
    /// Returns the surface with the resolution and the twist of `common`, before its other keys apply.
    fn build_surface(&self, common: &MeshCommon) -> Result<Surface, Diagnostic>;
}

settings! {
    /// A mesh that is generated from its keys, in meters at a particle `size` of 1. Its texture's U runs around or
    /// along it, and V from its top or inner edge. These keys apply to every type.
    pub struct MeshCommon as "procedural mesh" {
        /// The number of segments along U. Defaults to enough for a smooth outline.
        segments_u: Option<i64> = None, from 1.0, to 512.0;
        /// The number of segments along V.
        segments_v: Option<i64> = None, from 1.0, to 64.0;
        /// The rotation from one end to the other: about the center line of an arc, crescent, spiral or tube, and otherwise about Y.
        twist: f32 = 0.0, unit "degrees", from -36_000.0, to 36_000.0;
        /// The largest displacement by noise along each axis.
        noise: f32 = 0.0, unit "m", from 0.0, to 1e6;
        /// The size of the noise's features.
        noise_size: f32 = 0.3, unit "m", from 0.001;
        /// Selects the noise, and the shape of a rock or a shard.
        seed: i64 = 0, from 0.0, to 1e6;
        /// Whether each triangle is shaded flat. A rock or a shard always is.
        flat: bool = false;
        /// The vertex color along U.
        color_u: Ramp = Ramp::default();
        /// The vertex color along V, which multiplies the other.
        color_v: Ramp = Ramp::default();
        /// Multiplies the vertex alpha along U.
        alpha_u: Profile = Profile::default(), from 0.0, to 1.0;
        /// Multiplies the vertex alpha along V.
        alpha_v: Profile = Profile::default(), from 0.0, to 1.0;
    }
}

impl MeshCommon {
    /// Returns the resolution that the keys set, with `default` for those that are not set.
    pub fn resolve_resolution(&self, default: Resolution) -> Resolution {
        Resolution {
            u: self.segments_u.map_or(default.u, |count| count as u32),
            v: self.segments_v.map_or(default.v, |count| count as u32),
        }
    }
}

/// A type of procedural mesh, with the keys that all types share.
pub type ProceduralMesh = Entry<dyn MeshGenerator, MeshCommon>;

impl ProceduralMesh {
    /// Generates the model.
    pub fn build_model(&self) -> Result<Model, Diagnostic> {
        let model = finish::finish_surface(self.member.build_surface(&self.common)?, &self.common);
        if model.triangles.is_empty() {
            return Err(
                Diagnostic::new("the mesh has no area").help("give it a larger size or angle")
            );
        }
        Ok(model)
    }
}

/// Generates the model of `mesh`, which the emitters of one effect share if their keys are equal.
pub(crate) fn build_shared_model(
    mesh: &ProceduralMesh,
    files: Files,
) -> Result<std::sync::Arc<Model>, Diagnostic> {
    let keys = mesh.write().map(|data| data.to_string()).unwrap_or_default();
    files.load.cache.get_or_build(&AssetPath::ROOT, &keys, || mesh.build_model().map(Into::into))
}
