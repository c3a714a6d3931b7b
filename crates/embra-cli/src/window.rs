//! Native windows, and `embra edit`.

use anyhow::{Result, anyhow, bail};
use eframe::egui;
use embra_editor::Editor;
use embra_editor::model::Storage;
use serde_json::json;

use crate::arguments::EditArguments;
use crate::report::Report;

const MIN_WINDOW_SIZE: [f32; 2] = [480.0, 320.0];
const EDITOR_WINDOW_SIZE: [f32; 2] = [1560.0, 940.0];

/// Why [`run_window`] has returned.
#[derive(PartialEq)]
pub(crate) enum WindowExit {
    Closed,
    NoDisplay,
}

/// Runs the app that `create_app` returns, until its window is closed.
pub(crate) fn run_window(size: [f32; 2], create_app: eframe::AppCreator) -> Result<WindowExit> {
    let viewport =
        egui::ViewportBuilder::default().with_inner_size(size).with_min_inner_size(MIN_WINDOW_SIZE);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    match eframe::run_native("Embra", options, create_app) {
        Ok(()) => Ok(WindowExit::Closed),
        Err(eframe::Error::WinitEventLoop(_) | eframe::Error::Winit(_)) => {
            Ok(WindowExit::NoDisplay)
        }
        Err(error) => Err(anyhow!("cannot open a window: {error}")),
    }
}

pub(crate) fn run_editor(arguments: &EditArguments) -> Result<Report> {
    let storage = Storage::of_user()?;
    let create_app: eframe::AppCreator = Box::new(|context| {
        Ok(Box::new(Editor::new(context, storage, &arguments.files).with_default_audio()))
    });
    if run_window(EDITOR_WINDOW_SIZE, create_app)? == WindowExit::NoDisplay {
        bail!("cannot open the editor: no display is available");
    }
    Ok(Report::new("", json!({})))
}
