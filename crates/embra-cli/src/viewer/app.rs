//! The viewer's window: controls, statistics and the viewport.

use anyhow::{Context, Result};
use eframe::egui::{self, Key, RichText};
use embra_editor::{OrbitView, Viewport, ViewportSettings};
use embra_effect::{ParamSlot, ParamValue};
use embra_preview::Orbit;

use super::entry::{POLL_INTERVAL, SMOOTHING_FACTOR, ViewerEntry};
use crate::report::print_to_stderr;

/// A longer frame advances the effect by only this many seconds.
const MAX_STEP_SECONDS: f32 = 0.25;
const MAX_VISIBLE_WARNINGS: usize = 3;

pub(super) struct ViewerApp {
    entries: Vec<ViewerEntry>,
    selected_index: usize,
    viewport: Viewport,
    viewport_settings: ViewportSettings,
    /// With `None`, the next frame fits the camera to the effect.
    view: Option<OrbitView>,
    is_paused: bool,
    speed: f32,
    /// A moving average of the frame time, in seconds.
    frame_seconds: f32,
}

impl ViewerApp {
    pub(super) fn new(
        context: &eframe::CreationContext,
        mut entries: Vec<ViewerEntry>,
    ) -> Result<Self> {
        context.egui_ctx.set_theme(egui::Theme::Dark);
        let render_state =
            context.wgpu_render_state.clone().context("no graphics device is available")?;
        let viewport = Viewport::new(render_state);
        // The built-in effects have too few particles to be assigned to a GPU.
        for entry in entries.iter_mut().filter(|entry| !entry.is_built_in()) {
            viewport.attach_gpu(&mut entry.player);
        }
        Ok(Self {
            entries,
            selected_index: 0,
            viewport,
            viewport_settings: ViewportSettings::default(),
            view: None,
            is_paused: false,
            speed: 1.0,
            frame_seconds: 1.0 / 60.0,
        })
    }

    fn show_playback_controls(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let show_button = |ui: &mut egui::Ui, label, shortcut: Key| {
            let response =
                ui.add_sized([70.0, 22.0], egui::Button::new(label)).on_hover_text(shortcut.name());
            response.clicked() || is_shortcut_pressed(ui, shortcut)
        };
        let entry = &mut self.entries[self.selected_index];
        self.is_paused ^=
            show_button(ui, if self.is_paused { "Play" } else { "Pause" }, Key::Space);
        if show_button(ui, "Restart", Key::R) {
            self.is_paused = false;
            entry.restart()?;
        }
        if show_button(ui, "Frame", Key::F) {
            self.view = None;
        }
        ui.separator();
        ui.label("Speed");
        ui.add(
            egui::Slider::new(&mut self.speed, 0.05..=4.0)
                .logarithmic(true)
                .max_decimals(2)
                .suffix("×"),
        );
        ui.separator();
        ui.monospace(match entry.player.is_finished() {
            true => "ended".into(),
            false => format!("{:.2} s", entry.player.time()),
        });
        Ok(())
    }

    fn show_viewport(&mut self, ui: &mut egui::Ui) {
        let entry = &self.entries[self.selected_index];
        let Some(extent) = &entry.extent else { return };
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
        self.view.take_if(|_| response.double_clicked());
        let view = self.view.get_or_insert_with(|| {
            let orbit = Orbit::fit_preview(extent, rect.aspect_ratio(), entry.effect.preview());
            OrbitView { orbit, ground: orbit.fit_ground(extent) }
        });
        self.viewport_settings.apply_camera_input(&mut view.orbit, &response);
        self.viewport.paint(ui, rect, &entry.player, view, &self.viewport_settings);
    }

    /// Shows the list of effects. The up and down arrow keys move the selection.
    fn show_effect_list(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let previous_index = self.selected_index;
        let entry_count = self.entries.len();
        for (key, offset) in [(Key::ArrowDown, 1), (Key::ArrowUp, entry_count - 1)] {
            if is_shortcut_pressed(ui, key) {
                self.selected_index = (self.selected_index + offset) % entry_count;
            }
        }
        show_heading(ui, "Effects");
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
            for (index, entry) in self.entries.iter().enumerate() {
                let response = ui.selectable_value(&mut self.selected_index, index, entry.name());
                if index == self.selected_index && index != previous_index {
                    response.scroll_to_me(None);
                }
            }
        });
        if self.selected_index != previous_index {
            self.view = None;
            self.entries[self.selected_index].restart()?;
        }
        Ok(())
    }

    fn show_details(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let entry = &mut self.entries[self.selected_index];
        let manager = &entry.player.manager;
        show_heading(ui, entry.name());
        if !entry.effect.description().is_empty() {
            ui.weak(entry.effect.description());
        }
        for emitter in manager.pool_stats().map(|pool| pool.emitter) {
            let prefix = if emitter.is_on_gpu { "GPU " } else { "" };
            show_statistic(ui, emitter.name, format!("{prefix}{}", emitter.live));
        }
        show_statistic(ui, "All particles", manager.stats().particles.to_string());

        show_heading(ui, "Cost");
        show_statistic(ui, "Simulation", format!("{:.3} ms", entry.step_cost * 1e3));
        show_statistic(ui, "Whole frame", format!("{:.1} ms", self.frame_seconds * 1e3));
        show_statistic(ui, "Draw calls", self.viewport.get_draw_call_count().to_string());
        ui.weak(format!("{}, {}", manager.settings.simd, self.viewport.get_adapter_name()));

        let slots = entry.effect.params();
        if !slots.is_empty() {
            show_heading(ui, "Parameters");
        }
        for slot in slots {
            let previous_value = entry.player.settings.get_param(slot);
            let mut value = previous_value;
            show_param_row(ui, slot, &mut value);
            if value != previous_value {
                entry.player.set_param(&slot.name, value)?;
            }
        }
        show_heading(ui, "View");
        self.viewport_settings.show_controls(ui);
        ui.add_space(12.0);
        ui.weak("Drag to orbit, right-drag to pan, scroll to zoom.");
        Ok(())
    }

    fn run_frame(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let seconds = ui.input(|input| input.unstable_dt);
        self.frame_seconds += (seconds - self.frame_seconds) * SMOOTHING_FACTOR;

        let bar_frame = egui::Frame::side_top_panel(ui.style()).inner_margin(6);
        egui::Panel::top("controls")
            .frame(bar_frame)
            .show(ui, |ui| ui.horizontal(|ui| self.show_playback_controls(ui)).inner)
            .inner?;
        if self.entries.len() > 1 {
            let show_list = |ui: &mut egui::Ui| self.show_effect_list(ui);
            egui::Panel::left("effects")
                .default_size(130.0)
                .show(ui, |ui| egui::ScrollArea::vertical().show(ui, show_list).inner)
                .inner?;
        }
        egui::Panel::right("details")
            .default_size(240.0)
            .show(ui, |ui| egui::ScrollArea::vertical().show(ui, |ui| self.show_details(ui)).inner)
            .inner?;

        let entry = &mut self.entries[self.selected_index];
        let speed = if self.is_paused { 0.0 } else { self.speed };
        entry.update(seconds.clamp(0.0, MAX_STEP_SECONDS) * speed)?;
        if entry.reload_error.is_some() || !entry.effect.warnings().is_empty() {
            let panel = egui::Panel::bottom("diagnostics").frame(bar_frame);
            panel.show(ui, |ui| show_diagnostics(ui, entry));
        }
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(ui, |ui| self.show_viewport(ui));
        Ok(())
    }
}

impl eframe::App for ViewerApp {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.run_frame(ui) {
            print_to_stderr(&format!("error: {error:#}"));
        }
        // A paused viewer still polls for modified files.
        let delay = if self.is_paused { POLL_INTERVAL } else { std::time::Duration::ZERO };
        ui.ctx().request_repaint_after(delay);
    }
}

/// Whether `key` was pressed while no text field had the focus.
fn is_shortcut_pressed(ui: &egui::Ui, key: Key) -> bool {
    !ui.ctx().egui_wants_keyboard_input() && ui.input(|input| input.key_pressed(key))
}

fn show_heading(ui: &mut egui::Ui, heading: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(heading).strong());
    ui.separator();
}

/// Shows `label` on the left and `value` on the right.
fn show_statistic(ui: &mut egui::Ui, label: &str, value: String) {
    let row = egui::Sides::new().shrink_left().truncate();
    row.show(ui, |ui| ui.label(label), |ui| ui.monospace(value));
}

fn show_param_row(ui: &mut egui::Ui, slot: &ParamSlot, value: &mut ParamValue) {
    ui.horizontal(|ui| {
        ui.label(&slot.name).on_hover_text(&slot.param.help);
        embra_editor::edit_parameter(ui, &slot.param, value);
    });
}

fn show_diagnostics(ui: &mut egui::Ui, entry: &ViewerEntry) {
    if let Some(error) = &entry.reload_error {
        let message = format!("{error}\nThe last valid version is still playing.");
        ui.colored_label(egui::Color32::LIGHT_RED, message);
        return;
    }
    for warning in entry.effect.warnings().iter().take(MAX_VISIBLE_WARNINGS) {
        ui.colored_label(ui.visuals().warn_fg_color, warning.to_string());
    }
}
