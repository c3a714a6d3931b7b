//! The manager's state for each playback of an effect.

mod binding;
mod culling;
mod lifecycle;
mod playback;
mod pose;
mod properties;
mod state;
mod store;
mod visibility;

pub(crate) use binding::{Attachment, BindingTarget, SocketBinding};
pub(crate) use lifecycle::{
    BucketSlot, Clock, DirtyFlags, InstanceFlags, Lifecycle, LoopMode, PauseState, StopState,
    WaitReasons,
};
pub(crate) use playback::DEFAULT_FADE_SECONDS;
pub(crate) use pose::create_look_rotation;
pub(crate) use state::{Instance, Projectile, ReplicationId};
pub(crate) use store::InstanceStore;
pub(crate) use visibility::CullReason;
