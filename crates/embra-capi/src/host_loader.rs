//! The requests of a manager whose host loads the effects.

use std::ffi::c_char;

use crate::boundary::{Status, read_argument, write_array};
use crate::element_types::{Request, RequestKind};
use crate::state::{ManagerState, with_effects, with_state};
use crate::types::{Effect, Manager};

/// Registers an effect that the host can load under `name`, which need not be a path, and writes its id to
/// `effect`. Returns `INVALID` unless the manager is from `embra_create_with_host_loader`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_declare_effect(
    manager: Manager,
    name: *const c_char,
    effect: *mut Effect,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(effect)).write(fx.declare(read_argument!(get_str(name)))?.into());
        Ok(())
    })
}

/// Gets the `count` `requests` to the host since the last call of this function, and removes them. The
/// array and its strings are valid until the next call of this function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_take_requests(
    manager: Manager,
    requests: *mut *const Request,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(
            requests,
            count,
            outputs.requests.fill(fx.take_requests(), |request, arena| match request {
                embra::Request::Load { id, name } => {
                    Request {
                        effect: id.into(),
                        name: arena.store_string(&name),
                        kind: RequestKind::Load,
                    }
                }
                embra::Request::Forget(id) => {
                    Request { effect: id.into(), name: c"".as_ptr(), kind: RequestKind::Forget }
                }
            })
        )
    })
}

/// Reports that the host cannot load `effect`. Each instance that waits for the effect ends with `message`.
/// Returns `INVALID` if the effect is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_provide_error(
    manager: Manager,
    effect: Effect,
    message: *const c_char,
) -> Status {
    with_effects(manager, |fx| {
        let diagnostic = embra_asset::Diagnostic::new(read_argument!(get_str(message)));
        fx.provide(effect.to_id(), Err(diagnostic.into())).result()
    })
}
