//! The Character panel.

use std::collections::BTreeSet;

use eframe::egui::{self, Ui};
use embra_effect::assets::{AnimationClip, MODEL_EXTENSIONS};
use embra_effect::settings::{PathSegment, Settings, StructInfo};
use embra_effect::{BackdropSettings, CharacterSettings, Diagnostic};
use embra_preview::Character;
use toml::Table;
use tr::tr;

use super::sockets::{edit_name, edit_sockets, list_bone_entries, list_socket_names};
use super::tables::{BACKDROP_KEY, CHARACTER_KEY, modify_preview_table};
use crate::model::{DocumentKind, tree};
use crate::panel_context::PanelContext;
use crate::presentation::{format_message, get_key_label};
use crate::theme;
use crate::widgets::inspector::Row;
use crate::widgets::labels::create_rich_label;
use crate::widgets::search_menu::MenuEntry;
use crate::widgets::{Inspector, edit_fields, round_to_data};

/// The height of a person, in meters.
const HUMAN_HEIGHT: f32 = 1.8;
/// A model outside this range of heights was probably exported in the wrong unit.
const PLAUSIBLE_HEIGHTS: std::ops::Range<f32> = 0.2..15.0;

/// Shows the rows of one table, each followed by its problems.
struct TableEditor<'a, 'b> {
    inspector: &'a mut Inspector<'b>,
    schema: StructInfo,
    problems: &'a [Diagnostic],
    table: &'a mut Table,
}

/// What the user has done in this frame, besides editing the data.
#[derive(Default)]
struct PanelActions {
    toggles_skeleton: bool,
    restarts_playback: bool,
    fits_camera: bool,
}

/// The state of the preview that the character's rows show.
struct CharacterView<'a> {
    character: &'a Character,
    /// The playback time, in seconds.
    time: f64,
    shows_skeleton: bool,
    /// The sockets of a cue file, or `None` for an effect.
    sockets: Option<BTreeSet<String>>,
}

impl<'a, 'b> TableEditor<'a, 'b> {
    fn new(
        inspector: &'a mut Inspector<'b>,
        defaults: &dyn Settings,
        problems: &'a [Diagnostic],
        table: &'a mut Table,
    ) -> Self {
        inspector.key_path = format!("preview.{}", defaults.type_name());
        Self { inspector, schema: StructInfo::from_defaults(defaults), problems, table }
    }

    fn show_problems(&self, ui: &mut Ui, key: &str) {
        let path = [self.schema.name, key].map(PathSegment::from);
        for problem in self.problems.iter().filter(|problem| problem.path == path) {
            ui.add(create_rich_label(ui, &format_message(&problem.clone().into()), theme::WARNING));
        }
    }

    fn edit_keys(&mut self, ui: &mut Ui, keys: &[&str]) {
        for key in keys {
            edit_fields(self.inspector, ui, self.schema.name, self.schema.field(key), self.table);
            self.show_problems(ui, key);
        }
    }

    /// Shows `key` as a dropdown of `list_entries`, in which `default_text` stands for no value.
    fn edit_choice(
        &mut self,
        ui: &mut Ui,
        key: &str,
        default_text: &str,
        list_entries: impl FnOnce() -> Vec<MenuEntry>,
    ) {
        let Some(field) = self.schema.field(key) else { return };
        let label = get_key_label(self.schema.name, key);
        let row =
            Row { label: &label, key: &field.key, type_name: self.schema.name, clear_button: None };
        edit_name(self.inspector, ui, row, default_text, key, self.table, list_entries);
        self.show_problems(ui, key);
    }

    /// Shows `add_contents` in the column of the controls.
    fn show_in_control_column(&self, ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
        ui.horizontal(|ui| {
            ui.add_space(
                (self.inspector.label_column_end - ui.cursor().left()).max(0.0)
                    + ui.spacing().item_spacing.x,
            );
            ui.horizontal_wrapped(add_contents);
        });
    }

    fn show_statistics(&mut self, ui: &mut Ui, character: &Character, actions: &mut PanelActions) {
        let bounds = character.compute_bounds();
        let height = bounds.max.y - bounds.min.y;
        self.show_in_control_column(ui, |ui| {
            ui.weak(tr!(
                "{height} m tall, {bones} bones, {triangles} triangles",
                height = format!("{height:.2}"),
                bones = character.rig.nodes.iter().filter(|node| node.is_bone).count(),
                triangles = character.rig.triangle_count
            ));
            let is_implausible = height > 0.0 && !PLAUSIBLE_HEIGHTS.contains(&height);
            let help = tr!("The model was probably exported in another unit than meters.");
            actions.fits_camera =
                is_implausible && ui.button(tr!("Scale to 1.8 m")).on_hover_text(help).clicked();
        });
        if actions.fits_camera {
            let scale = (character.settings.scale * HUMAN_HEIGHT / height).clamp(1e-4, 1e4);
            tree::set(self.table, "scale", round_to_data(scale, scale));
        }
    }

    fn edit_animation(&mut self, ui: &mut Ui, view: &CharacterView, actions: &mut PanelActions) {
        let character = view.character;
        let Some(first_clip) = character.clips.first() else {
            self.show_in_control_column(ui, |ui| _ = ui.weak(tr!("The model has no animations.")));
            return;
        };
        let create_entry = |clip: &AnimationClip| MenuEntry {
            label: tr!(
                "{name} ({duration} s)",
                name = clip.name,
                duration = format!("{:.2}", clip.duration)
            ),
            ..MenuEntry::from_name(&clip.name)
        };
        let list_clips = || character.clips.iter().map(create_entry).collect();
        let default_text = tr!("Auto: {animation}", animation = first_clip.name);
        self.edit_choice(ui, "animation", &default_text, list_clips);
        if view.sockets.is_some() {
            self.edit_choice(ui, "target_animation", &tr!("Auto: Idle"), list_clips);
            return;
        }
        self.edit_keys(ui, &["start_time"]);
        self.show_in_control_column(ui, |ui| {
            let help =
                tr!("Start the effect at the frame of the animation that the viewport shows.");
            actions.restarts_playback =
                ui.button(tr!("Start at This Frame")).on_hover_text(help).clicked();
        });
        if actions.restarts_playback {
            let milliseconds = (f64::from(character.get_animation_time(view.time)) * 1e3).round();
            tree::set(self.table, "start_time", milliseconds / 1e3);
        }
    }

    fn edit_attachment(&mut self, ui: &mut Ui, view: &CharacterView, actions: &mut PanelActions) {
        let character = view.character;
        self.edit_choice(ui, "bone", &tr!("None"), || list_bone_entries(character));
        self.show_in_control_column(ui, |ui| {
            let button = egui::Button::new(tr!("Pick in Viewport")).selected(view.shows_skeleton);
            let help = tr!("Show the skeleton. Click a joint to attach the effect, and drag the arrows to offset it.");
            actions.toggles_skeleton = ui.add(button).on_hover_text(help).clicked();
        });
        if character.attached_bone().is_some() {
            self.edit_keys(ui, &["offset", "rotation", "inherit_rotation"]);
        }
    }

    fn edit_character(
        &mut self,
        ui: &mut Ui,
        view: Option<CharacterView>,
        is_loading: bool,
    ) -> PanelActions {
        let mut actions = PanelActions::default();
        self.edit_keys(ui, &["file"]);
        let Some(view) = view else {
            if tree::get_str(self.table, "file").is_empty() {
                ui.weak(tr!("Choose a glTF or FBX model to see the effect on your own character."));
            } else if is_loading {
                ui.weak(tr!("Loading…"));
            }
            return actions;
        };
        self.show_statistics(ui, view.character, &mut actions);
        self.edit_animation(ui, &view, &mut actions);
        match &view.sockets {
            None => self.edit_attachment(ui, &view, &mut actions),
            Some(sockets) => {
                show_section(ui, &tr!("Sockets"), true, |ui| {
                    edit_sockets(self.inspector, ui, view.character, sockets.clone(), self.table);
                    self.show_problems(ui, "sockets");
                });
            }
        }
        show_section(ui, &tr!("Model Options"), false, |ui| {
            self.edit_keys(ui, &["animation_file", "looping", "scale", "heading", "brightness"]);
        });
        actions
    }

    fn edit_backdrop(&mut self, ui: &mut Ui) {
        self.edit_keys(ui, &["file"]);
        let path = tree::get_str(self.table, "file").to_lowercase();
        if path.is_empty() {
            ui.weak(tr!("Choose an image for the background, or a model of a level."));
        } else if MODEL_EXTENSIONS.contains(&path.rsplit('.').next().unwrap_or_default()) {
            self.edit_keys(ui, &["offset", "heading", "scale", "brightness"]);
        } else {
            self.edit_keys(ui, &["brightness"]);
        }
    }
}

fn show_section(ui: &mut Ui, title: &str, starts_open: bool, add_rows: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(egui::RichText::new(title).strong());
    header.default_open(starts_open).show_unindented(ui, add_rows);
}

pub(crate) fn show_character_panel(ui: &mut Ui, context: &mut PanelContext) {
    let PanelContext { tab, data, thumbnails, .. } = context;
    let kind = tab.document.kind();
    if kind == DocumentKind::Fluid {
        ui.weak(tr!("Only effects and cue files have a character."));
        return;
    }
    let Some(data) = data else {
        ui.weak(tr!("The file is not valid TOML. Fix it in the Text panel."));
        return;
    };
    let state = &tab.character_panel;
    let player = &tab.preview.player;
    let view = player.character().map(|character| CharacterView {
        character,
        time: player.time(),
        shows_skeleton: state.shows_skeleton,
        sockets: (kind == DocumentKind::Cues).then(|| list_socket_names(data)),
    });
    let problems = state.scene.as_ref().map_or(&[][..], |scene| &scene.problems);
    let directory = tab.document.get_directory();
    let mut inspector = Inspector {
        error: tab.preview.error.as_ref(),
        label_column_end: ui.cursor().left() + (ui.available_width() * 0.3).clamp(80.0, 170.0),
        ..Inspector::new(tab.preview.assets(), &directory, thumbnails)
    };
    let mut actions = PanelActions::default();
    show_section(ui, &tr!("Character Model"), true, |ui| {
        modify_preview_table(data, CHARACTER_KEY, |table| {
            let mut editor =
                TableEditor::new(&mut inspector, &CharacterSettings::new(), problems, table);
            actions = editor.edit_character(ui, view, state.is_loading());
        });
    });
    show_section(ui, &tr!("Backdrop"), true, |ui| {
        modify_preview_table(data, BACKDROP_KEY, |table| {
            TableEditor::new(&mut inspector, &BackdropSettings::new(), problems, table)
                .edit_backdrop(ui);
        });
    });

    let state = &mut tab.character_panel;
    state.shows_skeleton ^= actions.toggles_skeleton;
    state.fits_camera_to_next_scene |= actions.fits_camera;
    if actions.restarts_playback {
        tab.preview.seek(0.0);
    }
}
