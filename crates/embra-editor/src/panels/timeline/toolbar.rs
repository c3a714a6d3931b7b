//! The playback, snapping and zoom controls.

use eframe::egui::{self, Ui};
use tr::tr;

use super::Timeline;
use super::axis::FRAME_SECONDS;
use crate::tab::Tab;
use crate::widgets::{Icon, with_accessible_name};

/// The magnification of one click on a zoom button.
const ZOOM_STEP: f32 = 1.6;

fn show_playback_controls(ui: &mut Ui, tab: &mut Tab) {
    let show_button = |ui: &mut Ui, icon: Icon, name: String, shortcut: &str| {
        icon.show_button(ui, &name).on_hover_text(format!("{name} ({shortcut})")).clicked()
    };
    if show_button(ui, Icon::Restart, tr!("Restart"), "Home") {
        tab.preview.seek(0.0);
    }
    if show_button(ui, Icon::StepBack, tr!("Previous Frame"), ",") {
        tab.step_frames(-1);
    }
    let is_toggled = match tab.is_playing {
        true => show_button(ui, Icon::Pause, tr!("Pause"), "Space"),
        false => show_button(ui, Icon::Play, tr!("Play"), "Space"),
    };
    if is_toggled {
        tab.toggle_playback();
    }
    if show_button(ui, Icon::StepForward, tr!("Next Frame"), ".") {
        tab.step_frames(1);
    }
    ui.toggle_value(&mut tab.is_looping, tr!("Loop"));
    if tab.preview.has_sounds() {
        ui.toggle_value(&mut tab.is_muted, tr!("Mute"));
    }
    let speed = egui::DragValue::new(&mut tab.playback_speed).prefix(tr!("Speed") + " ");
    ui.add(speed.suffix("×").speed(0.01).range(0.01..=4.0).max_decimals(2));
    ui.add(
        egui::DragValue::new(&mut tab.preview.player.settings.seed)
            .prefix(tr!("Seed") + " ")
            .speed(0.1),
    );
    let time = tab.preview.time();
    ui.monospace(format!("{time:5.2} s {:4.0} f", time / FRAME_SECONDS))
        .on_hover_text(tr!("The playback time, in seconds and in frames at 60 per second."));
}

impl Timeline<'_> {
    pub(super) fn show_toolbar(&mut self, ui: &mut Ui) {
        show_playback_controls(ui, self.tab);
        ui.separator();
        let snap_button = ui.selectable_label(!self.state.is_snapping_disabled, tr!("Snap"));
        let help =
            tr!("Snaps to frames and to other bars. Hold Ctrl during a drag to do the opposite.");
        self.state.is_snapping_disabled ^= snap_button.on_hover_text(help).clicked();
        let help =
            tr!("You can also scroll over the ruler, or hold Ctrl and scroll over the tracks.");
        for (text, name, factor) in
            [("-", tr!("Zoom Out"), 1.0 / ZOOM_STEP), ("+", tr!("Zoom In"), ZOOM_STEP)]
        {
            let button = ui.add(egui::Button::new(text).min_size(egui::vec2(23.0, 0.0)));
            if with_accessible_name(button, &name)
                .on_hover_text(name)
                .on_hover_text(&help)
                .clicked()
            {
                let pivot_time = self.axis.time_range.clamp(self.get_playhead_time());
                self.set_visible_range(self.axis.zoom(factor, pivot_time));
            }
        }
        let fit_button = ui.selectable_label(self.state.zoomed_range.is_none(), tr!("Fit"));
        if fit_button.on_hover_text(tr!("Shows the whole timeline.")).clicked() {
            self.state.zoomed_range = None;
        }
    }
}
