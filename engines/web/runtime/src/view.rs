//! Culls and sorts the particles for one camera, and encodes the result.

use embra::Camera;
use embra::glam::{Mat4, Vec3};
use embra_render::{BatchScratch, DrawList, ViewSettings};
use embra_shader::{Fog, FogFalloff, Lighting, ViewUniforms};
use wasm_bindgen::prelude::*;

use crate::commands::{BufferOffset, CommandList, DrawCommand, Header};
use crate::runtime::Runtime;
use crate::stateless::StatelessEncoder;

/// What a renderer gives the shaders of the scene's depth.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum SceneDepth {
    /// The renderer binds no depth.
    Absent,
    /// The near plane has the least depth.
    Standard,
    /// The near plane has the greatest depth.
    Reversed,
}

/// The state of one camera in one graphics context. Its commands assume that all earlier ones have been run.
#[wasm_bindgen]
#[derive(Default)]
pub struct View {
    lighting: Lighting,
    fog: Option<Fog>,
    draw_list: DrawList,
    batch_scratch: BatchScratch,
    stateless: StatelessEncoder,
    commands: CommandList,
}

#[wasm_bindgen]
impl View {
    /// Creates a view with daylight and no fog.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the direction towards the sun, its color and the ambient color. No `vectors` give daylight.
    pub fn set_lighting(&mut self, vectors: &[f32]) {
        let daylight = Lighting::default();
        [self.lighting.to_sun, self.lighting.sun, self.lighting.ambient] =
            match vectors.as_chunks().0 {
                &[to_sun, sun, ambient] => [to_sun, sun, ambient].map(Vec3::from),
                _ => [daylight.to_sun, daylight.sun, daylight.ambient],
            };
    }

    /// Sets fog that rises smoothly from the depth `start` to the depth `end`.
    pub fn set_smooth_fog(&mut self, color: &[f32], start: f32, end: f32) {
        self.set_fog(color, FogFalloff::SmoothDepth { start, end });
    }

    /// Sets fog whose optical depth is the square of `density` times the depth.
    pub fn set_exponential_fog(&mut self, color: &[f32], density: f32) {
        self.set_fog(color, FogFalloff::ExponentialSquaredDepth { density });
    }

    /// Removes the fog.
    pub fn clear_fog(&mut self) {
        self.fog = None;
    }

    /// Returns the address of the commands that draw the last update of `runtime`. They are valid until the next call
    /// of this view or of `runtime`.
    pub fn encode_commands(
        &mut self,
        runtime: &Runtime,
        view_matrix: &[f32],
        projection_matrix: &[f32],
        mask: u32,
        scene_depth: SceneDepth,
    ) -> u32 {
        let view_matrix = Mat4::from_cols_slice(view_matrix);
        let projection_matrix = Mat4::from_cols_slice(projection_matrix);
        let camera = Camera::new(view_matrix, projection_matrix).with_mask(mask);
        self.lighting.lights.clear();
        self.lighting.lights.extend(runtime.fx.get_lights_for_mask(mask));
        let uniforms = ViewUniforms {
            view_matrix,
            projection_matrix,
            lighting: &self.lighting,
            is_depth_reversed: scene_depth == SceneDepth::Reversed,
            has_scene_depth: scene_depth != SceneDepth::Absent,
        };
        let fog = self.fog.unwrap_or(Fog { opacity: 0.0, ..Fog::default() });
        self.commands.clear();
        let mut header = Header {
            view_block: self.commands.stage_block(&uniforms.encode_block()),
            fog_block: self.commands.stage_block(&fog.encode_block()),
            ..Header::default()
        };

        self.stateless.begin_frame(&mut self.commands);
        self.encode_draws(runtime, camera);
        self.stateless.end_frame(&mut header);
        let reads_depth = scene_depth != SceneDepth::Absent && self.draw_list.reads_scene_depth();
        header.reads_scene_depth = reads_depth.into();
        self.commands.encode_words(header)
    }
}

impl View {
    fn set_fog(&mut self, color: &[f32], falloff: FogFalloff) {
        self.fog = Some(Fog { color: Vec3::from_slice(color), falloff, ..Fog::default() });
    }

    fn encode_draws(&mut self, runtime: &Runtime, camera: Camera) {
        let batches = self.batch_scratch.collect_batches(runtime.fx.batches());
        let settings = ViewSettings { has_scene_color: true, ..ViewSettings::new(camera) };
        self.draw_list.build(&batches, &settings);
        for item in self.draw_list.iter_items(&batches) {
            let Some(material_id) = runtime.materials.find_id(&item.batch) else { continue };
            if let Some(data) = item.batch.stateless {
                self.stateless.encode_draws(data, material_id, &mut self.commands);
                continue;
            }
            let streams = item.get_streams();
            let upload = |bytes: Option<&[u8]>| {
                bytes.map_or(BufferOffset::default(), |bytes| self.commands.upload_records(bytes))
            };
            let draw = DrawCommand {
                material_id,
                instance_count: streams.get_instance_count() as u32,
                block_offset: 0,
                streams: streams.to_array().map(upload),
            };
            self.commands.draws.push(draw);
        }
        self.batch_scratch.recycle_batches(batches);
    }
}
