//! Runs the passes of one frame.

use std::sync::Arc;

use embra::{Effect, Effects};
use embra_render::DrawOrder;
use godot::classes::Viewport;
use godot::prelude::*;

use super::canvas_pass::{CanvasPass, get_canvas_target};
use super::draw_pool::DrawPool;
use super::lights::LightPool;
use super::warm_up::{WarmUp, WarmUpCanvas};
use super::world_pass::WorldPass;
use crate::convert::CanvasSpace;
use crate::dynamic::DynamicObject;
use crate::mask::Destination;
use crate::scene::canvas_targets::CanvasTargets;
use crate::scene::index::SceneIndex;
use crate::scene::views::View;

/// The inputs of one frame.
pub(crate) struct Frame<'a> {
    pub(crate) effects: &'a Effects,
    pub(crate) views: &'a [View],
    pub(crate) index: &'a SceneIndex,
    pub(crate) canvas_targets: &'a mut CanvasTargets,
    pub(crate) canvas_space: CanvasSpace,
    pub(crate) root: Gd<Viewport>,
    /// Whether the current scene is 2D, so that any effect may play on a canvas.
    pub(crate) is_2d_scene: bool,
}

pub(crate) struct Renderer {
    pool: DrawPool,
    lights: LightPool,
    warm_up: WarmUp,
    canvas_pass: CanvasPass,
    /// One for each distinct view.
    orders: Vec<DrawOrder>,
}

impl Renderer {
    pub(crate) fn new() -> Self {
        Self {
            pool: DrawPool::new(),
            lights: LightPool::default(),
            warm_up: WarmUp::default(),
            canvas_pass: CanvasPass::default(),
            orders: Vec::new(),
        }
    }

    /// Makes the next frame compile the 2D shaders of `effect`.
    pub(crate) fn request_canvas_shaders(&mut self, effect: &Arc<Effect>) {
        self.warm_up.request_canvas_shaders(effect);
    }

    pub(crate) fn draw_frame(&mut self, frame: Frame) {
        let Frame { effects, views, .. } = frame;
        let batches: Vec<_> = effects.batches().collect();
        self.pool.begin_frame();

        // Cameras that share a world and a pose, such as a weapon's and the scene's, share their draws.
        let mut distinct_views: Vec<&View> = Vec::new();
        for view in views {
            let is_same = |other: &&View| {
                other.world_index == view.world_index
                    && other.world_from_camera == view.world_from_camera
            };
            if !distinct_views.iter().any(is_same) {
                distinct_views.push(view);
            }
        }
        distinct_views.sort_by_key(|view| view.world_index);
        self.orders.resize_with(distinct_views.len(), DrawOrder::default);
        let pass = WorldPass { effects, batches: &batches, index: frame.index };
        let mut first_order = 0;
        for views in distinct_views
            .chunk_by(|a, b| a.world_index == b.world_index)
            .filter(|_| !batches.is_empty())
        {
            pass.submit_world(&mut self.pool, views, &mut self.orders[first_order..]);
            first_order += views.len();
        }
        self.canvas_pass.submit_batches(
            &mut self.pool,
            &batches,
            frame.canvas_targets,
            frame.canvas_space,
        );
        self.submit_lights(effects, views);

        if let Some(view) = views.first() {
            self.warm_up.submit_world_draws(&mut self.pool, &mut self.lights, effects, view);
        }
        if let Some(world) = frame.root.find_object("find_world_2d") {
            let target = get_canvas_target(&frame.root);
            let canvas = WarmUpCanvas {
                rid: world.read("canvas"),
                target,
                has_all_effects: frame.is_2d_scene,
            };
            self.warm_up.submit_canvas_draws(&mut self.pool, effects, &canvas);
        }
        self.lights.finish_frame();
        self.pool.finish_frame();
    }

    fn submit_lights(&mut self, effects: &Effects, views: &[View]) {
        for (light, &mask) in effects.lights().iter().zip(effects.get_light_masks()) {
            if let Destination::World { world_index, layers } = Destination::from_mask(mask)
                && let Some(view) = views.iter().find(|view| view.world_index == world_index)
            {
                self.lights.submit_light(light, view.scenario, layers);
            }
        }
    }

    /// Returns the number of draw calls in the last frame.
    pub(crate) fn get_draw_count(&self) -> usize {
        self.pool.get_draw_count()
    }

    /// Returns the number of MultiMeshes, including those that are hidden.
    pub(crate) fn count_draw_slots(&self) -> usize {
        self.pool.count_slots()
    }
}
