//! Sub-emitters that the game triggers manually.

use embra_asset::{CompiledEmitter, Diagnostic, Effect, ParticleEventKind, is_same_name, limits};
use embra_kernel::heapsort_ascending;

use crate::emitter::get_parent_and_child;
use crate::error::Error;
use crate::event_record::{EventRecord, read_event_records};
use crate::instances::{Instance, ManualTrigger};
use crate::simulation::Simulation;
use crate::step_context::StepContext;
use crate::workspace::with_workspace;

/// The manual trigger program outputs one kind of event.
const TRIGGER_KIND_INDEX: usize = 0;

/// Returns the indices of the manually triggered sub-emitters named `name`, or an error if `effect`
/// has none.
pub fn find_manual_emitters<'a>(
    effect: &'a Effect,
    name: &'a str,
) -> Result<impl Iterator<Item = usize> + 'a, Diagnostic> {
    let is_manual =
        |emitter: &CompiledEmitter| matches!(emitter.parent, Some((_, ParticleEventKind::Call)));
    let manual_emitters =
        effect.emitters().iter().enumerate().filter(move |(_, emitter)| is_manual(emitter));
    let matches = manual_emitters
        .clone()
        .filter(move |(_, emitter)| is_same_name(emitter.get_authored_name(), name));
    match matches.clone().next() {
        Some(_) => Ok(matches.map(|(index, _)| index)),
        None => Err(Diagnostic::unknown(
            "emitter to call",
            name,
            manual_emitters.map(|(_, emitter)| emitter.get_authored_name()),
        )),
    }
}

impl Simulation {
    /// Triggers the sub-emitter `emitter_name`, whose `parent.on` must be `call`. At the start of the
    /// next step, it spawns from each parent particle of `instance`.
    pub fn trigger_sub_emitter(
        &mut self,
        instance: Instance,
        emitter_name: &str,
    ) -> Result<(), Error> {
        let slot = self.instances.resolve_slot(instance)? as u32;
        let emitter_indices = find_manual_emitters(&self.effect, emitter_name)?;
        let triggers = emitter_indices.map(|emitter_index| ManualTrigger { emitter_index, slot });
        self.instances.pending_triggers.extend(triggers);
        Ok(())
    }

    /// Converts the pending triggers to event records of their sub-emitters. Call this before any
    /// parent is updated.
    pub(crate) fn process_manual_triggers(&mut self, context: &StepContext) {
        let rows = &mut self.instances.rows;
        let pending_triggers = &mut self.instances.pending_triggers;
        heapsort_ascending(pending_triggers);
        for triggers in pending_triggers.chunk_by(|a, b| a.emitter_index == b.emitter_index) {
            let child_index = triggers[0].emitter_index;
            let Some((parent_index, _)) = self.effect.emitters()[child_index].parent else {
                continue;
            };
            let [parent, child] =
                get_parent_and_child(&mut self.emitters, parent_index, child_index);
            let Some(kernel) = &mut parent.manual_trigger_kernel else { continue };
            with_workspace(|workspace| {
                context.bind_kernel(kernel, rows, parent.pool.len, &mut workspace.scratch);
                for block in &mut parent.pool.blocks {
                    let mut runner = kernel.runner(rows, &mut workspace.scratch);
                    let outputs = runner.run(&mut block.columns, block.len);
                    for event in read_event_records(&outputs, TRIGGER_KIND_INDEX) {
                        child.triggered_events.extend(repeat_for_triggers(event, triggers));
                        child.triggered_events.truncate(limits::SUB_EMITTER_EVENTS);
                    }
                }
            });
        }
        pending_triggers.clear();
    }
}

/// Returns a copy of `event` for each of `triggers` with the event's slot. `triggers` must be sorted
/// by slot.
fn repeat_for_triggers(
    event: EventRecord,
    triggers: &[ManualTrigger],
) -> impl Iterator<Item = EventRecord> {
    let start = triggers.partition_point(|trigger| trigger.slot < event.slot);
    let count = triggers[start..].iter().take_while(|trigger| trigger.slot == event.slot).count();
    // `end_age` seeds the children, so each copy gets distinct random values.
    (0..count as u32).map(move |copy_index| EventRecord {
        end_age: f32::from_bits(event.end_age.to_bits() + copy_index),
        ..event
    })
}
