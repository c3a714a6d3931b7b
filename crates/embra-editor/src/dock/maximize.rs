//! Gives one panel the window, beside a narrow viewport.

use eframe::egui::{Context, Id, Ui};
use egui_dock::{DockState, NodeIndex};

use super::panel::Panel;

/// The viewport's share of the width, beside a maximized panel.
const VIEWPORT_FRACTION: f32 = 0.25;

#[derive(Clone, Default)]
struct MaximizeState {
    /// The panel that the pointer was last over.
    hovered_panel: Option<Panel>,
    /// The layout that replaces the user's while a panel is maximized.
    layout: Option<DockState<Panel>>,
}

fn with_state<R>(context: &Context, access: impl FnOnce(&mut MaximizeState) -> R) -> R {
    context.data_mut(|data| access(data.get_temp_mut_or_default(Id::NULL)))
}

/// Records whether the pointer is over `panel`, whose contents `ui` has.
pub(crate) fn track_hover(ui: &Ui, panel: Panel) {
    let pointer = ui.input(|input| input.pointer.hover_pos());
    if pointer.is_some_and(|position| ui.clip_rect().contains(position))
        && !ui.ctx().any_popup_open()
    {
        with_state(ui.ctx(), |state| state.hovered_panel = Some(panel));
    }
}

/// Maximizes the panel under the pointer, or restores the user's layout.
pub(crate) fn toggle_maximized(context: &Context) {
    with_state(context, |state| {
        let panel = state.hovered_panel.filter(|_| state.layout.is_none());
        state.layout = panel.map(|panel| {
            let mut layout = DockState::new(vec![Panel::Viewport]);
            if panel != Panel::Viewport {
                layout.main_surface_mut().split_right(
                    NodeIndex::root(),
                    VIEWPORT_FRACTION,
                    vec![panel],
                );
            }
            layout
        });
    });
}

pub(crate) fn restore_layout(context: &Context) {
    with_state(context, |state| state.layout = None);
}

/// Calls `show` with the maximized layout if there is one, and otherwise with `user_layout`.
pub(crate) fn with_active_layout(
    context: &Context,
    user_layout: &mut DockState<Panel>,
    show: impl FnOnce(&mut DockState<Panel>),
) {
    let mut layout = with_state(context, |state| state.layout.take());
    show(layout.as_mut().unwrap_or(user_layout));
    with_state(context, |state| state.layout = layout);
}
