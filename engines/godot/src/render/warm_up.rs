//! Makes Godot compile an effect's pipelines when it is loaded, by drawing each of its shaders with no visible vertex.

use std::sync::{Arc, Weak};

use embra::{Effect, Effects, Light};
use embra_shader::data_texture::DrawHeader;
use embra_shader::godot::Target;
use embra_shader::{MaterialVariant, has_shadows};
use foldhash::HashMap;
use godot::prelude::*;

use super::canvas_pass::UNBOUNDED_RECT;
use super::draw_pool::{DrawCall, DrawPool};
use super::draw_slot::{CanvasPlacement, Placement, UNBOUNDED, WorldPlacement};
use super::lights::LightPool;
use crate::mask::LAYER_BITS;
use crate::scene::views::View;

/// The range of the dark light that makes Godot compile the pipelines of surfaces that a particle light will reach.
const LIGHT_RANGE: f32 = 1000.0;

/// The frames of a warm-up in a 3D scene. Godot specializes a pipeline by whether an omni light is near.
#[derive(Clone, Copy, Default, PartialEq)]
enum WorldStage {
    #[default]
    WithoutLight,
    WithLight,
    Finished,
}

struct EffectProgress {
    /// Also keeps the address in the key from being reused.
    effect: Weak<Effect>,
    world_stage: WorldStage,
    is_canvas_requested: bool,
    is_canvas_finished: bool,
}

/// The canvas on which 2D shaders are warmed up.
pub(super) struct WarmUpCanvas {
    pub(super) rid: Rid,
    pub(super) target: Target,
    /// Whether to warm up every effect, and not only those of 2D nodes.
    pub(super) has_all_effects: bool,
}

#[derive(Default)]
pub(super) struct WarmUp {
    /// Keyed by the effect's address.
    progress: HashMap<usize, EffectProgress>,
}

fn submit_hidden_draws(
    pool: &mut DrawPool,
    effect: &Effect,
    target: Target,
    place: impl Fn(&embra::Material) -> Placement,
) {
    // A stateless emitter's particles are simulated after some changes, so it has both variants.
    for variant in MaterialVariant::list_for_effect(effect) {
        let placement = place(variant.material);
        pool.submit_draw(DrawCall {
            variant,
            target,
            header: DrawHeader::HIDDEN,
            instance_count: 1,
            placement,
        });
    }
}

impl WarmUp {
    fn get_progress(&mut self, effect: &Arc<Effect>) -> &mut EffectProgress {
        self.progress.entry(Arc::as_ptr(effect).addr()).or_insert_with(|| EffectProgress {
            effect: Arc::downgrade(effect),
            world_stage: WorldStage::default(),
            is_canvas_requested: false,
            is_canvas_finished: false,
        })
    }

    pub(super) fn request_canvas_shaders(&mut self, effect: &Arc<Effect>) {
        self.get_progress(effect).is_canvas_requested = true;
    }

    /// Advances the warm-up of each loaded effect in the world of `view`.
    pub(super) fn submit_world_draws(
        &mut self,
        pool: &mut DrawPool,
        lights: &mut LightPool,
        effects: &Effects,
        view: &View,
    ) {
        let mut needs_light = false;
        for effect in effects.loaded_effects() {
            let stage = &mut self.get_progress(effect).world_stage;
            needs_light |= *stage == WorldStage::WithLight;
            *stage = match stage {
                WorldStage::WithoutLight => WorldStage::WithLight,
                WorldStage::WithLight => WorldStage::Finished,
                WorldStage::Finished => continue,
            };
            submit_hidden_draws(pool, effect, view.target, |material| {
                Placement::World(WorldPlacement {
                    scenario: view.scenario,
                    layers: LAYER_BITS,
                    bounds: UNBOUNDED,
                    sorting_offset: 0.0,
                    casts_shadows: has_shadows(material),
                })
            });
        }
        if needs_light {
            let position = view.world_from_camera.w_axis.truncate().into();
            let light = Light { position, range: LIGHT_RANGE, color: [0.0; 3], importance: 0.0 };
            lights.submit_light(&light, view.scenario, LAYER_BITS);
        }
    }

    pub(super) fn submit_canvas_draws(
        &mut self,
        pool: &mut DrawPool,
        effects: &Effects,
        canvas: &WarmUpCanvas,
    ) {
        self.progress.retain(|_, progress| progress.effect.strong_count() > 0);
        for effect in effects.loaded_effects() {
            let progress = self.get_progress(effect);
            if (progress.is_canvas_requested || canvas.has_all_effects)
                && !progress.is_canvas_finished
            {
                progress.is_canvas_finished = true;
                let placement =
                    CanvasPlacement { parent: canvas.rid, order: 0, bounds: UNBOUNDED_RECT };
                submit_hidden_draws(pool, effect, canvas.target, |_| Placement::Canvas(placement));
            }
        }
    }
}
