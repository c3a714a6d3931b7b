//! One manager serves every world and canvas. An instance's mask says where it is drawn, and keeps it in separate batches.

/// The bits of Godot's 20 render layers.
pub(crate) const LAYER_BITS: u32 = (1 << 20) - 1;
/// The bit of every 2D instance.
pub(crate) const CANVAS_BIT: u32 = 1 << 31;
/// The number of world indices that fit between the layers and [`CANVAS_BIT`].
pub(crate) const WORLD_INDEX_COUNT: u32 = CANVAS_BIT >> LAYER_BITS.count_ones();

/// Where an instance is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Destination {
    /// On render `layers` of the world at `world_index`.
    World { world_index: u32, layers: u32 },
    /// Below the canvas item that has `target_id`.
    Canvas { target_id: u32 },
}

impl Destination {
    pub(crate) fn from_mask(mask: u32) -> Self {
        match mask & CANVAS_BIT {
            0 => Self::World {
                world_index: mask >> LAYER_BITS.count_ones(),
                layers: mask & LAYER_BITS,
            },
            _ => Self::Canvas { target_id: mask & !CANVAS_BIT },
        }
    }

    pub(crate) fn to_mask(self) -> u32 {
        match self {
            Self::World { world_index, layers } => {
                world_index << LAYER_BITS.count_ones() | layers & LAYER_BITS
            }
            Self::Canvas { target_id } => CANVAS_BIT | target_id,
        }
    }

    pub(crate) fn is_canvas(self) -> bool {
        matches!(self, Self::Canvas { .. })
    }
}
