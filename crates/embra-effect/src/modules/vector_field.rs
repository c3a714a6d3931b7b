use embra_kernel::Vec3;

use super::{FieldMode, Module};
use crate::files::load_vector_field;
use crate::{Affine3, Particle, Space, Value, VectorValue, settings};

settings! {
    /// Moves particles by a 3D grid of vectors, such as the output of a fluid simulation.
    pub struct VectorField as "vector_field" {
        /// The path of an `.fga` file, relative to the effect file. The file's axes are not
        /// converted.
        file: String = "";
        /// The extent of the box that the field fills. The file's bounds are ignored.
        size: VectorValue = [2.0; 3], unit "m", from 0.0;
        /// The position of the box's center.
        offset: VectorValue = [0.0; 3], unit "m";
        /// The box's rotation about Z, then X, then Y.
        orientation: VectorValue = [0.0; 3], unit "degrees";
        /// Whether the box is in emitter space or world space.
        space: Space = Space::Local;
        /// Multiplies the vectors, to give m/s or m/s² depending on `acts_as`.
        strength: Value = 1.0;
        /// Whether the field is a velocity or an acceleration.
        acts_as: FieldMode = FieldMode::Velocity;
        /// Whether the field repeats. If false, the field is zero outside the box.
        tiled: bool = false;
    }
}

impl Module for VectorField {
    fn forces(&self, p: &mut Particle) {
        let Some(grid) = p.asset(&self.file, |files| load_vector_field(files, &self.file)) else {
            return;
        };
        let transform =
            Affine3::from_offset_and_euler(p.vector(&self.offset), p.vector(&self.orientation));
        let local_position = transform.rigid_inverse().point(p.position_in(self.space));
        let coordinates = local_position
            .zip(p.vector(&self.size), |component, extent| component / extent.max(1e-9));
        let Vec3 { x, y, z } = coordinates.map(|component| component.abs());
        let strength = p.number(&self.strength);
        let (coordinates, strength) = match self.tiled {
            true => {
                (coordinates.map(|component| component + 0.5 - (component + 0.5).floor()), strength)
            }
            false => (
                coordinates.map(|component| component + 0.5),
                x.max(y).max(z).le(0.5).select(strength, 0.0),
            ),
        };
        let cell = grid.find_cell(coordinates);
        let vector =
            transform.vector(Vec3::from([0, 1, 2].map(|axis| cell.sample(axis))) * strength);
        self.acts_as.apply(p, p.vector_from(self.space, vector));
    }
}
