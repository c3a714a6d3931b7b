//! The Emitters panel.

use eframe::egui::{self, Align, Layout, Rect, Sense, Ui, vec2};
use embra_effect::settings::{Data, StructInfo};
use toml::toml;
use tr::tr;

use super::StackPanel;
use super::rows::ROW_HEIGHT;
use crate::localization::translate;
use crate::menu::Command;
use crate::model::templates::{BUILT_IN_TEMPLATES, Template};
use crate::model::{ItemPath, additions, commands, tree};
use crate::panels::item_label::get_item_label;
use crate::schema::get_emitter_types;
use crate::selection::{Section, Selection};
use crate::widgets::search_menu::{MenuEntry, show_entry_menu};
use crate::widgets::{format_label, with_accessible_name};

const MIN_COLUMN_WIDTH: f32 = 158.0;
const COLUMN_SPACING: f32 = 8.0;
const ROW_SPACING: f32 = 2.0;
/// The rows of a column besides its modules: the header, five sections and the add button.
const FIXED_ROW_COUNT: usize = 7;

const TRAIL_HELP: &str = "Adds a ribbon behind each particle of the emitter.";
const SUB_EMITTER_HELP: &str = "Adds an emitter that spawns from each particle of the emitter.";

/// Returns the modules, and the features that other tools have as modules.
fn list_module_entries(module_types: &[StructInfo]) -> Vec<MenuEntry> {
    let create_entry = |name: &str, keywords, help: &str| MenuEntry {
        label: format_label(name),
        keywords,
        help: help.into(),
        ..MenuEntry::from_name(name)
    };
    let features = [
        create_entry("trail", "ribbon tail streak", TRAIL_HELP),
        create_entry("sub emitter", "child death birth event", SUB_EMITTER_HELP),
        create_entry("light", "point glow", "Attaches point lights to particles."),
    ];
    module_types.iter().map(MenuEntry::from_type).chain(features).collect()
}

impl StackPanel<'_> {
    fn show_solo_button(
        &mut self,
        ui: &mut Ui,
        header_rect: Rect,
        emitter_index: usize,
        emitter_label: &str,
    ) {
        let solo_emitters = &mut self.tab.solo_emitters;
        let is_solo = solo_emitters.contains(&emitter_index);
        let button = egui::Button::new(egui::RichText::new("S").small()).selected(is_solo).small();
        let rect =
            Rect::from_min_size(header_rect.right_top() + vec2(-24.0, 2.5), vec2(21.0, 18.0));
        let response =
            with_accessible_name(ui.place(rect, button), tr!("Solo {name}", name = emitter_label));
        if response.on_hover_text(tr!("Draw only this emitter")).clicked() {
            solo_emitters.retain(|&index| index != emitter_index);
            solo_emitters.extend((!is_solo).then_some(emitter_index));
        }
    }

    fn show_emitter_column(
        &mut self,
        ui: &mut Ui,
        emitter_index: usize,
        module_types: &[StructInfo],
    ) {
        let path = ItemPath::new("emitter", emitter_index);
        let Some(item) = path.get_item(self.data).cloned() else { return };
        let Some(emitter) = item.as_table() else { return };
        let header_rect = self.show_item_row(ui, path, &item, "");
        self.show_solo_button(ui, header_rect, emitter_index, &get_item_label(path, &item));
        let get_type_label = |key, default| {
            let format_type = |data| match tree::get_type_name(data) {
                "" => format_label(default),
                name => format_label(name),
            };
            tree::get(emitter, key).map_or(format_label(default), |data| {
                tree::get_items(data).iter().map(format_type).collect::<Vec<_>>().join(", ")
            })
        };
        let spawn_summary = match tree::get(emitter, "parent").and_then(Data::as_table) {
            Some(parent) => tr!("from {parent}", parent = tree::get_str(parent, "emitter")),
            None if tree::get_array(emitter, "bursts").is_empty() => tr!("Continuous"),
            None => tr!("Burst"),
        };
        self.show_section_row(ui, path, Section::Spawn, &spawn_summary);
        self.show_section_row(ui, path, Section::Shape, &get_type_label("shape", "point"));
        self.show_section_row(ui, path, Section::Initialize, "");
        let modules = tree::get_array(emitter, "module");
        for (index, module) in modules.iter().enumerate() {
            ui.push_id(index, |ui| {
                self.show_item_row(ui, ItemPath::for_module(emitter_index, index), module, "")
            });
        }
        let end_path = ItemPath::for_module(emitter_index, modules.len());
        let add_button = ui.add_sized(
            [ui.available_width(), ROW_HEIGHT],
            egui::Button::new(format!("+ {}", tr!("Module"))).frame_when_inactive(false),
        );
        self.accept_drop(ui, &add_button, end_path);
        if let Some(name) =
            show_entry_menu(&add_button, || list_module_entries(module_types), false)
        {
            self.add_module(end_path, &name);
        }
        self.show_section_row(ui, path, Section::Renderer, &get_type_label("draw", "sprite"));
        let light_summary =
            if tree::get(emitter, "light").is_some() { tr!("On") } else { String::new() };
        self.show_section_row(ui, path, Section::Light, &light_summary);
    }

    /// Shows the emitter columns in a wrapping grid. Columns that are scrolled out of view are skipped.
    fn show_emitter_grid(&mut self, ui: &mut Ui) {
        let schema = self.tab.schema.clone();
        let module_types = get_emitter_types(&schema, "module");
        let emitter_count = tree::get_array(self.data, "emitter").len();
        let column_count =
            ((ui.available_width() / (MIN_COLUMN_WIDTH + COLUMN_SPACING)) as usize).max(1);
        let column_width = (ui.available_width() + COLUMN_SPACING) / column_count as f32 - 10.0;
        for first_index in (0..emitter_count).step_by(column_count) {
            let indices = first_index..emitter_count.min(first_index + column_count);
            let emitters =
                indices.clone().filter_map(|index| tree::get_item(self.data, "emitter", index));
            let max_module_count =
                emitters.map(|emitter| tree::get_array(emitter, "module").len()).max();
            let row_count = max_module_count.unwrap_or(0) + FIXED_ROW_COUNT;
            let height = row_count as f32 * (ROW_HEIGHT + ROW_SPACING) + 10.0;
            let (rect, _) =
                ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
            if !ui.is_rect_visible(rect) {
                continue;
            }
            for index in indices {
                let x_offset = (index - first_index) as f32 * (column_width + COLUMN_SPACING);
                let column =
                    Rect::from_min_size(rect.min + vec2(x_offset, 0.0), vec2(column_width, height));
                let mut ui = ui.new_child(
                    egui::UiBuilder::new()
                        .id_salt(index)
                        .max_rect(column)
                        .layout(Layout::top_down(Align::LEFT)),
                );
                ui.spacing_mut().item_spacing.y = ROW_SPACING;
                self.show_emitter_column(&mut ui, index, module_types);
            }
        }
    }

    /// Adds the entry `name` of [`list_module_entries`] to the emitter of `end_path`.
    fn add_module(&mut self, end_path: ItemPath, name: &str) {
        let path = end_path.without_module();
        match name {
            "trail" | "sub emitter" => {
                self.tab.selection = Some(path.into());
                self.commands.push(if name == "trail" {
                    Command::AddTrail
                } else {
                    Command::AddSubEmitter
                });
            }
            "light" => {
                path.modify_item(self.data, |emitter| {
                    let light = tree::get(emitter, "light").cloned();
                    tree::set(emitter, "light", light.unwrap_or(toml::Table::new().into()))
                });
                self.tab.selection = Some(Selection { path, section: Section::Light });
            }
            _ => {
                let is_multiple =
                    self.selected_paths.iter().any(|other| other.without_module() == path);
                let others = self
                    .tab
                    .multiple_selection
                    .iter()
                    .filter(|other| is_multiple && **other != path);
                for other in others {
                    commands::insert_item(
                        self.data,
                        ItemPath::for_module(other.index, usize::MAX),
                        additions::create_module(name),
                    );
                }
                self.tab.select_after_edit(commands::insert_item(
                    self.data,
                    end_path,
                    additions::create_module(name),
                ));
            }
        }
    }

    fn show_template_menu(&mut self, ui: &mut Ui) {
        let button = ui.button(format!("+ {}", tr!("Template")));
        egui::Popup::menu(&button).show(|ui| {
            for [label, text] in BUILT_IN_TEMPLATES {
                if ui.button(translate(label)).clicked() {
                    self.commands.push(Command::AddTemplate(text.into()));
                }
            }
            ui.separator();
            if button.clicked() {
                ui.data_mut(|data| data.insert_temp(button.id, self.storage.read_templates()));
            }
            let templates: Vec<Template> =
                ui.data(|data| data.get_temp(button.id)).unwrap_or_default();
            for Template { name, text } in &templates {
                if ui.button(name).clicked() {
                    self.commands.push(Command::AddTemplate(text.clone()));
                }
            }
            let has_emitter = self.tab.get_selected_emitter_index().is_some();
            if ui
                .add_enabled(has_emitter, egui::Button::new(tr!("Save Selection as Template")))
                .clicked()
            {
                self.commands.push(Command::SaveTemplate);
            }
            if !templates.is_empty() {
                ui.menu_button(tr!("Delete Template"), |ui| {
                    for Template { name, .. } in templates {
                        if ui.button(tr!("Delete {name}", name)).clicked() {
                            self.commands.push(Command::RemoveTemplate(name));
                        }
                    }
                });
            }
        });
    }

    pub(super) fn show_effect(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.tab.selection, None, tr!("Effect"))
                .on_hover_text(tr!("The effect's parameters, signals, scalability and preview"));
            self.show_add_button(
                ui,
                "emitter",
                &tr!("Emitter"),
                commands::create_default_emitter(),
            );
            self.show_template_menu(ui);
            let has_emitter = self.tab.get_selected_emitter_index().is_some();
            for (label, help, command) in [
                (tr!("Trail"), TRAIL_HELP, Command::AddTrail),
                (tr!("Sub Emitter"), SUB_EMITTER_HELP, Command::AddSubEmitter),
            ] {
                let button = ui.add_enabled(has_emitter, egui::Button::new(format!("+ {label}")));
                if button.on_hover_text(translate(help)).clicked() {
                    self.commands.push(command);
                }
            }
            self.show_add_button(
                ui,
                "include",
                &tr!("Nested Effect"),
                toml! { file = "builtin:sparks" }.into(),
            );
        });
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            self.show_emitter_grid(ui);
            self.show_list(ui, "include", |_| tr!("Nested Effect"));
            if tree::get_array(self.data, "emitter").is_empty() {
                ui.weak(tr!("Add an emitter or a template to begin."));
            }
        });
    }
}
