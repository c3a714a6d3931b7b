//! Ray casts into the host's physics.

use std::ffi::c_void;

use crate::boundary::{Status, create_argument_error, read_argument, run_host_callback};
use crate::element_types::Ray;
use crate::state::{ManagerState, with_state};
use crate::types::{Manager, Vec3};

/// The callback of a host's physics engine.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RayCaster {
    /// User data, passed to the callback.
    pub user: *mut c_void,
    /// Sets the results of `count` `rays`, which are valid until the callback returns. The callback must
    /// not reorder the rays or call Embra.
    pub cast: Option<unsafe extern "C" fn(user: *mut c_void, rays: *mut Ray, count: u32)>,
}

/// The callback of a host with several physics worlds.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MaskRayCaster {
    /// User data, passed to the callback.
    pub user: *mut c_void,
    /// As `EmbraRayCaster.cast`. `mask` is the view mask of the instances that need the rays.
    pub cast:
        Option<unsafe extern "C" fn(user: *mut c_void, rays: *mut Ray, count: u32, mask: u32)>,
}

/// Copies `rays` to the buffer `host_rays`, calls `cast` with that, and copies the hits back.
fn cast_in_host(rays: &mut [embra::Ray], host_rays: &mut Vec<Ray>, cast: &dyn Fn(&mut [Ray])) {
    host_rays.clear();
    host_rays.extend(rays.iter().map(|ray| Ray {
        from: ray.from.into(),
        to: ray.to.into(),
        hit_point: Vec3::default(),
        hit_normal: Vec3::default(),
        layers: ray.layers,
        has_hit: false,
    }));
    run_host_callback(|| cast(host_rays));
    for (ray, host_ray) in rays.iter_mut().zip(host_rays) {
        ray.hit = host_ray.has_hit.then(|| embra::RayHit {
            point: host_ray.hit_point.into(),
            normal: host_ray.hit_normal.into(),
        });
    }
}

/// Calls `caster` once, on this thread, with every ray that particles with a `physics` collider need,
/// unless there are none. Call this once between updates. Returns `INVALID` if the callback is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_cast_rays(manager: Manager, caster: *const RayCaster) -> Status {
    with_state(manager, |ManagerState { fx, rays: host_rays, .. }| {
        let caster = read_argument!(get_reference(caster));
        let cast = caster.cast.ok_or_else(|| create_argument_error("`caster.cast` is null"))?;
        fx.cast_rays(|rays| {
            // SAFETY: `batch` has the given length.
            cast_in_host(rays, host_rays, &|batch| unsafe {
                cast(caster.user, batch.as_mut_ptr(), batch.len() as u32)
            });
        });
        Ok(())
    })
}

/// Like `embra_cast_rays`, but calls `caster` several times, each with the rays of instances that have one
/// view mask. Returns `INVALID` if the callback is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_cast_rays_by_mask(
    manager: Manager,
    caster: *const MaskRayCaster,
) -> Status {
    with_state(manager, |ManagerState { fx, rays: host_rays, .. }| {
        let caster = read_argument!(get_reference(caster));
        let cast = caster.cast.ok_or_else(|| create_argument_error("`caster.cast` is null"))?;
        fx.cast_rays_by_mask(|rays, mask| {
            // SAFETY: `batch` has the given length.
            cast_in_host(rays, host_rays, &|batch| unsafe {
                cast(caster.user, batch.as_mut_ptr(), batch.len() as u32, mask)
            });
        });
        Ok(())
    })
}
