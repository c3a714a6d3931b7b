//! Routes every allocation of the library to the host's allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::sync::OnceLock;

use crate::boundary::{Status, create_argument_error, read_argument, run_guarded};

/// The callbacks of a host's allocator. Embra calls them concurrently from any thread, also while a
/// thread exits, so they must stay valid until the process ends. They must not call Embra.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Allocator {
    /// User data, passed to each callback.
    pub user: *mut c_void,
    /// Returns `size` bytes that are aligned to `alignment`, a power of two. `size` is never 0. A null
    /// result aborts the process.
    pub allocate:
        Option<unsafe extern "C" fn(user: *mut c_void, size: u64, alignment: u64) -> *mut c_void>,
    /// Frees `memory`, which `allocate` has returned for this `size` and `alignment`.
    pub deallocate: Option<
        unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: u64, alignment: u64),
    >,
}

/// An [`Allocator`] whose callbacks are not null.
struct HostAllocator {
    user: *mut c_void,
    allocate: unsafe extern "C" fn(*mut c_void, u64, u64) -> *mut c_void,
    deallocate: unsafe extern "C" fn(*mut c_void, *mut c_void, u64, u64),
}

// SAFETY: `Allocator` documents that the callbacks are called from multiple threads.
unsafe impl Send for HostAllocator {}
// SAFETY: `Allocator` documents that the callbacks are called concurrently.
unsafe impl Sync for HostAllocator {}

// SAFETY: `Allocator` documents the contract of `GlobalAlloc`.
unsafe impl GlobalAlloc for HostAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the callback is valid until the process ends.
        unsafe { (self.allocate)(self.user, layout.size() as u64, layout.align() as u64) }.cast()
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: `memory` came from `alloc` with this `layout`.
        unsafe {
            (self.deallocate)(self.user, memory.cast(), layout.size() as u64, layout.align() as u64)
        }
    }
}

/// The first allocation fixes the choice, so that each block is freed by the allocator that it came from.
static HOST_ALLOCATOR: OnceLock<Option<HostAllocator>> = OnceLock::new();

fn get_allocator() -> &'static dyn GlobalAlloc {
    match HOST_ALLOCATOR.get_or_init(|| None) {
        Some(allocator) => allocator,
        None => &System,
    }
}

/// Its methods are not inlined, since the library has hundreds of calls to them.
struct ForwardingAllocator;

#[global_allocator]
static GLOBAL_ALLOCATOR: ForwardingAllocator = ForwardingAllocator;

// SAFETY: every method forwards to one allocator, which never changes.
unsafe impl GlobalAlloc for ForwardingAllocator {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the contract of `GlobalAlloc`.
        unsafe { get_allocator().alloc(layout) }
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the contract of `GlobalAlloc`.
        unsafe { get_allocator().alloc_zeroed(layout) }
    }

    #[inline(never)]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller upholds the contract of `GlobalAlloc`.
        unsafe { get_allocator().realloc(memory, layout, new_size) }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds the contract of `GlobalAlloc`.
        unsafe { get_allocator().dealloc(memory, layout) }
    }
}

/// Makes the library use `allocator` for all its heap memory, for the rest of the process. Call this
/// before any other function but `embra_get_abi_version`. Returns `INVALID` if a callback is null, or if
/// the library has already allocated memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_allocator(allocator: *const Allocator) -> Status {
    run_guarded(|| {
        let Allocator { user, allocate: Some(allocate), deallocate: Some(deallocate) } =
            *read_argument!(get_reference(allocator))
        else {
            return Err(create_argument_error(
                "`allocator.allocate` or `allocator.deallocate` is null",
            ));
        };
        HOST_ALLOCATOR.set(Some(HostAllocator { user, allocate, deallocate })).map_err(|_| {
            create_argument_error(
                "the allocator is already in use: `embra_set_allocator` must be the first call",
            )
        })
    })
}
