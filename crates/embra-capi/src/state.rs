//! The table of managers, and locked access to each manager's state.

use std::ffi::CString;
use std::sync::{Arc, LockResult, Mutex, MutexGuard, PoisonError, TryLockError};

use embra::glam::Mat4;
use embra::{Effects, Error};

use crate::arena::BorrowedArray;
use crate::boundary::{
    Result, Status, catch_panic, convert_to_status, create_argument_error, is_in_host_callback,
    record_error,
};
use crate::element_types::{
    EffectInfo, Lod, ParamInfo, PoolStats, Ray, Record, Request, SocketInfo,
};
use crate::event_types::Event;
use crate::material_registry::MaterialRegistry;
use crate::material_types::VertexInput;
use crate::object_table::ObjectTable;
use crate::types::{Handle, Manager, MaterialId};
use crate::view_state::ViewState;

const MAX_MANAGERS: usize = 256;

/// A manager, and the memory behind the pointers that its calls return.
pub(crate) struct ManagerState {
    pub(crate) fx: Effects,
    pub(crate) skins: ObjectTable<Arc<embra::Skin>>,
    pub(crate) snapshots: ObjectTable<Box<embra::Snapshot>>,
    /// A reusable buffer for a converted argument, as are the next three fields.
    pub(crate) cameras: Vec<embra::Camera>,
    pub(crate) bone_matrices: Vec<Mat4>,
    pub(crate) rays: Vec<Ray>,
    pub(crate) targets: Vec<embra::Owner>,
    /// Indexed by `View::index`.
    pub(crate) views: Vec<ViewState>,
    pub(crate) materials: MaterialRegistry,
    pub(crate) outputs: OutputBuffers,
}

/// The last result of each getter that returns a pointer.
#[derive(Default)]
pub(crate) struct OutputBuffers {
    pub(crate) events: BorrowedArray<Event>,
    pub(crate) open_signals: BorrowedArray<crate::signals::SignalEvent>,
    pub(crate) handles: BorrowedArray<Handle>,
    pub(crate) members: BorrowedArray<Handle>,
    pub(crate) sockets: BorrowedArray<SocketInfo>,
    pub(crate) requests: BorrowedArray<Request>,
    pub(crate) effects: BorrowedArray<EffectInfo>,
    pub(crate) params: BorrowedArray<ParamInfo>,
    pub(crate) pools: BorrowedArray<PoolStats>,
    pub(crate) records: BorrowedArray<Record>,
    #[cfg(feature = "compiler")]
    pub(crate) cue_imports: BorrowedArray<crate::element_types::FileRequest>,
    pub(crate) lods: BorrowedArray<Lod>,
    pub(crate) simd_level: Vec<u8>,
    pub(crate) explanation: Vec<u8>,
    pub(crate) material_ids: Vec<MaterialId>,
    pub(crate) vertex_inputs: Vec<VertexInput>,
    pub(crate) material_uniforms: Vec<f32>,
    pub(crate) pixels: Vec<u8>,
    /// The vertex shader and the fragment shader.
    pub(crate) shaders: [CString; 2],
}

// SAFETY: the raw pointers in the state refer only to memory that the state owns.
unsafe impl Send for ManagerState {}

struct Slot {
    generation: u64,
    state: Option<Box<ManagerState>>,
}

impl Slot {
    /// Returns the state of `manager`, or an error if `manager` has been destroyed.
    fn get_state(&mut self, manager: Manager) -> Result<&mut ManagerState> {
        let is_current = self.generation == manager.bits / MAX_MANAGERS as u64;
        self.state
            .as_deref_mut()
            .filter(|_| is_current)
            .ok_or(Error::Stale(embra::StaleHandle::Manager))
    }
}

/// A manager id is `generation * MAX_MANAGERS + slot_index` instead of a pointer, so that the id of
/// a destroyed manager can be rejected. Each slot has its own lock, so managers run in parallel.
static SLOTS: [Mutex<Slot>; MAX_MANAGERS] =
    [const { Mutex::new(Slot { generation: 0, state: None }) }; MAX_MANAGERS];

fn get_slot(manager: Manager) -> &'static Mutex<Slot> {
    &SLOTS[manager.bits as usize % MAX_MANAGERS]
}

/// Locks the slot of `manager`. A host callback gets an error instead of waiting, which could deadlock.
#[inline]
fn lock_slot(manager: Manager) -> Result<LockResult<MutexGuard<'static, Slot>>> {
    match get_slot(manager).try_lock() {
        Ok(slot) => Ok(Ok(slot)),
        Err(TryLockError::WouldBlock) if is_in_host_callback() => {
            Err(create_argument_error("a callback must not call Embra"))
        }
        Err(TryLockError::WouldBlock) => Ok(get_slot(manager).lock()),
        Err(TryLockError::Poisoned(error)) => Ok(Err(error)),
    }
}

/// Stores `fx` in a free slot, and returns the new manager's id.
pub(crate) fn register_manager(fx: Effects) -> Result<Manager> {
    for (slot_index, slot) in SLOTS.iter().enumerate() {
        if let Ok(mut slot) = slot.try_lock()
            && slot.state.is_none()
        {
            slot.state = Some(Box::new(ManagerState {
                fx,
                skins: ObjectTable::default(),
                snapshots: ObjectTable::default(),
                cameras: Vec::new(),
                bone_matrices: Vec::new(),
                rays: Vec::new(),
                targets: Vec::new(),
                views: Vec::new(),
                materials: MaterialRegistry::default(),
                outputs: OutputBuffers::default(),
            }));
            slot.generation += 1;
            return Ok(Manager { bits: slot.generation * MAX_MANAGERS as u64 + slot_index as u64 });
        }
    }
    Err(create_argument_error(format!("cannot create more than {MAX_MANAGERS} managers")))
}

/// Drops the state of `manager` and frees its slot, even if an earlier call has panicked.
pub(crate) fn unregister_manager(manager: Manager) -> Result {
    let mut slot = lock_slot(manager)?.unwrap_or_else(PoisonError::into_inner);
    slot.get_state(manager)?;
    get_slot(manager).clear_poison();
    slot.state = None;
    Ok(())
}

/// Locks `manager`, passes its state to `call`, and converts the result or a panic to a status.
#[inline]
pub(crate) fn with_state(
    manager: Manager,
    mut call: impl FnMut(&mut ManagerState) -> Result,
) -> Status {
    // Not generic, so that the library has one copy of the locking and the error handling.
    #[inline(never)]
    fn run_dynamic(manager: Manager, call: &mut dyn FnMut(&mut ManagerState) -> Result) -> Status {
        catch_panic(|| match lock_slot(manager) {
            Ok(Ok(mut slot)) => convert_to_status(slot.get_state(manager).and_then(call)),
            Ok(Err(_)) => record_error(
                Status::Panicked,
                &"an earlier call panicked, so the manager can only be destroyed",
            ),
            Err(error) => convert_to_status(Err(error)),
        })
    }
    run_dynamic(manager, &mut call)
}

/// Like [`with_state`], but passes only the `Effects` to `call`.
#[inline]
pub(crate) fn with_effects(
    manager: Manager,
    mut call: impl FnMut(&mut Effects) -> Result,
) -> Status {
    with_state(manager, |state| call(&mut state.fx))
}

/// Returns the result of `condition`, or false if `manager` cannot be used.
pub(crate) fn check_condition(manager: Manager, condition: &dyn Fn(&Effects) -> bool) -> bool {
    let mut result = false;
    with_effects(manager, |fx| {
        result = condition(fx);
        Ok(())
    });
    result
}

#[test]
fn panic_returns_status_and_poisons_manager() {
    let manager = register_manager(Effects::new()).unwrap();
    assert_eq!(with_effects(manager, |_| panic!("intentional")), Status::Panicked);
    // SAFETY: `embra_last_error` returns a C string, which no call replaces before the assertion.
    let message = unsafe { std::ffi::CStr::from_ptr(crate::embra_last_error()) };
    assert!(message.to_bytes().ends_with(b"intentional"));
    assert_eq!(crate::embra_release_all(manager), Status::Panicked);
    assert_eq!(crate::embra_destroy(manager), Status::Ok);
    assert_eq!(crate::embra_release_all(manager), Status::Stale);
}
