//! Assigns textures to slots, and builds the nodes that sample them.

use std::cell::RefCell;
use std::sync::Arc;

use embra_asset::material::{
    Function, Geometry, Input, Operation, TEXTURE_SLOT_COUNT, TextureFunction, TextureSampling,
    Wrap,
};
use embra_asset::{TexelConversion, Texture, TextureUsage};

use super::builder::Expr;
use super::texture_keys::{Channel, TextureWrap};
use crate::Diagnostic;

/// A texture, and how the material samples it.
#[derive(Clone)]
pub(super) struct Slot {
    pub(super) texture: Arc<Texture>,
    pub(super) sampling: TextureSampling,
    /// The `texture` key of the nodes that share the slot.
    shared_name: Option<String>,
}

/// A texture that has a slot.
#[derive(Clone, Copy)]
pub(super) struct Sampler {
    pub(super) slot: u8,
    is_sheet: bool,
    /// For each axis, a mode other than `Auto`.
    wraps: [TextureWrap; 2],
}

/// The motion vectors of a flipbook.
#[derive(Clone, Copy)]
pub(super) struct Motion<'g> {
    pub(super) sampler: Sampler,
    /// The motion of a full channel, in frame sizes.
    pub(super) scale: Expr<'g>,
}

/// The texture slots of a material, and how its flipbook plays.
#[derive(Clone, Copy)]
pub(super) struct SlotTable<'g> {
    pub(super) slots: &'g RefCell<Vec<Slot>>,
    /// For each axis, whether the geometry's own coordinates leave 0..=1.
    pub(super) wrapping_axes: [bool; 2],
    /// Whether the flipbook has several frames.
    pub(super) has_sheet: bool,
    pub(super) blends_frames: bool,
    pub(super) motion: Option<Motion<'g>>,
}

/// Returns, for each axis, whether `geometry` has texture coordinates outside 0..=1.
pub(super) fn find_wrapping_axes(geometry: &Geometry) -> [bool; 2] {
    match geometry {
        Geometry::Meshes { model, .. } => [0, 1].map(|axis| {
            model.vertices.iter().any(|vertex| !(0.0..=1.0).contains(&vertex.uv[axis]))
        }),
        _ => {
            let is_tiled = |wrap| !matches!(wrap, Wrap::Stretch | Wrap::Life);
            [geometry.strip().is_some_and(|strip| is_tiled(strip.wrap)), geometry.is_tube()]
        }
    }
}

/// Returns `channel` of `texel`, or `None` for `Auto`.
pub(super) fn select_channel(texel: Expr<'_>, channel: Channel) -> Option<Expr<'_>> {
    Some(match channel {
        Channel::Auto => return None,
        Channel::Red => texel.get(0),
        Channel::Green => texel.get(1),
        Channel::Blue => texel.get(2),
        Channel::Alpha => texel.alpha(),
        Channel::Luminance => texel.rgb().dot([0.2126, 0.7152, 0.0722]) * texel.alpha(),
    })
}

/// What [`SlotTable::add_texture`] needs besides the texture.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SlotRequest {
    pub(super) usage: TextureUsage,
    pub(super) follows_flipbook: bool,
    pub(super) wraps: [TextureWrap; 2],
    /// For each axis, whether a transform moves coordinates outside 0..=1.
    pub(super) is_transformed: [bool; 2],
}

impl Sampler {
    pub(super) fn get_wraps(self) -> [TextureWrap; 2] {
        self.wraps
    }
}

impl<'g> SlotTable<'g> {
    /// Gives `texture` a slot. Calls with the same `shared_name` and sampling get the same slot. Equal textures
    /// alone do not, so that replacing a texture never changes the slots.
    pub(super) fn add_texture(
        self,
        texture: Arc<Texture>,
        shared_name: Option<&str>,
        request: SlotRequest,
    ) -> Result<Sampler, Diagnostic> {
        // A static, untiled texture is clamped, so that its opposite edges do not bleed together.
        let wraps = [0, 1].map(|axis| match request.wraps[axis] {
            TextureWrap::Auto if self.wrapping_axes[axis] || request.is_transformed[axis] => {
                TextureWrap::Repeat
            }
            TextureWrap::Auto => TextureWrap::Clamp,
            wrap => wrap,
        });
        let is_sheet = request.follows_flipbook && self.has_sheet;
        let repeats = wraps.map(|wrap| wrap == TextureWrap::Repeat);
        let sampling = TextureSampling { usage: request.usage, is_sheet, repeats };
        let mut slots = self.slots.borrow_mut();
        let shared_index = shared_name.and_then(|name| {
            slots.iter().position(|slot| {
                slot.shared_name.as_deref() == Some(name) && slot.sampling == sampling
            })
        });
        let index = shared_index.unwrap_or_else(|| {
            slots.push(Slot { texture, sampling, shared_name: shared_name.map(Into::into) });
            slots.len() - 1
        });
        if index >= TEXTURE_SLOT_COUNT {
            let message =
                format!("the material exceeds the limit of {TEXTURE_SLOT_COUNT} textures");
            return Err(Diagnostic::new(message).help("remove a texture"));
        }
        Ok(Sampler { slot: index as u8, is_sheet, wraps })
    }

    /// Returns the texel at `uv`, in the current frame if the texture is a sheet.
    pub(super) fn sample(self, sampler: Sampler, uv: Expr<'g>) -> Expr<'g> {
        // Samplers only repeat or clamp, and a sheet's sampler cannot repeat one frame.
        let wrap_axis = |axis: u8| match sampler.wraps[usize::from(axis)] {
            TextureWrap::Mirror => Some(1.0 - ((uv.get(axis) * 0.5).fract() * 2.0 - 1.0).abs()),
            TextureWrap::Repeat if sampler.is_sheet => Some(uv.get(axis).fract()),
            _ => None,
        };
        let wrapped_uv = match [0, 1].map(wrap_axis) {
            [None, None] => uv,
            [u, v] => u.unwrap_or(uv.get(0)).extend(v.unwrap_or(uv.get(1))),
        };
        let mut texel = match sampler.is_sheet {
            true => self.sample_sheet(sampler, wrapped_uv, uv),
            false => self.fetch(TextureFunction::Sample, sampler, &[wrapped_uv]),
        };
        for axis in [0, 1] {
            if sampler.wraps[usize::from(axis)] == TextureWrap::Border {
                texel = texel * (0.5 - (uv.get(axis) - 0.5).abs()).is_at_least(0.0);
            }
        }
        texel
    }

    /// Samples the current frame at `uv`, and blends in the next. `continuous_uv` has no jumps from wrapping.
    fn sample_sheet(self, sampler: Sampler, uv: Expr<'g>, continuous_uv: Expr<'g>) -> Expr<'g> {
        let builder = uv.builder;
        let sample_frame = |sampler: Sampler, uv, frame| {
            let operation = Operation::Texture(TextureFunction::SheetLod, sampler.slot);
            let lod = builder.add_node(operation, 1, &[continuous_uv]);
            self.fetch(TextureFunction::SampleFrame, sampler, &[uv, frame, lod])
        };
        let frame = builder.read_input(Input::Frame);
        let current_frame = frame.floor();
        if !self.blends_frames {
            return sample_frame(sampler, uv, current_frame);
        }
        let weight = frame - current_frame;
        // Each frame is moved along its motion vectors, to where it would be `elapsed_frames` later.
        let sample_moved_frame = |frame, elapsed_frames: Expr<'g>| {
            let moved_uv = self.motion.map_or(uv, |motion| {
                let vector =
                    sample_frame(motion.sampler, uv, frame).xy() * [2.0, -2.0] + [-1.0, 1.0];
                uv - vector * (motion.scale * elapsed_frames)
            });
            sample_frame(sampler, moved_uv, frame)
        };
        let next_frame = builder.call(Function::NextFrame, 1, &[current_frame]);
        weight.blend(
            sample_moved_frame(current_frame, weight),
            sample_moved_frame(next_frame, weight - 1.0),
        )
    }

    /// Returns one sample, with the conversion that a compressed texture needs.
    fn fetch(self, function: TextureFunction, sampler: Sampler, operands: &[Expr<'g>]) -> Expr<'g> {
        let texel =
            operands[0].builder.add_node(Operation::Texture(function, sampler.slot), 4, operands);
        let slot = &self.slots.borrow()[usize::from(sampler.slot)];
        match slot.texture.get_conversion(slot.sampling.usage) {
            TexelConversion::None => texel,
            TexelConversion::Premultiply => (texel.rgb() * texel.alpha()).extend(texel.alpha()),
            TexelConversion::ReplicateRed => texel.swizzle(&[0, 0, 0, 3]),
            TexelConversion::ReconstructZ => {
                let xy = texel.xy() * 2.0 - 1.0;
                texel.xy().extend((1.0 - xy.dot(xy)).sqrt() * 0.5 + 0.5).extend(texel.alpha())
            }
        }
    }
}
