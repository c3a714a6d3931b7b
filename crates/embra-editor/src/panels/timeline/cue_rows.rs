//! The row of one cue in a phase, and the rows of a projectile's cues.

use eframe::egui::{self, Color32, Id, Rect, Response, Ui};
use embra_effect::settings::is_same_name;
use tr::tr;

use super::Timeline;
use super::add_menu::{MenuOwner, get_stage_label};
use super::handles::TimeHandle;
use super::rows::{EFFECT_COLOR, NESTED_COLOR, Row, TOGGLE_WIDTH};
use crate::model::{ItemPath, tree};
use crate::preview::cue_commands::{self, EntryList, EntryPath, ProjectileStage};
use crate::preview::{
    CuePreviewTarget, CueTrack, ProjectileTracks, TrackContent, format_signal, get_signal_color,
};
use crate::theme;
use crate::widgets::{Icon, with_accessible_name};

/// The shortest time limit that a drag sets, in seconds.
const MIN_TIME_LIMIT: f32 = 0.01;

/// The entry that the Delete key removes.
#[derive(Clone, PartialEq)]
pub(super) struct SelectedEntry {
    path: EntryPath,
    /// The cue that the entry names. Undo can put another entry at `path`.
    cue_name: String,
}

/// An entry whose bar is being dragged.
pub(super) struct EntryDrag {
    pub(super) path: EntryPath,
    pub(super) phase_index: usize,
    /// The time that the start of the bar has been dragged to.
    pub(super) start_time: f32,
    pub(super) length: f32,
    /// The cue's own delay, which applies in any phase.
    pub(super) cue_delay: f32,
}

pub(super) struct EntryRow<'a> {
    pub(super) track: &'a CueTrack,
    /// `None` if the document has no such entry, because the entry is imported or inherited.
    pub(super) path: Option<EntryPath>,
    pub(super) phase_index: usize,
    /// `None` unless a projectile plays the entry.
    pub(super) stage: Option<ProjectileStage>,
}

impl Timeline<'_> {
    fn find_cue_index(&self, name: &str) -> Option<usize> {
        cue_commands::find_item_index(self.data, "cue", name)
    }

    fn get_entry_name(&self, path: &EntryPath) -> Option<&str> {
        cue_commands::list_entry_names(self.data, &path.list).get(path.index).copied()
    }

    /// Selects the entry at `path`, and shows the cue `cue_name` in Details unless it is imported.
    pub(super) fn select_entry(&mut self, path: Option<EntryPath>, cue_name: &str) {
        self.state.selected_entry = path.and_then(|path| {
            Some(SelectedEntry { cue_name: self.get_entry_name(&path)?.into(), path })
        });
        let cue_path = self.find_cue_index(cue_name).map(|index| ItemPath::new("cue", index));
        let skill_path = self.get_skill_index().map(|index| ItemPath::new("skill", index));
        self.tab.selection = cue_path.or(skill_path).map(Into::into);
    }

    pub(super) fn remove_selected_entry(&mut self) {
        if let Some(SelectedEntry { path, cue_name }) = self.state.selected_entry.take()
            && self.get_entry_name(&path) == Some(&cue_name)
        {
            self.remove_entry(&path);
        }
    }

    fn remove_entry(&mut self, path: &EntryPath) {
        cue_commands::remove_entry(self.data, path);
        self.select_entry(None, "");
    }

    /// Moves the entry at `path` to `list`, where it has a delay of `delay` seconds.
    pub(super) fn move_entry(&mut self, path: &EntryPath, list: &EntryList, delay: f32) {
        let Some(new_path) = cue_commands::move_entry(self.data, path, list) else { return };
        cue_commands::set_entry_delay(self.data, &new_path, delay);
        let name = self.get_entry_name(&new_path).unwrap_or_default().to_owned();
        self.select_entry(Some(new_path), &name);
    }

    pub(super) fn show_entry(
        &mut self,
        ui: &mut Ui,
        entry: &EntryRow,
        drag: &mut Option<EntryDrag>,
    ) {
        let track = entry.track;
        // The sequence is older than the document while the document compiles or has an error.
        let is_current = |path: &EntryPath| {
            self.get_entry_name(path).is_some_and(|name| is_same_name(name, &track.entry_name))
        };
        let entry = &EntryRow { path: entry.path.clone().filter(is_current), ..*entry };
        let cue_path =
            self.find_cue_index(&track.cue_name).map(|index| ItemPath::new("cue", index));
        let is_entry_selected = self.state.selected_entry.as_ref().is_some_and(|selected| {
            entry.path.as_ref() == Some(&selected.path)
                && is_same_name(&selected.cue_name, &track.entry_name)
        });
        let is_cue_selected =
            cue_path.map_or(is_entry_selected, |path| self.tab.selected_path() == Some(path));
        let mut row = self.allocate_row(ui, is_cue_selected);
        row.take_left(if entry.stage.is_some() { TOGGLE_WIDTH * 2.0 } else { TOGGLE_WIDTH / 2.0 });
        if let Some(path) = &entry.path {
            let mut ui =
                ui.new_child(egui::UiBuilder::new().max_rect(row.take_right(TOGGLE_WIDTH)));
            let button = Icon::Remove
                .show_small_button(&mut ui, tr!("Remove {name}", name = track.entry_name));
            if button.on_hover_text(tr!("Removes this entry. The cue stays in the file.")).clicked()
            {
                self.remove_entry(path);
            }
        }
        let mut expanded_projectile = None;
        match (&track.content, entry.stage) {
            (TrackContent::Projectile(projectile), _) => {
                let is_expanded =
                    self.show_group_toggle(ui, &mut row, ui.scope_id(), &track.entry_name);
                expanded_projectile = is_expanded.then_some(projectile);
                let lists = ProjectileStage::ALL
                    .into_iter()
                    .filter_map(|stage| self.get_stage_list(track, projectile, stage));
                let owner = MenuOwner::Projectile(lists.collect());
                self.show_add_button(ui, &mut row, &track.entry_name, owner);
            }
            (_, Some(stage)) => row.paint_label(ui, &get_stage_label(stage), Color32::GRAY),
            (_, None) => _ = row.take_left(TOGGLE_WIDTH),
        }
        row.paint_label(ui, &track.entry_name, Color32::from_gray(220));
        let bar = self.paint_track(&row, track);
        if is_entry_selected && is_cue_selected {
            row.paint_outline(bar);
        }
        self.edit_track(ui, &row, bar, entry, drag);
        let Some(projectile) = expanded_projectile else { return };
        for (stage, tracks) in ProjectileStage::ALL.into_iter().zip(&projectile.stages) {
            let list = self.get_stage_list(track, projectile, stage);
            for (index, child) in tracks.iter().enumerate() {
                let path = list.clone().map(|list| EntryPath { list, index });
                let child = EntryRow { track: child, path, stage: Some(stage), ..*entry };
                ui.push_id((stage, index), |ui| self.show_entry(ui, &child, drag));
            }
        }
    }

    /// Returns the list of `stage` of the projectile of `track`, unless it is imported or inherited.
    fn get_stage_list(
        &self,
        track: &CueTrack,
        projectile: &ProjectileTracks,
        stage: ProjectileStage,
    ) -> Option<EntryList> {
        let list =
            EntryList::Projectile { cue_index: self.find_cue_index(&track.cue_name)?, stage };
        let entry_count = cue_commands::list_entry_names(self.data, &list).len();
        (entry_count == projectile.stages[stage as usize].len()).then_some(list)
    }

    /// Paints the bar of `track`, and returns the area that drags the bar.
    fn paint_track(&mut self, row: &Row, track: &CueTrack) -> Rect {
        let bar = row.get_bar_rect(track.start_time, track.stop_time);
        let marker = row.get_marker_rect(track.start_time).shrink2([0.0, 2.0].into());
        let name = &track.cue_name;
        self.edge_times.extend([track.start_time, track.stop_time]);
        match &track.content {
            TrackContent::Nothing => {
                row.paint_marker(track.start_time, Color32::DARK_GRAY);
                row.paint_caption(marker, track.end_time, &tr!("Plays nothing in this variant"));
                return marker;
            }
            TrackContent::Effect => {
                row.paint_tail(track.stop_time, track.end_time, EFFECT_COLOR);
                row.paint_bar(bar, EFFECT_COLOR);
                row.paint_caption(bar, track.end_time, name);
            }
            TrackContent::Signal(signal) => {
                let color = get_signal_color(signal);
                row.paint_bar(bar, color.gamma_multiply(0.55));
                self.paint_signal_marker(row, track.start_time, color);
                row.paint_caption(bar, track.end_time, &format_signal(signal));
                return bar.union(marker);
            }
            TrackContent::Projectile(projectile) => {
                let impacts = &projectile.stages[ProjectileStage::Impact as usize];
                let end_time =
                    impacts.iter().map(|impact| impact.end_time).fold(track.end_time, f32::max);
                row.paint_tail(track.stop_time, end_time, theme::ACCENT);
                row.paint_bar(bar, NESTED_COLOR);
                row.paint_marker(track.stop_time, theme::ACCENT);
                let seconds = format!("{:.2}", track.stop_time - track.start_time);
                row.paint_caption(bar, end_time, &tr!("Flight {seconds} s", seconds = seconds));
            }
        }
        bar
    }

    /// Shows the handles for the start and the end of `bar`.
    fn edit_track(
        &mut self,
        ui: &Ui,
        row: &Row,
        bar: Rect,
        entry: &EntryRow,
        drag: &mut Option<EntryDrag>,
    ) {
        let track = entry.track;
        let length = track.stop_time - track.start_time;
        let handle = TimeHandle {
            id_salt: Id::unique("delay"),
            rect: bar,
            name: tr!("Delay of {name}", name = track.entry_name),
            time: track.start_time,
            length,
            value: track.entry_delay,
            lock_reason: entry
                .path
                .is_none()
                .then(|| tr!("This entry is not written in this skill or projectile.")),
        };
        let result = self.show_handle(ui, handle);
        if let Some(path) = &entry.path {
            if let Some(seconds) = result.new_value {
                cue_commands::set_entry_delay(self.data, path, seconds);
            }
            if let Some(start_time) = result.dragged_time {
                let path = path.clone();
                *drag = Some(EntryDrag {
                    path,
                    phase_index: entry.phase_index,
                    start_time,
                    length,
                    cue_delay: track.cue_delay,
                });
            }
        }
        let row_response =
            with_accessible_name(row.response.clone(), tr!("Cue {name}", name = track.entry_name));
        let is_end_pressed = self.edit_track_end(ui, row, bar, track);
        if result.is_pressed()
            || is_end_pressed
            || row_response.clicked()
            || row_response.secondary_clicked()
        {
            self.select_entry(entry.path.clone(), &track.cue_name);
        }
        for response in [row_response, result.response] {
            self.show_entry_menu(&response, entry);
        }
    }

    /// Shows the handle for the time limit or the flight time. Returns whether it was pressed.
    fn edit_track_end(&mut self, ui: &Ui, row: &Row, bar: Rect, track: &CueTrack) -> bool {
        let length = track.stop_time - track.start_time;
        let name = match &track.content {
            TrackContent::Projectile(_) => tr!("Flight Time of {name}", name = track.entry_name),
            TrackContent::Signal(_) | TrackContent::Nothing if length == 0.0 => return false,
            _ => tr!("Time Limit of {name}", name = track.entry_name),
        };
        let cue_index = self.find_cue_index(&track.cue_name);
        let handle = TimeHandle {
            id_salt: Id::unique("end"),
            rect: Row::get_end_rect(bar),
            name,
            time: track.stop_time,
            length: 0.0,
            value: length,
            lock_reason: cue_index.is_none().then(|| tr!("This cue is in an imported file.")),
        };
        let result = self.show_handle(ui, handle);
        let seconds = result.new_value.map(|seconds| seconds.max(MIN_TIME_LIMIT));
        match (&track.content, cue_index, seconds) {
            (TrackContent::Projectile(projectile), Some(cue_index), Some(seconds)) => {
                cue_commands::set_flight_time(self.data, cue_index, seconds, projectile.distance)
            }
            (TrackContent::Projectile(_), ..) | (_, None, _) => {}
            (_, Some(cue_index), _) => {
                row.paint_grip(bar, &result.response);
                if seconds.is_some() {
                    cue_commands::set_time_limit(self.data, cue_index, seconds);
                }
            }
        }
        result.is_pressed()
    }

    fn show_entry_menu(&mut self, response: &Response, entry: &EntryRow) {
        response.context_menu(|ui| {
            let track = entry.track;
            let cue_index = self.find_cue_index(&track.cue_name);
            if cue_index.is_some() && ui.button(tr!("Preview Alone")).clicked() {
                self.tab.preview.show_cue_target(CuePreviewTarget::Cue(track.cue_name.clone()));
            }
            let has_limit = |&index: &usize| {
                tree::get_item(self.data, "cue", index)
                    .is_some_and(|cue| tree::get(cue, "time").is_some())
            };
            if let Some(cue_index) = cue_index.filter(has_limit)
                && ui.button(tr!("Remove Time Limit")).clicked()
            {
                cue_commands::set_time_limit(self.data, cue_index, None);
            }
            let Some((path, skill_index)) = entry.path.as_ref().zip(self.get_skill_index()) else {
                return;
            };
            ui.separator();
            let names: Vec<_> =
                self.tab.preview.get_phases().iter().map(|phase| phase.name.clone()).collect();
            for name in names {
                let text = tr!("Move to {phase}", phase = name);
                let list = EntryList::Phase { skill_index, name };
                if list != path.list && ui.button(text).clicked() {
                    self.move_entry(path, &list, track.entry_delay);
                }
            }
            ui.separator();
            if ui.button(tr!("Remove")).clicked() {
                self.remove_entry(path);
            }
        });
    }
}
