//! The FFI boundary: validates pointer arguments, and converts errors and panics to status codes.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::io::Write;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::CheckedBitPattern;
use embra::Error;

/// The result code of a call. For every code but `OK`, `embra_last_error` returns a message. Besides the
/// codes that a function documents, it returns `STALE` for a destroyed manager, and `INVALID` for a
/// required pointer that is null or a value that is out of range.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The call succeeded.
    Ok = 0,
    /// The id refers to an instance, owner, scope, material or manager that no longer exists. For
    /// an instance, owner or scope, this is routine.
    Stale = 1,
    /// A pointer was null, a name was unknown, or a value was out of range. Nothing has changed.
    Invalid = 2,
    /// A file is missing or invalid.
    File = 3,
    /// Embra panicked because of an internal error. The manager can only be destroyed.
    Panicked = 4,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

thread_local! {
    static LAST_ERROR: RefCell<Vec<u8>> = RefCell::new(vec![0]);
    static IS_IN_HOST_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `callback`, which calls the host. A manager may be locked meanwhile.
pub(crate) fn run_host_callback<T>(callback: impl FnOnce() -> T) -> T {
    let was_in_callback = IS_IN_HOST_CALLBACK.replace(true);
    let result = callback();
    IS_IN_HOST_CALLBACK.set(was_in_callback);
    result
}

pub(crate) fn is_in_host_callback() -> bool {
    IS_IN_HOST_CALLBACK.get()
}

/// Returns the error message of this thread's last failed call. The string is valid until another
/// call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn embra_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr().cast()).unwrap_or(c"".as_ptr())
}

/// Replaces the contents of `buffer` with `text` as a C string, and returns a pointer to the
/// string.
pub(crate) fn write_c_string(buffer: &mut Vec<u8>, text: &dyn Display) -> *const c_char {
    buffer.clear();
    let _ = write!(buffer, "{text}\0");
    buffer.as_ptr().cast()
}

/// Stores `message` for `embra_last_error`, and returns `status`.
#[cold]
pub(crate) fn record_error(status: Status, message: &dyn Display) -> Status {
    let _ = LAST_ERROR.try_with(|buffer| write_c_string(&mut buffer.borrow_mut(), message));
    status
}

#[cold]
pub(crate) fn create_argument_error(message: impl Into<String>) -> Error {
    embra_asset::Diagnostic::new(message).into()
}

#[inline]
pub(crate) fn convert_to_status(result: Result) -> Status {
    match result {
        Ok(()) => Status::Ok,
        Err(error @ Error::Stale(_)) => record_error(Status::Stale, &error),
        Err(error @ (Error::File(_) | Error::Pack { .. } | Error::NotCooked(_))) => {
            record_error(Status::File, &error)
        }
        Err(error) => record_error(Status::Invalid, &error),
    }
}

#[inline]
pub(crate) fn catch_panic(call: impl FnOnce() -> Status) -> Status {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| record_panic(payload))
}

/// An `extern "C"` function cannot unwind, so the exported functions need no landing pads.
#[expect(improper_ctypes_definitions, reason = "only Rust calls it")]
#[cold]
extern "C" fn record_panic(payload: Box<dyn Any + Send>) -> Status {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(payload.downcast_ref::<&str>().copied());
    record_error(Status::Panicked, &format_args!("Embra panicked: {}", text.unwrap_or_default()))
}

/// Runs `call`, and converts its result or a panic to a status.
pub(crate) fn run_guarded(mut call: impl FnMut() -> Result) -> Status {
    // Not generic, so that the library has one copy of the panic and error handling.
    #[inline(never)]
    fn run_dynamic(call: &mut dyn FnMut() -> Result) -> Status {
        catch_panic(|| convert_to_status(call()))
    }
    run_dynamic(&mut call)
}

/// Consumes all of `results`, and returns the first error. Any other error takes precedence over a
/// stale id.
#[inline]
pub(crate) fn merge_results(results: impl Iterator<Item = Result>) -> Result {
    let mut first_error = Ok(());
    for result in results {
        if result.is_err() && matches!(first_error, Ok(()) | Err(Error::Stale(_))) {
            first_error = result;
        }
    }
    first_error
}

#[cold]
fn create_pointer_error(name: &str, pointer: *const ()) -> Error {
    create_argument_error(format!(
        "`{name}` is {}",
        if pointer.is_null() { "null" } else { "misaligned" }
    ))
}

/// Converts an input array to a slice. `items` may be null if `count` is 0.
#[inline]
pub(crate) unsafe fn get_slice<'a, T>(name: &str, items: *const T, count: u32) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() || !items.is_aligned() => {
            Err(create_pointer_error(name, items.cast()))
        }
        // SAFETY: the caller guarantees that `items` has `count` elements.
        _ => Ok(unsafe { std::slice::from_raw_parts(items, count as usize) }),
    }
}

/// Converts a required input pointer to a reference.
#[inline]
pub(crate) unsafe fn get_reference<'a, T>(name: &str, item: *const T) -> Result<&'a T> {
    // SAFETY: the caller upholds the crate's pointer contract.
    Ok(&unsafe { get_slice(name, item, 1) }?[0])
}

/// Converts an input pointer that may be null.
#[inline]
pub(crate) unsafe fn get_optional_reference<'a, T>(
    name: &str,
    item: *const T,
) -> Result<Option<&'a T>> {
    // SAFETY: the caller upholds the crate's pointer contract.
    Ok(unsafe { get_slice(name, item, (!item.is_null()).into()) }?.first())
}

/// Copies `*item`, after validating the bit patterns of its enums and booleans.
#[inline]
pub(crate) unsafe fn copy_validated<T: CheckedBitPattern>(name: &str, item: *const T) -> Result<T> {
    // SAFETY: `Bits` has the layout of `T`, and any bytes are valid for it.
    let bits = unsafe { get_reference(name, item.cast::<T::Bits>()) }?;
    if !T::is_valid_bit_pattern(bits) {
        return Err(create_argument_error(format!(
            "`{name}` has an enum or boolean field that is out of range"
        )));
    }
    // SAFETY: the bit pattern was validated above.
    Ok(unsafe { item.read() })
}

/// Converts the integer argument `value` to an enum.
#[inline]
pub(crate) fn parse_enum<T: CheckedBitPattern>(name: &str, value: u32) -> Result<T> {
    bytemuck::checked::try_cast(value)
        .map_err(|_| create_argument_error(format!("`{name}` is out of range, got {value}")))
}

/// Converts an optional output array to a slice, which is empty if `output` is null.
#[inline]
pub(crate) unsafe fn get_output_slice<'a, T>(
    name: &str,
    output: *mut T,
    count: u32,
) -> Result<&'a mut [MaybeUninit<T>]> {
    match output.is_null() {
        true => Ok(&mut []),
        false if !output.is_aligned() => Err(create_pointer_error(name, output.cast())),
        // SAFETY: the caller guarantees that `output` has `count` elements.
        false => Ok(unsafe { std::slice::from_raw_parts_mut(output.cast(), count as usize) }),
    }
}

/// Converts a required output pointer to a reference.
#[inline]
pub(crate) unsafe fn get_output<'a, T>(
    name: &str,
    output: *mut T,
) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: the caller upholds the crate's pointer contract.
    unsafe { get_output_slice(name, output, 1) }?
        .first_mut()
        .ok_or_else(|| create_pointer_error(name, output.cast()))
}

/// Converts a required C string.
pub(crate) unsafe fn get_str<'a>(name: &str, text: *const c_char) -> Result<&'a str> {
    if text.is_null() {
        return Err(create_pointer_error(name, text.cast()));
    }
    // SAFETY: the caller guarantees that `text` is null-terminated.
    unsafe { CStr::from_ptr(text) }
        .to_str()
        .map_err(|_| create_argument_error(format!("`{name}` is not valid UTF-8")))
}

/// Converts a C string that may be null. Null gives an empty string.
#[inline]
pub(crate) unsafe fn get_optional_str<'a>(name: &str, text: *const c_char) -> Result<&'a str> {
    // SAFETY: the caller upholds the crate's pointer contract.
    if text.is_null() { Ok("") } else { unsafe { get_str(name, text) } }
}

/// Converts an array of required C strings.
pub(crate) unsafe fn get_strings<'a>(
    name: &str,
    texts: *const *const c_char,
    count: u32,
) -> Result<Vec<&'a str>> {
    // SAFETY: the caller upholds the crate's pointer contract.
    unsafe { get_slice(name, texts, count)?.iter().map(|&text| get_str(name, text)).collect() }
}

/// Converts a pointer argument with one of the functions above, or returns an error that names the
/// argument.
macro_rules! read_argument {
    ($convert:ident($name:ident $(, $count:expr)?)) => {
        // SAFETY: every function of the interface has the crate's pointer contract.
        unsafe { $crate::boundary::$convert(stringify!($name), $name $(, $count)?) }?
    };
}

/// Validates the output arguments `$items` and `$count`, and then writes the address and the length of
/// `$slice` to them. Evaluates to `Ok(())`.
macro_rules! write_array {
    ($items:ident, $count:ident, $slice:expr) => {{
        let items_output = read_argument!(get_output($items));
        let count_output = read_argument!(get_output($count));
        let slice: &[_] = $slice;
        items_output.write(slice.as_ptr());
        count_output.write(slice.len() as u32);
        Ok(())
    }};
}

/// Expands to its statements, or to an error in a build without the compiler. Every build exports every
/// function, because a host that links statically needs them all.
macro_rules! require_compiler {
    ($($statements:tt)+) => {{
        #[cfg(feature = "compiler")]
        { $($statements)+ }
        #[cfg(not(feature = "compiler"))]
        Err($crate::boundary::create_argument_error("this build lacks the feature `compiler`: load a pack instead"))
    }};
}

pub(crate) use {read_argument, require_compiler, write_array};
