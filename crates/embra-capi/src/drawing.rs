//! Getting a view's draw calls and the particle lights.

use crate::boundary::{Status, create_argument_error, read_argument};
use crate::draw_types::{Frame, Light, View};
use crate::state::{ManagerState, with_effects, with_state};
use crate::types::Manager;
use crate::view_state::ViewState;

const MAX_VIEWS: u32 = 256;

/// Culls and sorts the last update's particles for `view`, and writes the draw list to `frame`,
/// whose pointers are valid until the next update or command. Returns `INVALID` if the index of the
/// view is above 255.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_prepare_view(
    manager: Manager,
    view: *const View,
    frame: *mut Frame,
) -> Status {
    with_state(manager, |ManagerState { fx, views, materials, .. }| {
        let view = read_argument!(get_reference(view));
        let output = read_argument!(get_output(frame));
        if view.index >= MAX_VIEWS {
            let index = view.index;
            return Err(create_argument_error(format!(
                "`EmbraView.index` must be < {MAX_VIEWS}, got {index}"
            )));
        }
        let dividers = view.dividers;
        let split_depths = read_argument!(get_slice(dividers, view.divider_count));
        views.resize_with(views.len().max(view.index as usize + 1), ViewState::default);
        let view_state = &mut views[view.index as usize];
        output.write(view_state.build_frame(fx, view, split_depths, materials));
        Ok(())
    })
}

/// Gets the `count` particle `lights` of the last update, in order of decreasing importance. The
/// array is valid until the next update. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_lights(
    manager: Manager,
    lights: *mut *const Light,
    count: *mut u32,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(lights)).write(fx.lights().as_ptr().cast());
        read_argument!(get_output(count)).write(fx.lights().len() as u32);
        Ok(())
    })
}

/// Gets the `count` instance `masks` of the lights of `embra_lights`. The array is valid until the
/// next update. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_light_masks(
    manager: Manager,
    masks: *mut *const u32,
    count: *mut u32,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(masks)).write(fx.get_light_masks().as_ptr());
        read_argument!(get_output(count)).write(fx.get_light_masks().len() as u32);
        Ok(())
    })
}
