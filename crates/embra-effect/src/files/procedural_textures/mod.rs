//! The procedural built-in textures. Each is traced as a kernel program.

mod clouds;
mod figures;
mod glows;
mod math;

use embra_kernel::{
    BLOCK, Column, Float, Input, Kernel, Rows, Scratch, SimdLevel, Traced, Tracer, Vec3,
};

use super::Texture;

/// A point within one frame of a texture.
#[derive(Clone, Copy)]
struct Point<'t> {
    /// From -1 at the left to 1 at the right.
    x: Float<'t>,
    /// From -1 at the bottom to 1 at the top.
    y: Float<'t>,
    /// The frame index divided by the frame count.
    time: Float<'t>,
}

#[derive(Clone, Copy)]
enum Generator {
    /// White, with the function's result as alpha.
    White(for<'t> fn(Point<'t>) -> Float<'t>),
    /// The function returns brightness and alpha.
    Gray(for<'t> fn(Point<'t>) -> [Float<'t>; 2]),
    /// A normal map of the height field that the function returns.
    NormalMap(for<'t> fn(Point<'t>) -> Float<'t>),
}

pub(super) struct ProceduralTexture {
    pub(super) name: &'static str,
    /// The width and height of one frame, in pixels.
    frame_size: u32,
    /// The number of columns and of rows in the flipbook.
    frames_per_side: u32,
    generator: Generator,
    pub(super) help: &'static str,
}

const fn define_white(
    name: &'static str,
    side: u32,
    alpha: for<'t> fn(Point<'t>) -> Float<'t>,
    help: &'static str,
) -> ProceduralTexture {
    ProceduralTexture {
        name,
        frame_size: side,
        frames_per_side: 1,
        generator: Generator::White(alpha),
        help,
    }
}

pub(super) const TEXTURES: &[ProceduralTexture] = &[
    define_white("dot", 128, glows::dot, "A soft dot."),
    define_white("glow", 256, glows::glow, "A small core with a wide halo."),
    define_white("star", 256, glows::star, "A glint with four points."),
    define_white("burst", 256, glows::burst, "Uneven rays, for a flash."),
    define_white("spark", 128, glows::spark, "A streak with its head at the top."),
    define_white("ring", 256, glows::ring, "A thin glowing ring."),
    define_white("shockwave", 512, glows::shockwave, "A sharp ring that trails off inwards."),
    define_white("line", 64, glows::line, "A soft horizontal line, for ribbons and beams."),
    define_white("fade", 64, glows::fade, "Transparent at the top and opaque near the bottom."),
    define_white("square", 1, |point| point.x * 0.0 + 1.0, "Plain white."),
    define_white("disc", 128, figures::disc, "A hard disc."),
    define_white("bubble", 128, figures::bubble, "A bubble with a highlight."),
    define_white("plus", 128, figures::plus, "A rounded cross."),
    define_white("pentagram", 128, figures::pentagram, "A filled star with five points."),
    define_white("snowflake", 128, figures::snowflake, "A flake with six arms."),
    define_white("runes", 768, figures::runes, "Rings of writing, for a magic circle."),
    define_white("sigil", 512, figures::sigil, "The inner figure of a magic circle."),
    define_white("hexagons", 256, figures::hexagons, "A honeycomb that tiles."),
    define_white("noise", 256, clouds::noise, "Clouds that tile."),
    define_white("streaks", 256, clouds::streaks, "Long horizontal wisps that tile."),
    define_white("veins", 256, clouds::veins, "A web of bright veins, that tiles."),
    define_white("scorch", 256, clouds::scorch, "A blast mark."),
    define_white("cracks", 512, clouds::cracks, "Cracks that spread from the center."),
    ProceduralTexture {
        name: "ripples",
        frame_size: 256,
        frames_per_side: 1,
        generator: Generator::NormalMap(clouds::ripples),
        help: "A normal or flow map that tiles.",
    },
    ProceduralTexture {
        name: "smoke",
        frame_size: 160,
        frames_per_side: 4,
        generator: Generator::Gray(clouds::smoke),
        help: "4 × 4 frames of a puff that billows and thins.",
    },
    ProceduralTexture {
        name: "smoke_normals",
        frame_size: 96,
        frames_per_side: 4,
        generator: Generator::NormalMap(clouds::smoke_height),
        help: "The normal map of `builtin:smoke`.",
    },
    ProceduralTexture {
        name: "flame",
        frame_size: 160,
        frames_per_side: 4,
        generator: Generator::White(clouds::flame),
        help: "4 × 4 frames of a flame that rises and tears apart.",
    },
];

impl ProceduralTexture {
    /// The premultiplied color at `point`.
    fn trace_color<'t>(&self, point: Point<'t>) -> [Float<'t>; 4] {
        match self.generator {
            Generator::White(alpha) => [alpha(point).clamp(0.0, 1.0); 4],
            Generator::Gray(generator) => {
                let [brightness, alpha] =
                    generator(point).map(|component| component.clamp(0.0, 1.0));
                [brightness * alpha, brightness * alpha, brightness * alpha, alpha]
            }
            Generator::NormalMap(height) => {
                let step = 2.0 / self.frame_size as f32;
                let center_height = height(point);
                let [x, y] =
                    [Point { x: point.x + step, ..point }, Point { y: point.y + step, ..point }]
                        .map(|next| (center_height - height(next)) / step);
                let normal = Vec3::new(x, y, x.tracer().constant(1.0))
                    .normalize_or_zero()
                    .map(|component| component * 0.5 + 0.5);
                [normal.x, normal.y, normal.z, x.tracer().constant(1.0)]
            }
        }
    }

    pub(super) fn generate(&self) -> Texture {
        let frame_size = self.frame_size;
        let frames_per_side = self.frames_per_side;
        let t = Tracer::new();
        let side = frame_size * frames_per_side;
        let [column_position, row_position] =
            [0, 1].map(|column| (t.float(Input::Column(column)) + 0.5) / frame_size as f32);
        let [x, y] = [column_position, row_position]
            .map(|coordinate| (coordinate - coordinate.floor()) * 2.0 - 1.0);
        let time = (row_position.floor() * frames_per_side as f32 + column_position.floor())
            / (frames_per_side * frames_per_side) as f32;
        let [r, g, b, a] = self.trace_color(Point { x, y: -y, time });
        let stores = [r.pack_halves(g), b.pack_halves(a)].map(Traced::from);
        let mut kernel = Kernel::new(t.compile(&[(0, stores[0]), (1, stores[1])], &[]).into());

        let mut rows = Rows::new(0);
        let mut scratch = Scratch::default();
        let mut pixels = vec![[0_u32; 2]; (side * side) as usize];
        kernel.bind(SimdLevel::best(), &[], &mut rows, pixels.len(), &mut scratch);
        for (pixels, first) in pixels.chunks_mut(BLOCK).zip((0..).step_by(BLOCK)) {
            let create_column = |get_coordinate: fn(u32, u32) -> u32| {
                Column(std::array::from_fn(|lane| {
                    (get_coordinate(first + lane as u32, side) as f32).to_bits()
                }))
            };
            let mut block = [
                create_column(|index, side| index % side),
                create_column(|index, side| index / side),
            ];
            kernel.runner(&rows, &mut scratch).run(&mut block, pixels.len());
            pixels
                .iter_mut()
                .enumerate()
                .for_each(|(lane, pixel)| *pixel = [block[0].0[lane], block[1].0[lane]]);
        }
        let halves = pixels
            .iter()
            .map(|&[low, high]| [low as u16, (low >> 16) as u16, high as u16, (high >> 16) as u16]);
        Texture::new([side; 2], frames_per_side, embra_asset::Pixels::Rgba16Float(halves.collect()))
    }
}
