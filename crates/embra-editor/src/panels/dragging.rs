//! Shared logic of the handles in the timeline and the viewport.

use eframe::egui::{Response, Vec2};
use embra_effect::settings::{Data, Setting};
use embra_effect::{Effect, Value};

/// Returns the constant in `data`, or the midpoint of the bounds of another value. Returns `default`
/// if `data` is missing, invalid or unbounded.
pub(super) fn estimate_value(effect: Option<&Effect>, data: Option<&Data>, default: f32) -> f32 {
    let mut value = Value::Constant(default);
    let bounds =
        data.and_then(|data| value.read(data).ok()).and_then(|()| value.estimate_bounds(effect?));
    match value {
        Value::Constant(number) => number,
        _ => bounds
            .map(|bounds| bounds.min.midpoint(bounds.max))
            .filter(|midpoint| midpoint.is_finite())
            .unwrap_or(default),
    }
}

/// Whether a handle may overwrite `data`, which requires `data` to be a constant or missing.
pub(super) fn is_draggable(data: Option<&Data>) -> bool {
    data.is_none_or(|data| data.is_integer() || data.is_float())
}

/// A drag in progress.
pub(super) struct Drag {
    /// The handle's value when the drag started.
    pub(super) start_value: f32,
    /// The pointer's displacement since the drag started, in points.
    pub(super) displacement: Vec2,
}

/// Returns the drag of `response`, if there is one. `current_value` is stored when a drag starts.
pub(super) fn track_drag(response: &Response, current_value: f32) -> Option<Drag> {
    if response.drag_started() {
        response.ctx.data_mut(|data| data.insert_temp(response.id, current_value));
    }
    let position = response.interact_pointer_pos().filter(|_| response.dragged())?;
    Some(Drag {
        start_value: response.ctx.data(|data| data.get_temp(response.id))?,
        displacement: position - response.ctx.input(|input| input.pointer.press_origin())?,
    })
}
