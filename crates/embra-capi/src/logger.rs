//! Forwards log messages to the host.

use std::ffi::{c_char, c_void};
use std::sync::{PoisonError, RwLock};

use crate::boundary::{Status, read_argument, run_guarded, run_host_callback, write_c_string};

/// The severity of a log message.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum LogLevel {
    /// A failure that no call has returned.
    Error,
    /// A rejected command, or an invalid file.
    Warning,
    /// A diagnostic message.
    Info,
}

/// The callback of a host's log. Embra calls it concurrently from any thread. It must not call Embra.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Logger {
    /// User data, passed to the callback.
    pub user: *mut c_void,
    /// Writes `message`, a UTF-8 string that is valid until the callback returns.
    pub write:
        Option<unsafe extern "C" fn(user: *mut c_void, level: LogLevel, message: *const c_char)>,
}

struct HostLogger(RwLock<Option<Logger>>);

// SAFETY: `Logger` documents that the callback is called from multiple threads.
unsafe impl Send for HostLogger {}
// SAFETY: `Logger` documents that the callback is called concurrently.
unsafe impl Sync for HostLogger {}

static HOST_LOGGER: HostLogger = HostLogger(RwLock::new(None));

impl log::Log for HostLogger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let logger = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let Some(Logger { user, write: Some(write) }) = *logger else { return };
        let level = match record.level() {
            log::Level::Error => LogLevel::Error,
            log::Level::Warn => LogLevel::Warning,
            log::Level::Info | log::Level::Debug | log::Level::Trace => LogLevel::Info,
        };
        let mut buffer = Vec::new();
        let message = write_c_string(&mut buffer, record.args());
        // SAFETY: the callback is valid until it is replaced, which the read lock prevents.
        run_host_callback(|| unsafe { write(user, level, message) });
    }

    fn flush(&self) {}
}

/// Sends the log messages of every manager to `logger`, or discards them if `logger` is null, which is the
/// default. The previous logger is not called after this function returns. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_logger(logger: *const Logger) -> Status {
    run_guarded(|| {
        let logger = read_argument!(get_optional_reference(logger)).copied();
        *HOST_LOGGER.0.write().unwrap_or_else(PoisonError::into_inner) = logger;
        // This fails if it has been called before.
        if log::set_logger(&HOST_LOGGER).is_ok() {
            log::set_max_level(log::LevelFilter::Info);
        }
        Ok(())
    })
}
