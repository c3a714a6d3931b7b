//! The menu that adds an existing or a new cue to a phase or a projectile.

use eframe::egui::{self, RichText, Ui};
use tr::tr;

use super::Timeline;
use super::cast_controls::create_form_menu;
use super::rows::Row;
use crate::preview::CueCatalog;
use crate::preview::cue_commands::{self, CuePlacement, CueTemplate, EntryList, ProjectileStage};
use crate::widgets::search_menu::{MenuEntry, SearchMenu, with_menu_state};
use crate::widgets::with_accessible_name;

/// The row that a menu belongs to.
pub(super) enum MenuOwner {
    Phase(EntryList),
    /// The editable lists of a projectile.
    Projectile(Vec<EntryList>),
}

/// The state of an open menu.
#[derive(Clone)]
struct MenuState {
    search_menu: SearchMenu,
    /// The action of each entry of `search_menu`.
    actions: Vec<MenuAction>,
    list: EntryList,
    placement: CuePlacement,
    used_names: Vec<String>,
}

#[derive(Clone)]
enum MenuAction {
    AddExisting(String),
    Create(CueTemplate),
    /// Creates a cue that plays the effect at this path.
    CreateEffect(String),
}

pub(super) fn get_stage_label(stage: ProjectileStage) -> String {
    match stage {
        ProjectileStage::Launch => tr!("Launch"),
        ProjectileStage::Flight => tr!("Flight"),
        ProjectileStage::Impact => tr!("Impact"),
    }
}

fn get_default_placement(list: &EntryList) -> CuePlacement {
    match list {
        EntryList::Phase { name, .. } if name == "hit" => CuePlacement::Target,
        EntryList::Projectile { stage: ProjectileStage::Impact, .. } => CuePlacement::AimPoint,
        _ => CuePlacement::Caster,
    }
}

impl MenuState {
    /// Creates the menu of `list`. A projectile cannot play another.
    fn new(list: &EntryList, catalog: CueCatalog) -> Self {
        let is_phase = matches!(list, EntryList::Phase { .. });
        let mut entries = Vec::new();
        let mut actions = Vec::new();
        let mut add_entry = |category, label: &str, action| {
            entries.push(MenuEntry { category, ..MenuEntry::from_name(label) });
            actions.push(action);
        };
        for (label, template) in [
            (tr!("Projectile"), CueTemplate::Projectile),
            (tr!("Sound"), CueTemplate::Sound),
            (tr!("Camera Shake"), CueTemplate::CameraShake),
            (tr!("Flash"), CueTemplate::Flash),
            (tr!("Hit Stop"), CueTemplate::HitStop),
        ] {
            if is_phase || template != CueTemplate::Projectile {
                add_entry(tr!("New Cue"), &label, MenuAction::Create(template));
            }
        }
        for cue in &catalog.cues {
            if !cue.is_template && (is_phase || !cue.may_be_projectile) {
                add_entry(
                    tr!("Existing Cues"),
                    &cue.name,
                    MenuAction::AddExisting(cue.name.clone()),
                );
            }
        }
        for path in &catalog.effect_files {
            add_entry(tr!("Effect Files"), path, MenuAction::CreateEffect(path.clone()));
        }
        for path in &catalog.library_effects {
            add_entry(tr!("Library Effects"), path, MenuAction::CreateEffect(path.clone()));
        }
        Self {
            search_menu: SearchMenu::new(entries),
            actions,
            list: list.clone(),
            placement: get_default_placement(list),
            used_names: catalog.cues.into_iter().map(|cue| cue.name).collect(),
        }
    }

    /// Shows the menu for one of `lists`.
    fn show(&mut self, ui: &mut Ui, lists: &[EntryList]) -> Option<MenuAction> {
        if matches!(self.list, EntryList::Projectile { .. }) {
            ui.horizontal(|ui| {
                for list in lists {
                    let EntryList::Projectile { stage, .. } = list else { continue };
                    let label = get_stage_label(*stage);
                    let button = ui.selectable_value(&mut self.list, list.clone(), &label);
                    if with_accessible_name(button, tr!("Play at {stage}", stage = label)).clicked()
                    {
                        self.placement = get_default_placement(list);
                    }
                }
            });
        }
        ui.horizontal(|ui| {
            ui.weak(tr!("New effect on"));
            ui.selectable_value(&mut self.placement, CuePlacement::Caster, tr!("Caster"));
            ui.selectable_value(&mut self.placement, CuePlacement::Target, tr!("Target"));
            ui.selectable_value(&mut self.placement, CuePlacement::AimPoint, tr!("Aim Point"));
        });
        self.search_menu.show(ui).map(|index| self.actions[index].clone())
    }
}

impl Timeline<'_> {
    /// Shows a button with the menu of `owner`, whose name is `owner_name`, in the label of `row`.
    pub(super) fn show_add_button(
        &mut self,
        ui: &mut Ui,
        row: &mut Row,
        owner_name: &str,
        owner: MenuOwner,
    ) {
        let lists = match owner {
            MenuOwner::Phase(list) => vec![list],
            MenuOwner::Projectile(lists) => lists,
        };
        let Some(default_list) = lists.last() else { return };
        let button = egui::Button::new(RichText::new(tr!("+ Cue")).size(11.5))
            .small()
            .frame_when_inactive(false);
        let button = ui.place(row.take_right(50.0), button.wrap_mode(egui::TextWrapMode::Extend));
        let button = with_accessible_name(button, tr!("Add Cue to {name}", name = owner_name));
        create_form_menu(&button).show(|ui| {
            let create_state = || MenuState::new(default_list, self.tab.preview.read_cue_catalog());
            let selection = with_menu_state(ui, &button, create_state, |ui, state| {
                state.show(ui, &lists).map(|action| (action, state.clone()))
            });
            if let Some((action, state)) = selection {
                self.apply_menu_action(action, &state);
                ui.close();
            }
        });
    }

    fn apply_menu_action(&mut self, action: MenuAction, state: &MenuState) {
        let mut create_cue =
            |template| cue_commands::create_cue(self.data, &template, &state.used_names);
        let name = match action {
            MenuAction::AddExisting(name) => Some(name),
            MenuAction::Create(template) => create_cue(template),
            MenuAction::CreateEffect(path) => create_cue(CueTemplate::Effect {
                path,
                placement: state.placement,
                is_attached: matches!(&state.list, EntryList::Phase { name, .. } if name == "start"),
            }),
        };
        let Some(name) = name else { return };
        let path = cue_commands::add_entry(self.data, &state.list, &name);
        self.state.collapsed_groups.remove(&egui::Id::unique(Some(&state.list)));
        self.select_entry(path, &name);
    }
}
