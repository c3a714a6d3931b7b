//! Converts a view's draw list and uniforms to C structs, and owns their memory.

use embra::Effects;
use embra_render::{BatchScratch, DrawItem, DrawList, ViewSettings};
use embra_shader::{Lighting, ViewUniforms};

use crate::draw_types::{Draw, Frame, View};
use crate::material_registry::MaterialRegistry;

/// The data behind one view's [`Frame`].
#[derive(Default)]
pub(crate) struct ViewState {
    draw_list: DrawList,
    batch_scratch: BatchScratch,
    lighting: Lighting,
    draws: Vec<Draw>,
    uniforms: Vec<f32>,
}

impl ViewState {
    /// Builds the draws and uniforms of `view`. The returned pointers refer to `self` and `fx`.
    pub(crate) fn build_frame(
        &mut self,
        fx: &Effects,
        view: &View,
        split_depths: &[f32],
        materials: &mut MaterialRegistry,
    ) -> Frame {
        self.build_draws(fx, view, split_depths, materials);
        self.build_uniforms(fx, view);
        Frame {
            draws: self.draws.as_ptr(),
            uniforms: self.uniforms.as_ptr(),
            draw_count: self.draws.len() as u32,
            uniform_bytes: size_of_val(&self.uniforms[..]) as u32,
        }
    }

    fn build_draws(
        &mut self,
        fx: &Effects,
        view: &View,
        split_depths: &[f32],
        materials: &mut MaterialRegistry,
    ) {
        let settings = ViewSettings {
            split_depths,
            has_scene_color: view.has_scene_color,
            ..ViewSettings::new(view.to_camera())
        };
        let batches = self.batch_scratch.collect_batches(fx.batches());
        self.draw_list.build(&batches, &settings);
        self.draws.clear();
        let items = self.draw_list.iter_items(&batches);
        self.draws.extend(items.map(|item| Draw::new(&item, materials)));
        self.batch_scratch.recycle_batches(batches);
    }

    fn build_uniforms(&mut self, fx: &Effects, view: &View) {
        let camera = view.to_camera();
        let mut lights = std::mem::take(&mut self.lighting.lights);
        lights.clear();
        lights.extend(fx.get_lights_for_mask(camera.mask));
        self.lighting = match view.to_sun.into() {
            embra::glam::Vec3::ZERO => Lighting { lights, ..Lighting::default() },
            to_sun => {
                Lighting { to_sun, sun: view.sun.into(), ambient: view.ambient.into(), lights }
            }
        };
        let uniforms = ViewUniforms {
            view_matrix: camera.view,
            projection_matrix: camera.projection,
            lighting: &self.lighting,
            is_depth_reversed: view.is_depth_reversed,
            has_scene_depth: view.has_scene_depth,
        };
        uniforms.encode_block()[..].clone_into(&mut self.uniforms);
    }
}

impl Draw {
    fn new(item: &DrawItem, materials: &mut MaterialRegistry) -> Self {
        let streams = item.get_streams();
        Self {
            material: materials.get_or_assign_id(item.batch.material),
            sprites: streams.sprites.as_ptr().cast(),
            forms: streams.forms_or_links.map_or(std::ptr::null(), <[u8]>::as_ptr),
            extras: streams.extras.map_or(std::ptr::null(), <[u8]>::as_ptr),
            records: streams.get_record_count() as u32,
            instances: streams.get_instance_count() as u32,
            section: item.draw.section,
            layer: item.draw.layer,
            phase: item.draw.phase.into(),
        }
    }
}
