//! One open document, with its preview and its UI state.

use std::sync::Arc;

use eframe::egui::{Context, Modifiers};
use embra::Material;
use embra::cues::CueFile;
use embra_effect::settings::{StructInfo, is_same_name};
use embra_effect::{Description, Error};
use embra_fluid::Fluid;

use crate::asset_browser::AssetBrowser;
use crate::character::CharacterPanel;
use crate::curves::CurvePanel;
use crate::file_watcher::FileWatcher;
use crate::fluid::FluidPanel;
use crate::graph::GraphPanel;
use crate::model::{Document, DocumentKind, ItemPath, tree};
use crate::preview::DocumentPreview;
use crate::selection::{Section, Selection};
use crate::viewport::{OrbitView, ViewportSettings};

/// The hit-stop that slows playback.
#[derive(Default)]
pub(crate) struct HitStopState {
    /// In unscaled time. With 0, there is no hit-stop.
    pub(crate) remaining_seconds: f32,
    pub(crate) time_scale: f32,
}

pub(crate) struct Tab {
    /// Unique among all tabs that the editor has opened.
    pub(crate) id: u64,
    pub(crate) document: Document,
    pub(crate) preview: DocumentPreview,
    /// The root schema of the document's kind.
    pub(crate) schema: Arc<StructInfo>,
    /// With `None`, the document's root keys are selected.
    pub(crate) selection: Option<Selection>,
    /// The root items that are edited together. Ignored unless it has the item of `selection`.
    pub(crate) multiple_selection: Vec<ItemPath>,
    /// Whether the selected item's name is being edited.
    pub(crate) is_renaming: bool,
    /// If not empty, the indices of the only emitters that are drawn.
    pub(crate) solo_emitters: Vec<usize>,
    pub(crate) is_playing: bool,
    /// Whether playback continues after the end of the timeline.
    pub(crate) is_looping: bool,
    pub(crate) playback_speed: f32,
    pub(crate) is_muted: bool,
    pub(crate) hit_stop: HitStopState,
    pub(crate) viewport_settings: ViewportSettings,
    pub(crate) shows_bounds: bool,
    pub(crate) shows_shapes: bool,
    /// With `None`, the next frame fits the camera to the effect.
    pub(crate) view: Option<OrbitView>,
    /// A moving average of each pool's CPU time, in microseconds.
    pub(crate) pool_costs: Vec<f32>,
    file_watcher: FileWatcher,
    pub(crate) asset_browser: AssetBrowser,
    pub(crate) character_panel: CharacterPanel,
    pub(crate) curve_panel: CurvePanel,
    pub(crate) fluid_panel: FluidPanel,
    pub(crate) graph_panel: GraphPanel,
}

impl Tab {
    pub(crate) fn new(document: Document, id: u64) -> Result<Self, Error> {
        let (schema, main_list) = match document.kind() {
            DocumentKind::Effect => (StructInfo::from_defaults(&Description::new()), "emitter"),
            DocumentKind::Cues => (StructInfo::from_defaults(&CueFile::new()), "skill"),
            DocumentKind::Fluid => (StructInfo::from_defaults(&Fluid::new()), "emitter"),
        };
        let path = ItemPath::new(main_list, 0);
        let has_item = document.data().and_then(|data| path.get_item(data)).is_some();
        Ok(Self {
            id,
            preview: DocumentPreview::new(&document)?,
            document,
            schema: schema.into(),
            selection: has_item.then_some(Selection { path, section: Section::Initialize }),
            multiple_selection: Vec::new(),
            is_renaming: false,
            solo_emitters: Vec::new(),
            is_playing: true,
            is_looping: true,
            playback_speed: 1.0,
            is_muted: false,
            hit_stop: HitStopState::default(),
            viewport_settings: ViewportSettings::default(),
            shows_bounds: false,
            shows_shapes: true,
            view: None,
            pool_costs: Vec::new(),
            file_watcher: FileWatcher::new(),
            asset_browser: AssetBrowser::default(),
            character_panel: CharacterPanel::default(),
            curve_panel: CurvePanel::default(),
            fluid_panel: FluidPanel::default(),
            graph_panel: GraphPanel::default(),
        })
    }

    pub(crate) fn selected_path(&self) -> Option<ItemPath> {
        self.selection.map(|selection| selection.path)
    }

    /// Returns the paths of all selected items, starting with the one that Details shows. A selected
    /// module selects the first module of its type in each other selected emitter.
    pub(crate) fn list_selected_paths(&self) -> Vec<ItemPath> {
        let Some(path) = self.selected_path() else { return Vec::new() };
        let find_counterpart = |root_path: &ItemPath| {
            let data = self.document.data()?;
            let root_item = root_path.get_item(data)?.as_table()?;
            if path.module.is_none() {
                return Some(*root_path);
            }
            let type_name = tree::get_type_name(path.get_item(data)?);
            let mut modules = tree::get_array(root_item, "module").iter();
            let index =
                modules.position(|module| is_same_name(tree::get_type_name(module), type_name))?;
            Some(ItemPath::for_module(root_path.index, index))
        };
        let is_multiple = self.multiple_selection.contains(&path.without_module());
        let other_roots = self
            .multiple_selection
            .iter()
            .filter(|other| is_multiple && **other != path.without_module());
        [path].into_iter().chain(other_roots.filter_map(find_counterpart)).collect()
    }

    /// Selects `selection` after a click with `modifiers`. Ctrl adds or removes its root item, and
    /// Shift adds a range. A click on a row within a selected emitter keeps the other emitters.
    pub(crate) fn select_by_click(&mut self, selection: Selection, modifiers: Modifiers) {
        let clicked = selection.path.without_module();
        let current = self
            .selected_path()
            .map(ItemPath::without_module)
            .filter(|path| path.list == clicked.list);
        let is_header = selection.path.module.is_none() && selection.section == Section::General;
        let paths = &mut self.multiple_selection;
        if current.is_none_or(|current| !paths.contains(&current)) {
            *paths = current.into_iter().collect();
        }
        let was_selected = paths.contains(&clicked);
        match current {
            Some(current) if modifiers.shift => {
                let indices = current.index.min(clicked.index)..=current.index.max(clicked.index);
                *paths = indices.map(|index| ItemPath::new(clicked.list, index)).collect();
            }
            Some(_) if modifiers.command && was_selected && paths.len() > 1 => {
                paths.retain(|path| *path != clicked);
                if current == Some(clicked) {
                    self.selection = Some(Selection { path: paths[0], ..selection });
                }
                return;
            }
            Some(_) if modifiers.command && !was_selected => paths.push(clicked),
            _ if was_selected && !is_header => {}
            _ => paths.clear(),
        }
        // Adding an emitter by its header keeps the section that Details shows.
        if !(is_header && paths.len() > 1) {
            self.selection = Some(selection);
        }
    }

    /// Applies changes to the tab's files, and has `context` repainted at the next change.
    pub(crate) fn poll_files(&mut self, context: &Context, is_active: bool) {
        let create_checks = |tab: &Self| {
            // An inactive tab does not recompile, so its dependencies would stay stale.
            let preview_check = is_active.then(|| tab.preview.create_staleness_check());
            [tab.document.create_staleness_check()]
                .into_iter()
                .chain(preview_check)
                .collect::<Vec<_>>()
        };
        if create_checks(self).iter().any(|is_stale| is_stale()) {
            context.request_repaint();
        }
        self.document.poll_file();
        self.preview.poll_dependencies();
        self.file_watcher.watch(context, create_checks(self));
    }

    /// Returns the index of the selected emitter, or of the selected module's emitter.
    pub(crate) fn get_selected_emitter_index(&self) -> Option<usize> {
        self.selected_path().filter(|path| path.list == "emitter").map(|path| path.index)
    }

    /// Selects `path` after a command has added, moved or removed an item. Clears `solo_emitters` if
    /// emitter indices may have changed.
    pub(crate) fn select_after_edit(&mut self, path: Option<ItemPath>) {
        if path.is_none_or(|path| path.module.is_none()) {
            self.solo_emitters.clear();
            self.multiple_selection.clear();
        }
        self.selection = path.map(Into::into);
    }

    /// Returns the materials of the emitters that `solo_emitters` hides.
    pub(crate) fn list_hidden_materials(&self) -> Vec<Arc<Material>> {
        let effect = self.preview.effect().filter(|_| !self.solo_emitters.is_empty());
        let emitters = effect.into_iter().flat_map(|effect| effect.emitters());
        emitters
            .filter(|emitter| {
                emitter.source.is_none_or(|index| !self.solo_emitters.contains(&index))
            })
            .flat_map(|emitter| emitter.iter_materials().cloned())
            .collect()
    }
}
