//! Progress reporting and cancellation.

use anyhow::Result;

/// Receives the progress and messages of a long operation.
pub trait ProgressListener: Send + Sync {
    /// Reports that `fraction` of `task`, from 0 to 1, is complete. An error cancels the operation.
    fn on_progress(&self, task: &'static str, fraction: f32) -> Result<()>;

    /// Reports a warning or a note for the user. The default implementation discards the message.
    fn on_message(&self, _message: &str) {}
}

/// Discards progress and messages.
pub(crate) struct NullListener;

impl ProgressListener for NullListener {
    fn on_progress(&self, _task: &'static str, _fraction: f32) -> Result<()> {
        Ok(())
    }
}
