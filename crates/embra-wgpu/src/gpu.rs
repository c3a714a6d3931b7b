//! A headless device with blocking calls, for tools and tests.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Error;

/// A headless device. Its methods block, so it does not exist on wasm32.
pub struct Gpu {
    /// The adapter that `device` was created on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// The queue of `device`.
    pub queue: wgpu::Queue,
    first_error: ErrorSlot,
}

/// Holds the first error that the device's callbacks have reported since the last check.
#[derive(Clone, Default)]
struct ErrorSlot(Arc<Mutex<Option<Error>>>);

impl ErrorSlot {
    fn lock(&self) -> MutexGuard<'_, Option<Error>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report_error(&self, error: Error) {
        self.lock().get_or_insert(error);
    }
}

fn to_device_error(error: impl std::fmt::Display) -> Error {
    Error::Device(error.to_string())
}

impl Gpu {
    /// Creates a device on the highest-performance adapter, with the adapter's limits. The environment
    /// variable `WGPU_BACKEND` selects a back end.
    pub fn new() -> Result<Self, Error> {
        Self::with_backends(wgpu::Backends::from_env().unwrap_or_default(), |limits| limits)
    }

    /// Creates a device on the highest-performance adapter of `backends`. `choose_limits` maps the
    /// adapter's limits to the limits to request.
    pub fn with_backends(
        backends: wgpu::Backends,
        choose_limits: impl FnOnce(wgpu::Limits) -> wgpu::Limits,
    ) -> Result<Self, Error> {
        let descriptor = wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
        };
        Self::with_instance(descriptor, choose_limits)
    }

    /// Like [`with_backends`](Self::with_backends), for the instance of `descriptor`.
    pub fn with_instance(
        descriptor: wgpu::InstanceDescriptor,
        choose_limits: impl FnOnce(wgpu::Limits) -> wgpu::Limits,
    ) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&options))
            .map_err(Error::NoAdapter)?;
        let required_limits = choose_limits(adapter.limits());
        let required_features = adapter.features()
            & (wgpu::Features::INDIRECT_FIRST_INSTANCE
                | wgpu::Features::TIMESTAMP_QUERY
                | wgpu::Features::TEXTURE_COMPRESSION_BC);
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits,
            required_features,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(Error::RequestDevice)?;

        let first_error = ErrorSlot::default();
        let slot = first_error.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            slot.report_error(error.into());
        }));
        let slot = first_error.clone();
        device.set_device_lost_callback(move |_, message| {
            slot.report_error(Error::DeviceLost(message));
        });
        Ok(Self { adapter, device, queue, first_error })
    }

    /// Returns the first device error since the last check.
    pub fn check_errors(&self) -> Result<(), Error> {
        self.first_error.lock().take().map_or(Ok(()), Err)
    }

    /// Waits for all submitted work, and returns the pixels of the color `texture`, top row first.
    /// Also returns the first device error since the last check.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u8>, Error> {
        let format = texture.format();
        let pixel_size = format.block_copy_size(None).ok_or(Error::UnsupportedFormat(format))?;
        let row_size = texture.width() * pixel_size;
        let padded_row_size = row_size.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("embra readback"),
            size: u64::from(padded_row_size) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(padded_row_size),
            ..Default::default()
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        self.queue.submit([encoder.finish()]);
        // `get_mapped_range` reports a failure to map.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        let poll_result = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check_errors()?;
        poll_result.map_err(to_device_error)?;
        let mapped_bytes = buffer.get_mapped_range(..).map_err(to_device_error)?;
        let padded_rows = mapped_bytes.chunks(padded_row_size as usize);
        Ok(padded_rows.map(|row| &row[..row_size as usize]).collect::<Vec<_>>().concat())
    }
}
