//! The firings of a sub-emitter's bursts after their event.

use embra_kernel::Float;

use crate::{Emitter, Value};

/// Returns whether `emitter` is a sub-emitter with a burst that can fire later than its event.
pub(super) fn needs_timer(emitter: &Emitter) -> bool {
    let is_set = |value: &Value| *value != Value::Constant(0.0);
    let mut bursts = emitter.bursts.iter();
    emitter.parent.is_some()
        && bursts.any(|burst| is_set(&emitter.delay) || is_set(&burst.time) || burst.cycles > 1)
}

/// Returns the one of `values` that belongs to the burst with the firing at `firing_index`. `values` has an item
/// for each burst of `emitter`, and is not empty.
pub(super) fn select_by_firing<'t>(
    emitter: &Emitter,
    firing_index: Float<'t>,
    values: &[Float<'t>],
) -> Float<'t> {
    let mut selected = values[0];
    let mut first_firing = 0;
    for (previous_burst, &value) in emitter.bursts.iter().zip(&values[1..]) {
        first_firing += previous_burst.cycles;
        selected = firing_index.lt(first_firing as f32).select(selected, value);
    }
    selected
}
