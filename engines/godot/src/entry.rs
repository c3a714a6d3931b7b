//! The library's entry point.

#![expect(unsafe_code, reason = "Godot calls the library through its C interface")]

use godot::init::InitStage;
use godot::prelude::*;

use crate::{api, main_loop, resources, settings};

struct EmbraExtension;

#[gdextension(entry_symbol = embra_init)]
// SAFETY: the library relies only on the `godot` crate's own guarantees.
unsafe impl ExtensionLibrary for EmbraExtension {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            settings::register_settings();
            resources::register_loader();
        }
    }

    fn on_main_loop_frame() {
        main_loop::finish_frame();
    }

    fn on_stage_deinit(stage: InitStage) {
        match stage {
            InitStage::MainLoop => {
                main_loop::shut_down();
                api::release_named_effects();
            }
            InitStage::Scene => resources::unregister_loader(),
            _ => {}
        }
    }
}
