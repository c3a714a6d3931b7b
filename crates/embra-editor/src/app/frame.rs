//! The order of work in one frame.

use std::time::Duration;

use eframe::egui::{self, Event, Ui};
use egui_dock::DockArea;

use super::state::Editor;
use crate::dock::activate_requested_panel;
use crate::dock::maximize::with_active_layout;
use crate::file_watcher::POLL_INTERVAL;
use crate::menu::{Command, consume_shortcuts};
use crate::panel_context::PanelContext;
use crate::preferences::sync_preferences;
use crate::tab::Tab;
use crate::theme;

/// If compilation takes longer, a frame shows the previous version.
const COMPILE_TIMEOUT: Duration = Duration::from_millis(10);
/// A longer frame advances the preview by only this many seconds.
const MAX_STEP_SECONDS: f32 = 0.1;

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        if let Err(error) = sync_preferences(&context, &self.storage) {
            self.status_message = format!("{error:#}");
        }
        let has_modal =
            self.dialog.is_some() || context.memory(|memory| memory.top_modal_layer()).is_some();
        let mut commands = if !has_modal { consume_shortcuts(&context) } else { Vec::new() };
        if context.input(|input| input.viewport().close_requested())
            && self.tabs.iter().any(|tab| tab.document.is_modified())
        {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            commands.push(Command::Quit);
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.handle_dropped_file(file.path());
        }
        let bar_frame =
            egui::Frame::new().fill(theme::SUNKEN).inner_margin(egui::Margin::symmetric(8, 4));
        egui::Panel::top("menus")
            .frame(bar_frame)
            .show_separator_line(false)
            .show(ui, |ui| self.show_menu_bar(ui, &mut commands));
        egui::Panel::bottom("status")
            .frame(bar_frame)
            .show_separator_line(false)
            .show(ui, |ui| ui.horizontal(|ui| self.show_status_bar(ui)));
        egui::CentralPanel::default().frame(egui::Frame::new().fill(theme::PANEL)).show(ui, |ui| {
            match self.active_index {
                Some(index) => self.show_panels(ui, index, &mut commands),
                None => self.show_start_page(ui, &mut commands),
            }
        });
        self.show_dialog(&context);
        if !commands.is_empty() {
            context.request_repaint();
        }
        commands.into_iter().for_each(|command| self.execute_command(command, &context));
        self.update_sounds();
        activate_requested_panel(&context, &mut self.dock);
        self.process_close_request(&context);
        self.poll_files_and_autosave(&context);
    }
}

impl Editor {
    fn show_start_page(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if self.viewport.is_some() {
            self.start_page.poll_thumbnails(ui.ctx());
        }
        self.start_page.show(ui, &self.recent_files, commands);
    }

    fn update_sounds(&mut self) {
        let Some(player) = &mut self.sound_player else { return };
        let tab = self.active_index.and_then(|index| self.tabs.get(index));
        let Some(playhead) = tab.and_then(Tab::get_audible_playhead) else { return player.stop() };
        if let Some(message) = player.update(&playhead) {
            self.status_message = message;
        }
    }

    fn update_undo_group(&mut self, ui: &Ui) {
        let focused_id = ui.memory(|memory| memory.focused());
        let is_typing = ui.ctx().text_edit_focused();
        let starts_action = |event: &Event| match event {
            Event::PointerButton { pressed, .. } => *pressed,
            Event::Key { pressed, repeat, .. } => *pressed && !repeat && !is_typing,
            Event::Paste(_) | Event::Cut => true,
            _ => false,
        };
        let is_dragging =
            ui.input(|input| input.pointer.is_decidedly_dragging() && !input.pointer.any_pressed());
        if !is_dragging && ui.input(|input| input.raw.events.iter().any(starts_action))
            || focused_id != self.last_focused_id
        {
            self.undo_group += 1;
        }
        self.last_focused_id = focused_id;
    }

    /// Updates the preview of the tab at `tab_index`, shows the panels, and applies their edits.
    fn show_panels(&mut self, ui: &mut Ui, tab_index: usize, commands: &mut Vec<Command>) {
        self.update_undo_group(ui);
        let tab = &mut self.tabs[tab_index];
        crate::character::sync_scene(tab, ui.ctx());
        tab.preview.sync_with_document(&tab.document, COMPILE_TIMEOUT);
        tab.update_playback(ui.input(|input| input.unstable_dt).min(MAX_STEP_SECONDS));
        let mut panel_context = PanelContext {
            data: tab.document.data().cloned(),
            tab,
            edited_text: None,
            viewport: self.viewport.as_mut(),
            thumbnails: &mut self.thumbnails,
            storage: &self.storage,
            commands,
        };
        with_active_layout(&ui.ctx().clone(), &mut self.dock, |layout| {
            DockArea::new(layout)
                .style(theme::create_dock_style(ui.style()))
                .show_leaf_close_all_buttons(false)
                .show_leaf_collapse_buttons(false)
                .show_inside(ui, &mut panel_context)
        });
        let PanelContext { tab, data, edited_text, .. } = panel_context;
        let previous_revision = tab.document.revision();
        if let Some(text) = edited_text {
            tab.document.set_text(&text, Some(self.undo_group));
        } else if let Some(data) = data {
            tab.document.set_data(&data, Some(self.undo_group));
        }
        let is_edited = tab.document.revision() != previous_revision;
        if is_edited {
            self.status_message.clear();
        }
        if is_edited || tab.is_playing || tab.preview.is_compiling() {
            ui.ctx().request_repaint();
        }
    }

    /// Does nothing if the last poll is recent, and then schedules the frame that polls.
    fn poll_files_and_autosave(&mut self, context: &egui::Context) {
        let now = context.input(|input| input.time);
        if now < self.next_poll_time {
            // egui subtracts the duration of a frame from the delay.
            let frame_seconds = context.input(|input| input.predicted_dt);
            return context.request_repaint_after_secs(
                (self.next_poll_time - now) as f32 + 2.0 * frame_seconds,
            );
        }
        self.next_poll_time = now + POLL_INTERVAL.as_secs_f64();
        for (index, tab) in self.tabs.iter_mut().enumerate() {
            tab.poll_files(context, self.active_index == Some(index));
        }
        if let Err(error) = self.storage.write_drafts(self.tabs.iter().map(|tab| &tab.document)) {
            self.status_message = tr::tr!(
                "Autosave failed, so a crash would lose unsaved work: {error}",
                error = format!("{error:#}")
            );
        }
    }
}
