//! Ids, vectors and cameras, and their conversions.

use bytemuck::{Pod, Zeroable};
use embra::glam;
use slotmap::{Key, KeyData};

/// The id of a manager. For every id type, 0 is null, and a stale id never refers to a new object.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Manager {
    /// Opaque.
    pub bits: u64,
}

/// The id of an effect. The id is a hash of the path, so it is the same in every manager and
/// process.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Effect {
    /// Opaque.
    pub bits: u64,
}

/// The id of an effect instance.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Handle {
    /// Opaque.
    pub bits: u64,
}

/// The id of an owner: a game object that instances can be attached to.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Owner {
    /// Opaque.
    pub bits: u64,
}

/// The id of a scope, such as a running skill or buff.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// Opaque.
    pub bits: u64,
}

/// The id of a force field.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Field {
    /// Opaque.
    pub bits: u64,
}

/// The id of a material. Reloading an effect gives its materials new ids.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MaterialId {
    /// Opaque.
    pub bits: u64,
}

/// The id of a skin, in the manager that created it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Skin {
    /// Opaque.
    pub bits: u64,
}

/// The id of a snapshot, in the manager that created it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Snapshot {
    /// Opaque.
    pub bits: u64,
}

/// The id of an effect that is compiled from files that the host supplies.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PendingEffect {
    /// Opaque.
    pub bits: u64,
}

/// The id of a replay buffer, which belongs to no manager.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ReplayBuffer {
    /// Opaque.
    pub bits: u64,
}

/// The id of a replay, which belongs to no manager.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Replay {
    /// Opaque.
    pub bits: u64,
}

/// Implements the conversions in both directions between a C enum and a Rust type. Each `match` is
/// exhaustive, so a new variant on either side fails to compile.
macro_rules! impl_enum_conversions {
    ($c_type:ident <=> $rust_type:ty { $($variant:ident <=> [$($value:tt)+],)+ }) => {
        impl From<$c_type> for $rust_type {
            #[inline]
            fn from(value: $c_type) -> Self {
                match value { $($c_type::$variant => $($value)+,)+ }
            }
        }

        impl From<$rust_type> for $c_type {
            fn from(value: $rust_type) -> Self {
                match value { $($($value)+ => Self::$variant,)+ }
            }
        }
    };
}

pub(crate) use impl_enum_conversions;

/// Implements the conversions between a C id and a slot map key.
macro_rules! impl_key_conversions {
    ($($id_type:ident => $key_type:ident),+) => {$(
        impl $id_type {
            #[inline]
            pub(crate) fn to_key(self) -> embra::$key_type {
                KeyData::from_ffi(self.bits).into()
            }
        }

        impl From<embra::$key_type> for $id_type {
            #[inline]
            fn from(key: embra::$key_type) -> Self {
                Self { bits: key.data().as_ffi() }
            }
        }

        impl From<Option<embra::$key_type>> for $id_type {
            fn from(key: Option<embra::$key_type>) -> Self {
                key.map(Self::from).unwrap_or_default()
            }
        }
    )+};
}

impl_key_conversions!(Handle => Handle, Owner => Owner, Scope => Scope, Field => FieldId);

impl Owner {
    pub(crate) fn to_optional_key(self) -> Option<embra::Owner> {
        (self.bits != 0).then(|| self.to_key())
    }
}

impl Effect {
    pub(crate) fn to_id(self) -> embra::EffectId {
        embra::EffectId(self.bits)
    }
}

impl From<embra::EffectId> for Effect {
    fn from(id: embra::EffectId) -> Self {
        Self { bits: id.0 }
    }
}

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Default, Debug, Pod, Zeroable)]
pub struct Vec3 {
    /// To the right.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// Towards the viewer.
    pub z: f32,
}

/// A rotation quaternion.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Quat {
    /// The X of the axis, times the sine of half the angle.
    pub x: f32,
    /// The Y of the axis, times the sine of half the angle.
    pub y: f32,
    /// The Z of the axis, times the sine of half the angle.
    pub z: f32,
    /// The cosine of half the angle.
    pub w: f32,
}

/// A transform: position, rotation and scale.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Pose {
    /// The position, in meters.
    pub position: Vec3,
    /// The rotation, which need not be normalized.
    pub rotation: Quat,
    /// The scale. A negative component mirrors that axis.
    pub scale: Vec3,
}

/// A camera. Both matrices are in column-major order, for column vectors.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Camera {
    /// The transform from world space to camera space, where X is right and Y is up. The camera
    /// looks along -Z.
    pub view: [f32; 16],
    /// The transform from camera space to the clip space of the host's graphics API.
    pub projection: [f32; 16],
}

impl From<Vec3> for glam::Vec3 {
    #[inline]
    fn from(vector: Vec3) -> Self {
        bytemuck::cast(vector)
    }
}

impl From<glam::Vec3> for Vec3 {
    fn from(vector: glam::Vec3) -> Self {
        bytemuck::cast(vector)
    }
}

impl From<Pose> for embra::Pose {
    #[inline]
    fn from(Pose { position, rotation, scale }: Pose) -> Self {
        Self { position: position.into(), rotation: bytemuck::cast(rotation), scale: scale.into() }
    }
}

impl From<embra::Pose> for Pose {
    fn from(embra::Pose { position, rotation, scale }: embra::Pose) -> Self {
        Self { position: position.into(), rotation: bytemuck::cast(rotation), scale: scale.into() }
    }
}

impl From<Camera> for embra::Camera {
    fn from(Camera { view, projection }: Camera) -> Self {
        Self::new(bytemuck::cast(view), bytemuck::cast(projection))
    }
}

/// Returns the pose at (`x`, `y`, `z`), with the identity rotation and a scale of 1.
#[unsafe(no_mangle)]
pub extern "C" fn embra_pose_at(x: f32, y: f32, z: f32) -> Pose {
    embra::Pose::at([x, y, z]).into()
}

/// Returns `value`, or `None` if `value` is 0 without `has_value`, as in a zero-initialized struct.
pub(crate) fn resolve_optional<T: Default + PartialEq>(value: T, has_value: bool) -> Option<T> {
    (has_value || value != T::default()).then_some(value)
}
