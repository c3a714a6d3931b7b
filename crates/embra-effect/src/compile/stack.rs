//! An emitter's modules, and the clock and pose that they are traced with.

use embra_kernel::{Float, Input, Interval, Tracer, Uint, Vec3};

use super::baked::load_paths;
use super::hierarchy::EventConsumers;
use super::parent_velocity;
use super::renderers::{RendererDraft, find_strand_count};
use super::salts::Salts;
use crate::draw::{MaterialDraft, RendererEntry};
use crate::files::PathTables;
use crate::layout::{clock, motion, row, uniform};
use crate::modules::Module;
use crate::particle::{
    Clock, Context, EvaluationStage, Forces, KeyScope, Operations, Pose, mix_step_salt,
    read_instance_anchor, read_origin_shift,
};
use crate::settings::{Family, PathSegment, Settings};
use crate::{Affine3, Diagnostic, Emitter, Particle, Space, SpaceTransform, limits};

/// Traces the enabled modules of one emitter.
#[derive(Clone)]
pub(super) struct ModuleStack<'t> {
    pub(super) emitter: &'t Emitter,
    pub(super) context: &'t Context<'t>,
    scope: KeyScope<'t>,
    modules: Vec<(&'t dyn Module, KeyScope<'t>)>,
    operations: Operations,
    /// The clock at the end of the step.
    clock: Clock<'t>,
    /// The first row field of the clock.
    pub(super) clock_field: usize,
    pose_velocity: Vec3<'t>,
    /// The curvature of the instance's path within the step.
    pub(super) bend: Vec3<'t>,
    /// One item for each of the emitter's renderers.
    pub(super) drafts: &'t [RendererDraft],
    /// The index of the renderer that is being traced.
    pub(super) renderer_index: usize,
    /// The keys of that renderer.
    pub(super) renderer: &'t RendererEntry,
    /// The material of that renderer.
    pub(super) draft: &'t MaterialDraft,
    pub(super) consumers: EventConsumers,
    pub(super) paths: Option<PathTables>,
    /// The number of per-particle state values of all modules, and of the parent's velocity.
    pub(super) state_count: usize,
}

impl<'t> ModuleStack<'t> {
    pub(super) fn new(
        context: &'t Context<'t>,
        emitter: &'t Emitter,
        drafts: &'t [RendererDraft],
        salt: u32,
        clock_field: usize,
        consumers: EventConsumers,
    ) -> Result<Self, Diagnostic> {
        let paths = load_paths(emitter, &consumers, context.files);
        let t = context.tracer;
        context.has_fixed_seed.set(emitter.seed.is_some());
        let mut salts = Salts::new(salt);
        let mut state_count = 0;
        let modules = emitter.modules.iter().enumerate().filter_map(|(index, entry)| {
            let settings = entry.member.settings();
            let salt = salts.next_salt(&format!("{} {}", settings.type_name(), entry.common.name));
            let scope = KeyScope {
                state: state_count..state_count + entry.member.state(),
                ..KeyScope::new(settings, vec!["module".into(), index.into()], salt)
            };
            state_count = scope.state.end;
            entry.common.enabled.then_some((&*entry.member, scope))
        });
        let modules = modules.collect();
        if parent_velocity::find_settings(emitter).is_some() {
            state_count += parent_velocity::STATE_COUNT;
        }
        let field = |offset| Input::Row(clock_field + offset);
        let [velocity, bend] = [motion::VELOCITY, motion::CURVATURE]
            .map(|first| [0, 1, 2].map(|axis| t.float(field(clock::LEN + first + axis))));
        // On a ribbon, a straight path in each step would show as corners.
        let is_trail = find_strand_count(drafts).is_some()
            && emitter.space == Space::World
            && emitter.parent.is_none();
        Ok(Self {
            emitter,
            paths: paths.map_err(|diagnostic| diagnostic.with_parent_key("baked"))?,
            context,
            modules,
            operations: Operations::SIMULATION,
            scope: KeyScope::new(emitter, Vec::new(), salt),
            clock: Clock {
                elapsed: t.float(field(clock::ELAPSED)),
                ..Clock::read(t, field(clock::TIME), field(clock::PROGRESS))
            },
            clock_field,
            pose_velocity: match emitter.space {
                Space::World => velocity.into(),
                Space::Local => t.vector([0.0; 3]),
            },
            bend: if is_trail { bend.into() } else { t.vector([0.0; 3]) },
            drafts,
            renderer_index: 0,
            renderer: &emitter.draw.as_slice()[0],
            draft: &drafts[0].material,
            consumers,
            state_count,
        })
    }

    /// A copy of the stack that traces bounds. The copy omits modules that only reduce speed.
    pub(super) fn for_bounds_analysis(&self) -> Self {
        let mut stack = Self { operations: Operations::BOUNDS_ANALYSIS, ..self.clone() };
        stack.modules.retain(|(module, _)| !module.only_reduces_speed());
        stack
    }

    /// Iterates over copies of the stack, one for tracing each renderer.
    pub(super) fn iter_renderers(&self) -> impl Iterator<Item = Self> {
        (0..self.drafts.len()).map(|renderer_index| Self {
            renderer_index,
            renderer: &self.emitter.draw.as_slice()[renderer_index],
            draft: &self.drafts[renderer_index].material,
            ..self.clone()
        })
    }

    /// Iterates over the modules' type names, each with a copy of the stack that has only that module.
    pub(super) fn iter_single_modules(&self) -> impl Iterator<Item = (&'t str, Self)> {
        self.modules.iter().map(|entry| {
            (entry.0.settings().type_name(), Self { modules: vec![entry.clone()], ..self.clone() })
        })
    }

    pub(super) fn tracer(&self) -> &'t Tracer {
        self.context.tracer
    }

    /// Creates a zeroed particle whose scope is the emitter's keys.
    pub(super) fn create_particle(
        &self,
        seed: Uint<'t>,
        clock: Clock<'t>,
        stage: EvaluationStage,
    ) -> Particle<'t> {
        let mut p = Particle::new(self.context, self.scope.clone(), seed, clock, stage);
        p.operations = self.operations;
        p.declared_attributes = &self.emitter.attributes.0;
        self.set_clock(&mut p, clock);
        p
    }

    /// Sets the clock of `p`, and evaluates the emitter's tracks at `clock`.
    pub(super) fn set_clock(&self, p: &mut Particle<'t>, clock: Clock<'t>) {
        let seed = self.context.trace_instance_seed();
        let instance =
            Particle::new(self.context, self.scope.clone(), seed, clock, EvaluationStage::Clock);
        p.clock = clock;
        p.tracks = instance.evaluate_table(&self.emitter.tracks).into();
    }

    /// Creates the scope of the table `settings`, which is at `path` within the emitter.
    pub(super) fn create_scope(
        &self,
        settings: &'t dyn Settings,
        path: &[PathSegment],
    ) -> KeyScope<'t> {
        let salt = path.iter().fold(!self.scope.salt, mix_step_salt);
        KeyScope::new(settings, path.to_vec(), salt)
    }

    /// Returns `p` with the scope of the table `settings`, which is at `path` within the emitter.
    /// A path that starts with `draw` is within the current renderer. All renderers have the same salts.
    pub(super) fn with_scope(
        &self,
        p: &Particle<'t>,
        settings: &'t dyn Settings,
        path: &[&str],
    ) -> Particle<'t> {
        let segments: Vec<_> = path.iter().map(|&key| key.into()).collect();
        let mut scope = self.create_scope(settings, &segments);
        if path.first() == Some(&"draw")
            && let Some(index) = self.emitter.draw.get_path_index(self.renderer_index)
        {
            scope.path.insert(1, index.into());
        }
        Particle { scope, ..p.clone() }
    }

    /// Returns `p` with its size and color multiplied by the current renderer's `scale` and `color`.
    pub(super) fn apply_renderer_factors(&self, p: &Particle<'t>) -> Particle<'t> {
        let keys = &self.draft.linked.keys;
        let size = p.size * self.with_material_keys(p, "scale").number(&keys.scale);
        let color = p.color * self.with_material_keys(p, "color").rgba(&keys.color);
        Particle { size, color, ..p.clone() }
    }

    /// The transform from emitter space to world space, for an instance at `pose`.
    pub(super) fn get_emitter_to_world(
        &self,
        p: &Particle<'t>,
        pose: Pose<'t>,
    ) -> SpaceTransform<'t> {
        let local = self.get_emitter_transform(p);
        let scale = self.context.trace_include_scale();
        let inverse_scale_squared = 1.0 / (scale * scale);
        let inverse = local.rigid_inverse().with_scale(Vec3::new(
            inverse_scale_squared,
            inverse_scale_squared,
            inverse_scale_squared,
        ));
        SpaceTransform {
            to_space: pose.to_affine().compose(&local),
            from_space: inverse.compose(&pose.to_inverse_affine()),
        }
    }

    /// Sets the transforms of `p`, whose coordinates are in `space`, for an instance at `pose`.
    pub(super) fn set_transforms(&self, p: &mut Particle<'t>, space: Space, pose: Pose<'t>) {
        let t = self.tracer();
        let emitter_to_world = self.get_emitter_to_world(p, pose);
        let scale = pose.get_uniform_scale() * self.context.trace_include_scale();
        match space {
            Space::World => {
                p.emitter_transform = emitter_to_world.reversed();
                p.world_transform = SpaceTransform::identity(t);
                p.unit_scale = scale;
            }
            Space::Local => {
                p.emitter_transform = SpaceTransform::identity(t);
                p.world_transform = emitter_to_world;
                p.unit_scale = t.constant(1.0);
            }
        }
        p.world_unit_scale = scale;
        p.pose_velocity = self.pose_velocity;
        p.world_to_simulation =
            p.world_transform.from_space.with_scale(Vec3::new(scale, scale, scale));
        // Finite axes keep the bounds of forces finite.
        for axis in &mut p.world_to_simulation.axes {
            *axis = axis.map(|component| component.limit(Interval::new(-1e6, 1e6)));
        }
    }

    /// Prepares the spawned particle `p` for stepping and drawing.
    pub(super) fn prepare_for_update(&self, mut p: Particle<'t>) -> Particle<'t> {
        let t = self.tracer();
        p.stage = EvaluationStage::Life;
        if self.context.lifespan.get().splits_age {
            p.age = p.split_age.total();
        }
        if self.emitter.space == Space::World {
            p.origin = read_origin_shift(t) + read_instance_anchor(t) + p.anchor_offset;
        }
        self.set_time_before_end(&mut p, t.constant(0.0));
        p
    }

    /// The duration of the instance's step, in seconds.
    pub(super) fn get_step_seconds(&self) -> Float<'t> {
        let t = self.tracer();
        let scaled = t.float(Input::Uniform(uniform::STEP)) * t.float(Input::Row(row::TIME_SCALE));
        (scaled + t.float(Input::Row(row::EXTRA_TIME))).limit(Interval::new(0.0, limits::NUMBER))
    }

    /// The fraction of the instance's step, from 0 to 1, that has elapsed `seconds` before its end.
    pub(super) fn get_step_fraction(&self, seconds: Float<'t>) -> Float<'t> {
        (1.0 - seconds * self.get_step_seconds().recip_or_zero()).max(0.0)
    }

    /// Sets the clock and pose of `p` to `seconds` before the end of the step.
    pub(super) fn set_time_before_end(&self, p: &mut Particle<'t>, seconds: Float<'t>) {
        let mut clock = self.clock;
        if seconds.as_constant() != Some(0.0) {
            clock = match self.emitter.looping {
                true => self.rewind_clock_across_cycles(clock, seconds),
                false => self.rewind_clock(clock, seconds),
            };
        }
        self.set_clock_and_pose(p, clock, self.get_step_fraction(seconds));
    }

    /// Sets the clock of `p` to `clock`, and its pose to the pose at `step_fraction`.
    pub(super) fn set_clock_and_pose(
        &self,
        p: &mut Particle<'t>,
        clock: Clock<'t>,
        step_fraction: Float<'t>,
    ) {
        self.set_clock(p, clock);
        let pose = Pose::interpolate_in_step(self.tracer(), step_fraction)
            .translated(p.anchor_offset * -1.0);
        self.set_transforms(p, self.emitter.space, pose);
    }

    /// Returns `clock` rewound by `seconds`, but not past the start of the cycle.
    pub(super) fn rewind_clock(&self, clock: Clock<'t>, seconds: Float<'t>) -> Clock<'t> {
        if seconds.as_constant() == Some(0.0) {
            return clock;
        }
        let duration = self.trace_cycle_duration(clock);
        self.create_rewound_clock(clock, seconds, clock.time - seconds, duration)
    }

    /// Returns `clock` rewound by `seconds`, wrapping into earlier cycles.
    fn rewind_clock_across_cycles(&self, clock: Clock<'t>, seconds: Float<'t>) -> Clock<'t> {
        let duration = self.trace_cycle_duration(clock);
        let time = clock.time - seconds;
        let time = time - (time / duration).floor().min(0.0) * duration;
        self.create_rewound_clock(clock, seconds, time, duration)
    }

    fn trace_cycle_duration(&self, clock: Clock<'t>) -> Float<'t> {
        let seed = self.context.trace_instance_seed();
        let instance =
            Particle::new(self.context, self.scope.clone(), seed, clock, EvaluationStage::Params);
        instance.number(&self.emitter.duration).max(limits::MIN_LOOP_SECONDS)
    }

    /// Returns `clock` rewound by `seconds`, at `time` seconds into a cycle of `duration`.
    fn create_rewound_clock(
        &self,
        clock: Clock<'t>,
        seconds: Float<'t>,
        time: Float<'t>,
        duration: Float<'t>,
    ) -> Clock<'t> {
        let time = time.max(0.0).assume(Interval::new(0.0, limits::NUMBER));
        let progress = match self.emitter.parent {
            Some(_) => clock.progress,
            None => (time / duration).min(1.0).assume(Interval::UNIT),
        };
        Clock { time, progress, elapsed: clock.elapsed - seconds }
    }

    pub(super) fn run_forces(&self, p: &mut Particle<'t>) {
        self.add_parent_drift(p);
        self.run_modules(p, Module::forces);
    }

    pub(super) fn run_update(&self, p: &mut Particle<'t>) {
        self.run_modules(p, Module::update);
    }

    /// Returns `p` with the forces that currently act on it.
    pub(super) fn evaluate_forces(&self, p: &Particle<'t>) -> Particle<'t> {
        let mut with_forces =
            Particle { forces: Forces::none(self.tracer()), start: p.position, ..p.clone() };
        if self.paths.is_none() {
            self.run_forces(&mut with_forces);
        }
        Particle { forces: with_forces.forces, ..self.apply_baked_path(p) }
    }

    /// Returns `p` after spin and the `draw` stage of every module.
    pub(super) fn apply_draw_modules(&self, p: &Particle<'t>) -> Particle<'t> {
        let mut p = self.evaluate_forces(p);
        p.rotation += p.phase(p.spin, 360.0);
        p.rotation_3d += p.spin_3d.map(|spin| p.phase(spin, 360.0));
        self.run_modules(&mut p, Module::draw);
        p
    }

    /// Returns `p` at its age along its baked path, or `p` unchanged if the emitter is not baked.
    pub(super) fn apply_baked_path(&self, p: &Particle<'t>) -> Particle<'t> {
        let Some(paths) = &self.paths else { return p.clone() };
        let path_transform = Affine3 { axes: p.basis, origin: p.position };
        let sample = paths.sample(p.seed, p.life());
        let velocity = path_transform.vector(sample.derivative) * p.lifetime.recip_or_zero();
        Particle { position: path_transform.point(sample.position), velocity, ..p.clone() }
    }

    /// The transform from emitter space to effect space, at the clock of `p`.
    pub(super) fn get_emitter_transform(&self, p: &Particle<'t>) -> Affine3<'t> {
        let instance = Particle { scope: self.scope.clone(), ..p.to_instance_level() };
        let Emitter { offset, orientation, .. } = self.emitter;
        if self.paths.is_some() {
            return self.context.trace_include_transform();
        }
        self.context.trace_include_transform().compose(&Affine3::from_offset_and_euler(
            instance.vector(offset),
            instance.vector(orientation),
        ))
    }

    /// Calls `run_stage` for each module in order, with the module's scope set on `p`.
    pub(super) fn run_modules(
        &self,
        p: &mut Particle<'t>,
        run_stage: impl Fn(&'t dyn Module, &mut Particle<'t>),
    ) {
        for (module, scope) in &self.modules {
            if self.tracer().node_count() > limits::EMITTER_OPERATIONS {
                let message = format!(
                    "the emitter's modules exceed the limit of {} operations",
                    limits::EMITTER_OPERATIONS
                );
                let diagnostic = Diagnostic::new(message).help("use fewer modules or colliders");
                self.context
                    .diagnostic
                    .borrow_mut()
                    .get_or_insert(diagnostic.with_parent_key("module"));
                return;
            }
            p.scope = scope.clone();
            run_stage(*module, p);
        }
    }
}
