//! Compiles the draw programs and the materials of a renderer.

use std::sync::Arc;

use super::material_values::MaterialBindings;
use super::stack::ModuleStack;
use crate::layout::Stream;
use crate::{CompiledRenderer, Material, Particle};

impl<'t> ModuleStack<'t> {
    /// Compiles the stack's current renderer. `drawn` is the particle at the end of the step, and
    /// `interpolated` the particle within the step.
    pub(super) fn compile_renderer(
        &self,
        drawn: &Particle<'t>,
        interpolated: &Particle<'t>,
        ribbon_state_column: Option<usize>,
    ) -> CompiledRenderer {
        let t = self.tracer();
        let mut bindings = MaterialBindings::default();
        let records = self.trace_draw_records(drawn, &mut bindings);
        let mut material = Material {
            has_forms: records.streams.contains(&Stream::Form),
            has_extras: records.streams.contains(&Stream::Extra),
            ..self.draft.material.clone()
        };
        if let Err(diagnostic) = bindings.apply(&mut material) {
            self.with_material_keys(drawn, "").report_at_field(&(), diagnostic);
        }
        let alternatives = &self.drafts[self.renderer_index].alternatives;
        let geometries = [&material.geometry].into_iter().chain(alternatives).cloned();
        CompiledRenderer {
            draw: t.compile(&[], &records.words).into(),
            draw_interpolated: t
                .compile(&[], &self.trace_draw_records(interpolated, &mut bindings).words)
                .into(),
            streams: records.streams,
            ribbon_state_column,
            materials: geometries
                .map(|geometry| Arc::new(Material { geometry, ..material.clone() }))
                .collect(),
        }
    }
}
