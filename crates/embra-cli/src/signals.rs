//! Deletes unfinished output when the process is interrupted.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use embra_effect::save;
use signal_hook::consts::{SIGINT, SIGTERM};

/// A signal handler can only set a flag, which a thread reads at this interval.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Makes SIGINT and SIGTERM delete temporary files first. The signal itself then ends the process,
/// since a shell's loop continues after a command that exits with a status.
pub(crate) fn install_handlers() -> io::Result<()> {
    let received = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, received.clone(), signal as usize)?;
    }
    std::thread::Builder::new().spawn(move || {
        while received.load(Ordering::Relaxed) == 0 {
            std::thread::sleep(POLL_INTERVAL);
        }
        let signal = received.load(Ordering::Relaxed) as c_int;
        save::abort_writes(|| signal_hook::low_level::emulate_default_handler(signal))
    })?;
    Ok(())
}
