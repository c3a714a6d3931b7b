//! The configured budgets, and their counters.

use crate::ids::TagId;
use crate::registry::EffectRegistry;
use crate::settings::Budget;

/// The instances that a budget covers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BudgetScope {
    /// The instances of the effect with this index.
    Effect(u32),
    /// The instances with the tag whose budget has this index.
    Tag(usize),
    Global,
}

/// A budget that applies in the current step.
#[derive(Clone, Copy)]
pub(super) struct ActiveBudget {
    pub(super) scope: BudgetScope,
    pub(super) budget: Budget,
    /// The particles that the scope has spawned in the current frame.
    pub(super) spawn_count: u64,
}

/// Counts spawns across the steps and update groups of one frame.
#[derive(Clone, Copy, Default)]
struct SpawnCounter {
    frame_number: u64,
    spawn_count: u64,
}

/// The counts that budgets have dropped from one effect.
#[derive(Clone, Copy, Default)]
pub(crate) struct DropCounts {
    pub(crate) instance_count: u64,
    pub(crate) spawn_count: u64,
}

#[derive(Clone, Copy, Default)]
struct EffectBudget {
    budget: Budget,
    counter: SpawnCounter,
    drop_counts: DropCounts,
}

#[derive(Clone, Copy)]
struct TagBudget {
    tag: TagId,
    budget: Budget,
    counter: SpawnCounter,
}

#[derive(Default, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Budgets {
    /// Indexed by effect index. Effects past the end have the default.
    effects: Vec<EffectBudget>,
    /// Sorted by tag. No budget here is [`Budget::NONE`].
    tags: Vec<TagBudget>,
    /// The global budget itself is in the settings.
    global_counter: SpawnCounter,
}

impl Budgets {
    fn get_effect(&self, effect_index: u32) -> EffectBudget {
        self.effects.get(effect_index as usize).copied().unwrap_or_default()
    }

    fn get_effect_mut(&mut self, effect_index: u32) -> &mut EffectBudget {
        let index = effect_index as usize;
        if self.effects.len() <= index {
            self.effects.resize(index + 1, EffectBudget::default());
        }
        &mut self.effects[index]
    }

    pub(crate) fn set_effect_budget(&mut self, effect_index: u32, budget: Budget) {
        self.get_effect_mut(effect_index).budget = budget;
    }

    pub(crate) fn set_tag_budget(&mut self, tag: TagId, budget: Budget) {
        match self.search_tag(tag) {
            Ok(index) if budget == Budget::NONE => _ = self.tags.remove(index),
            Ok(index) => self.tags[index].budget = budget,
            Err(_) if budget == Budget::NONE => {}
            Err(index) => {
                self.tags
                    .insert(index, TagBudget { tag, budget, counter: SpawnCounter::default() });
            }
        }
    }

    /// Returns the index of the budget of `tag`, or else the index at which to insert it.
    pub(super) fn search_tag(&self, tag: TagId) -> Result<usize, usize> {
        self.tags.binary_search_by_key(&tag, |budget| budget.tag)
    }

    pub(super) fn get_tag_budget_count(&self) -> usize {
        self.tags.len()
    }

    pub(crate) fn get_drop_counts(&self, effect_index: u32) -> DropCounts {
        self.get_effect(effect_index).drop_counts
    }

    pub(crate) fn count_dropped_instance(&mut self, effect_index: u32) {
        self.get_effect_mut(effect_index).drop_counts.instance_count += 1;
    }

    pub(super) fn count_dropped_spawns(&mut self, effect_index: u32, spawn_count: u64) {
        let total = &mut self.get_effect_mut(effect_index).drop_counts.spawn_count;
        *total = total.saturating_add(spawn_count);
    }

    /// Replaces `active` with the budgets that limit anything in frame `frame_number`, in the order of
    /// enforcement: effects, tags, and then `global_budget`.
    pub(super) fn list_active(
        &self,
        registry: &EffectRegistry,
        global_budget: Budget,
        frame_number: u64,
        active: &mut Vec<ActiveBudget>,
    ) {
        active.clear();
        let mut add = |scope, budget, counter: SpawnCounter| {
            if budget != Budget::NONE {
                let spawn_count =
                    if counter.frame_number == frame_number { counter.spawn_count } else { 0 };
                active.push(ActiveBudget { scope, budget, spawn_count });
            }
        };
        for (index, entry) in (0..).zip(registry.iter()) {
            if entry.get_instance_count() > 0 {
                let EffectBudget { mut budget, counter, .. } = self.get_effect(index);
                let max_instances =
                    entry.get_loaded().and_then(|loaded| loaded.effect.scalability().max_instances);
                budget.instances = budget.instances.or(max_instances.map(|count| count as u32));
                add(BudgetScope::Effect(index), budget, counter);
            }
        }
        for (index, tag) in self.tags.iter().enumerate() {
            add(BudgetScope::Tag(index), tag.budget, tag.counter);
        }
        add(BudgetScope::Global, global_budget, self.global_counter);
    }

    /// Saves the spawn counts of `active` for the later steps of frame `frame_number`.
    pub(super) fn save_spawn_counts(&mut self, active: &[ActiveBudget], frame_number: u64) {
        for &ActiveBudget { scope, spawn_count, .. } in active {
            let counter = match scope {
                BudgetScope::Effect(index) => match self.effects.get_mut(index as usize) {
                    Some(effect) => &mut effect.counter,
                    // Only the effect's own `max_instances` applies.
                    None => continue,
                },
                BudgetScope::Tag(index) => &mut self.tags[index].counter,
                BudgetScope::Global => &mut self.global_counter,
            };
            *counter = SpawnCounter { frame_number, spawn_count };
        }
    }

    /// Restores `saved`, which was cloned when `effect_count` effects were registered. Effects that
    /// were registered later keep their budgets.
    pub(crate) fn restore(&mut self, saved: &Self, effect_count: usize) {
        for (index, effect) in (0..).zip(&mut self.effects).take(effect_count) {
            *effect = saved.get_effect(index);
        }
        self.tags.clone_from(&saved.tags);
        self.global_counter = saved.global_counter;
    }
}
