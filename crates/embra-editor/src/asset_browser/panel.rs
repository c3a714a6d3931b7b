//! The Assets panel: the files in and below the document's directory, and the built-in assets.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Align, Key, Layout, Modifiers, Response, Sense, Ui, Vec2};
use tr::tr;

use super::assignment::{assign_to_selected_emitters, format_relative_path};
use super::breadcrumbs::show_breadcrumbs;
use super::entry::Entry;
use super::entry_list::{EntryList, Query, TypeFilter};
use super::entry_view::EntryView;
use super::kind::AssetKind;
use super::tile::{EntryLayout, paint_image};
use crate::menu::Command;
use crate::panel_context::PanelContext;
use crate::theme;
use crate::widgets::labels::set_accessible_name;
use crate::widgets::{ThumbnailCache, with_accessible_name};

/// The choices of the type filter.
static FILTER_KINDS: [AssetKind; 8] = [
    AssetKind::Texture,
    AssetKind::Model,
    AssetKind::Effect,
    AssetKind::Material,
    AssetKind::Cues,
    AssetKind::Fluid,
    AssetKind::Shader,
    AssetKind::Importable,
];

#[derive(Clone, Default, PartialEq)]
enum Location {
    /// Follows the document, when Save As moves it.
    #[default]
    DocumentDirectory,
    Directory(PathBuf),
    BuiltIn(AssetKind),
}

/// The panel's state for one document.
pub(crate) struct AssetBrowser {
    location: Location,
    search: String,
    /// An index into [`FILTER_KINDS`].
    filter_index: Option<usize>,
    /// The side of a thumbnail, in points.
    image_size: f32,
    list: EntryList,
    view: EntryView,
    /// Why the last double-click had no effect.
    warning: Option<String>,
}

impl Default for AssetBrowser {
    fn default() -> Self {
        Self {
            location: Location::default(),
            search: String::new(),
            filter_index: None,
            image_size: 72.0,
            list: EntryList::default(),
            view: EntryView::default(),
            warning: None,
        }
    }
}

impl AssetBrowser {
    fn navigate_to(&mut self, location: Location) {
        self.location = location;
        self.search.clear();
        self.warning = None;
    }

    fn create_query(&self, document_directory: &Path) -> Query {
        let query = Query { search: self.search.clone(), ..Query::default() };
        let directory = match &self.location {
            Location::DocumentDirectory => document_directory,
            Location::Directory(directory) => directory,
            Location::BuiltIn(kind) => return Query { built_in_kind: Some(*kind), ..query },
        };
        let kinds = self.filter_index.map(|index| &FILTER_KINDS[index..=index]);
        Query {
            directory: Some(directory.into()),
            is_recursive: kinds.is_some() || !self.search.trim().is_empty(),
            type_filter: kinds.map_or(TypeFilter::Assets, TypeFilter::Kinds),
            ..query
        }
    }

    fn show_sidebar(&mut self, ui: &mut Ui) {
        for (location, label) in [
            (Location::DocumentDirectory, tr!("Document Directory")),
            (Location::BuiltIn(AssetKind::Texture), tr!("Built-in Textures")),
            (Location::BuiltIn(AssetKind::Model), tr!("Built-in Meshes")),
            (Location::BuiltIn(AssetKind::Effect), tr!("Built-in Effects")),
        ] {
            if ui.selectable_label(self.location == location, label).clicked() {
                self.navigate_to(location);
            }
        }
        ui.add_space(6.0);
        ui.spacing_mut().slider_width = ui.available_width();
        let slider =
            ui.add(egui::Slider::new(&mut self.image_size, 48.0..=144.0).show_value(false));
        let label = tr!("Thumbnail Size");
        set_accessible_name(&slider, egui::Role::Slider, &label);
        slider.on_hover_text(label);
    }

    fn show_type_filter(&mut self, ui: &mut Ui) {
        let format_filter = |index: Option<usize>| {
            index.map_or(tr!("All Assets"), |index| FILTER_KINDS[index].get_plural_label())
        };
        let combo_box = egui::ComboBox::from_id_salt("type")
            .selected_text(format_filter(self.filter_index))
            .height(400.0)
            .show_ui(ui, |ui| {
                for index in std::iter::once(None).chain((0..FILTER_KINDS.len()).map(Some)) {
                    ui.selectable_value(&mut self.filter_index, index, format_filter(index));
                }
            });
        with_accessible_name(combo_box.response, tr!("Asset Type"));
    }

    /// Shows the breadcrumbs of `directory` and the filters. Returns the search field.
    fn show_toolbar(&mut self, ui: &mut Ui, directory: Option<&Path>) -> Response {
        let mut target = None;
        let (_, field) = egui::Sides::new().shrink_left().show(
            ui,
            |ui| target = directory.and_then(|directory| show_breadcrumbs(ui, directory)),
            |ui| {
                let field = egui::TextEdit::singleline(&mut self.search).hint_text(tr!("Search"));
                let field = ui.add(field.desired_width(150.0));
                set_accessible_name(&field, egui::Role::TextInput, tr!("Search Assets"));
                if directory.is_some() {
                    self.show_type_filter(ui);
                }
                field
            },
        );
        if let Some(target) = target {
            self.navigate_to(Location::Directory(target));
        }
        field
    }

    /// Handles the keys of the focused list. Returns the entry that Enter has activated.
    fn handle_keys(&mut self, ui: &Ui, directory: Option<&Path>) -> Option<Arc<Entry>> {
        let consume_key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if consume_key(Key::Backspace)
            && let Some(parent) = directory.and_then(Path::parent)
        {
            self.view.select_path(directory.map(Path::to_owned));
            self.navigate_to(Location::Directory(parent.into()));
        }
        self.view.consume_arrow_keys(ui, &self.list.entries, true);
        consume_key(Key::Enter).then(|| self.view.find_selected_entry(&self.list.entries))?
    }
}

/// Returns the label of the action of a double-click on `entry`.
fn get_action_label(entry: &Entry) -> Option<String> {
    match entry.kind {
        AssetKind::Importable => Some(tr!("Import…")),
        kind if kind.is_assignable() => Some(tr!("Assign to Emitter")),
        kind => (kind.is_document() || entry.is_directory()).then(|| tr!("Open")),
    }
}

fn activate_entry(context: &mut PanelContext, entry: &Entry) {
    let mut warning = None;
    if entry.is_directory() {
        context.tab.asset_browser.navigate_to(Location::Directory(entry.path.clone()));
    } else if entry.kind.is_document() {
        context.commands.push(Command::Open(entry.path.clone()));
    } else if entry.kind.is_assignable() {
        let data = context.data.as_mut();
        let assign = |data| assign_to_selected_emitters(context.tab, data, &entry.path, entry.kind);
        if data.and_then(assign).is_none() {
            warning = Some(tr!("Select an emitter to assign {name} to.", name = entry.name));
        }
    } else {
        warning = Some(tr!("Drag {name} onto a file row in Details.", name = entry.name));
    }
    context.tab.asset_browser.warning = warning;
}

/// Paints the image of the dragged `entry` beside the pointer.
fn paint_dragged_entry(ui: &Ui, entry: &Entry, thumbnails: &ThumbnailCache) {
    let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
    let layer = egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("dragged asset"));
    let painter = ui.ctx().layer_painter(layer);
    let rect = egui::Rect::from_min_size(pointer + Vec2::splat(10.0), Vec2::splat(44.0));
    painter.rect_filled(rect.expand(1.0), 3.0, theme::LINE);
    let thumbnail = thumbnails.request_thumbnail(ui.ctx(), &entry.path, entry.kind);
    paint_image(&painter, rect, entry, thumbnail.as_ref());
}

pub(crate) fn show_asset_browser(ui: &mut Ui, context: &mut PanelContext) {
    let document = &context.tab.document;
    let document_directory = document.path().parent().unwrap_or(document.path());
    let browser = &mut context.tab.asset_browser;
    egui::Panel::left(ui.scope_id().with("locations")).resizable(false).exact_size(150.0).show(
        ui,
        |ui| {
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| browser.show_sidebar(ui));
        },
    );
    let content_rect = ui.available_rect_before_wrap().shrink2(Vec2::X * 4.0);
    let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(content_rect));
    let directory = browser.create_query(document_directory).directory;
    let search_field = browser.show_toolbar(ui, directory.as_deref());

    let focus_id = ui.scope_id().with("list");
    let list_rect = ui.available_rect_before_wrap();
    let list_response = ui.interact(list_rect, focus_id, Sense::focusable_noninteractive());
    set_accessible_name(&list_response, egui::Role::List, tr!("Asset List"));
    let mut activated_entry = None;
    if list_response.has_focus() {
        let filter = egui::EventFilter {
            horizontal_arrows: true,
            vertical_arrows: true,
            ..Default::default()
        };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(focus_id, filter));
        activated_entry = browser.handle_keys(ui, directory.as_deref());
    } else if search_field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        browser.view.select_path(browser.list.entries.first().map(|entry| entry.path.clone()));
        list_response.request_focus();
    }

    let query = browser.create_query(document_directory);
    let scroll_id = (query.directory.clone(), query.built_in_kind, query.is_recursive);
    browser.list.update_entries(ui.ctx(), query);
    if let Some(warning) = &browser.warning {
        ui.colored_label(theme::WARNING, warning);
    }
    browser.list.show_status(ui);
    let handle_response = |response: &Response, entry: &Arc<Entry>| {
        if response.clicked() {
            list_response.request_focus();
        }
        if response.double_clicked() {
            activated_entry = Some(entry.clone());
        }
        if response.drag_started() && !entry.is_directory() {
            response.dnd_set_drag_payload(Entry::clone(entry));
        }
        response.context_menu(|ui| {
            if get_action_label(entry).is_some_and(|label| ui.button(label).clicked()) {
                activated_entry = Some(entry.clone());
            }
            if ui.button(tr!("Copy Relative Path")).clicked() {
                let path = format_relative_path(&document.get_directory(), &entry.path);
                ui.ctx().copy_text(path.unwrap_or_default());
            }
        });
    };
    let layout = EntryLayout::Tiles { image_size: browser.image_size.round() };
    ui.push_id(scroll_id, |ui| {
        let entries = &browser.list.entries;
        browser.view.show_entries(ui, entries, layout, context.thumbnails, handle_response);
    });
    if let Some(entry) = egui::DragAndDrop::payload::<Entry>(ui.ctx()) {
        paint_dragged_entry(ui, &entry, context.thumbnails);
    }
    if let Some(entry) = activated_entry {
        activate_entry(context, &entry);
        ui.ctx().request_repaint();
    }
}
