//! Computes the world pose of an instance.

use std::f32::consts::FRAC_1_SQRT_2;

use embra_asset::Axis;
use embra_sim::Pose;
use glam::{Mat3, Quat, Vec3};

use super::binding::BindingTarget;
use super::lifecycle::InstanceFlags;
use super::state::Instance;
use crate::error::Error;
use crate::handles::Owner;
use crate::rules::{Facing, Follow};

impl Instance {
    /// Returns the pose that the game last set. `world_pose` has this value only after an update.
    pub(crate) fn get_pending_pose(&self) -> Pose {
        match self.flags.contains(InstanceFlags::KEEP_WORLD_POSE) {
            true => self.world_pose,
            false => self.base_pose.transform_pose(&self.get_local_pose()),
        }
    }

    /// Returns the pose relative to `base_pose`: the offset, after which an aimed instance turns its effect's
    /// forward axis to -Z. An offset that already does so is kept as it is.
    #[inline]
    pub(crate) fn get_local_pose(&self) -> Pose {
        let offset = self.rules.offset;
        if !self.flags.contains(InstanceFlags::AIMED) || self.forward == Axis::NegativeZ {
            return offset;
        }
        let turn = Pose::IDENTITY.rotated(get_rotation_to_negative_z(self.forward));
        let unscaled_offset = Pose::IDENTITY.rotated(offset.rotation);
        let forward = turn.inverse_transform_pose(&Pose::at(Vec3::NEG_Z)).position;
        match unscaled_offset.transform_point(forward).z < -FRAC_1_SQRT_2 {
            true => offset,
            false => offset.rotated(unscaled_offset.transform_pose(&turn).rotation),
        }
    }

    /// Makes the next pose update choose the offset that results in the world pose `pose`.
    #[inline]
    pub(crate) fn keep_world_pose(&mut self, pose: Pose) {
        self.world_pose = pose;
        self.flags.insert(InstanceFlags::KEEP_WORLD_POSE);
    }

    /// Sets a fixed aim point, and removes any binding of the aim point.
    pub(crate) fn set_aim_point(&mut self, point: Vec3) -> Result<(), Error> {
        self.aim_point = Some(Pose::at(point).checked()?.position);
        self.remove_binding(BindingTarget::AimPoint);
        Ok(())
    }

    /// Returns the owner that the aim point is bound to, if the aim point has no position yet.
    pub(crate) fn get_pending_aim_owner(&self) -> Option<Owner> {
        let binding = self.bindings.iter().find(|binding| {
            binding.target == BindingTarget::AimPoint && self.aim_point.is_none()
        })?;
        Some(binding.source.owner)
    }

    /// Updates `base_pose` and `world_pose`. `parent_pose` is the world pose of the attachment, if any,
    /// and `get_owner_pose` looks up the pose of the caster.
    #[inline(always)]
    pub(crate) fn update_world_pose(
        &mut self,
        parent_pose: Option<&Pose>,
        get_owner_pose: impl FnOnce(Owner) -> Option<Pose>,
    ) {
        let copies_full_pose = self.flags.contains(InstanceFlags::COPY_FULL_POSE);
        let keeps_world_pose = self.flags.contains(InstanceFlags::KEEP_WORLD_POSE);
        self.flags.remove(InstanceFlags::COPY_FULL_POSE | InstanceFlags::KEEP_WORLD_POSE);
        let follow = if copies_full_pose { Follow::ALL } else { self.rules.follow };
        if let Some(parent) = parent_pose {
            // The fast path for the default rules.
            if follow == Follow::ALL
                && self.rules.facing == Facing::Anchor
                && !keeps_world_pose
                && !self.flags.contains(InstanceFlags::AIMED)
                && self.rules.offset == Pose::IDENTITY
            {
                self.base_pose = *parent;
                self.world_pose = *parent;
                return;
            }
            let base = &mut self.base_pose;
            base.position = if follow.position { parent.position } else { base.position };
            base.rotation = if follow.rotation { parent.rotation } else { base.rotation };
            base.scale = if follow.scale { parent.scale } else { base.scale };
        }
        if !matches!(self.rules.facing, Facing::Anchor | Facing::Span)
            && (copies_full_pose || follow.rotation && parent_pose.is_some())
        {
            self.apply_facing(self.caster.and_then(get_owner_pose));
        }
        if keeps_world_pose {
            self.flags.remove(InstanceFlags::AIMED);
            self.rules.offset = self.base_pose.inverse_transform_pose(&self.world_pose);
        }
        self.world_pose = self.base_pose.transform_pose(&self.get_local_pose());
        if self.rules.facing == Facing::Span
            && let Some(aim_point) = self.aim_point
        {
            self.world_pose = stretch_to_point(self.world_pose, aim_point);
        }
    }

    /// Sets the base rotation for the facing modes `World`, `Caster`, `Aim` and `Normal`.
    fn apply_facing(&mut self, caster_pose: Option<Pose>) {
        let position = self.base_pose.position;
        let get_heading = |point: Vec3| {
            ((point - caster_pose?.position) * Vec3::new(1.0, 0.0, 1.0)).try_normalize()
        };
        let get_surface_rotation =
            |normal| create_surface_rotation(normal, get_heading(position).unwrap_or(Vec3::NEG_Z));
        let caster_rotation = caster_pose.map(|pose| pose.rotation);
        let aim_point = self.aim_point.filter(|_| self.rules.facing == Facing::Aim);
        let aim_direction = aim_point.and_then(|point| (point - position).try_normalize());
        let rotation = match self.rules.facing {
            Facing::World => Some(Quat::IDENTITY),
            Facing::Normal => Some(get_surface_rotation(self.normal.unwrap_or(Vec3::Y))),
            Facing::Aim => aim_direction
                .map(create_look_rotation)
                .or_else(|| self.normal.map(get_surface_rotation))
                .or_else(|| get_heading(aim_point?).map(create_look_rotation))
                .or(caster_rotation),
            Facing::Anchor | Facing::Caster | Facing::Span => caster_rotation,
        };
        self.base_pose.rotation = rotation.unwrap_or(self.base_pose.rotation);
        self.flags.set(InstanceFlags::AIMED, aim_direction.is_some());
    }

    /// Translates every world-space position in the instance.
    pub(crate) fn translate(&mut self, translation: Vec3) {
        self.base_pose.position += translation;
        self.world_pose.position += translation;
        self.start_position += translation;
        if let Some(aim_point) = &mut self.aim_point {
            *aim_point += translation;
        }
        if let Some(projectile) = &mut self.projectile {
            projectile.flight.translate(translation);
            let context = &mut projectile.inputs.context;
            context.aim = context.aim.map(|aim| aim + translation);
        }
        self.visibility.translate(translation);
    }
}

/// Returns the rotation that turns `axis` to -Z.
fn get_rotation_to_negative_z(axis: Axis) -> Quat {
    const HALF: f32 = FRAC_1_SQRT_2;
    Quat::from_array(match axis {
        Axis::NegativeZ => [0.0, 0.0, 0.0, 1.0],
        Axis::Z => [0.0, 1.0, 0.0, 0.0],
        Axis::Y => [-HALF, 0.0, 0.0, HALF],
        Axis::NegativeY => [HALF, 0.0, 0.0, HALF],
        Axis::X => [0.0, HALF, 0.0, HALF],
        Axis::NegativeX => [0.0, -HALF, 0.0, HALF],
    })
}

/// Returns the rotation that points -Z along the unit vector `forward`, with X horizontal.
pub(crate) fn create_look_rotation(forward: Vec3) -> Quat {
    let right = forward.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X);
    Quat::from_mat3(&Mat3::from_cols(right, right.cross(forward), -forward))
}

/// Returns the rotation that points Y along the unit vector `up`, with -Z as close to `heading` as possible.
fn create_surface_rotation(up: Vec3, heading: Vec3) -> Quat {
    let right = heading.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
    Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up)))
}

/// Returns `pose` with its Y axis rotated and scaled to end at `end_point`.
fn stretch_to_point(pose: Pose, end_point: Vec3) -> Pose {
    let unscaled_pose = Pose { scale: Vec3::ONE, ..pose };
    let local_end_point = unscaled_pose.inverse_transform_pose(&Pose::at(end_point)).position;
    // The shortest arc from Y to `direction`. The rounding of glam's version varies by platform.
    let direction = local_end_point.normalize_or(Vec3::Y);
    let [x, z, w] =
        Vec3::new(direction.z, -direction.x, 1.0 + direction.y).normalize_or(Vec3::NEG_Y).into();
    let rotated_pose =
        unscaled_pose.transform_pose(&Pose::IDENTITY.rotated(Quat::from_xyzw(x, 0.0, z, w)));
    rotated_pose.scaled(pose.scale.with_y((end_point - pose.position).length()))
}
