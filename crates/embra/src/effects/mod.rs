//! The manager: a facade that coordinates the stores. Each submodule adds one group of its methods.

mod bindings;
mod casting;
mod control;
mod cue_placement;
mod cue_plays;
mod gpu;
mod loading;
mod memory;
mod owners;
mod packs;
mod play;
mod projectiles;
mod properties;
mod recording;
mod replication;
mod resource_loading;
mod rollback;
mod scopes;
mod signals;
mod snapshot;
#[cfg(feature = "compiler")]
mod source_loading;
mod stats;
mod status;
mod stopping;
mod tags;
mod time_control;
mod update;
mod world;

use std::ops::Range;
use std::sync::Arc;

use embra_asset::source::Source;
use embra_asset::{Effect, limits};
use embra_sim::{Batch, ForceField, InstanceExtent, Light, Ray};
use slotmap::SlotMap;

pub use self::casting::{Cast, Trigger};
pub use self::play::Play;
pub(crate) use self::recording::UpdateSpan;
use self::resource_loading::StagedEffect;
pub use self::snapshot::Snapshot;
use self::snapshot::UnsavedState;
pub use self::stats::{EffectStats, PoolStats, Stats};
pub use self::tags::Tagged;
use crate::bucket_key::BucketKey;
use crate::buckets::{BucketMove, BucketSet, LayerScratch, SimulationBucket};
use crate::budgets::{BudgetEnforcer, Budgets};
#[cfg(feature = "compiler")]
use crate::compiler::{SourceLoader, is_built_in_name};
use crate::error::{Error, Outcome};
use crate::event::Event;
use crate::event_history::EventHistory;
use crate::event_queue::EventQueue;
use crate::frame::FrameState;
use crate::gpu_backend::GpuBackend;
use crate::handles::{FieldId, Handle};
use crate::instance::{Clock, DirtyFlags, Instance, InstanceFlags, InstanceStore, PauseState};
use crate::lights::{LightCandidate, LightList};
use crate::names::NameInterner;
use crate::owners::OwnerStore;
use crate::pack::PackStore;
use crate::registry::EffectRegistry;
use crate::replication::ReplicationTable;
use crate::resource_loader::ResourceLoaders;
use crate::scopes::ScopeStore;
use crate::settings::Settings;
use crate::skills::CueRegistry;
use crate::stateless_policy::StatelessSupport;
use crate::table_usage::TableUsage;
use crate::tags::TagStore;
use crate::update_groups::UpdateGroups;
use crate::warnings::WarningFilter;

/// The effect manager, which loads, plays, culls and frees effects.
///
/// The game issues commands, calls [`update`](Self::update) once per frame, and then reads
/// [`events`](Self::events) and [`batches`](Self::batches). An update calls no game code.
pub struct Effects {
    /// The settings, which can be changed at any time.
    pub settings: Settings,
    #[cfg(feature = "compiler")]
    loader: SourceLoader,
    #[cfg(not(feature = "compiler"))]
    source: Box<dyn Source>,
    packs: PackStore,
    registry: EffectRegistry,
    resource_loaders: ResourceLoaders,
    /// In the order of their arrival.
    staged_effects: Vec<StagedEffect>,
    cues: CueRegistry,
    names: NameInterner,
    instances: InstanceStore,
    owners: OwnerStore,
    scopes: ScopeStore,
    tags: TagStore,
    groups: UpdateGroups,
    buckets: BucketSet,
    budgets: Budgets,
    force_fields: SlotMap<FieldId, ForceField>,
    replication: ReplicationTable,
    events: EventQueue,
    history: EventHistory,
    warnings: WarningFilter,
    /// The registry index of the empty effect that signals and projectiles are instances of.
    placeholder_index: Option<u32>,
    /// The number of handles that have been issued outside snapshots. A restore does not reset it.
    unsaved_handle_count: u64,
    /// The address identifies the manager in snapshots.
    identity: Arc<()>,
    lights: LightList,
    gpu: GpuBackend,
    stateless: StatelessSupport,
    frame: FrameState,
    table_usage: TableUsage,
    scratch: FrameScratch,
}

/// A sleeping instance whose changes are applied after it has simulated the time that it slept.
struct WakingInstance {
    handle: Handle,
    dirty: DirtyFlags,
    destination_key: BucketKey,
}

/// Buffers that are reused across frames.
#[derive(Default)]
struct FrameScratch {
    handles: Vec<Handle>,
    /// The instances of one scope or owner.
    members: Vec<Handle>,
    /// The projectiles and carried cues that have started in the current step, each after its projectile.
    launched: Vec<Handle>,
    unsaved: UnsavedState,
    waking_instances: Vec<WakingInstance>,
    moves: Vec<BucketMove>,
    /// The indices of the effects with a bucket that the current step has compacted.
    compacted_effects: Vec<u32>,
    rays: Vec<Ray>,
    ray_ranges: Vec<Range<usize>>,
    lights: Vec<LightCandidate>,
    extents: Vec<InstanceExtent>,
    layers: LayerScratch,
    budget_enforcer: BudgetEnforcer,
}

impl Effects {
    /// Creates a manager that loads files from `source`. No path, in a call or in a file, can escape the
    /// root of `source`.
    pub fn with_source(source: impl Source) -> Self {
        #[cfg(feature = "compiler")]
        return Self::with_loader(SourceLoader::new(source));
        #[cfg(not(feature = "compiler"))]
        Self::with_loader(Box::new(source))
    }

    /// Not generic, so that all source types share its code.
    #[inline(never)]
    fn with_loader(
        #[cfg(feature = "compiler")] loader: SourceLoader,
        #[cfg(not(feature = "compiler"))] source: Box<dyn Source>,
    ) -> Self {
        #[cfg(not(feature = "compiler"))]
        let is_built_in_name = |_: &str| false;
        let mut names = NameInterner::default();
        Self {
            settings: Settings::default(),
            #[cfg(feature = "compiler")]
            loader,
            #[cfg(not(feature = "compiler"))]
            source,
            packs: PackStore::default(),
            registry: EffectRegistry::new(is_built_in_name),
            resource_loaders: ResourceLoaders::default(),
            staged_effects: Vec::new(),
            cues: CueRegistry::new(),
            groups: UpdateGroups::new(&mut names),
            names,
            instances: InstanceStore::default(),
            owners: OwnerStore::default(),
            scopes: ScopeStore::default(),
            tags: TagStore::default(),
            buckets: BucketSet::default(),
            budgets: Budgets::default(),
            force_fields: SlotMap::default(),
            replication: ReplicationTable::new(),
            events: EventQueue::new(),
            history: EventHistory::default(),
            warnings: WarningFilter::default(),
            placeholder_index: None,
            unsaved_handle_count: 0,
            identity: Arc::new(()),
            lights: LightList::default(),
            gpu: GpuBackend::default(),
            stateless: StatelessSupport::default(),
            frame: FrameState::default(),
            table_usage: TableUsage::default(),
            scratch: FrameScratch::default(),
        }
    }

    /// Returns the events of the last update, and of the commands that preceded it.
    pub fn events(&self) -> &[Event] {
        self.events.get_published()
    }

    /// Returns the draw data of the last update, in draw order.
    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> + Clone {
        self.buckets
            .iter()
            .filter(|bucket| bucket.is_drawn())
            .flat_map(SimulationBucket::iter_batches)
    }

    /// Declares whether the renderer draws [stateless batches](Batch::stateless), as `embra-wgpu` does. Emitters with a
    /// closed form then cost CPU time for their spawns, and almost none for their live particles. Off by default.
    pub fn set_stateless_drawing(&mut self, is_supported: bool) {
        self.stateless.is_declared = is_supported;
        self.gpu.has_stateless_drawing |= is_supported;
    }

    /// Returns the value of [`set_stateless_drawing`](Self::set_stateless_drawing).
    pub fn has_stateless_drawing(&self) -> bool {
        self.stateless.is_declared
    }

    /// Returns the particle lights of the last update, most important first. There are at most
    /// [`max_lights`](Settings::max_lights).
    pub fn lights(&self) -> &[Light] {
        self.lights.get_lights()
    }

    /// Returns the instance [mask](crate::Rules::mask) of each of [`lights`](Self::lights).
    pub fn get_light_masks(&self) -> &[u32] {
        self.lights.get_masks()
    }

    /// Returns the [`lights`](Self::lights) that are visible in a view with `mask`.
    pub fn get_lights_for_mask(&self, mask: u32) -> impl Iterator<Item = &Light> {
        let lights = self.lights().iter().zip(self.get_light_masks());
        lights.filter_map(move |(light, light_mask)| (light_mask & mask != 0).then_some(light))
    }

    /// Returns every loaded effect, so that a renderer can prepare its pipelines.
    pub fn loaded_effects(&self) -> impl Iterator<Item = &Arc<Effect>> {
        let indices =
            self.registry.get_indices().filter(|&index| Some(index) != self.placeholder_index);
        indices.filter_map(|index| Some(&self.registry[index].get_loaded()?.effect))
    }

    /// Returns a hash of every CPU particle that snapshots include. The same calls give the same hash on every
    /// machine, if effects are loaded before they are played.
    ///
    /// From the first call on, no particle that it covers is [stateless](Self::set_stateless_drawing). To compare
    /// hosts with different renderers, make that call before the first play.
    pub fn hash(&self) -> u64 {
        self.stateless.record_hash();
        // Effects are summed, because their order is the load order, which differs for a pack.
        let mut sum = 0_u64;
        let mut effect_hash = 0_u64;
        let mut previous_key = None;
        let saved_buckets = self.buckets.iter().filter(|bucket| bucket.key.is_saved);
        for bucket in saved_buckets.filter(|bucket| bucket.simulation.particle_count() > 0) {
            let key = (bucket.key.group_index, bucket.key.effect_index);
            if previous_key.replace(key) != Some(key) {
                sum = sum.wrapping_add(std::mem::take(&mut effect_hash));
            }
            effect_hash = effect_hash.rotate_left(17) ^ bucket.simulation.hash();
        }
        sum.wrapping_add(effect_hash)
    }

    /// Logs and raises `error`.
    pub(crate) fn report_error(&mut self, error: &Error) {
        self.events.report_error(error);
    }

    /// Runs `command`, and reports its error.
    #[inline(always)]
    fn run_command(&mut self, command: impl FnOnce(&mut Self) -> Result<(), Error>) -> Outcome {
        let result = command(self);
        self.events.report_result(result)
    }

    /// Runs `command` unless `handle` is stale.
    fn run_instance_command(&mut self, handle: Handle, command: impl FnOnce(&mut Self)) -> Outcome {
        self.run_command(|fx| {
            fx.instances.get_mut(handle)?;
            command(fx);
            Ok(())
        })
    }

    /// Runs `modify` on the instance as a command, and marks `dirty` if it succeeds.
    #[inline]
    fn modify_instance(
        &mut self,
        handle: Handle,
        dirty: DirtyFlags,
        modify: impl FnOnce(&mut Instance) -> Result<(), Error>,
    ) -> Outcome {
        self.run_command(|fx| {
            modify(fx.instances.get_mut(handle)?)?;
            fx.mark_dirty(handle, dirty);
            Ok(())
        })
    }

    /// Marks `dirty` on a live instance. With [`DirtyFlags::TIME`], also recomputes its pause state and
    /// its clock's scale.
    #[inline]
    fn mark_dirty(&mut self, handle: Handle, dirty: DirtyFlags) {
        let inherited = dirty
            .contains(DirtyFlags::TIME)
            .then(|| self.get_inherited_time(&self.instances[handle]));
        let instance = &mut self.instances[handle];
        if let Some(inherited) = inherited {
            let tag_state = self.tags.get_state(instance, &self.registry);
            if !tag_state.is_frozen() {
                instance.flags.remove(InstanceFlags::IGNORE_TAG_FREEZE);
            }
            let ignores_freeze = instance.flags.contains(InstanceFlags::IGNORE_TAG_FREEZE);
            instance.pause_state = match instance.pause_state {
                PauseState::Paused => PauseState::Paused,
                _ if inherited.is_paused || tag_state.is_paused && !ignores_freeze => {
                    PauseState::Inherited
                }
                _ => PauseState::Playing,
            };
            let untagged_scale =
                instance.time_scale * self.frame.get_time_scale(&instance.rules) * inherited.scale;
            let scale = match tag_state.time_scale {
                _ if instance.is_paused() => 0.0,
                0.0 if ignores_freeze => untagged_scale,
                tag_scale => untagged_scale * tag_scale,
            };
            instance.clock = Clock {
                base_age: self.groups.get_age(instance),
                base_time: self.groups.get_time(instance.group_index),
                scale: scale.min(limits::NUMBER),
            };
            if instance.has_timers() {
                self.groups.start_polling(handle, instance);
            }
        }
        self.groups.mark_dirty(handle, instance, dirty);
    }

    /// Calls `visit` on each instance that passes `filter`. `visit` may end any instance.
    fn for_each_instance(
        &mut self,
        filter: impl Fn(&Self, &Instance) -> bool,
        mut visit: impl FnMut(&mut Self, Handle),
    ) {
        self.for_each_instance_dynamic(&filter, &mut visit);
    }

    /// Not generic, so that all callers share its code.
    #[inline(never)]
    fn for_each_instance_dynamic(
        &mut self,
        filter: &dyn Fn(&Self, &Instance) -> bool,
        visit: &mut dyn FnMut(&mut Self, Handle),
    ) {
        let mut handles = std::mem::take(&mut self.scratch.handles);
        let matches = self.instances.iter().filter(|(_, instance)| filter(self, instance));
        handles.extend(matches.map(|(handle, _)| handle));
        for handle in handles.drain(..) {
            if self.instances.contains(handle) {
                visit(self, handle);
            }
        }
        self.scratch.handles = handles;
    }
}

impl std::fmt::Debug for Effects {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Effects").field(&self.stats()).finish()
    }
}
