//! Tracks the submissions whose results the CPU has not read yet.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use embra::ParticleEvent;
use wgpu::{Buffer, BufferUsages, Device, Queue};

use super::readback_layout::{ReadbackData, ReadbackLayout};
use crate::bindings;

/// With more pending submissions than this, polling blocks, so that their memory is bounded.
const MAX_PENDING_COUNT: usize = 16;
/// The web cannot block. There, a buffer is mapped after control returns to the event loop.
pub(super) const CAN_BLOCK: bool = !cfg!(target_family = "wasm");

/// Particle events, each with its instance's tag.
pub(super) type TaggedEvents = Vec<(u64, ParticleEvent)>;
/// Receives a readback buffer, and may append events.
pub(super) type ReadbackCallback = Box<dyn FnOnce(ReadbackData, &mut TaggedEvents) + Send + Sync>;

struct PendingReadback {
    submission: wgpu::SubmissionIndex,
    buffer: Buffer,
    layout: ReadbackLayout,
    map_result: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
    callbacks: Vec<ReadbackCallback>,
}

impl PendingReadback {
    fn is_complete(&self) -> bool {
        self.map_result.get().is_some()
    }

    fn wait_until_complete(&self, device: &Device) -> Result<(), String> {
        // A poll on another thread may have taken the mapping's callback and not have run it yet.
        while !self.is_complete() {
            let submission_index = Some(self.submission.clone());
            let poll = || device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
            // wgpu panics if the device is lost during the wait.
            catch_unwind(AssertUnwindSafe(poll))
                .map_err(|_| "the device was lost")?
                .map_err(|error| error.to_string())?;
            std::thread::yield_now();
        }
        Ok(())
    }

    /// Runs the callbacks of a complete readback, and returns its unmapped buffer.
    fn run_callbacks(self, events: &mut TaggedEvents) -> Result<Buffer, String> {
        self.map_result.get().cloned().transpose().map_err(|error| error.to_string())?;
        {
            let bytes = self.buffer.get_mapped_range(..).map_err(|error| error.to_string())?;
            // On the web, `bytes` is a copy with no guaranteed alignment.
            let words = bytemuck::try_cast_slice(&bytes)
                .map_or_else(|_| Cow::Owned(bytemuck::pod_collect_to_vec(&bytes)), Cow::Borrowed);
            let data = ReadbackData { layout: &self.layout, words: &words };
            self.callbacks.into_iter().for_each(|callback| callback(data, events));
        }
        self.buffer.unmap();
        Ok(self.buffer)
    }
}

#[derive(Default)]
pub(super) struct ReadbackQueue {
    /// Oldest first.
    pending: VecDeque<PendingReadback>,
    free_buffers: Vec<Buffer>,
}

impl ReadbackQueue {
    /// Returns a mappable buffer of at least `byte_count` bytes.
    pub(super) fn acquire_buffer(&mut self, device: &Device, byte_count: u64) -> Buffer {
        let usable_sizes = byte_count..16 * byte_count + 4096;
        self.free_buffers.retain(|buffer| usable_sizes.contains(&buffer.size()));
        self.free_buffers.pop().unwrap_or_else(|| {
            let padded = (byte_count + byte_count / 4).next_multiple_of(8);
            let size = padded.min(device.limits().max_buffer_size);
            bindings::create_buffer(device, size, BufferUsages::MAP_READ)
        })
    }

    /// Starts to map `buffer`, which `submission` writes and `callbacks` read.
    pub(super) fn push_readback(
        &mut self,
        submission: wgpu::SubmissionIndex,
        buffer: Buffer,
        layout: ReadbackLayout,
        callbacks: Vec<ReadbackCallback>,
    ) {
        let map_result = Arc::new(OnceLock::new());
        let shared_result = map_result.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = shared_result.set(result));
        self.pending.push_back(PendingReadback {
            submission,
            buffer,
            layout,
            map_result,
            callbacks,
        });
    }

    /// Runs the callbacks of the complete readbacks. Blocks only beyond [`MAX_PENDING_COUNT`].
    pub(super) fn poll_readbacks(
        &mut self,
        device: &Device,
        queue: &Queue,
        events: &mut TaggedEvents,
    ) -> Result<(), String> {
        match self.pending.iter().nth_back(MAX_PENDING_COUNT) {
            Some(readback) if CAN_BLOCK => readback.wait_until_complete(device)?,
            // An empty submission polls the device. Unlike `poll`, it does not panic on a lost device.
            _ if !self.pending.iter().all(PendingReadback::is_complete) => drop(queue.submit([])),
            _ => {}
        }
        self.process_complete_readbacks(events)
    }

    /// Waits for every pending readback, if the target [can block](CAN_BLOCK), and runs the callbacks.
    pub(super) fn wait_for_readbacks(
        &mut self,
        device: &Device,
        events: &mut TaggedEvents,
    ) -> Result<(), String> {
        if CAN_BLOCK && let Some(readback) = self.pending.back() {
            readback.wait_until_complete(device)?;
        }
        self.process_complete_readbacks(events)
    }

    fn process_complete_readbacks(&mut self, events: &mut TaggedEvents) -> Result<(), String> {
        while let Some(readback) = self.pending.pop_front_if(|readback| readback.is_complete()) {
            self.free_buffers.push(readback.run_callbacks(events)?);
        }
        Ok(())
    }
}
