//! Progress bars on standard error.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::report::print_to_stderr;

/// The length of a progress bar whose position is a fraction.
const FRACTION_RESOLUTION: u64 = 1000;

/// Creates a bar that is visible if standard error is a terminal, and is erased when dropped.
pub(crate) fn create_progress_bar(label: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length)
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}

/// Shows progress and messages on standard error.
pub(crate) struct TerminalListener {
    bar: ProgressBar,
}

impl TerminalListener {
    pub(crate) fn new() -> Self {
        Self { bar: create_progress_bar("", FRACTION_RESOLUTION) }
    }

    /// Shows that `fraction` of `task`, from 0 to 1, is complete.
    pub(crate) fn show_progress(&self, task: &'static str, fraction: f32) {
        self.bar.set_message(task);
        self.bar.set_position((fraction * FRACTION_RESOLUTION as f32) as u64);
    }
}

impl embra_preview::ProgressListener for TerminalListener {
    fn on_progress(&self, task: &'static str, fraction: f32) -> anyhow::Result<()> {
        self.show_progress(task, fraction);
        Ok(())
    }

    fn on_message(&self, message: &str) {
        self.bar.suspend(|| print_to_stderr(message));
    }
}
