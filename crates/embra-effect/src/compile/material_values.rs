//! Traces the values that a material's shader reads, and binds each to a uniform or to a field of the records.

use embra_asset::material::{MAX_UNIFORM_VECTORS, RECORD_SCALAR_COUNT, ValueSource};
use embra_kernel::{Float, Traced};

use super::stack::ModuleStack;
use crate::draw::Geometry;
use crate::layout::ELAPSED_PERIOD;
use crate::settings::Settings;
use crate::{Diagnostic, Material, Particle, Rgba, Value};

/// The name that seeds `surface.random`. Changing the string would change the random values.
const RANDOM_SALT_NAME: &str = "place";
/// The index of the dissolved fraction among the scalars of a record. Four `f32`s precede it, and the three
/// `f16`s of the edge color follow it.
const DISSOLVE_INDEX: usize = 4;
/// The largest finite `f16`.
const MAX_HALF: f32 = 65_504.0;

/// Where one scalar is.
#[derive(Clone, Copy)]
enum Binding {
    Constant(f32),
    /// An index below [`RECORD_SCALAR_COUNT`].
    Record(usize),
}

/// Where a material's shader finds the results of expressions.
#[derive(Clone, Default)]
pub(super) struct MaterialBindings {
    /// The graph's particle values, and then the components of the custom shader's parameters.
    scalars: Vec<Binding>,
    /// The name and the component count of each parameter of the custom shader.
    shader_params: Vec<(String, usize)>,
}

/// The contents of an `Extra` record.
pub(super) struct ExtraRecord<'t> {
    /// `custom`, `time` and `dissolve`.
    pub(super) scalars: [Float<'t>; 6],
    pub(super) edge_and_random: Rgba<'t>,
}

/// One component of an expression's value.
struct TracedScalar<'t> {
    value: Float<'t>,
    /// Whether the precision of an `f16` is enough.
    is_color: bool,
}

impl TracedScalar<'_> {
    fn has_same_value(&self, other: &Self) -> bool {
        Traced::from(self.value) == Traced::from(other.value)
    }
}

impl MaterialBindings {
    /// Completes the graph and the custom shader of `material`.
    pub(super) fn apply(&self, material: &mut Material) -> Result<(), Diagnostic> {
        let graph = &mut material.graph;
        let mut constants = Vec::new();
        let convert = |binding: &Binding| match *binding {
            Binding::Record(index) => ValueSource::Record(index as u8),
            Binding::Constant(value) => {
                constants.push(value);
                ValueSource::Uniform((4 * graph.values.len() + constants.len() - 1) as u16)
            }
        };
        let mut sources: Vec<_> = self.scalars.iter().map(convert).collect();
        for (name, component_count) in self.shader_params.iter().rev() {
            let components = sources.split_off(sources.len() - component_count);
            material
                .shader
                .iter_mut()
                .for_each(|shader| shader.params.insert(0, (name.clone(), components.clone())));
        }
        graph.particle_values = sources;
        constants.resize(constants.len().next_multiple_of(4), 0.0);
        graph.values.extend_from_slice(constants.as_chunks().0);
        if graph.values.len() > MAX_UNIFORM_VECTORS {
            let message = format!(
                "the material has {} uniform vectors, and the limit is {MAX_UNIFORM_VECTORS}",
                graph.values.len()
            );
            return Err(Diagnostic::new(message)
                .help("use fewer gradients, which take 64, or curves, which take 16"));
        }
        Ok(())
    }
}

impl<'t> ModuleStack<'t> {
    /// Returns `p` with the scope of `settings`, the table at `path`, for the material key `key`.
    pub(super) fn with_material_scope(
        &self,
        p: &Particle<'t>,
        settings: &'t dyn Settings,
        path: &[&str],
        key: &str,
    ) -> Particle<'t> {
        let linked = &self.draft.linked;
        let mut scoped = self.with_scope(p, settings, path);
        if let Some(graph) =
            linked.keys.material.as_ref().filter(|_| linked.has_params_in_scope(&key.into()))
        {
            scoped.set_inputs(
                self.with_scope(p, graph, &["draw", "material"]).evaluate_table(&graph.params),
            );
        }
        scoped
    }

    /// Returns `p` with the scope in which to evaluate the material key `key`.
    pub(super) fn with_material_keys(&self, p: &Particle<'t>, key: &str) -> Particle<'t> {
        self.with_material_scope(p, &self.draft.linked.keys, &["draw"], key)
    }

    /// Traces the components of the material's expressions, and lists the custom shader's parameters in `bindings`.
    fn trace_material_scalars(
        &self,
        p: &Particle<'t>,
        bindings: &mut MaterialBindings,
    ) -> Vec<TracedScalar<'t>> {
        let keys = &self.draft.linked.keys;
        // Evaluating the parameters also reports the errors in those that nothing reads.
        let with_params = self.with_material_keys(p, "material");
        let without_params = self.with_scope(p, keys, &["draw"]);
        let mut values = Vec::new();
        for expression in &self.draft.expressions {
            let has_params =
                self.draft.linked.has_params_in_scope(&expression.site.get_first_key().into());
            let scoped = if has_params { &with_params } else { &without_params };
            values.push(scoped.evaluate_in_scope(
                &expression.source,
                &expression.site,
                expression.component_count,
            ));
        }
        if let Some(shader) = &keys.shader {
            let scoped = self.with_material_scope(p, shader, &["draw", "shader"], "shader");
            for (name, value) in scoped.evaluate_table(&shader.params) {
                bindings.shader_params.push((name, value.0.len()));
                values.push(value);
            }
        }
        let scalars = values.iter().flat_map(|value| {
            value
                .0
                .iter()
                .map(|&component| TracedScalar { value: component, is_color: value.0.len() == 4 })
        });
        scalars.collect()
    }

    /// Gives each of `scalars` that is not constant a free index of the record. Equal scalars share one.
    fn bind_scalars(&self, p: &Particle<'t>, scalars: &[TracedScalar<'t>]) -> Vec<Binding> {
        let keys = &self.draft.linked.keys;
        let is_off = |value: &Value| *value == Value::Constant(0.0);
        let is_edge_free = (keys.dissolve.is_none() || is_off(&keys.edge_width))
            && is_off(&keys.rim_glow)
            && is_off(&keys.intersection_glow);
        let is_free = |index: &usize| match index {
            ..DISSOLVE_INDEX => true,
            &DISSOLVE_INDEX => keys.dissolve.is_none(),
            _ => is_edge_free,
        };
        let free_indices: Vec<_> = (0..RECORD_SCALAR_COUNT).filter(is_free).collect();
        let mut varying: Vec<&TracedScalar> = Vec::new();
        for scalar in scalars.iter().filter(|scalar| scalar.value.as_constant().is_none()) {
            if !varying.iter().any(|other| other.has_same_value(scalar)) {
                varying.push(scalar);
            }
        }
        if varying.len() > DISSOLVE_INDEX {
            varying.sort_by_key(|scalar| scalar.is_color);
        }
        if varying.len() > free_indices.len() {
            let message = format!(
                "the material's expressions have {} varying components, and the limit is {}",
                varying.len(),
                free_indices.len()
            );
            let help = "use ranges and curves, which are free outside `shader.params`. \
                `dissolve` lowers the limit of 8 by 1, and an edge color by 3";
            self.with_material_keys(p, "")
                .report_at_field(&(), Diagnostic::new(message).help(help));
        }
        let bind = |scalar: &TracedScalar<'t>| {
            let position = varying.iter().position(|other| other.has_same_value(scalar));
            match position.and_then(|position| free_indices.get(position)) {
                Some(&index) => Binding::Record(index),
                None => Binding::Constant(scalar.value.as_constant().unwrap_or_default()),
            }
        };
        scalars.iter().map(bind).collect()
    }

    /// Traces the `Extra` record, if the material reads one. Empty `bindings` are filled in. Otherwise they are
    /// followed, so that every draw program of an emitter has one layout.
    pub(super) fn trace_extra_record(
        &self,
        p: &Particle<'t>,
        tint: Rgba<'t>,
        bindings: &mut MaterialBindings,
    ) -> Option<ExtraRecord<'t>> {
        let t = self.tracer();
        let keys = &self.draft.linked.keys;
        bindings.shader_params.clear();
        let scalars = self.trace_material_scalars(p, bindings);
        if bindings.scalars.is_empty() {
            bindings.scalars = self.bind_scalars(p, &scalars);
        }
        let has_varying =
            bindings.scalars.iter().any(|binding| matches!(binding, Binding::Record(_)));
        if !has_varying && !self.draft.reads_extras {
            return None;
        }
        let p = &self.with_scope(p, keys, &["draw"]);
        // All particles of a ribbon must have the same time and random value.
        let (time, random) = match self.draft.material.geometry {
            Geometry::Ribbons { .. } => {
                (p.clock.elapsed, p.to_instance_level().random(RANDOM_SALT_NAME, 0.0, 1.0))
            }
            _ => (
                p.phase(t.constant(1.0), ELAPSED_PERIOD as f32),
                p.random(RANDOM_SALT_NAME, 0.0, 1.0),
            ),
        };
        let edge = self.with_material_keys(p, "edge_color").rgba(&keys.edge_color);
        let mut record = [t.constant(0.0); RECORD_SCALAR_COUNT];
        record[DISSOLVE_INDEX + 1..]
            .copy_from_slice(&(edge.rgb * tint.rgb * edge.alpha).to_array());
        if let Some(dissolve) = self.with_material_keys(p, "dissolve").optional(&keys.dissolve) {
            record[DISSOLVE_INDEX] = dissolve;
        }
        for (binding, scalar) in bindings.scalars.iter().zip(scalars) {
            match *binding {
                Binding::Record(index @ ..=DISSOLVE_INDEX) => record[index] = scalar.value,
                Binding::Record(index) => record[index] = scalar.value.clamp(-MAX_HALF, MAX_HALF),
                Binding::Constant(_) => {}
            }
        }
        let [x, y, z, w, dissolve, red, green, blue] = record;
        Some(ExtraRecord {
            scalars: [x, y, z, w, time, dissolve],
            edge_and_random: Rgba { rgb: [red, green, blue].into(), alpha: random },
        })
    }
}
