//! The traced particle that modules and shapes operate on.

mod age;
mod assign;
mod events;
mod host;
mod includes;
mod motion;
mod space;
mod step_start;
mod transform;
mod values;
mod variables;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops;
use std::rc::Rc;

use embra_asset::HostRequirements;
use embra_kernel::{Bool, Float, Input, Interval, NOISE_PERIOD, Traced, Tracer, Uint, Vec3};

pub(crate) use age::{Lifespan, SplitAge};
pub(crate) use assign::ModuleStage;
pub use events::ParticleEvent;
pub(crate) use events::StepEvents;
use host::RayContacts;
pub(crate) use includes::IncludeScope;
pub(crate) use motion::{Forces, is_constant_zero};
pub use space::SpaceTransform;
pub(crate) use step_start::StepStart;
pub use transform::Affine3;
pub(crate) use transform::{Pose, read_instance_anchor, read_origin_shift};
pub(crate) use values::{KeyScope, KeySite, mix_salt, mix_step_salt};
pub(crate) use variables::{EvaluationStage, VARIABLES};

use crate::expression::ExpressionValue;
use crate::files::Files;
use crate::layout::{ELAPSED_PERIOD, row};
use crate::{AnyValue, Diagnostic, ParamSlot, limits};

/// A traced linear color with straight alpha.
#[derive(Clone, Copy)]
pub struct Rgba<'t> {
    /// Red, green and blue.
    pub rgb: Vec3<'t>,
    /// Alpha.
    pub alpha: Float<'t>,
}

impl<'t> From<[Float<'t>; 4]> for Rgba<'t> {
    fn from(channels: [Float<'t>; 4]) -> Self {
        let [r, g, b, alpha] = channels;
        Self { rgb: Vec3::new(r, g, b), alpha }
    }
}

impl<'t> From<Rgba<'t>> for ExpressionValue<'t> {
    fn from(color: Rgba<'t>) -> Self {
        Self(vec![color.rgb.x, color.rgb.y, color.rgb.z, color.alpha])
    }
}

impl ops::Mul for Rgba<'_> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self { rgb: self.rgb * other.rgb, alpha: self.alpha * other.alpha }
    }
}

/// The initial position and direction of a particle, in emitter space.
#[derive(Clone, Copy)]
pub struct ShapeSample<'t> {
    /// The position.
    pub position: Vec3<'t>,
    /// The direction of motion, a unit vector.
    pub direction: Vec3<'t>,
}

/// The operations that have one implementation for the simulation and another for bounds analysis.
#[derive(Clone, Copy)]
pub(crate) struct Operations {
    /// See [`Particle::direction`].
    normalize: for<'t> fn(Vec3<'t>) -> Vec3<'t>,
    /// See [`Particle::phase`].
    phase: for<'t> fn(&Particle<'t>, Float<'t>, f32) -> Float<'t>,
}

impl Operations {
    pub(crate) const SIMULATION: Self = Self {
        normalize: |vector| vector.normalize_or_zero(),
        phase: |p, rate, period| p.trace_precise_phase(rate, period),
    };

    /// Equivalent forms for which interval arithmetic gives useful bounds.
    pub(crate) const BOUNDS_ANALYSIS: Self = Self {
        normalize: |vector| vector.normalize_or_zero().map(|component| component.clamp(-1.0, 1.0)),
        phase: |p, rate, _| rate * p.age,
    };
}

/// The state that all traced particles share while one emitter is compiled.
pub(crate) struct Context<'t> {
    pub(crate) tracer: &'t Tracer,
    pub(crate) params: &'t [ParamSlot],
    /// The first error. Tracing continues with zeros, so that modules need no error handling.
    pub(crate) diagnostic: RefCell<Option<Diagnostic>>,
    /// For each parameter, whether an expression reads it.
    pub(crate) used_params: &'t RefCell<Vec<bool>>,
    /// Valid once the spawn has been traced.
    pub(crate) lifespan: Cell<Lifespan>,
    /// Whether the emitter has a `seed`, which is then part of every salt.
    pub(crate) has_fixed_seed: Cell<bool>,
    /// The includes that enclose the emitter, outermost first.
    includes: &'t [IncludeScope<'t>],
    include_params: RefCell<HashMap<(usize, String), ExpressionValue<'t>>>,
    pub(crate) files: Files<'t>,
    /// The result of each [`Particle::asset`] call, by the address of the key that names the file.
    assets: RefCell<HashMap<*const String, Option<Rc<dyn Any>>>>,
    pub(crate) requirements: RefCell<HostRequirements>,
}

impl<'t> Context<'t> {
    pub(crate) fn new(
        tracer: &'t Tracer,
        params: &'t [ParamSlot],
        used_params: &'t RefCell<Vec<bool>>,
        includes: &'t [IncludeScope<'t>],
        files: Files<'t>,
    ) -> Self {
        Self {
            tracer,
            params,
            diagnostic: RefCell::default(),
            used_params,
            lifespan: Cell::default(),
            has_fixed_seed: Cell::default(),
            includes,
            include_params: RefCell::default(),
            files,
            assets: RefCell::default(),
            requirements: RefCell::default(),
        }
    }

    /// The seed of the random values that all of the emitter's particles in an instance share.
    pub(crate) fn trace_instance_seed(&self) -> Uint<'t> {
        match self.has_fixed_seed.get() {
            true => self.tracer.constant_uint(0),
            false => self.tracer.uint(Input::Row(row::SEED)),
        }
    }
}

/// An emitter's time within its cycle.
#[derive(Clone, Copy)]
pub(crate) struct Clock<'t> {
    pub(crate) time: Float<'t>,
    pub(crate) progress: Float<'t>,
    /// The instance's age, which continues across cycles and wraps at [`ELAPSED_PERIOD`].
    pub(crate) elapsed: Float<'t>,
}

impl<'t> Clock<'t> {
    pub(crate) fn read(t: &'t Tracer, time: Input, progress: Input) -> Self {
        let time = t.float(time).assume(Interval::new(0.0, limits::NUMBER));
        Self { time, progress: t.float(progress).assume(Interval::UNIT), elapsed: time }
    }
}

/// Represents every particle of an emitter while the emitter's modules are traced.
///
/// An attribute is stored only if a program reads it and it cannot be recomputed from the seed.
#[derive(Clone)]
pub struct Particle<'t> {
    /// The position in meters, in the emitter's simulation space. In world space the position is
    /// relative to an anchor near the instance: use [`position_in`](Self::position_in) for world
    /// coordinates.
    pub position: Vec3<'t>,
    /// The velocity in meters per second.
    pub velocity: Vec3<'t>,
    /// The seconds since the spawn.
    pub age: Float<'t>,
    /// The age at which the particle dies.
    pub lifetime: Float<'t>,
    /// The width and height in meters.
    pub size: Float<'t>,
    /// The rotation in degrees. Drawing adds `spin` times the age.
    pub rotation: Float<'t>,
    /// The angular velocity in degrees per second.
    pub spin: Float<'t>,
    /// Multiplies `size` along each local axis.
    pub size_3d: Vec3<'t>,
    /// An additional rotation in degrees about the local Z, then X, then Y.
    pub rotation_3d: Vec3<'t>,
    /// The rate of change of `rotation_3d`, in degrees per second.
    pub spin_3d: Vec3<'t>,
    /// The color.
    pub color: Rgba<'t>,

    /// The local axes before rotation: the emitter's axes at the spawn, unless the shape has
    /// `align`.
    pub(crate) basis: [Vec3<'t>; 3],
    pub(crate) contacts: RayContacts<'t>,
    /// During a spawn, the point sampled on the game's skinned mesh.
    pub(crate) skin_sample: ShapeSample<'t>,
    /// The emitter's custom `attributes`.
    pub(crate) custom: Vec<(String, ExpressionValue<'t>)>,
    /// The declarations of `custom`, which is empty until the end of the spawn.
    pub(crate) declared_attributes: &'t [(String, AnyValue)],
    /// The per-particle state of all modules.
    pub(crate) state: Vec<Float<'t>>,
    /// The `inputs` of the script being traced.
    pub(crate) inputs: Vec<(String, ExpressionValue<'t>)>,
    /// The emitter's tracks, evaluated at `clock`.
    pub(crate) tracks: Rc<[(String, ExpressionValue<'t>)]>,
    pub(crate) forces: Forces<'t>,
    pub(crate) start: Vec3<'t>,
    pub(crate) alive: Bool<'t>,
    pub(crate) events: StepEvents<'t>,
    /// The number of collisions, trigger entries and trigger exits so far.
    pub(crate) event_counts: [Float<'t>; 3],
    pub(crate) split_age: SplitAge<'t>,
    /// For an expired particle that is kept to be drawn once, the seconds since the spawn.
    /// Otherwise 0.
    pub(crate) expired_age: Float<'t>,
    /// The last nonzero apparent velocity.
    pub(crate) heading: Vec3<'t>,
    /// In world space, the offset from the instance's anchor to the point that `position` is
    /// relative to.
    pub(crate) anchor_offset: Vec3<'t>,
    /// The state at the start of the step. `None` outside a step.
    pub(crate) step_start: Option<StepStart<'t>>,
    /// Replaces [`life`](Self::life) during bounds analysis.
    pub(crate) life_override: Option<Float<'t>>,
    /// The value at which curves are sampled, if not the normalized age or the cycle progress.
    pub(crate) curve_input: Option<Float<'t>>,
    /// The offset from `position` to the [absolute position](Self::absolute_position).
    pub(crate) origin: Vec3<'t>,
    pub(crate) step: Float<'t>,
    pub(crate) seed: Uint<'t>,
    pub(crate) clock: Clock<'t>,
    /// Transforms a world vector to simulation space, and applies the effect's scale.
    pub(crate) world_to_simulation: Affine3<'t>,
    pub(crate) emitter_transform: SpaceTransform<'t>,
    /// The transform to world space, with the anchor as the origin.
    pub(crate) world_transform: SpaceTransform<'t>,
    /// The length of one effect meter in simulation space.
    pub(crate) unit_scale: Float<'t>,
    /// The length of one effect meter in world space.
    pub(crate) world_unit_scale: Float<'t>,
    /// The instance's velocity in world space. Zero for a local-space emitter.
    pub(crate) pose_velocity: Vec3<'t>,
    pub(crate) stage: EvaluationStage,
    /// The include depth of the effect whose parameters expressions read.
    pub(crate) depth: usize,
    pub(crate) scope: KeyScope<'t>,
    pub(crate) operations: Operations,
    pub(crate) context: &'t Context<'t>,
}

impl<'t> Particle<'t> {
    /// Creates a particle whose attributes are all zero.
    pub(crate) fn new(
        context: &'t Context<'t>,
        scope: KeyScope<'t>,
        seed: Uint<'t>,
        clock: Clock<'t>,
        stage: EvaluationStage,
    ) -> Self {
        let t = context.tracer;
        let zero = t.constant(0.0);
        let origin = t.vector([0.0; 3]);
        Self {
            position: origin,
            velocity: origin,
            age: zero,
            lifetime: zero,
            size: zero,
            rotation: zero,
            spin: zero,
            size_3d: t.vector([1.0; 3]),
            rotation_3d: origin,
            spin_3d: origin,
            color: [zero; 4].into(),
            basis: Affine3::identity(t).axes,
            contacts: RayContacts::none(t),
            skin_sample: ShapeSample { position: origin, direction: origin },
            custom: Vec::new(),
            declared_attributes: &[],
            state: Vec::new(),
            inputs: Vec::new(),
            tracks: Rc::default(),
            forces: Forces::none(t),
            start: origin,
            alive: t.boolean(true),
            events: StepEvents::none(t),
            event_counts: [zero; 3],
            split_age: SplitAge::new(zero),
            expired_age: zero,
            heading: origin,
            anchor_offset: origin,
            step_start: None,
            life_override: None,
            curve_input: None,
            origin,
            step: zero,
            seed,
            clock,
            world_to_simulation: Affine3::identity(t),
            emitter_transform: SpaceTransform::identity(t),
            world_transform: SpaceTransform::identity(t),
            unit_scale: t.constant(1.0),
            world_unit_scale: t.constant(1.0),
            pose_velocity: origin,
            stage,
            depth: context.includes.len(),
            scope,
            operations: Operations::SIMULATION,
            context,
        }
    }

    /// The indices of the position and the velocity in [`attributes`](Self::attributes).
    pub(crate) const POSITION_AND_VELOCITY: ops::Range<usize> = 0..6;
    /// The indices of the two planes that ray casts have found.
    pub(crate) const PLANES: ops::Range<usize> = 6..14;
    /// The indices of the position at the last ray cast.
    pub(crate) const RAY_ORIGIN: ops::Range<usize> = 14..17;
    /// The indices of the anchor offset.
    pub(crate) const ANCHOR_OFFSET: ops::Range<usize> = 17..20;

    /// Every scalar that can be stored, starting with the position and the velocity.
    pub(crate) fn attributes(&mut self) -> Vec<&mut Float<'t>> {
        fn list_components<'a, 't>(vector: &'a mut Vec3<'t>) -> [&'a mut Float<'t>; 3] {
            [&mut vector.x, &mut vector.y, &mut vector.z]
        }
        let RayContacts { planes, ray_origin, radius } = &mut self.contacts;
        let planes = planes
            .iter_mut()
            .flat_map(|(normal, offset)| list_components(normal).into_iter().chain([offset]));
        let appearance =
            [&mut self.color.rgb, &mut self.size_3d, &mut self.rotation_3d, &mut self.spin_3d];
        let vectors = [ray_origin, &mut self.anchor_offset, &mut self.heading]
            .into_iter()
            .chain(appearance)
            .chain(&mut self.basis)
            .flat_map(list_components);
        let motion = [&mut self.position, &mut self.velocity].into_iter().flat_map(list_components);
        let scalars =
            [&mut self.age, &mut self.lifetime, &mut self.size, &mut self.rotation, &mut self.spin];
        let custom = self.custom.iter_mut().flat_map(|(_, value)| &mut value.0);
        motion
            .chain(planes)
            .chain(vectors)
            .chain(scalars)
            .chain([&mut self.color.alpha, radius, &mut self.expired_age])
            .chain([&mut self.split_age.whole, &mut self.split_age.fraction])
            .chain(&mut self.event_counts)
            .chain(custom)
            .chain(&mut self.state)
            .collect()
    }

    /// A copy of the values of [`attributes`](Self::attributes).
    pub(crate) fn copy_attributes(&self) -> Vec<Float<'t>> {
        self.clone().attributes().into_iter().map(|value| *value).collect()
    }

    /// Pairs each attribute that has an entry in `columns` with that column index.
    pub(crate) fn list_stores(&self, columns: &[Option<usize>]) -> Vec<(usize, Traced<'t>)> {
        let attributes = columns.iter().zip(self.copy_attributes());
        attributes.filter_map(|(column, value)| Some(((*column)?, value.into()))).collect()
    }

    /// The tracer, which creates constants.
    pub fn tracer(&self) -> &'t Tracer {
        self.context.tracer
    }

    /// The per-particle [state](crate::modules::Module::state) value of the current module at
    /// `index`. State starts at zero, and is stored only if a program reads it.
    ///
    /// # Panics
    /// If `index` is not below the module's state count.
    pub fn state(&mut self, index: usize) -> &mut Float<'t> {
        &mut self.state[self.scope.state.clone()][index]
    }

    /// Returns `per_second` times the instance's age, up to a multiple of the noise period. The
    /// rate is rounded to sixteenths, so that the result is continuous when the clock wraps.
    pub fn get_scroll_offset(&self, per_second: Float<'t>) -> Float<'t> {
        let unit = NOISE_PERIOD as f32 / ELAPSED_PERIOD as f32;
        let rounded =
            (per_second.abs() / unit + 0.5).floor().max(per_second.equals(0.0).select(0.0, 1.0));
        self.clock.elapsed * (rounded * per_second.lt(0.0).select(-unit, unit))
    }

    /// Removes the particle at the end of the step where `condition` is true.
    pub fn kill_if(&mut self, condition: Bool<'t>) {
        self.alive = self.alive & !condition;
    }

    /// A zeroed particle with the same clock and the instance's seed, for values that all particles
    /// share.
    pub(crate) fn to_instance_level(&self) -> Self {
        let seed = self.context.trace_instance_seed();
        let instance =
            Self::new(self.context, self.scope.clone(), seed, self.clock, EvaluationStage::Clock);
        Self { tracks: self.tracks.clone(), ..instance }
    }
}
