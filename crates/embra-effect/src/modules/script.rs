use super::Module;
use crate::particle::ModuleStage;
use crate::{Named, Particle, settings};

settings! {
    /// A module written as expressions. Each stage is a table of assignments. All values of a table
    /// are evaluated before any is assigned.
    pub struct Script as "script" {
        /// The path of a module file that supplies the stages and inputs, relative to the effect
        /// file.
        file: String = "";
        /// Named values that the stages can read. With `file`, these override the module file's
        /// inputs.
        inputs: Named = Named::default();
        /// Assigned at the spawn, in emitter space: `position`, `velocity`, `lifetime`, `size`,
        /// `rotation`, `size_3d`, `rotation_3d`, `color`, the emitter's `attributes`, and `kill`,
        /// which removes the particle if above 0.
        spawn: Named = Named::default();
        /// Added in each step, in the emitter's `space`: `acceleration`, `drag`, and `drift`, a
        /// velocity that the particle does not keep.
        forces: Named = Named::default();
        /// Assigned after each step, in the emitter's `space`: the same names as in `spawn`.
        update: Named = Named::default();
        /// Assigned for drawing one frame: `position`, `color`, and the sizes and rotations.
        draw: Named = Named::default();
    }
}

impl Script {
    fn run(&self, p: &mut Particle, table: &Named, stage: ModuleStage) {
        if !table.0.is_empty() {
            p.with_inputs(&self.inputs, |p| p.assign(table, stage));
        }
    }
}

impl Module for Script {
    fn spawn(&self, p: &mut Particle) {
        self.run(p, &self.spawn, ModuleStage::Spawn);
    }

    fn forces(&self, p: &mut Particle) {
        self.run(p, &self.forces, ModuleStage::Forces);
    }

    fn update(&self, p: &mut Particle) {
        self.run(p, &self.update, ModuleStage::Update);
    }

    fn draw(&self, p: &mut Particle) {
        self.run(p, &self.draw, ModuleStage::Draw);
    }
}
