//! Turns each frame's draws into server objects, and frees those that are no longer used.

use std::sync::{Arc, Weak};

use embra::Material;
use embra_render::DataTexture;
use embra_shader::MaterialVariant;
use embra_shader::data_texture::DrawHeader;
use embra_shader::godot::Target;
use foldhash::HashMap;
use godot::classes::RenderingServer;
use godot::prelude::*;
use slab::Slab;

use super::data_upload::DataUploader;
use super::draw_slot::{DrawSlot, Placement};
use super::materials::{MaterialFactory, MaterialResources};
use crate::log::log_error;

/// In each period of this many frames, a material frees the slots that it has not used, but keeps one.
const TRIM_PERIOD_FRAME_COUNT: u64 = 600;

#[derive(PartialEq, Eq, Hash)]
struct VariantKey {
    material_address: usize,
    is_stateless: bool,
    target: Target,
}

struct MaterialDraws {
    slots: Vec<DrawSlot>,
    /// The number of `slots` that this frame has used.
    used_count: usize,
    /// The largest `used_count` in this period.
    peak_count: usize,
    /// `None` if the shader could not be translated.
    resources: Option<MaterialResources>,
    /// Also keeps the address in the key from being reused.
    material: Weak<Material>,
}

/// One draw call.
pub(super) struct DrawCall<'a> {
    pub(super) variant: MaterialVariant<'a>,
    pub(super) target: Target,
    pub(super) header: DrawHeader,
    pub(super) instance_count: usize,
    pub(super) placement: Placement,
}

pub(super) struct DrawPool {
    pub(super) data: DataTexture,
    materials: HashMap<VariantKey, MaterialDraws>,
    factory: MaterialFactory,
    draw_indices: Slab<()>,
    uploader: DataUploader,
    server: Gd<RenderingServer>,
    frame_number: u64,
    draw_count: usize,
}

impl DrawPool {
    pub(super) fn new() -> Self {
        Self {
            data: DataTexture::default(),
            materials: HashMap::default(),
            factory: MaterialFactory::default(),
            draw_indices: Slab::new(),
            uploader: DataUploader::new(),
            server: RenderingServer::singleton(),
            frame_number: 0,
            draw_count: 0,
        }
    }

    pub(super) fn begin_frame(&mut self) {
        self.data.begin_frame();
        self.draw_count = 0;
    }

    pub(super) fn submit_draw(&mut self, call: DrawCall) {
        let material = call.variant.material;
        let target = call.target;
        let key = VariantKey {
            material_address: Arc::as_ptr(material).addr(),
            is_stateless: call.variant.is_stateless(),
            target,
        };
        let draws = self.materials.entry(key).or_insert_with(|| MaterialDraws {
            slots: Vec::new(),
            used_count: 0,
            peak_count: 0,
            resources: self
                .factory
                .create_resources(call.variant, target)
                .map_err(|error| log_error(&error.into()))
                .ok(),
            material: Arc::downgrade(material),
        });
        let Some(resources) = draws.resources.as_ref().filter(|_| call.instance_count > 0) else {
            return;
        };
        if draws.used_count == draws.slots.len() {
            let draw_index = self.draw_indices.insert(());
            let material = resources.create_material(self.uploader.texture.0, draw_index);
            draws.slots.push(DrawSlot::new(
                draw_index,
                resources.mesh.rid.0,
                material,
                target.is_canvas(),
            ));
        }
        let slot = &mut draws.slots[draws.used_count];
        slot.show(&mut self.server, call.instance_count, call.placement);
        self.data.set_header(slot.draw_index, call.header);
        draws.used_count += 1;
        self.draw_count += 1;
    }

    /// Hides the slots that this frame has not used, and uploads its data.
    pub(super) fn finish_frame(&mut self) {
        self.frame_number += 1;
        let is_period_end = self.frame_number.is_multiple_of(TRIM_PERIOD_FRAME_COUNT);
        self.materials.retain(|_, draws| {
            let used_count = std::mem::take(&mut draws.used_count);
            draws.peak_count = draws.peak_count.max(used_count);
            let is_loaded = draws.material.strong_count() > 0;
            let kept_count = match is_loaded {
                false => 0,
                true if is_period_end => std::mem::take(&mut draws.peak_count).max(1),
                true => usize::MAX,
            };
            for slot in draws.slots.drain(kept_count.min(draws.slots.len())..) {
                self.draw_indices.remove(slot.draw_index);
            }
            for slot in draws.slots.iter_mut().skip(used_count) {
                slot.set_visible(&mut self.server, false);
            }
            is_loaded
        });
        // An upload would keep an idle editor redrawing.
        if self.draw_count > 0 {
            self.uploader.upload_frame(&mut self.data);
        }
    }

    /// Returns the number of draw calls in the last frame.
    pub(super) fn get_draw_count(&self) -> usize {
        self.draw_count
    }

    /// Returns the number of slots, including hidden ones.
    pub(super) fn count_slots(&self) -> usize {
        self.draw_indices.len()
    }
}
