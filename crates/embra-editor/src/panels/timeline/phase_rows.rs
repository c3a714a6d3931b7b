//! The sequencer: a group of rows for each phase of the previewed skill.

use eframe::egui::{self, Color32, Id, Rangef, Rect, Shape, Stroke, Ui, pos2};
use tr::tr;

use super::Timeline;
use super::add_menu::MenuOwner;
use super::cast_controls::edit_phase_name;
use super::cue_rows::{EntryDrag, EntryRow};
use super::handles::TimeHandle;
use super::rows::{ROW_HEIGHT, Row, TOGGLE_WIDTH};
use crate::focus::poll_key_removal;
use crate::model::ItemPath;
use crate::preview::cue_commands::{self, EntryList, EntryPath};
use crate::preview::{STANDARD_PHASES, SequencePhase};
use crate::theme;
use crate::widgets::{Icon, with_accessible_name};

const PHASE_COLOR: Color32 = Color32::from_rgb(226, 178, 120);

impl Timeline<'_> {
    /// Returns the list of `phase` in the document, unless a cue is previewed alone.
    fn get_phase_list(&self, phase: &SequencePhase) -> Option<EntryList> {
        Some(EntryList::Phase { skill_index: self.get_skill_index()?, name: phase.name.clone() })
    }

    pub(super) fn show_sequencer(&mut self, ui: &mut Ui, scroll_area: egui::ScrollArea) {
        let phases = self.tab.preview.get_phases().to_vec();
        let output = scroll_area.show(ui, |ui| {
            if self.tab.preview.error.is_some() {
                ui.colored_label(
                    theme::ERROR,
                    tr!("The file has an error. This is the last version that compiled."),
                );
            }
            let is_cue_alone = self.get_skill_index().is_none();
            if is_cue_alone && phases.iter().all(|phase| phase.tracks.is_empty()) {
                ui.add_space(6.0);
                if self.tab.preview.is_compiling() {
                    ui.weak(tr!("Compiling the effects…"));
                } else if ui.button(tr!("New Skill")).clicked() {
                    self.add_skill();
                }
                return;
            }
            let mut drag = None;
            let mut y_ranges = Vec::new();
            for phase_index in 0..phases.len() {
                let group = ui.push_id(phase_index, |ui| {
                    self.show_phase(ui, &phases, phase_index, &mut drag)
                });
                y_ranges.push(group.response.rect.y_range());
            }
            if let Some(drag) = drag {
                self.drop_entry(ui, &drag, &phases, &y_ranges);
            }
        });
        let painter = ui.painter_at(self.axis.clip_rect(output.inner_rect));
        for phase in &phases {
            let x = self.axis.time_to_x(phase.time);
            painter.vline(x, output.inner_rect.y_range(), (1.0, PHASE_COLOR.gamma_multiply(0.22)));
        }
        if poll_key_removal(ui, ui.scope_id().with("sequencer"), output.inner_rect) {
            self.remove_selected_entry();
        }
    }

    /// Shows a triangle that collapses the group `id`. Returns whether the group is expanded.
    pub(super) fn show_group_toggle(
        &mut self,
        ui: &mut Ui,
        row: &mut Row,
        id: Id,
        group_name: &str,
    ) -> bool {
        let is_expanded = !self.state.collapsed_groups.contains(&id);
        let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(row.take_left(TOGGLE_WIDTH)));
        let button =
            match is_expanded {
                true => Icon::Expanded
                    .show_small_button(&mut ui, tr!("Collapse {name}", name = group_name)),
                false => Icon::Collapsed
                    .show_small_button(&mut ui, tr!("Expand {name}", name = group_name)),
            };
        if button.clicked() && !self.state.collapsed_groups.remove(&id) {
            self.state.collapsed_groups.insert(id);
        }
        is_expanded
    }

    fn show_phase(
        &mut self,
        ui: &mut Ui,
        phases: &[SequencePhase],
        phase_index: usize,
        drag: &mut Option<EntryDrag>,
    ) {
        let phase = &phases[phase_index];
        let list = self.get_phase_list(phase);
        let mut row = self.allocate_row(ui, false);
        ui.painter().rect_filled(
            row.response.rect.shrink2([0.0, 0.5].into()),
            2.0,
            Color32::from_white_alpha(9),
        );
        let is_expanded = self.show_group_toggle(ui, &mut row, Id::unique(&list), &phase.name);
        if let Some(list) = &list {
            self.show_add_button(ui, &mut row, &phase.name, MenuOwner::Phase(list.clone()));
        }
        row.paint_label(ui, &phase.name, PHASE_COLOR);
        if !is_expanded {
            for track in &phase.tracks {
                row.paint_tail(track.start_time, track.end_time, Color32::GRAY);
            }
        }
        self.show_phase_marker(ui, &row, phases, phase_index);
        let entry_count =
            list.as_ref().map(|list| cue_commands::list_entry_names(self.data, list).len());
        let list = list.filter(|_| entry_count == Some(phase.tracks.len()));
        for (index, track) in phase.tracks.iter().enumerate().filter(|_| is_expanded) {
            let path = list.clone().map(|list| EntryPath { list, index });
            let entry = EntryRow { track, path, phase_index, stage: None };
            ui.push_id(index, |ui| self.show_entry(ui, &entry, drag));
        }
    }

    fn show_phase_marker(
        &mut self,
        ui: &mut Ui,
        row: &Row,
        phases: &[SequencePhase],
        phase_index: usize,
    ) {
        let phase = &phases[phase_index];
        let marker = row.get_marker_rect(phase.time).shrink2([0.0, 2.0].into());
        let x = marker.center().x;
        let flag = vec![
            marker.left_top(),
            marker.right_top(),
            marker.right_center(),
            pos2(x, marker.bottom()),
            marker.left_center(),
        ];
        row.painter.add(Shape::convex_polygon(flag, PHASE_COLOR, Stroke::NONE));
        row.paint_caption(marker, phase.time, &format!("{:.2} s", phase.time));
        self.edge_times.push(phase.time);
        let skill_index = self.get_skill_index();
        let handle = TimeHandle {
            id_salt: Id::unique("marker"),
            rect: marker.expand(2.0),
            name: tr!("Time of {name}", name = phase.name),
            time: phase.time,
            length: 0.0,
            value: phase.time,
            lock_reason: skill_index
                .is_none()
                .then(|| tr!("This cue is previewed without a skill.")),
        };
        let result = self.show_handle(ui, handle);
        let Some(skill_index) = skill_index else { return };
        if let Some(seconds) = result.new_value {
            let skill_name = self.tab.preview.get_skill_name().unwrap_or_default();
            // Saving every time keeps the later phases from following this one.
            for (index, other) in phases.iter().enumerate() {
                let time = if index == phase_index { seconds } else { other.time };
                cue_commands::set_phase_time(self.data, skill_name, &other.name, time);
            }
        }
        if result.is_pressed() || row.response.clicked() {
            self.state.selected_entry = None;
            self.tab.selection = Some(ItemPath::new("skill", skill_index).into());
        }
        let response =
            with_accessible_name(row.response.clone(), tr!("Phase {name}", name = phase.name));
        if !STANDARD_PHASES.contains(&phase.name.as_str()) {
            for response in [response, result.response] {
                self.show_phase_menu(&response, skill_index, &phase.name);
            }
        }
    }

    fn show_phase_menu(&mut self, response: &egui::Response, skill_index: usize, name: &str) {
        let menu = egui::Popup::context_menu(response)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        menu.show(|ui| {
            if let Some(new_name) =
                edit_phase_name(ui, response.id, response.secondary_clicked(), name)
            {
                cue_commands::rename_phase(self.data, skill_index, name, &new_name);
                ui.close();
            }
            if ui.button(tr!("Remove Phase")).clicked() {
                cue_commands::remove_phase(self.data, skill_index, name);
                ui.close();
            }
        });
    }

    /// If the pointer is over another of `phases`, whose rows span `y_ranges`, shows where the entry
    /// of `drag` would go, and moves the entry there on release.
    fn drop_entry(
        &mut self,
        ui: &Ui,
        drag: &EntryDrag,
        phases: &[SequencePhase],
        y_ranges: &[Rangef],
    ) {
        let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
        let index = y_ranges.iter().position(|range| range.contains(pointer.y));
        let Some(index) = index.filter(|&index| index != drag.phase_index) else { return };
        let phase = &phases[index];
        let delay = (drag.start_time - drag.cue_delay - phase.time).max(0.0);
        let start_time = phase.time + drag.cue_delay + delay;
        let group_rect = Rect::from_x_y_ranges(ui.max_rect().x_range(), y_ranges[index]);
        ui.painter().rect_stroke(group_rect, 3.0, (1.0, theme::ACCENT), egui::StrokeKind::Inside);
        let left = self.axis.time_to_x(start_time);
        let right = self.axis.time_to_x(start_time + drag.length).max(left + 8.0);
        let outline = Rect::from_x_y_ranges(
            left..=right,
            Rangef::point(pointer.y).expand(ROW_HEIGHT / 2.0 - 2.0),
        );
        ui.painter_at(self.axis.clip_rect(ui.clip_rect())).rect_filled(
            outline,
            3.0,
            theme::ACCENT.gamma_multiply(0.5),
        );
        if ui.input(|input| input.pointer.primary_released())
            && let Some(list) = self.get_phase_list(phase)
        {
            self.move_entry(&drag.path, &list, delay);
        }
    }
}
