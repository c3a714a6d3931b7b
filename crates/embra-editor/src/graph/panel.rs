//! The Material Graph panel: its toolbar, and the link between the canvas and the document.

use std::collections::HashMap;

use eframe::egui::{self, RichText, Ui};
use embra_effect::assets::Directory;
use embra_effect::{Effect, Error};
use toml::Table;
use tr::tr;

use super::commands::{CommandError, clear_positions};
use super::conversion::convert_to_graph;
use super::material_file::{inline_material_file, read_material_file};
use super::model::{Graph, OUTPUT_NODE};
use super::previews::{NodePreviews, PreviewRequest};
use super::renderer_path::{RendererPath, get_material, list_renderers, modify_material};
use super::view::{Canvas, GraphView, NodeError};
use crate::model::{DocumentKind, tree};
use crate::panel_context::PanelContext;
use crate::tab::Tab;
use crate::theme;
use crate::widgets::{Inspector, format_label, with_accessible_name};

/// Changes whenever the document or a file that it uses has changed.
#[derive(Clone, Copy, PartialEq)]
struct SourceVersion {
    path: RendererPath,
    revision: u64,
    /// The address of the compiled effect, which is replaced when a dependency is reloaded.
    effect_address: Option<usize>,
}

/// The graph of the current renderer.
struct LoadedGraph {
    version: SourceVersion,
    /// The table that `graph` describes: the renderer's `material`, or its material file.
    material: Table,
    graph: Graph,
}

/// The panel's state for one document.
pub(crate) struct GraphPanel {
    renderer_index: usize,
    canvases: HashMap<RendererPath, Canvas>,
    loaded: Option<LoadedGraph>,
    shows_previews: bool,
    /// The normalized age of the previewed particle.
    preview_life: f32,
    previews: Option<NodePreviews>,
    /// Whether the worker has the current graph and `preview_life`.
    is_preview_requested: bool,
}

impl Default for GraphPanel {
    fn default() -> Self {
        Self {
            renderer_index: 0,
            canvases: HashMap::new(),
            loaded: None,
            shows_previews: true,
            preview_life: 0.3,
            previews: None,
            is_preview_requested: false,
        }
    }
}

/// Returns `error` with the node that it belongs to, if it is in the material at `key_path`.
fn locate_error(error: &Error, key_path: &str) -> Option<NodeError> {
    // An error in a `wgsl` node's code has that code's key path as its file.
    let texts = [error.key(), error.file().unwrap_or_default().into()];
    let suffix = texts.iter().find_map(|text| Some(text.split_once(key_path)?.1))?;
    let node = match suffix.split(['.', '[']).collect::<Vec<_>>()[..] {
        ["", "material", "node" | "params", name, ..] => name.trim_matches('"'),
        _ => OUTPUT_NODE,
    };
    Some(NodeError { node: node.into(), diagnostic: error.diagnostic().clone() })
}

impl GraphPanel {
    /// Reads the graph again if its source has changed.
    fn load_graph(&mut self, tab: &Tab, path: RendererPath, renderer: &Table) -> LoadedGraph {
        let effect_address =
            tab.preview.effect().map(|effect| std::ptr::from_ref::<Effect>(effect).addr());
        let version = SourceVersion { path, revision: tab.document.revision(), effect_address };
        let previous = match self.loaded.take() {
            Some(loaded) if loaded.version == version => return loaded,
            previous => previous,
        };
        self.is_preview_requested = false;
        let mut material = get_material(renderer);
        let file = tree::get_str(&material, "file");
        if !file.is_empty() {
            // The compiler reports a file that cannot be read.
            material =
                read_material_file(tab.preview.assets(), &tab.document.get_directory(), file)
                    .unwrap_or_default();
        }
        match previous.filter(|previous| tree::are_tables_equivalent(&previous.material, &material))
        {
            Some(previous) => LoadedGraph { version, ..previous },
            None => LoadedGraph { version, graph: Graph::from_material(&material), material },
        }
    }

    fn update_previews(&mut self, ui: &Ui, tab: &Tab, path: RendererPath) {
        let previews = self.previews.get_or_insert_with(|| NodePreviews::spawn(ui.ctx().clone()));
        previews.poll_results();
        if let Some(data) = tab.document.data().filter(|_| !self.is_preview_requested)
            && let Ok((drive, _)) = Directory::open_root_of(tab.document.path())
        {
            self.is_preview_requested = true;
            previews.send_request(PreviewRequest {
                data: data.clone(),
                path,
                life: self.preview_life,
                // The document's own loader would evict its cached emitters for each preview.
                assets: tab.preview.assets().with_shared_caches(drive).into(),
                directory: tab.document.get_directory(),
            });
        }
    }

    fn show_renderer_chooser(&mut self, ui: &mut Ui, renderers: &[Table]) {
        let get_label = |index: usize| {
            let type_name =
                Some(tree::get_str(&renderers[index], "type")).filter(|name| !name.is_empty());
            format!("{}: {}", index + 1, format_label(type_name.unwrap_or("sprite")))
        };
        let combo_box = egui::ComboBox::from_id_salt("renderer");
        let response =
            combo_box.show_index(ui, &mut self.renderer_index, renderers.len(), get_label);
        with_accessible_name(response, tr!("Renderer of the Graph"));
    }

    /// Shows the toolbar, and applies its commands to `data`.
    fn show_toolbar(
        &mut self,
        ui: &mut Ui,
        tab: &Tab,
        data: &mut Table,
        path: RendererPath,
    ) -> Result<(), CommandError> {
        let renderer = path.get_renderer(data).unwrap_or_default();
        let material = get_material(&renderer);
        let file = tree::get_str(&material, "file");
        let assets = tab.preview.assets();
        let canvas = self.canvases.entry(path).or_default();
        let mut result = Ok(());
        if material.is_empty() {
            let help =
                tr!("Replaces the material's properties with nodes that give the same result.");
            if ui.button(tr!("Convert to Graph")).on_hover_text(help).clicked() {
                result = convert_to_graph(data, path, assets, &tab.document.get_directory());
                canvas.request_fit();
            }
        }
        if file.is_empty() {
            let button =
                ui.button(tr!("Add Node")).on_hover_text(tr!("Or right-click the canvas."));
            if button.clicked() {
                canvas.open_add_menu(button.rect.left_bottom());
            }
            if ui
                .button(tr!("Arrange"))
                .on_hover_text(tr!("Lays out all nodes automatically."))
                .clicked()
            {
                path.modify_renderer(data, |renderer| modify_material(renderer, clear_positions));
                canvas.request_fit();
            }
        } else {
            let help =
                tr!("Copies the material file into this effect, where its nodes can be edited.");
            if ui.button(tr!("Inline a Copy")).on_hover_text(help).clicked() {
                let inline = |renderer: &mut Table| {
                    inline_material_file(renderer, assets, &tab.document.get_directory())
                };
                result = path.modify_renderer(data, inline).unwrap_or(Ok(()));
            }
        }
        if ui
            .button(tr!("Frame All"))
            .on_hover_text(tr!("Fits all nodes into the view (F)."))
            .clicked()
        {
            canvas.request_fit();
        }
        ui.toggle_value(&mut self.shows_previews, tr!("Previews"));
        if self.shows_previews {
            ui.spacing_mut().slider_width = 70.0;
            let slider =
                ui.add(egui::Slider::new(&mut self.preview_life, 0.0..=1.0).show_value(false));
            let slider = with_accessible_name(slider, tr!("Preview Age"));
            self.is_preview_requested &= !slider
                .on_hover_text(tr!(
                    "The age of the previewed particle, from its spawn to its death."
                ))
                .changed();
        }
        if !file.is_empty() {
            ui.end_row();
            let notice = tr!(
                "The nodes are shared through {file}. Only the parameters can be edited here.",
                file = file
            );
            ui.add(egui::Label::new(RichText::new(notice).color(theme::WARNING)).wrap());
        }
        result
    }

    fn show(
        &mut self,
        ui: &mut Ui,
        context: &mut PanelContext,
        emitter_index: usize,
    ) -> Option<()> {
        let PanelContext { tab, data, viewport, thumbnails, commands, .. } = context;
        let data = data.as_mut()?;
        let renderers = list_renderers(tree::get_item(data, "emitter", emitter_index)?);
        self.renderer_index = self.renderer_index.min(renderers.len().checked_sub(1)?);
        let path = RendererPath { emitter_index, renderer_index: self.renderer_index };
        let loaded = self.load_graph(tab, path, &renderers[path.renderer_index]);
        let toolbar = ui.horizontal_wrapped(|ui| {
            if renderers.len() > 1 {
                self.show_renderer_chooser(ui, &renderers);
            }
            self.show_toolbar(ui, tab, data, path)
        });
        if self.shows_previews && viewport.is_some() {
            self.update_previews(ui, tab, path);
        }
        let canvas = self.canvases.entry(path).or_default();
        if let Err(error) = toolbar.inner {
            canvas.show_message(error);
        }
        let mut renderer = path.get_renderer(data)?;
        let key_path = path.format_key_path(data);
        let previews = self.previews.as_ref();
        let directory = tab.document.get_directory();
        let mut view = GraphView {
            graph: &loaded.graph,
            material: &loaded.material,
            is_shared: !tree::get_str(&get_material(&renderer), "file").is_empty(),
            renderer: &mut renderer,
            compile_error: tab
                .preview
                .error
                .as_ref()
                .and_then(|error| locate_error(error, &key_path)),
            shows_previews: self.shows_previews,
            get_preview: &|name| Some(previews?.get_texture(path, name)?.id()),
            inspector: Inspector::new(tab.preview.assets(), &directory, thumbnails),
            has_run_command: false,
        };
        ui.push_id(path, |ui| canvas.show(ui, &mut view, commands));
        let has_run_command = view.has_run_command;
        path.modify_renderer(data, |stored| *stored = renderer);
        if has_run_command {
            // A command is an undo step of its own, even if no click has started a new group.
            tab.document.set_data(data, None);
            ui.ctx().request_repaint();
        }
        self.loaded = Some(loaded);
        Some(())
    }
}

pub(crate) fn show_graph_panel(ui: &mut Ui, context: &mut PanelContext) {
    let is_effect = context.tab.document.kind() == DocumentKind::Effect;
    let emitter_index = context.tab.get_selected_emitter_index().filter(|_| is_effect);
    let mut panel = std::mem::take(&mut context.tab.graph_panel);
    if emitter_index.and_then(|index| panel.show(ui, context, index)).is_none() {
        ui.weak(tr!("Select an emitter to edit its material."));
    }
    context.tab.graph_panel = panel;
}
