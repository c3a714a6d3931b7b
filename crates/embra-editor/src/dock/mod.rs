//! The layout of the panels.

pub(crate) mod maximize;
mod panel;

use eframe::egui;
use egui_dock::{DockState, NodeIndex};
pub(crate) use panel::Panel;

pub(crate) fn create_default_layout() -> DockState<Panel> {
    let mut dock = DockState::new(vec![Panel::Viewport, Panel::Text]);
    let tree = dock.main_surface_mut();
    let [left, right] = tree.split_right(NodeIndex::root(), 0.74, vec![Panel::Details]);
    tree.split_below(
        right,
        0.72,
        vec![Panel::Parameters, Panel::Cost, Panel::Diagnostics, Panel::Character],
    );
    let [top, _] =
        tree.split_below(left, 0.72, vec![Panel::Timeline, Panel::Curves, Panel::Assets]);
    tree.split_right(top, 0.52, vec![Panel::Stack, Panel::Graph]);
    dock
}

/// Brings `panel` to the front of its dock node, at the end of this frame.
pub(crate) fn request_panel(context: &egui::Context, panel: Panel) {
    context.data_mut(|data| data.insert_temp(egui::Id::NULL, Some(panel)));
    context.request_repaint();
}

/// Applies the last [`request_panel`].
pub(crate) fn activate_requested_panel(context: &egui::Context, dock: &mut DockState<Panel>) {
    let panel = context.data_mut(|data| data.remove_temp::<Option<Panel>>(egui::Id::NULL));
    if let Some(dock_path) = panel.flatten().and_then(|panel| dock.find_tab(&panel)) {
        dock.set_active_tab(dock_path).ok();
        maximize::restore_layout(context);
    }
}
