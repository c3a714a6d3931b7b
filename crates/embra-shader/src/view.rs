//! A view's uniform block.

use embra_sim::Light;
use encase::{ShaderSize, ShaderType};
use glam::{Mat4, Vec3};

use crate::uniform_block::encode_block;

/// The WGSL that declares a view's uniform block, for other shaders that bind the block.
pub const VIEW_WGSL: &str = include_str!("wgsl/view.wgsl");

/// The size of a view's uniform block, in `f32`s.
pub const VIEW_FLOAT_COUNT: usize = ViewBlock::SHADER_SIZE.get() as usize / size_of::<f32>();

/// The maximum number of point lights in a view.
const MAX_LIGHTS: usize = 16;

/// The lights of `lit` particles. Colors are linear.
#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    /// The direction towards the sun.
    pub to_sun: Vec3,
    /// The color that the sun adds to a white surface that faces the sun.
    pub sun: Vec3,
    /// The ambient color.
    pub ambient: Vec3,
    /// Point lights, such as those of `Effects::lights`. The first 16 are used.
    pub lights: Vec<Light>,
}

impl Default for Lighting {
    /// Daylight from above and the front left.
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(-0.45, 0.8, 0.4),
            sun: Vec3::new(0.8, 0.76, 0.68),
            ambient: Vec3::new(0.2, 0.23, 0.3),
            lights: Vec::new(),
        }
    }
}

/// `PointLight` in `view.wgsl`.
#[derive(Default, ShaderType)]
struct PointLightBlock {
    position: Vec3,
    range: f32,
    color: Vec3,
    importance: f32,
}

impl From<&Light> for PointLightBlock {
    fn from(&Light { position, range, color, importance }: &Light) -> Self {
        Self { position: position.into(), range, color: color.into(), importance }
    }
}

/// `View` in `view.wgsl`.
#[derive(ShaderType)]
struct ViewBlock {
    clip_from_world: Mat4,
    world_from_clip: Mat4,
    right: Vec3,
    projection_scale: f32,
    up: Vec3,
    near_depth: f32,
    back: Vec3,
    has_scene_depth: f32,
    eye: Vec3,
    is_perspective: f32,
    to_sun: Vec3,
    light_count: f32,
    sun: Vec3,
    aspect: f32,
    ambient: Vec3,
    lights: [PointLightBlock; MAX_LIGHTS],
}

/// The inputs of a view's uniform block.
pub struct ViewUniforms<'a> {
    /// The transform from world space to camera space.
    pub view_matrix: Mat4,
    /// The transform from camera space to clip space.
    pub projection_matrix: Mat4,
    /// The lights of `lit` particles.
    pub lighting: &'a Lighting,
    /// Whether the near plane has a depth of 1 instead of 0.
    pub is_depth_reversed: bool,
    /// Whether the scene depth texture is bound.
    pub has_scene_depth: bool,
}

impl ViewUniforms<'_> {
    /// Returns the contents of the uniform block.
    pub fn encode_block(&self) -> [f32; VIEW_FLOAT_COUNT] {
        encode_block(&self.create_block())
    }

    /// Returns the uniform block of a shadow map that has the transform `clip_from_world`. Particles still face
    /// this view's camera, so that their shadows match them.
    pub fn encode_shadow_map_block(&self, clip_from_world: Mat4) -> [f32; VIEW_FLOAT_COUNT] {
        let world_from_clip = clip_from_world.inverse();
        encode_block(&ViewBlock { clip_from_world, world_from_clip, ..self.create_block() })
    }

    fn create_block(&self) -> ViewBlock {
        let lighting = self.lighting;
        let clip_from_world = self.projection_matrix * self.view_matrix;
        let world_from_camera = self.view_matrix.inverse();
        let right = world_from_camera.x_axis.truncate().normalize_or_zero();
        let up = world_from_camera.y_axis.truncate().normalize_or_zero();
        let horizontal_scale = clip_from_world.row(0).truncate().dot(right).abs();
        let vertical_scale = clip_from_world.row(1).truncate().dot(up).abs();
        ViewBlock {
            clip_from_world,
            world_from_clip: clip_from_world.inverse(),
            right,
            projection_scale: vertical_scale,
            up,
            near_depth: self.is_depth_reversed.into(),
            back: world_from_camera.z_axis.truncate().normalize_or_zero(),
            has_scene_depth: self.has_scene_depth.into(),
            eye: world_from_camera.w_axis.truncate(),
            is_perspective: (self.projection_matrix.z_axis.w != 0.0).into(),
            to_sun: lighting.to_sun.normalize_or_zero(),
            light_count: lighting.lights.len().min(MAX_LIGHTS) as f32,
            sun: lighting.sun,
            aspect: vertical_scale / horizontal_scale,
            ambient: lighting.ambient,
            lights: std::array::from_fn(|index| {
                lighting.lights.get(index).map(PointLightBlock::from).unwrap_or_default()
            }),
        }
    }
}
