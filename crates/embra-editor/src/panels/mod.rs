//! The dockable panels. Each panel edits a copy of the document's data.

mod cost;
mod details;
mod diagnostics;
pub(crate) mod dragging;
pub(crate) mod gizmo_painter;
pub(crate) mod item_label;
mod parameters;
mod shape_gizmos;
mod stack;
mod text;
mod timeline;
mod viewport;

use eframe::egui::{self, Ui};
use egui_dock::TabViewer;
use tr::tr;

use crate::dock::{Panel, maximize};
use crate::focus::{Focus, claim_focus};
use crate::model::DocumentKind;
use crate::panel_context::PanelContext;
use crate::theme;

impl TabViewer for PanelContext<'_> {
    type Tab = Panel;

    fn id(&mut self, panel: &mut Panel) -> egui::Id {
        egui::Id::unique(*panel)
    }

    fn title(&mut self, panel: &mut Panel) -> egui::WidgetText {
        let preview = &self.tab.preview;
        let diagnostic_count = preview.warnings.len() + usize::from(preview.error.is_some());
        match panel {
            Panel::Stack if self.tab.document.kind() == DocumentKind::Cues => tr!("Cues").into(),
            Panel::Diagnostics if diagnostic_count > 0 => {
                egui::RichText::new(format!("{} ({diagnostic_count})", panel.get_label()))
                    .color(theme::WARNING)
                    .into()
            }
            _ => panel.get_label().into(),
        }
    }

    fn is_closeable(&self, _: &Panel) -> bool {
        false
    }

    fn scroll_bars(&self, panel: &Panel) -> [bool; 2] {
        [
            false,
            matches!(
                panel,
                Panel::Details
                    | Panel::Parameters
                    | Panel::Cost
                    | Panel::Diagnostics
                    | Panel::Character
            ),
        ]
    }

    fn ui(&mut self, ui: &mut Ui, panel: &mut Panel) {
        ui.push_id(self.tab.id, |ui| match (*panel, &mut self.data) {
            (Panel::Viewport, _) if self.tab.document.kind() == DocumentKind::Fluid => {
                crate::fluid::show_fluid_panel(ui, self)
            }
            (Panel::Assets, _) => crate::asset_browser::show_asset_browser(ui, self),
            (Panel::Character, _) => crate::character::show_character_panel(ui, self),
            (Panel::Viewport, data) => {
                viewport::show_viewport(ui, self.tab, data.as_mut(), self.viewport.as_deref_mut())
            }
            (Panel::Parameters, _) => parameters::show_parameters(ui, self.tab),
            (Panel::Cost, _) => cost::show_cost(ui, self.tab, self.viewport.as_deref()),
            (Panel::Diagnostics, _) => diagnostics::show_diagnostics(ui, self.tab),
            (Panel::Text, _) => self.edited_text = text::edit_text(ui, self.tab),
            (_, None) => _ = ui.weak(tr!("The file is not valid TOML. Fix it in the Text panel.")),
            (Panel::Stack, Some(data)) => {
                stack::show_stack(ui, self.tab, data, self.storage, self.commands)
            }
            (Panel::Details, Some(data)) => {
                details::show_details(ui, self.tab, data, self.thumbnails)
            }
            (Panel::Timeline, Some(data)) => timeline::show_timeline(ui, self.tab, data),
            (Panel::Curves, Some(_)) => crate::curves::show_curve_panel(ui, self),
            (Panel::Graph, Some(_)) => crate::graph::show_graph_panel(ui, self),
        });
        maximize::track_hover(ui, *panel);
        match panel {
            Panel::Stack | Panel::Timeline => claim_focus(ui, ui.clip_rect(), Focus::Items),
            _ => claim_focus(ui, ui.clip_rect(), Focus::Field),
        }
    }
}
