//! The Details panel: a property grid for the selection.

use eframe::egui::{self, RichText, Ui};
use embra_effect::settings::{Data, FieldType, StructInfo};
use toml::Table;
use tr::tr;

use super::item_label::get_item_label;
use crate::dock::{Panel, request_panel};
use crate::localization::translate;
use crate::model::multi_edit::{Change, apply_change, list_differences};
use crate::model::{ItemPath, ROOT_LISTS, commands, sub_emitters, tree};
use crate::presentation::get_key_label;
use crate::schema::{Field, Variants, get_item_schema, get_variants};
use crate::selection::{Section, Selection, assign_sections};
use crate::tab::Tab;
use crate::widgets::inspector::InspectorContext;
use crate::widgets::labels::create_rich_label;
use crate::widgets::value_mode::set_variable_names;
use crate::widgets::{
    Inspector, ThumbnailCache, edit_buffered_text, edit_fields, edit_renderers, edit_variant,
};

/// The keys that have a control outside the property grid.
const HIDDEN_KEYS: [&str; 2] = ["name", "enabled"];

/// Selects the fields whose name or help contains the search query.
struct FieldFilter {
    lowercase_query: String,
}

impl FieldFilter {
    fn accepts(&self, &Field { type_name, info }: &Field) -> bool {
        let matches = |text: &str| text.to_lowercase().contains(&self.lowercase_query);
        !HIDDEN_KEYS.contains(&info.key.name)
            && (matches(&info.key.name.replace('_', " "))
                || matches(&get_key_label(type_name, info.key.name))
                || matches(&translate(info.key.help())))
    }
}

/// Shows `title`, a search field and `help`.
fn show_header(inspector: &mut Inspector, ui: &mut Ui, title: &str, help: &str) -> FieldFilter {
    let id = ui.scope_id().with("search");
    let mut query: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    egui::Sides::new().shrink_left().truncate().show(
        ui,
        |ui| ui.label(RichText::new(title).strong().size(15.0)),
        |ui| {
            ui.add(
                egui::TextEdit::singleline(&mut query).hint_text(tr!("Search")).desired_width(90.0),
            )
        },
    );
    ui.data_mut(|data| data.insert_temp(id, query.clone()));
    if !help.is_empty() {
        ui.add(create_rich_label(ui, &translate(help.trim()), ui.visuals().weak_text_color()));
    }
    ui.separator();
    inspector.context.is_searching = !query.trim().is_empty();
    FieldFilter { lowercase_query: query.trim().to_lowercase() }
}

/// Returns the label of the selected root item, followed by the selected module or section.
fn format_title(
    data: &Table,
    Selection { path, section }: Selection,
    selected_count: usize,
) -> String {
    let get_label = |path: ItemPath| {
        path.get_item(data).map(|item| get_item_label(path, item)).unwrap_or_default()
    };
    let root_label = match selected_count {
        0 | 1 => get_label(path.without_module()),
        _ => tr!("{count} Selected", count = selected_count),
    };
    if path.module.is_some() {
        format!("{root_label}  ›  {}", get_label(path))
    } else if path.is_emitter() && section != Section::General {
        format!("{root_label}  ›  {}", section.get_label())
    } else {
        root_label
    }
}

pub(super) fn show_details(
    ui: &mut Ui,
    tab: &Tab,
    data: &mut Table,
    thumbnails: &mut ThumbnailCache,
) {
    ui.push_id(tab.selection, |ui| {
        let directory = tab.document.get_directory();
        let mut inspector = Inspector {
            error: tab.preview.error.as_ref(),
            label_column_end: ui.cursor().left() + (ui.available_width() * 0.36).clamp(80.0, 180.0),
            context: InspectorContext {
                data: tab.document.data(),
                item: tab.selected_path(),
                player: Some(&tab.preview.player),
                ..InspectorContext::default()
            },
            ..Inspector::new(tab.preview.assets(), &directory, thumbnails)
        };
        set_variable_names(
            ui,
            inspector.get_name_scope().map(|scope| scope.list_variables()).unwrap_or_default(),
        );
        ui.spacing_mut().indent = 10.0;
        if let Some(selection) = tab.selection
            && let Some(before) = selection.path.get_item(data).cloned()
            && let Some(item_schema) = get_item_schema(&tab.schema, selection.path.list)
        {
            let paths = tab.list_selected_paths();
            let other_paths = &paths[1..];
            for path in other_paths {
                let key_paths = &mut inspector.context.mixed_key_paths;
                list_differences(
                    &selection.path.to_string(),
                    Some(&before),
                    path.get_item(data),
                    key_paths,
                );
            }
            let title = format_title(data, selection, paths.len());
            edit_selection(&mut inspector, ui, &title, selection, item_schema, data);
            if selection
                .path
                .get_item(data)
                .is_some_and(|after| !tree::are_equivalent(&before, after))
                && !sub_emitters::complete_new_parent(data, selection.path, &before)
            {
                propagate_edit(&tab.schema, selection.path, &before, other_paths, data);
            }
        } else {
            let filter = show_header(&mut inspector, ui, &tab.document.file_name(), "");
            let fields = crate::schema::iter_fields(&tab.schema);
            let fields = fields.filter(|field| {
                filter.accepts(field) && !ROOT_LISTS.contains(&field.info.key.name)
            });
            edit_fields(&mut inspector, ui, tab.schema.name, fields.map(|field| field.info), data);
        }
        set_variable_names(ui, Vec::new());
    });
}

/// Repeats the edit of the item at `path`, which was `before`, on the items at `other_paths`.
fn propagate_edit(
    root: &StructInfo,
    path: ItemPath,
    before: &Data,
    other_paths: &[ItemPath],
    data: &mut Table,
) -> Option<()> {
    let list_field = match path.module {
        Some(_) => get_item_schema(root, path.list)?.field("module")?,
        None => root.field(path.list)?,
    };
    let FieldType::List(item_type, _) = &list_field.field_type else { return None };
    let after = path.get_item(data)?.clone();
    for other_path in other_paths {
        let other = other_path.get_item_mut(data)?;
        apply_change(item_type, Change { before: Some(before), after: Some(&after) }, other);
        if path.is_emitter() && sub_emitters::has_parent(other) {
            sub_emitters::adapt_to_parent(other.as_table_mut()?);
        }
    }
    Some(())
}

fn edit_selection(
    inspector: &mut Inspector,
    ui: &mut Ui,
    title: &str,
    selection: Selection,
    item_schema: &StructInfo,
    data: &mut Table,
) {
    let Selection { path, section } = selection;
    inspector.key_path = path.to_string();
    let variant_key = match path.module {
        Some(_) => Some("module"),
        None => path.is_emitter().then(|| section.first_key()),
    };
    match variant_key.and_then(|key| get_variants(item_schema, key)) {
        Some(variants) => edit_emitter_variant(inspector, ui, title, selection, variants, data),
        None => edit_root_item(inspector, ui, title, selection, item_schema, data),
    }
}

/// Edits the selected module, or the shape or renderer of the selected emitter.
fn edit_emitter_variant(
    inspector: &mut Inspector,
    ui: &mut Ui,
    title: &str,
    selection: Selection,
    variants: Variants,
    data: &mut Table,
) {
    let Selection { path, section } = selection;
    let Some(emitter) = tree::get_item_mut(data, "emitter", path.index) else { return };
    let stored_value = match path.module {
        Some(index) => tree::get_array(emitter, "module").get(index),
        None => {
            inspector.key_path += &format!(".{}", section.first_key());
            tree::get(emitter, section.first_key())
        }
    };
    let previous_value = stored_value.cloned().unwrap_or(variants.default_type().name.into());
    let help = variants.get_type_or_default(&previous_value).help;
    let filter =
        show_header(inspector, ui, title, if previous_value.is_array() { "" } else { help });
    let mut value = previous_value.clone();
    let is_visible = |field: &Field| filter.accepts(field);
    if path.is_emitter() && section == Section::Renderer {
        if ui.button(tr!("Open Material Graph")).clicked() {
            request_panel(ui.ctx(), Panel::Graph);
        }
        edit_renderers(inspector, ui, variants, is_visible, &mut value);
    } else {
        edit_variant(inspector, ui, variants, is_visible, &mut value);
    }
    if !tree::are_equivalent(&previous_value, &value) {
        match path.module.zip(tree::get_mut(emitter, "module")) {
            Some((index, modules)) => modules[index] = value,
            None => tree::set(emitter, section.first_key(), value),
        }
    }
    inspector.show_error(ui);
}

/// Edits the selected include, cue or skill, or the selected section of an emitter.
fn edit_root_item(
    inspector: &mut Inspector,
    ui: &mut Ui,
    title: &str,
    selection: Selection,
    item_schema: &StructInfo,
    data: &mut Table,
) {
    let Selection { path, section } = selection;
    let filter = show_header(inspector, ui, title, "");
    let mut new_name = None;
    if !path.is_emitter() || section == Section::General {
        ui.horizontal(|ui| {
            let label = ui.label(tr!("Name"));
            ui.add_space((inspector.label_column_end - label.rect.right()).max(0.0));
            new_name =
                edit_buffered_text(ui, "name", path.get_item(data).map_or("", tree::get_item_name));
        });
    }
    // The Emitters panel edits the `module` list.
    let fields = assign_sections(item_schema)
        .filter(|(field_section, field)| {
            !path.is_emitter() || *field_section == section && field.key.name != "module"
        })
        .map(|(_, field)| field)
        .filter(|info| filter.accepts(&Field { type_name: item_schema.name, info }));
    path.modify_item(data, |item| edit_fields(inspector, ui, item_schema.name, fields, item));
    if let Some(name) = new_name {
        commands::rename_item(data, path, name.trim());
    }
}
