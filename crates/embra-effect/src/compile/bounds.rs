//! Computes conservative bounds on an emitter's particles at compile time.

use embra_kernel::{Float, Input, Interval, Program, Traced, Vec3};

use super::spawn::{ANALYSIS_SPAWN_COLUMN, SpawnInputs};
use super::stack::ModuleStack;
use crate::draw::Blend;
use crate::layout::spawn_input;
use crate::lint::Visibility;
use crate::particle::EvaluationStage;
use crate::settings::Family;
use crate::{Affine3, ConservativeBounds, ParamSlot, Particle, Value};

/// The input that represents any life fraction, from 0 to 1.
const LIFE: Input = Input::Uniform(100);
/// The input that represents any fraction of the emitter's cycle.
const PROGRESS: Input = Input::Column(ANALYSIS_SPAWN_COLUMN + spawn_input::PROGRESS);

/// The indices of the uniforms that represent unbounded values.
mod unbounded {
    pub(super) const POSITION: usize = 101;
    pub(super) const VELOCITY: usize = POSITION + 3;
    pub(super) const STEP: usize = VELOCITY + 3;
    pub(super) const SIZE: usize = STEP + 1;
    /// The first of one uniform for each attribute.
    pub(super) const ATTRIBUTES: usize = SIZE + 1;
}

/// The outputs of the bounds program: traced values, or the intervals that contain them.
pub(super) struct BoundsOutputs<T> {
    emitter_offset: [T; 3],
    motion: Motion<T>,
    drag: T,
    max_age: T,
    size: T,
    displacement_scale: T,
    /// See [`BoundsPadding`](crate::draw::BoundsPadding).
    padding: T,
    stretch_seconds: T,
    alpha: T,
    brightness: T,
    undissolved: T,
}

/// The vectors that determine how far a particle travels.
struct Motion<T> {
    spawn_position: [T; 3],
    spawn_velocity: [T; 3],
    acceleration: [T; 3],
    drift: [T; 3],
}

impl<T> BoundsOutputs<T> {
    /// The values in output order.
    fn into_values(self) -> impl Iterator<Item = T> {
        let Motion { spawn_position, spawn_velocity, acceleration, drift } = self.motion;
        let vectors = [self.emitter_offset, spawn_position, spawn_velocity, acceleration, drift];
        vectors.into_iter().flatten().chain([
            self.drag,
            self.max_age,
            self.size,
            self.displacement_scale,
            self.padding,
            self.stretch_seconds,
            self.alpha,
            self.brightness,
            self.undissolved,
        ])
    }

    /// The inverse of [`into_values`](Self::into_values).
    fn from_values(mut values: impl Iterator<Item = T>) -> Self {
        let mut next = || values.next().expect("the bounds program has every output");
        let [emitter_offset, spawn_position, spawn_velocity, acceleration, drift] =
            std::array::from_fn(|_| [next(), next(), next()]);
        Self {
            emitter_offset,
            motion: Motion { spawn_position, spawn_velocity, acceleration, drift },
            drag: next(),
            max_age: next(),
            size: next(),
            displacement_scale: next(),
            padding: next(),
            stretch_seconds: next(),
            alpha: next(),
            brightness: next(),
            undissolved: next(),
        }
    }
}

/// Compiles the program whose outputs are the [`BoundsOutputs`] of the current renderer of `stack`.
pub(super) fn compile_bounds_program(stack: &ModuleStack) -> Program {
    let stack = &stack.for_bounds_analysis();
    let t = stack.tracer();
    let mut inputs = SpawnInputs::read(t, ANALYSIS_SPAWN_COLUMN);
    // `link_emitters` scales the bounds by the parent's lifetime.
    inputs.parent.lifetime = t.constant(1.0);
    let spawned = stack.trace_local_spawn(inputs);
    let max_age = spawned.get_max_age();
    let before = trace_any_state(stack, &spawned);

    let mut p = before.clone();
    stack.run_forces(&mut p);
    stack.run_update(&mut p);
    let stored_size = p.size;
    let forces = p.forces;
    let particle = stack.apply_draw_modules(&p);
    p = stack.apply_renderer_factors(&particle);
    let draw = stack.renderer;
    let mut padding =
        draw.member.get_bounds_padding(&stack.with_scope(&p, draw.member.settings(), &["draw"]));
    if let Some(light) = &stack.emitter.light {
        let range = stack.with_scope(&particle, light, &["light"]).number(&light.range);
        padding.distance = padding.distance.max(range);
    }
    let keys = &stack.draft.linked.keys;
    let mut brightness = p.color.rgb.x.max(p.color.rgb.y).max(p.color.rgb.z)
        * stack.with_material_keys(&p, "intensity").number(&keys.intensity);
    let mut alpha = p.color.alpha;
    if keys.blend == Blend::Cutout {
        alpha -= if let Value::Constant(cutoff) = keys.cutoff { cutoff } else { 0.0 };
    }
    if keys.may_add_color() {
        alpha = t.constant(1.0);
        brightness = alpha;
    }
    let dissolve = stack.with_material_keys(&p, "dissolve").optional(&keys.dissolve);
    let undissolved = 1.0 - dissolve.unwrap_or(t.constant(0.0));
    let axis_scales = p.size_3d.map(Float::abs);
    p.size *= axis_scales.x.max(axis_scales.y).max(axis_scales.z);

    // The bounds follow from forces alone. A module that assigns these attributes makes them infinite.
    let is_force_driven =
        list_motion_state(&p, stored_size) == list_motion_state(&before, before.size);
    let unbounded_size = t.float(Input::Uniform(unbounded::SIZE));
    let mut size = if is_force_driven { p.size } else { unbounded_size };
    let mut vectors = [spawned.position, spawned.velocity, forces.acceleration, forces.drift];
    if let Some(paths) = &stack.paths {
        let zero = t.vector([0.0; 3]);
        vectors = [paths.trace_any_point(t), zero, zero, zero];
        // The speed along a baked path has no bound.
        size = p.size + padding.stretch_seconds * unbounded_size;
    }

    let scale = stack.context.trace_include_scale();
    let emitter_offset = stack.get_emitter_transform(&spawned).origin.to_array();
    let [spawn_position, spawn_velocity, acceleration, drift] =
        vectors.map(|vector| (vector * scale).to_array());
    let outputs = BoundsOutputs {
        emitter_offset,
        motion: Motion { spawn_position, spawn_velocity, acceleration, drift },
        drag: forces.drag,
        max_age,
        size: size * scale,
        displacement_scale: forces.displacement_scale,
        padding: padding.distance * scale,
        stretch_seconds: padding.stretch_seconds,
        alpha,
        brightness,
        undissolved,
    };
    t.compile(&[], &outputs.into_values().map(Traced::from).collect::<Vec<_>>())
}

/// Returns `spawned` at any age, with an unbounded value for each attribute that a step can change.
fn trace_any_state<'t>(stack: &ModuleStack<'t>, spawned: &Particle<'t>) -> Particle<'t> {
    let t = stack.tracer();
    let read_uniform = |index| t.float(Input::Uniform(index));
    let read_vector = |first| Vec3::from([0, 1, 2].map(|axis| read_uniform(first + axis)));
    let mut p = spawned.clone();
    p.position = read_vector(unbounded::POSITION);
    p.velocity = read_vector(unbounded::VELOCITY);
    p.stage = EvaluationStage::Life;
    p.world_to_simulation = Affine3::identity(t);
    p.life_override = Some(t.float(LIFE));
    p.age = t.float(LIFE) * spawned.get_max_age();
    p.step = read_uniform(unbounded::STEP);
    p.start = p.position;

    let mut is_unbounded = vec![false; p.attributes().len()];
    is_unbounded[Particle::POSITION_AND_VELOCITY].fill(true);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let mut stepped = p.clone();
        stack.run_forces(&mut stepped);
        stack.run_update(&mut stepped);
        let attributes = p.attributes().into_iter().zip(stepped.attributes());
        for (index, (value, stepped_value)) in attributes.enumerate() {
            if !is_unbounded[index] && Traced::from(*value) != (*stepped_value).into() {
                *value = read_uniform(unbounded::ATTRIBUTES + index);
                is_unbounded[index] = true;
                has_changed = true;
            }
        }
    }
    p
}

/// The position, velocity, age and lifetime of `p`, and `size`.
fn list_motion_state<'t>(p: &Particle<'t>, size: Float<'t>) -> [[Traced<'t>; 3]; 3] {
    [p.position.to_array(), p.velocity.to_array(), [p.age, p.lifetime, size]]
        .map(|values| values.map(Traced::from))
}

/// Evaluates the outputs of `program` with interval arithmetic. `get_param_bounds` returns the interval of one
/// component of a parameter, given the component's default.
pub(super) fn evaluate_intervals(
    program: &Program,
    params: &[ParamSlot],
    get_param_bounds: impl Fn(&ParamSlot, f32) -> Interval,
) -> Vec<Interval> {
    let get_input_bounds = |input| match input {
        Input::Row(field) => {
            let find_component = |slot: &ParamSlot| {
                let default = slot.param.value.components().get(field.checked_sub(slot.field)?)?;
                Some(get_param_bounds(slot, *default))
            };
            params.iter().find_map(find_component).unwrap_or(Interval::ALL)
        }
        PROGRESS | LIFE => Interval::UNIT,
        _ => Interval::ALL,
    };
    program.bounds(&mut Vec::new(), get_input_bounds).collect()
}

impl BoundsOutputs<Interval> {
    /// Evaluates the bounds `program` as [`evaluate_intervals`] does.
    pub(super) fn evaluate(
        program: &Program,
        params: &[ParamSlot],
        get_param_bounds: impl Fn(&ParamSlot, f32) -> Interval,
    ) -> Self {
        Self::from_values(evaluate_intervals(program, params, get_param_bounds).into_iter())
    }

    pub(super) fn get_visibility(&self) -> Visibility {
        Visibility {
            lifetime: self.max_age.max,
            size: self.size.max,
            alpha: self.alpha.max,
            brightness: self.brightness.max,
            undissolved: self.undissolved.max,
        }
    }

    /// The bounding radius and the maximum lifetime of particles whose vertices are within `radius_scale`
    /// times their size.
    pub(super) fn compute_conservative_bounds(&self, radius_scale: f32) -> ConservativeBounds {
        let magnitude = |interval: Interval| f64::from(interval.magnitude());
        let length = |vector: [Interval; 3]| {
            vector.iter().map(|&axis| magnitude(axis).powi(2)).sum::<f64>().sqrt()
        };
        let spawn_speed = length(self.motion.spawn_velocity);
        let acceleration = length(self.motion.acceleration);
        let drift = length(self.motion.drift);
        let drag = f64::from(self.drag.min.max(0.0));
        let lifetime = self.max_age.max.max(0.0);
        let seconds = f64::from(lifetime);
        // The displacement for each unit of speed and of acceleration, under the minimum drag.
        let per_speed = if drag > 0.0 { -libm::expm1(-drag * seconds) / drag } else { seconds };
        let per_acceleration = if drag * seconds > 1e-3 {
            (seconds - per_speed) / drag
        } else {
            seconds * seconds / 2.0
        };
        let distance = spawn_speed * per_speed + acceleration * per_acceleration + drift * seconds;
        let displacement_scale = magnitude(self.displacement_scale);
        let stretch = magnitude(self.stretch_seconds);
        let max_speed = (spawn_speed + acceleration * per_speed + drift) * displacement_scale;
        let max_size = magnitude(self.size) + if stretch > 0.0 { stretch * max_speed } else { 0.0 };
        let radius = length(self.emitter_offset)
            + length(self.motion.spawn_position)
            + distance * displacement_scale
            + max_size * f64::from(radius_scale)
            + magnitude(self.padding);
        ConservativeBounds {
            radius: if radius.is_nan() { f32::INFINITY } else { radius as f32 * 1.01 },
            lifetime,
        }
    }
}
