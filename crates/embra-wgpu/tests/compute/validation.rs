//! Collects the errors of Vulkan's validation layer, which wgpu only logs.

use std::sync::Mutex;

struct ValidationLogger {
    errors: Mutex<Vec<String>>,
}

static LOGGER: ValidationLogger = ValidationLogger { errors: Mutex::new(Vec::new()) };

impl log::Log for ValidationLogger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if record.level() != log::Level::Error {
            return crate::api_calls::record_call(record);
        }
        let message = record.args().to_string();
        // A debug build's SPIR-V names WGSL as its source language, which an older layer rejects.
        if message.starts_with("VALIDATION") && !message.contains("Invalid source language operand")
        {
            self.errors.lock().unwrap().push(message);
        }
    }

    fn flush(&self) {}
}

pub(crate) fn install_validation_logger() {
    if log::set_logger(&LOGGER).is_ok() {
        log::set_max_level(log::LevelFilter::Trace);
    }
}

/// Asserts that neither wgpu nor the validation layer has reported an error since the last call.
#[track_caller]
pub(crate) fn assert_no_validation_errors(gpu: &embra_wgpu::Gpu) {
    gpu.check_errors().unwrap_or_else(|error| panic!("{error}"));
    let errors = std::mem::take(&mut *LOGGER.errors.lock().unwrap());
    assert!(errors.is_empty(), "{}", errors[0]);
}
