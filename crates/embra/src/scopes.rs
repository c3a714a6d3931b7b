//! The open scopes, each with its skill, its inputs and its instances.

use std::sync::Arc;

use embra_asset::ParamValue;
use glam::Vec3;

use crate::error::StaleHandle;
use crate::handle_table::HandleTable;
use crate::handles::{Handle, Owner, Scope};
use crate::instance::InstanceStore;
use crate::names::Name;
use crate::skills::{CastInputs, CueTarget, LinkedSkill};
use crate::time_control::TimeControl;
use crate::vec_pool::VecPool;

/// The number of times that one phase has been triggered on one target.
#[derive(Clone, Copy)]
struct TriggerCount {
    /// A hash of the phase and the target.
    trigger_id: u64,
    count: u32,
}

#[derive(Clone)]
pub(crate) struct ScopeState {
    pub(crate) inputs: CastInputs,
    /// `None` for a scope from `begin_scope`.
    pub(crate) skill: Option<Arc<LinkedSkill>>,
    pub(crate) time_control: TimeControl,
    /// Whether any member has had a phase that stops it. Without one, a trigger need not visit the members.
    pub(crate) has_stop_phases: bool,
    /// The instances bound to the scope. Stale handles are removed lazily.
    members: Vec<Handle>,
    /// Sorted by id. Only a cast with a seed or a key counts its triggers.
    trigger_counts: Vec<TriggerCount>,
}

impl ScopeState {
    /// Returns the owner whose removal cancels the scope.
    pub(crate) fn get_holder(&self) -> Option<Owner> {
        let context = &self.inputs.context;
        match self.skill.as_ref()?.belongs_to {
            CueTarget::Caster => context.caster,
            CueTarget::Target => context.target.or(context.caster),
        }
    }

    /// Returns the members, some of which can be stale.
    pub(crate) fn get_members(&self) -> &[Handle] {
        &self.members
    }
}

#[derive(Default)]
struct Pools {
    members: VecPool<Handle>,
    params: VecPool<(Name, ParamValue)>,
    trigger_counts: VecPool<TriggerCount>,
}

#[derive(Default)]
pub(crate) struct ScopeStore {
    scopes: HandleTable<Scope, ScopeState>,
    pools: Pools,
}

// The pools hold only spare capacity, so snapshots do not copy them.
impl Clone for ScopeStore {
    fn clone(&self) -> Self {
        Self { scopes: self.scopes.clone(), pools: Pools::default() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.scopes.clone_from(&source.scopes);
    }
}

impl ScopeStore {
    /// Opens a scope under `stable_handle`, or else under the next handle in sequence.
    #[inline]
    pub(crate) fn open(
        &mut self,
        stable_handle: Option<Scope>,
        inputs: CastInputs,
        skill: Option<Arc<LinkedSkill>>,
    ) -> Scope {
        let state = ScopeState {
            inputs,
            skill,
            time_control: TimeControl::DEFAULT,
            has_stop_phases: false,
            members: Vec::new(),
            trigger_counts: Vec::new(),
        };
        let Some(scope) = stable_handle else { return self.scopes.insert(state) };
        self.scopes.insert_stable(scope, state);
        scope
    }

    /// Removes `scope`. Pass the result to [`recycle`](Self::recycle) afterward.
    #[inline]
    pub(crate) fn close(&mut self, scope: Scope) -> Result<ScopeState, StaleHandle> {
        self.scopes.remove(scope).ok_or(StaleHandle::Scope)
    }

    #[inline]
    pub(crate) fn recycle(&mut self, state: &mut ScopeState) {
        self.pools.members.recycle(&mut state.members);
        self.pools.params.recycle(&mut state.inputs.params);
        self.pools.trigger_counts.recycle(&mut state.trigger_counts);
    }

    /// Removes every scope, and does not end their members.
    pub(crate) fn clear(&mut self) {
        self.scopes.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.scopes.len()
    }

    #[inline]
    pub(crate) fn contains(&self, scope: Scope) -> bool {
        self.scopes.contains_key(scope)
    }

    #[inline]
    pub(crate) fn get(&self, scope: Scope) -> Result<&ScopeState, StaleHandle> {
        self.scopes.get(scope).ok_or(StaleHandle::Scope)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, scope: Scope) -> Result<&mut ScopeState, StaleHandle> {
        self.scopes.get_mut(scope).ok_or(StaleHandle::Scope)
    }

    /// Returns a copy of the inputs of `scope`. Pass it to [`recycle_inputs`](Self::recycle_inputs) afterward.
    #[inline]
    pub(crate) fn copy_inputs(&mut self, scope: Scope) -> Result<CastInputs, StaleHandle> {
        let inputs = &self.scopes.get(scope).ok_or(StaleHandle::Scope)?.inputs;
        let params = self.pools.params.copy(&inputs.params);
        Ok(CastInputs { params, override_sets: inputs.override_sets.clone(), ..*inputs })
    }

    /// Returns a pooled copy of `params`, for inputs that are recycled afterward.
    pub(crate) fn copy_params(&mut self, params: &[(Name, ParamValue)]) -> Vec<(Name, ParamValue)> {
        self.pools.params.copy(params)
    }

    #[inline]
    pub(crate) fn recycle_inputs(&mut self, inputs: &mut CastInputs) {
        self.pools.params.recycle(&mut inputs.params);
    }

    /// Sets the parameter `name` of `inputs`, which belong to no open scope.
    pub(crate) fn write_param(&mut self, inputs: &mut CastInputs, name: Name, value: ParamValue) {
        self.pools.params.set_entry(&mut inputs.params, name, value);
    }

    /// Sets the parameter `name` of `scope`.
    pub(crate) fn set_param(
        &mut self,
        scope: Scope,
        name: Name,
        value: ParamValue,
    ) -> Result<(), StaleHandle> {
        let state = self.scopes.get_mut(scope).ok_or(StaleHandle::Scope)?;
        self.pools.params.set_entry(&mut state.inputs.params, name, value);
        Ok(())
    }

    /// Returns how often `trigger_id` has been counted in the open `scope`, and counts it once more.
    pub(crate) fn count_trigger(&mut self, scope: Scope, trigger_id: u64) -> u32 {
        let counts = &mut self.scopes[scope].trigger_counts;
        let index = counts.partition_point(|entry| entry.trigger_id < trigger_id);
        if counts.get(index).is_none_or(|entry| entry.trigger_id != trigger_id) {
            self.pools.trigger_counts.push(counts, TriggerCount { trigger_id, count: 0 });
            counts[index..].rotate_right(1);
        }
        let count = counts[index].count;
        counts[index].count = count.wrapping_add(1);
        count
    }

    /// Binds `handle` to `scope`, which must be open.
    #[inline]
    pub(crate) fn add_member(&mut self, scope: Scope, handle: Handle, instances: &InstanceStore) {
        let state = &mut self.scopes[scope];
        state.has_stop_phases |= instances[handle].get_stop_phase().is_some();
        self.pools
            .members
            .prune_and_push(&mut state.members, handle, |&member| instances.contains(member));
    }

    /// Yields the live instances that are bound to `scope`.
    pub(crate) fn iter_members<'a>(
        &'a self,
        scope: Scope,
        instances: &'a InstanceStore,
    ) -> impl Iterator<Item = Handle> {
        let members = self.scopes.get(scope).into_iter().flat_map(|state| &state.members);
        members.copied().filter(move |&handle| instances.is_member(handle, scope))
    }

    pub(crate) fn translate(&mut self, translation: Vec3) {
        for aim in self.scopes.values_mut().filter_map(|state| state.inputs.context.aim.as_mut()) {
            *aim += translation;
        }
    }

    pub(crate) fn shrink_to_fit(&mut self, instances: &InstanceStore) {
        for state in self.scopes.values_mut() {
            state.members.retain(|&member| instances.contains(member));
        }
        self.scopes.shrink_to_fit();
        self.pools = Pools::default();
    }

    pub(crate) fn count_bytes(&self) -> usize {
        self.scopes.capacity() * size_of::<ScopeState>()
    }
}
