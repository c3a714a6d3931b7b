use embra_kernel::{Float, Vec3};

use super::{BoundsPadding, Draw, Facing, Geometry};
use crate::files::Files;
use crate::meshes::{ProceduralMesh, build_shared_model};
use crate::shapes::ShapeEntry;
use crate::{Diagnostic, Particle, Value, limits, settings};

settings! {
    /// A model, scaled by the particle's `size`.
    pub struct Mesh as "mesh" {
        /// The path of a glTF, FBX or OBJ file, relative to the effect file, or `builtin:` and one
        /// of `quad`, `cube`, `sphere`, `dome`, `cylinder`, `cone`, `ring`, `disc` and `crystal`.
        file: String = "builtin:sphere";
        /// A procedural mesh, which is drawn instead of `file`.
        procedural: Option<ProceduralMesh> = None;
        /// A list of meshes, which replaces `file` and `procedural`. Each particle keeps one for its life.
        meshes: Vec<MeshChoice> = Vec::new(), to limits::MESHES as f32;
        /// How the mesh is oriented.
        facing: Facing = Facing::Free;
        /// With `facing = "velocity"`, the mesh is lengthened along Y by the distance that it
        /// travels in this time.
        stretch: Value = 0.0, unit "s", from 0.0;
        /// The point in the mesh's X and Y that is placed at the particle.
        pivot: [f32; 2] = [0.0; 2], from -100.0, to 100.0;
        /// Whether back faces are drawn.
        two_sided: bool = true;
    }
}

settings! {
    /// One item of a mesh renderer's `meshes`.
    pub struct MeshChoice as "mesh choice" {
        /// The path of a model file, or a built-in mesh, as for the renderer's `file`.
        file: String = "builtin:sphere";
        /// A procedural mesh, which is drawn instead of `file`.
        procedural: Option<ProceduralMesh> = None;
        /// The mesh's share of the particles, relative to the sum of all weights.
        weight: f32 = 1.0, from 0.0, to 1e6;
    }
}

impl Mesh {
    /// Iterates over the `meshes` whose weight is above 0, with their indices.
    fn iter_choices(&self) -> impl Iterator<Item = (usize, &MeshChoice)> {
        self.meshes.iter().enumerate().filter(|(_, choice)| choice.weight > 0.0)
    }

    fn load_geometry(
        &self,
        file: &str,
        procedural: Option<&ProceduralMesh>,
        files: Files,
    ) -> Result<Geometry, Diagnostic> {
        let model = match procedural {
            Some(procedural) => build_shared_model(procedural, files)
                .map_err(|cause| cause.with_parent_key("procedural")),
            None => files.read_model(file).map_err(|cause| cause.with_parent_key("file")),
        }?;
        // The traced axes already follow the velocity, and do not depend on the camera.
        let facing = if self.facing == Facing::Velocity { Facing::Free } else { self.facing };
        Ok(Geometry::Meshes { model, facing, pivot: self.pivot, two_sided: self.two_sided })
    }

    fn load_choice(&self, index: usize, files: Files) -> Result<Geometry, Diagnostic> {
        let MeshChoice { file, procedural, .. } = &self.meshes[index];
        self.load_geometry(file, procedural.as_ref(), files)
            .map_err(|cause| cause.with_parent_key(index).with_parent_key("meshes"))
    }
}

impl Draw for Mesh {
    fn build_geometry(&self, _: &ShapeEntry, files: Files) -> Result<Geometry, Diagnostic> {
        match self.iter_choices().next() {
            Some((index, _)) => self.load_choice(index, files),
            None if self.meshes.is_empty() => {
                self.load_geometry(&self.file, self.procedural.as_ref(), files)
            }
            None => Err(Diagnostic::new("every mesh has a `weight` of 0")
                .help("increase the weight of one mesh")
                .with_parent_key("meshes")),
        }
    }

    fn build_alternatives(&self, files: Files) -> Result<Vec<Geometry>, Diagnostic> {
        self.iter_choices().skip(1).map(|(index, _)| self.load_choice(index, files)).collect()
    }

    fn trace_geometry_index<'t>(&self, p: &Particle<'t>) -> Option<Float<'t>> {
        let weights: Vec<_> = self.iter_choices().map(|(_, choice)| choice.weight).collect();
        let total_weight: f32 = weights.iter().sum();
        let random = p.random("mesh", 0.0, 1.0);
        let mut end_fraction = 0.0;
        let is_past_mesh = weights.split_last()?.1.iter().map(|weight| {
            end_fraction += weight / total_weight;
            random.lt(end_fraction).select(0.0, 1.0)
        });
        is_past_mesh.reduce(|count, increment| count + increment)
    }

    fn trace_axes<'t>(&self, p: &Particle<'t>) -> Option<[Vec3<'t>; 3]> {
        Some(p.get_draw_axes(self.facing, p.number(&self.stretch)))
    }

    fn get_bounds_padding<'t>(&self, p: &Particle<'t>) -> BoundsPadding<'t> {
        BoundsPadding { stretch_seconds: p.number(&self.stretch), ..BoundsPadding::zero(p) }
    }
}
