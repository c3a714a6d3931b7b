//! Queries of one instance.

use std::ffi::c_char;

use embra::{Effects, Error, StaleHandle};

use crate::boundary::{
    Result, Status, create_argument_error, read_argument, write_array, write_c_string,
};
use crate::event_types::EndReason;
use crate::state::{ManagerState, check_condition, with_effects, with_state};
use crate::types::{Handle, Manager, Pose, Vec3};

/// The state of an instance, including the reason that it is not visible.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum InstanceState {
    /// The handle was never valid, or ended more than 4,096 instances ago.
    Unknown,
    /// The instance is drawn.
    Playing,
    /// The instance is drawn, but is paused or has a time scale of 0.
    Paused,
    /// The instance starts in the next update.
    Starting,
    /// The instance has not been activated.
    Inactive,
    /// An instance with manual release has finished playback, and can be restarted.
    Idle,
    /// The start delay has not elapsed.
    Delayed,
    /// The effect is loading.
    Loading,
    /// The owner or socket has no pose yet.
    WaitingForPose,
    /// The instance is hidden.
    Hidden,
    /// One of the instance's tags is hidden.
    HiddenTag,
    /// The owner is hidden.
    HiddenOwner,
    /// The instance is outside the frustum of every camera.
    OutOfView,
    /// The instance is beyond its cull distance.
    TooFar,
    /// The tint alpha, a tag's opacity or the scale is 0.
    Transparent,
    /// Every emitter is disabled at the current quality.
    OffAtQuality,
    /// Every emitter has a spawn rate of 0 at this level of detail.
    OffAtLod,
    /// A budget is dropping spawns of the instance.
    OverBudget,
    /// The instance has ended.
    Ended,
}

/// The status of an instance. Fields that `state` does not use are 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct InstanceStatus {
    /// The state.
    pub state: InstanceState,
    /// For `IDLE` and `ENDED`, the reason that playback ended.
    pub reason: EndReason,
    /// For `PLAYING`, `PAUSED` and `OVER_BUDGET`, the number of live particles.
    pub particle_count: u32,
    /// For `PLAYING` and `OFF_AT_LOD`, the level of detail.
    pub lod: u32,
    /// For `DELAYED`, the remaining seconds.
    pub delay: f32,
}

impl From<embra::InstanceStatus> for InstanceStatus {
    fn from(status: embra::InstanceStatus) -> Self {
        let with_state = |state| Self {
            state,
            reason: EndReason::Finished,
            particle_count: 0,
            lod: 0,
            delay: 0.0,
        };
        let with_particles = |state, particle_count| Self { particle_count, ..with_state(state) };
        let with_reason =
            |state, reason| Self { reason: EndReason::from(&reason), ..with_state(state) };
        match status {
            embra::InstanceStatus::Playing { particles, lod } => {
                Self { lod: lod.into(), ..with_particles(InstanceState::Playing, particles) }
            }
            // C has no GPU back end, so every emitter runs on the CPU.
            embra::InstanceStatus::OnCpu { particles, .. } => {
                with_particles(InstanceState::Playing, particles)
            }
            embra::InstanceStatus::Paused { particles } => {
                with_particles(InstanceState::Paused, particles)
            }
            embra::InstanceStatus::OverBudget { particles } => {
                with_particles(InstanceState::OverBudget, particles)
            }
            embra::InstanceStatus::Starting => with_state(InstanceState::Starting),
            embra::InstanceStatus::Inactive(None) => with_state(InstanceState::Inactive),
            embra::InstanceStatus::Inactive(Some(reason)) => {
                with_reason(InstanceState::Idle, reason)
            }
            embra::InstanceStatus::Ended(reason) => with_reason(InstanceState::Ended, reason),
            embra::InstanceStatus::Delayed(delay) => {
                Self { delay, ..with_state(InstanceState::Delayed) }
            }
            embra::InstanceStatus::Loading => with_state(InstanceState::Loading),
            embra::InstanceStatus::WaitingForPose => with_state(InstanceState::WaitingForPose),
            embra::InstanceStatus::Hidden => with_state(InstanceState::Hidden),
            embra::InstanceStatus::HiddenTag => with_state(InstanceState::HiddenTag),
            embra::InstanceStatus::HiddenOwner => with_state(InstanceState::HiddenOwner),
            embra::InstanceStatus::OutOfView => with_state(InstanceState::OutOfView),
            embra::InstanceStatus::TooFar => with_state(InstanceState::TooFar),
            embra::InstanceStatus::Transparent => with_state(InstanceState::Transparent),
            embra::InstanceStatus::OffAtQuality(_) => with_state(InstanceState::OffAtQuality),
            embra::InstanceStatus::OffAtLod(lod) => {
                Self { lod: lod.into(), ..with_state(InstanceState::OffAtLod) }
            }
            embra::InstanceStatus::Unknown => with_state(InstanceState::Unknown),
            // `every_enum_variant_is_converted` fails for a variant that reaches this arm.
            _ => with_state(InstanceState::Unknown),
        }
    }
}

/// An axis-aligned box, in world space.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bounds {
    /// The minimum corner.
    pub min: Vec3,
    /// The maximum corner.
    pub max: Vec3,
}

/// Returns an error if the instance `handle` has ended.
pub(crate) fn check_alive(fx: &Effects, handle: Handle) -> Result {
    if fx.is_alive(handle.to_key()) { Ok(()) } else { Err(StaleHandle::Instance.into()) }
}

/// Returns the error of a getter that requires a running instance.
#[cold]
fn create_not_running_error(fx: &Effects, handle: Handle) -> Error {
    check_alive(fx, handle).err().unwrap_or_else(|| {
        create_argument_error(format!("`handle` is not running ({})", fx.explain(handle.to_key())))
    })
}

/// Returns whether the instance `handle` has not ended. An instance that is waiting or inactive is alive.
#[unsafe(no_mangle)]
pub extern "C" fn embra_is_alive(manager: Manager, handle: Handle) -> bool {
    check_condition(manager, &|fx| fx.is_alive(handle.to_key()))
}

/// Gets the `count` `handles` of all instances that have not ended, including those of cues. The array is
/// valid until the next call of this function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_list_handles(
    manager: Manager,
    handles: *mut *const Handle,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(handles, count, outputs.handles.fill(fx.iter_handles(), |key, _| key.into()))
    })
}

/// Writes to `age` the seconds since the scheduled start of the instance `handle`, which are negative
/// during its delay. Returns `STALE` if the instance has ended or is inactive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_age(manager: Manager, handle: Handle, age: *mut f32) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(age))
            .write(fx.age(handle.to_key()).ok_or(StaleHandle::Instance)?);
        Ok(())
    })
}

/// Writes to `pose` the world pose of the instance `handle`, as of the last update. Returns `STALE` if the
/// instance has ended, and `INVALID` if it is not running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_pose(
    manager: Manager,
    handle: Handle,
    pose: *mut Pose,
) -> Status {
    with_effects(manager, |fx| {
        let world_pose =
            fx.pose(handle.to_key()).ok_or_else(|| create_not_running_error(fx, handle))?;
        read_argument!(get_output(pose)).write(world_pose.into());
        Ok(())
    })
}

/// Writes to `bounds` a conservative box around every particle of the instance `handle`. The box is derived
/// from the effect, and can be infinite. Returns `STALE` if the instance has ended, and `INVALID` if it is
/// not running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_bounds(
    manager: Manager,
    handle: Handle,
    bounds: *mut Bounds,
) -> Status {
    with_effects(manager, |fx| {
        let embra::Bounds { min, max } =
            fx.bounds(handle.to_key()).ok_or_else(|| create_not_running_error(fx, handle))?;
        read_argument!(get_output(bounds)).write(Bounds { min: min.into(), max: max.into() });
        Ok(())
    })
}

/// Writes to `status` the status of the instance `handle`, as of the last update. Returns `OK` even if the
/// instance has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_instance_status(
    manager: Manager,
    handle: Handle,
    status: *mut InstanceStatus,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(status)).write(fx.explain(handle.to_key()).into());
        Ok(())
    })
}

/// Writes to `text` a sentence that describes the status of the instance `handle`, such as why it is not
/// visible. The string is valid until the next call of this function. Returns `OK` even if the instance has
/// ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_explain(
    manager: Manager,
    handle: Handle,
    text: *mut *const c_char,
) -> Status {
    with_state(manager, |state| {
        let status = state.fx.explain(handle.to_key());
        read_argument!(get_output(text))
            .write(write_c_string(&mut state.outputs.explanation, &status));
        Ok(())
    })
}
