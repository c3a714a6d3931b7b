//! The panel that replaces the viewport for a fluid file.

use eframe::egui::{self, Align2, FontId, Sense, Ui, Vec2};
use tr::tr;

use super::bake::{BakeControls, FluidBake};
use super::canvas::{paint_frame, paint_outlines, paint_sheet};
use super::flipbook::Flipbook;
use super::presets::show_preset_menu;
use super::preview::FluidPreview;
use crate::panel_context::PanelContext;
use crate::theme;
use crate::widgets::Icon;
use crate::widgets::labels::{format_rich_text, set_accessible_name};

/// The panel's state for one document.
#[derive(Default)]
pub(crate) struct FluidPanel {
    preview: FluidPreview,
    bake_controls: BakeControls,
    /// Whether the bake is shown instead of the preview.
    shows_bake: bool,
    /// Whether all frames are shown, instead of the current one.
    shows_sheet: bool,
    hides_outlines: bool,
    /// The playback position, from 0 to 1.
    phase: f32,
}

impl FluidPanel {
    fn get_shown_bake(&self) -> Option<&FluidBake> {
        self.bake_controls.bake.as_ref().filter(|_| self.shows_bake)
    }

    fn get_shown_flipbook(&self) -> Option<&Flipbook> {
        self.get_shown_bake().map(|bake| &bake.flipbook).or(self.preview.flipbook.as_ref())
    }

    fn is_baking(&self) -> bool {
        self.bake_controls.bake.as_ref().is_some_and(FluidBake::is_running)
    }

    /// Advances playback by `seconds`. A running bake shows its latest frame instead.
    fn update_phase(&mut self, seconds: f32) {
        let Some(Flipbook { fluid, frames }) = self.get_shown_flipbook() else { return };
        self.phase = match self.shows_bake && self.is_baking() {
            true => (frames.len() as f32 - 0.5).max(0.0) / fluid.count_frames() as f32,
            false => (self.phase + seconds / fluid.duration).fract(),
        };
    }

    /// Returns the text of the clicked preset.
    fn show_toolbar(&mut self, ui: &mut Ui) -> Option<&'static str> {
        let preset = show_preset_menu(ui);
        ui.separator();
        let has_shown_bake = self.get_shown_bake().is_some();
        let preview_button = ui.selectable_label(!has_shown_bake, tr!("Preview"));
        if preview_button.on_hover_text(tr!("Follows each edit, at a low resolution.")).clicked() {
            self.shows_bake = false;
        }
        let bake_button = egui::Button::selectable(has_shown_bake, tr!("Baked"));
        self.shows_bake |= ui.add_enabled(self.bake_controls.bake.is_some(), bake_button).clicked();
        ui.separator();
        ui.toggle_value(&mut self.shows_sheet, tr!("Sheet"))
            .on_hover_text(tr!("Shows all frames."));
        let outline_button = ui.selectable_label(!self.hides_outlines, tr!("Outlines"));
        self.hides_outlines ^=
            outline_button.on_hover_text(tr!("Shows the sources and the obstacles.")).clicked();
        preset
    }

    fn show_transport(&mut self, ui: &mut Ui, is_playing: &mut bool) {
        let Some(flipbook) = self.get_shown_flipbook() else { return };
        let frame_count = flipbook.fluid.count_frames();
        let mut frame_number = flipbook.get_frame_index(self.phase) + 1;
        let button = match is_playing {
            true => Icon::Pause.show_button(ui, tr!("Pause Flipbook")),
            false => Icon::Play.show_button(ui, tr!("Play Flipbook")),
        };
        *is_playing ^= button.clicked();
        ui.spacing_mut().slider_width = (ui.available_width() - 65.0).max(20.0);
        let slider =
            ui.add(egui::Slider::new(&mut frame_number, 1..=frame_count).show_value(false));
        set_accessible_name(&slider, egui::Role::Slider, tr!("Flipbook Frame"));
        ui.label(format!("{frame_number} / {frame_count}"));
        if slider.changed() {
            self.phase = (frame_number as f32 - 0.5) / frame_count as f32;
            *is_playing = false;
        }
    }

    /// Returns the caption that says what the canvas shows.
    fn format_caption(&self, flipbook: &Flipbook) -> String {
        let current_fluid = self.preview.fluid.as_ref();
        let is_current =
            current_fluid.is_some_and(|fluid| std::sync::Arc::ptr_eq(fluid, &flipbook.fluid));
        let resolution = flipbook.fluid.grid.resolution;
        match self.get_shown_bake() {
            Some(_) if is_current => {
                tr!("Bake at resolution {resolution}", resolution = resolution)
            }
            Some(_) => tr!("Bake of earlier settings"),
            None if self.preview.job.is_some() => tr!("Simulating the preview…"),
            None => tr!("Preview at resolution {resolution}", resolution = resolution),
        }
    }

    fn show_canvas(&self, ui: &mut Ui) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
        painter.rect_filled(response.rect, 0.0, theme::SUNKEN);
        let Some(flipbook) = self.get_shown_flipbook() else { return };
        let bounds = response.rect.shrink(6.0);
        if self.shows_sheet {
            paint_sheet(&painter, bounds, flipbook, flipbook.get_frame_index(self.phase));
        } else if self.get_shown_bake().is_some() {
            paint_frame(&painter, bounds, &flipbook.fluid, flipbook.get_frame(self.phase));
        } else {
            let frame = self.preview.get_frame(self.phase);
            let frame_rect = paint_frame(&painter, bounds, &flipbook.fluid, frame);
            if !self.hides_outlines {
                paint_outlines(&painter, frame_rect, &flipbook.fluid);
            }
        }
        let caption = self.format_caption(flipbook);
        let position = bounds.min + Vec2::splat(4.0);
        let color = ui.visuals().text_color();
        painter.text(position, Align2::LEFT_TOP, &caption, FontId::proportional(12.0), color);
        set_accessible_name(&response, egui::Role::Image, caption);
    }
}

pub(crate) fn show_fluid_panel(ui: &mut Ui, context: &mut PanelContext) {
    let tab = &mut *context.tab;
    let panel = &mut tab.fluid_panel;
    if panel.preview.sync_with_document(ui.ctx(), &tab.document) {
        panel.shows_bake = false;
    }
    panel.preview.poll_job();
    panel.bake_controls.poll_job();
    let frame_seconds = ui.input(|input| input.stable_dt.min(0.1));
    panel.update_phase(if tab.is_playing { frame_seconds * tab.playback_speed } else { 0.0 });

    if let Some(text) = ui.horizontal_wrapped(|ui| panel.show_toolbar(ui)).inner {
        context.edited_text = Some(text.into());
    }
    let frame = egui::Frame::new().inner_margin(egui::Margin { top: 4, ..Default::default() });
    let controls =
        egui::Panel::bottom(ui.scope_id().with("controls")).frame(frame).resizable(false);
    controls.show_separator_line(false).show(ui, |ui| {
        ui.horizontal(|ui| panel.show_transport(ui, &mut tab.is_playing));
        if let Some(error) = &panel.preview.error {
            ui.label(format_rich_text(ui, error, theme::ERROR));
        }
        ui.separator();
        let was_baking = panel.is_baking();
        let fluid = panel.preview.fluid.as_ref();
        panel.bake_controls.show(ui, fluid, tab.document.path(), context.commands);
        if panel.is_baking() && !was_baking {
            panel.shows_bake = true;
            tab.is_playing = true;
        }
    });
    panel.show_canvas(ui);
}
