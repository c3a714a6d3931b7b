//! Reads the pose and the visibility of a 2D or 3D node, as it is drawn.

use embra::Pose;
use godot::classes::{CanvasItem, Engine};
use godot::prelude::*;

use crate::convert::{CanvasSpace, to_pose};
use crate::dynamic::DynamicObject;

pub(super) enum Anchor {
    Spatial(Gd<Node3D>),
    Canvas {
        item: Gd<CanvasItem>,
        is_control: bool,
        /// The transform before the last physics tick. Godot has no getter for an interpolated 2D transform.
        previous_transform: Option<Transform2D>,
    },
    /// A node with no transform, which is at the origin of its world.
    Origin,
}

/// Returns the global transform of `item`. A `Control` has its origin at its center.
fn get_canvas_transform(item: &Gd<CanvasItem>, is_control: bool) -> Transform2D {
    let transform = item.get_global_transform();
    if is_control {
        transform.translated_local(item.read::<Vector2>("size") * 0.5)
    } else {
        transform
    }
}

impl Anchor {
    /// Returns the anchor of `node`, or of its nearest ancestor that has a transform.
    pub(super) fn find(node: &Gd<Node>) -> Self {
        let mut ancestors = std::iter::successors(Some(node.clone()), |node| node.get_parent());
        let anchor = ancestors.find_map(|node| match node.try_cast::<Node3D>() {
            Ok(node) => Some(Self::Spatial(node)),
            Err(node) if node.is_class("Viewport") => Some(Self::Origin),
            Err(node) => {
                let item = node.try_cast::<CanvasItem>().ok()?;
                Some(Self::Canvas {
                    is_control: item.is_class("Control"),
                    item,
                    previous_transform: None,
                })
            }
        });
        anchor.unwrap_or(Self::Origin)
    }

    pub(super) fn is_canvas(&self) -> bool {
        matches!(self, Self::Canvas { .. })
    }

    pub(super) fn is_in_tree(&self) -> bool {
        match self {
            Self::Spatial(node) => node.is_instance_valid() && node.is_inside_tree(),
            Self::Canvas { item, .. } => item.is_instance_valid() && item.is_inside_tree(),
            Self::Origin => true,
        }
    }

    pub(super) fn is_visible(&self) -> bool {
        match self {
            Self::Spatial(node) => node.is_visible_in_tree(),
            Self::Canvas { item, .. } => item.is_visible_in_tree(),
            Self::Origin => true,
        }
    }

    pub(super) fn begin_physics_tick(&mut self) {
        if self.is_in_tree()
            && let Self::Canvas { item, is_control, previous_transform } = self
        {
            *previous_transform = item
                .is_physics_interpolated_and_enabled()
                .then(|| get_canvas_transform(item, *is_control));
        }
    }

    pub(super) fn reset_interpolation(&mut self) {
        if let Self::Canvas { previous_transform, .. } = self {
            *previous_transform = None;
        }
    }

    pub(super) fn get_pose(&mut self, space: CanvasSpace) -> Pose {
        match self {
            Self::Spatial(node) => to_pose(node.get_global_transform_interpolated()),
            Self::Canvas { item, is_control, previous_transform } => {
                let transform = get_canvas_transform(item, *is_control);
                space.to_pose(previous_transform.map_or(transform, |previous| {
                    previous.interpolate_with(
                        &transform,
                        Engine::singleton().get_physics_interpolation_fraction() as f32,
                    )
                }))
            }
            Self::Origin => Pose::IDENTITY,
        }
    }
}
