//! Counts a thread's calls to wgpu, from wgpu's own trace log.

use std::cell::RefCell;

thread_local! {
    /// `Some` while this thread is recording.
    static MESSAGES: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

pub(crate) struct ApiCalls(Vec<String>);

impl ApiCalls {
    /// Runs `action`, and returns the calls that it has made on this thread.
    pub(crate) fn record(action: impl FnOnce()) -> Self {
        MESSAGES.set(Some(Vec::new()));
        action();
        Self(MESSAGES.take().unwrap_or_default())
    }

    /// Returns the number of log messages that start with `prefix`.
    pub(crate) fn count_calls(&self, prefix: &str) -> usize {
        self.0.iter().filter(|message| message.starts_with(prefix)).count()
    }

    pub(crate) fn count_pipelines(&self) -> usize {
        self.count_calls("Device::create_render_pipeline ")
            + self.count_calls("Device::create_compute_pipeline ")
    }
}

pub(crate) fn record_call(record: &log::Record) {
    if record.target().starts_with("wgpu_core") {
        let _ = MESSAGES.try_with(|messages| {
            if let Some(messages) = &mut *messages.borrow_mut() {
                messages.push(record.args().to_string());
            }
        });
    }
}
