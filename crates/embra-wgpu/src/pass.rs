//! The kinds of render pass that particles have pipelines for.

use embra_asset::Material;
use embra_shader::{Variant, has_shadows};
use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};

use crate::target::{Depth, Target};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    Color(Target),
    ShadowMap(Depth),
}

impl Pass {
    pub(crate) fn get_depth(self) -> Option<Depth> {
        match self {
            Self::Color(target) => target.depth,
            Self::ShadowMap(depth) => Some(depth),
        }
    }

    pub(crate) fn get_variant(self) -> Variant {
        match self {
            Self::Color(target) => Variant {
                reads_multisampled_depth: target.reads_multisampled_depth,
                counts_overdraw: target.counts_overdraw,
                encodes_srgb: matches!(target.color, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm),
                has_fog: target.has_fog,
                receives_shadows: target.receives_shadows,
                ..Variant::default()
            },
            Self::ShadowMap(_) => Variant { is_shadow_map: true, ..Variant::default() },
        }
    }

    /// Returns this pass without the options that do not apply to `material`, or `None` if the pass does not
    /// draw `material`. Both passes have equal layouts.
    pub(crate) fn specialize(self, material: &Material) -> Option<Self> {
        match self {
            _ if has_shadows(material) => Some(self),
            Self::Color(target) => Some(Self::Color(Target { receives_shadows: false, ..target })),
            Self::ShadowMap(_) => None,
        }
    }
}
