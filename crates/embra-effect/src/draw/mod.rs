//! Renderers. To add one, add a file here and a line to the list below.

mod light;
mod material;
mod renderers;

use dyn_clone::DynClone;
use embra_kernel::{Float, Vec3};

pub use embra_asset::material::{
    Across, Blend, Facing, Geometry, Material, RAMP_POINTS, ShaderSource, Sort, Strip,
    StripProfile, Textures, Wrap,
};
pub use light::Light;
pub use material::{
    AlphaSource, Channel, Flipbook, GraphOutput, MaterialFile, MaterialGraph, MaterialKeys,
    OverlayBlend, Shader, SixWay, TextureMap, TextureWrap, nodes,
};
pub(crate) use material::{
    BASE_VARIABLE, GRAPH_VARIABLES, MaterialDraft, MaterialOwner, compile_material,
};
pub use mesh::MeshChoice;
pub use renderers::Renderers;

use crate::files::Files;
use crate::settings::{Entry, Settings, members};
use crate::shapes::ShapeEntry;
pub use crate::values::{Profile, Ramp};
use crate::{Affine3, Diagnostic, Particle, Space};

members! {
    Draw, "draw", RendererEntry, needs_type: false:
    sprite::Sprite,
    mesh::Mesh,
    ribbon::Ribbon,
    beam::Beam,
    decal::Decal,
    nothing::Nothing,
}

/// A renderer: a way to draw an emitter's particles.
pub trait Draw: Settings + DynClone {
    /// The geometry that is built for each particle. `shape` is the emitter's shape.
    fn build_geometry(&self, shape: &ShapeEntry, files: Files) -> Result<Geometry, Diagnostic>;

    /// The geometries that a particle can select instead of the first. Only meshes can have any.
    fn build_alternatives(&self, _files: Files) -> Result<Vec<Geometry>, Diagnostic> {
        Ok(Vec::new())
    }

    /// Traces the index of the particle's geometry, where 1 is the first [alternative](Self::build_alternatives).
    /// Returns `None` if there are no alternatives.
    fn trace_geometry_index<'t>(&self, _p: &Particle<'t>) -> Option<Float<'t>> {
        None
    }

    /// Whether the geometry depends on [`trace_axes`](Self::trace_axes), rather than on size and
    /// rotation alone. A particle with a flipbook gets axes either way.
    fn needs_axes(&self, _p: &Particle) -> bool {
        true
    }

    /// Traces the particle's three axes, scaled by its size. The geometry determines their space.
    /// Returns `None` if the renderer has no geometry.
    fn trace_axes<'t>(&self, _p: &Particle<'t>) -> Option<[Vec3<'t>; 3]> {
        None
    }

    /// Traces the extra data of a ribbon or beam. Returns `None` for other renderers.
    fn trace_strip_data<'t>(&self, _p: &Particle<'t>) -> Option<StripData<'t>> {
        None
    }

    /// How far the geometry can extend beyond the particle's axes.
    fn get_bounds_padding<'t>(&self, p: &Particle<'t>) -> BoundsPadding<'t> {
        BoundsPadding::zero(p)
    }
}

/// The per-particle data from which a strip is built. The geometry determines the meaning.
pub struct StripData<'t> {
    /// A ribbon's up direction, or a beam's target.
    pub vector: Vec3<'t>,
    /// A ribbon point's age and remaining lifetime, or a beam's noise amplitude and phase.
    pub scalars: [Float<'t>; 2],
}

/// The margin that a renderer adds to the bounds of a particle.
pub struct BoundsPadding<'t> {
    /// A distance in meters.
    pub distance: Float<'t>,
    /// A time that is multiplied by the particle's speed.
    pub stretch_seconds: Float<'t>,
}

impl<'t> BoundsPadding<'t> {
    /// No padding.
    pub fn zero(p: &Particle<'t>) -> Self {
        let zero = p.tracer().constant(0.0);
        Self { distance: zero, stretch_seconds: zero }
    }
}

/// The axes of a camera-facing strip: only Y is nonzero, and its length is the strip's width.
fn trace_width_axes<'t>(p: &Particle<'t>) -> [Vec3<'t>; 3] {
    let up = p.tracer().vector([0.0, 1.0, 0.0]) * p.size;
    let zero = p.tracer().vector([0.0; 3]);
    [zero, up * p.size_scale_in(Space::World), zero]
}

/// A renderer with its material keys.
pub type RendererEntry = Entry<dyn Draw, MaterialKeys>;

/// A sprite renderer with the given material keys.
impl From<MaterialKeys> for RendererEntry {
    fn from(material_keys: MaterialKeys) -> Self {
        Self::new(Sprite::new(), material_keys)
    }
}

impl<'t> Particle<'t> {
    /// The particle's three axes after its scale and rotation, relative to its local basis.
    pub fn get_local_axes(&self) -> [Vec3<'t>; 3] {
        let degrees = Vec3 { z: self.rotation_3d.z + self.rotation, ..self.rotation_3d };
        let [x, y, z] = Affine3::from_offset_and_euler(self.position, degrees).axes;
        let size = self.size_3d * self.size;
        [x * size.x, y * size.y, z * size.z]
    }

    /// Transforms `vector` from the particle's local basis to world space, including the effect's
    /// scale.
    pub fn local_to_world(&self, vector: Vec3<'t>) -> Vec3<'t> {
        let basis = Affine3 { axes: self.basis, origin: self.position };
        self.get_space_transform(Space::World).to_space.vector(basis.vector(vector))
    }

    /// The particle's axes for `facing`. With `Facing::Velocity`, Y is extended by `stretch`
    /// seconds of velocity.
    pub fn get_draw_axes(&self, facing: Facing, stretch: Float<'t>) -> [Vec3<'t>; 3] {
        let local_axes = self.get_local_axes();
        let unit_scale = self.size_scale_in(Space::World);
        match facing {
            Facing::Free | Facing::Axis => local_axes.map(|axis| self.local_to_world(axis)),
            Facing::Velocity => {
                let [velocity, heading] = [self.apparent_velocity(), self.get_latest_heading()]
                    .map(|vector| self.get_space_transform(Space::World).to_space.vector(vector));
                let heading = Vec3 { y: heading.y + 1e-9, ..heading }.normalize_or_zero();
                let [x, y, z] = Affine3::facing(heading).axes;
                let basis = Affine3 { axes: [x, z, y * -1.0], origin: heading };
                let [x, y, z] = local_axes.map(|axis| basis.vector(axis * unit_scale));
                [x, y + velocity * stretch, z]
            }
            _ => local_axes.map(|axis| axis * unit_scale),
        }
    }
}
