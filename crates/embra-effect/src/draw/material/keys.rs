//! The material keys that every renderer has.

use embra_kernel::Float;

use embra_asset::material::{Blend, Sort};

use super::graph_keys::MaterialGraph;
use super::texture_keys::{AlphaSource, Channel, OverlayBlend, SixWay, TextureMap, TextureWrap};
use crate::values::Ramp;
use crate::{Color, ColorValue, Named, PairValue, Particle, Value, VectorValue, settings};

settings! {
    /// The material keys that every renderer has.
    pub struct MaterialKeys as "draw" {
        /// A material file that effects share, or a graph of nodes.
        material: Option<MaterialGraph> = None;
        /// The path of an sRGB image, relative to the effect file, or a `builtin:`
        /// texture. By default sprites and decals are soft dots, ribbons and beams are soft lines,
        /// and meshes are white.
        texture: String = "";
        /// The blend mode.
        blend: Blend = Blend::Alpha;
        /// Multiplies the emitted light. Above 1, colors saturate toward white.
        intensity: Value = 1.0, from 0.0, to Color::LIMITS.max;
        /// Multiplies the particle's size, for this renderer only.
        scale: Value = 1.0, from 0.0;
        /// Multiplies the particle's color, for this renderer only.
        color: ColorValue = Color::WHITE;
        /// For `cutout`, the alpha below which pixels are discarded.
        cutoff: Value = 0.5, from 0.0, to 1.0;
        /// Whether textures use nearest-neighbor filtering.
        pixelated: bool = false;
        /// The number of texture repeats, horizontally and vertically.
        tiling: PairValue = [1.0; 2];
        /// The texture's scroll speed, to the right and downward.
        scroll: PairValue = [0.0; 2], unit "1/s";
        /// Moves the texture to the right and downward, in repeats.
        uv_offset: PairValue = [0.0; 2];
        /// Rotates the texture counterclockwise about the center.
        uv_rotation: Value = 0.0, unit "degrees";
        /// Polar mapping: U runs clockwise from the top, and V from the center to the edge.
        polar: bool = false;
        /// The wrap mode for U.
        wrap_u: TextureWrap = TextureWrap::Auto;
        /// The wrap mode for V.
        wrap_v: TextureWrap = TextureWrap::Auto;
        /// Reads one channel of the texture, as the alpha of a white shape.
        channel: Channel = Channel::Auto;
        /// Where the texture's alpha comes from.
        alpha_from: AlphaSource = AlphaSource::Auto;
        /// Treats the texture as a sheet of animation frames. Implied for a built-in sheet.
        flipbook: Option<Flipbook> = None;
        /// A sheet of motion vectors, along which the flipbook's frames blend. Red is rightward and green upward,
        /// with 0.5 for no motion. A `strength` of 1 is up to a tenth of a frame's width per frame. Its UV keys are
        /// not used.
        motion_map: Option<TextureMap> = None;
        /// A second color texture. The default is `builtin:noise`.
        overlay: Option<TextureMap> = None;
        /// How `overlay` combines with the texture.
        overlay_blend: OverlayBlend = OverlayBlend::Multiply;
        /// A texture whose brightness multiplies alpha.
        mask: Option<TextureMap> = None;
        /// UV distortion: a texture whose red and green offset the coordinates of the texture and
        /// the mask. The default is `builtin:ripples`.
        flow: Option<TextureMap> = None;
        /// The dissolved fraction. The darkest parts of `dissolve_map` disappear first.
        dissolve: Option<Value> = None, from 0.0, to 1.0;
        /// The dissolve pattern. The default is `builtin:noise`.
        dissolve_map: TextureMap = TextureMap::new();
        /// The width of the soft transition at a dissolving edge, in units of the map's brightness.
        dissolve_softness: Value = 0.1, from 0.0, to 1.0;
        /// The width of the glowing band at a dissolving edge, in units of the map's brightness.
        edge_width: Value = 0.0, from 0.0, to 1.0;
        /// The emitted color of the edge band, `rim_glow` and `intersection_glow`.
        edge_color: ColorValue = [4.0, 1.5, 0.3];
        /// A gradient that replaces the texture's color. It is sampled at the texture's brightness
        /// times the particle's alpha.
        ramp: Option<Ramp> = None;
        /// Fresnel fade: fades surfaces that face the camera, leaving the rim. A negative value
        /// fades the rim.
        rim: Value = 0.0, from -1.0, to 1.0;
        /// The amount of `edge_color` that is added at the rim.
        rim_glow: Value = 0.0, from 0.0;
        /// The Fresnel exponent. A higher value gives a thinner rim.
        rim_power: Value = 2.0, from 0.01, to 64.0;
        /// The distance from the scene within which the surface takes `edge_color`, as where a shield cuts the
        /// ground.
        intersection_glow: Value = 0.0, unit "m", from 0.0;
        /// Soft particles: the distance from the geometry behind a particle within which it fades,
        /// to hide the intersection.
        soft: Value = 0.0, unit "m", from 0.0;
        /// The camera distances over which a particle fades in: invisible below the first, and
        /// fully visible from the second.
        near_fade: PairValue = [0.0; 2], unit "m", from 0.0;
        /// Replaces the texture's color with the scene behind the particle, offset by `normal_map`
        /// by up to this fraction of the view's height.
        distortion: Value = 0.0, from 0.0, to 1.0;
        /// Shows the scene through the surface, tinted by its color, as through this much glass.
        refraction: Value = 0.0, unit "m", from 0.0;
        /// The index of refraction: 1.33 for water, and 1.5 for glass.
        ior: Value = 1.5, from 1.0, to 4.0;
        /// The lighting weight: 0 is emissive, and 1 is fully lit by the view's sun, ambient light
        /// and particle lights.
        lit: Value = 0.0, from 0.0, to 1.0;
        /// Toon shading: the number of brightness levels that each light gives, from 2. It implies `lit = 1`.
        steps: Value = 0.0, from 0.0, to 64.0;
        /// The brightness of the highlights that lights give.
        specular: Value = 0.0, from 0.0, to 1000.0;
        /// How small and sharp the highlights are.
        gloss: Value = 0.5, from 0.0, to 1.0;
        /// Six-way lighting, for smoke with baked self-shadowing. It implies `lit = 1`.
        six_way: Option<SixWay> = None;
        /// A normal map with green up, for lighting, `rim`, `distortion` and `refraction`. The default is
        /// `builtin:ripples`. The map uses the same flipbook frame as the texture.
        normal_map: Option<TextureMap> = None;
        /// How far `displacement_map` moves vertices, in units of the particle's size: outward where it is white,
        /// and inward where it is black.
        displacement: Value = 0.0, from -100.0, to 100.0;
        /// The height of the displacement. The default is `builtin:noise`.
        displacement_map: TextureMap = TextureMap::new();
        /// The direction of the displacement, in world space. If unset, the surface's normal.
        displacement_direction: Option<VectorValue> = None;
        /// The limit of a displacement that comes from an expression or a graph, in units of the particle's size.
        /// Bounds grow by it.
        max_displacement: f32 = 2.0, from 0.0, to 1000.0;
        /// Moves the particle towards the camera, without changing its outline, so that a flash is not cut by the
        /// surface that it lies on.
        camera_offset: Value = 0.0, unit "m";
        /// A custom shader function that computes the final color of each pixel.
        shader: Option<Shader> = None;
        /// The order in which particles are drawn.
        sort: Sort = Sort::Auto;
        /// The sort bias: particles are sorted as if they were nearer by this distance.
        bias: f32 = 0.0, unit "m";
        /// Higher layers are drawn over lower layers, regardless of depth.
        layer: i64 = 0, from -1000.0, to 1000.0;
    }
}

settings! {
    /// A grid of animation frames, numbered from 0 in rows from the top.
    pub struct Flipbook as "flipbook" {
        /// The number of columns. If unset, the count of a built-in sheet, or 1.
        columns: Option<i64> = None, from 1.0, to 256.0;
        /// The number of rows. If unset, the count of a built-in sheet, or 1.
        rows: Option<i64> = None, from 1.0, to 256.0;
        /// The number of frames in the animation. If unset, all frames of the sheet, or of the
        /// `row`.
        frames: Option<i64> = None, from 1.0, to 65_536.0;
        /// Plays only this row. A range selects a random row for each particle.
        row: Option<Value> = None, from 0.0;
        /// The first frame. A range selects a random frame for each particle.
        start: Value = 0.0, from 0.0;
        /// The playback position, where 1 is one full pass. Write `0` to hold a frame, or `"speed /
        /// 5"` to follow speed.
        progress: Value = "life", from 0.0;
        /// The number of passes while `progress` goes from 0 to 1.
        cycles: Value = 1.0, from 0.0;
        /// Loops at this frame rate, instead of following `progress`.
        fps: Option<Value> = None, unit "1/s", from 0.0;
        /// Whether consecutive frames are cross-faded.
        blend: bool = true;
    }
}

settings! {
    /// A WGSL file with `fn shade(surface: Surface) -> vec4f`.
    pub struct Shader as "shader" {
        /// The path of the WGSL source, relative to the effect file.
        file: String = "";
        /// The members of `surface.params`. The components that are not constant count as expressions do.
        params: Named = Named::default();
    }
}

impl MaterialKeys {
    /// Whether a particle can be visible although its own color is not.
    pub(crate) fn may_add_color(&self) -> bool {
        let glows = [&self.rim_glow, &self.edge_width, &self.intersection_glow, &self.specular];
        self.shader.is_some()
            || self.material.is_some()
            || self.six_way.is_some()
            || glows.iter().any(|&glow| *glow != Value::Constant(0.0))
    }
}

impl Flipbook {
    /// The number of frames in the animation, for a sheet with the column and row counts `grid`.
    pub(crate) fn get_frame_count(&self, grid: [u32; 2]) -> u32 {
        let [columns, rows] = grid;
        let max = if self.row.is_some() { columns } else { columns * rows };
        self.frames.map_or(max, |frames| max.min(frames as u32))
    }

    /// Traces the frame index. The fractional part is the blend weight of the next frame.
    pub(crate) fn trace_frame<'t>(&self, p: &Particle<'t>, grid: [u32; 2]) -> Float<'t> {
        let frame_count = self.get_frame_count(grid) as f32;
        let start = p.number(&self.start).floor();
        let elapsed_frames = match (p.optional(&self.fps), &self.progress) {
            (Some(fps), _) => p.phase(fps, frame_count),
            (None, progress) => {
                let total_frames = p.number(&self.cycles) * frame_count;
                let is_once =
                    self.cycles == Value::Constant(1.0) && self.start == Value::Constant(0.0);
                // A single pass ends on the last frame, and does not blend back into the first.
                let last = if is_once && self.blend { total_frames - 1.0 } else { total_frames };
                (p.number(progress) * last).min((total_frames - 1e-3).max(0.0))
            }
        };
        let frame = start + elapsed_frames;
        let frame = (frame - (frame * (1.0 / frame_count)).floor() * frame_count)
            .clamp(0.0, frame_count * 0.999_999);
        let [column_count, row_count] = grid;
        let row = p.optional(&self.row).map(|row| row.floor().min(row_count as f32 - 1.0));
        row.map_or(frame, |row| frame + row * column_count as f32)
    }
}
