//! Measures the GPU time of submissions.

use std::sync::{Arc, Mutex};

use wgpu::{Buffer, BufferUsages, CommandEncoder, Device, Queue};

use super::buffers::{BufferRange, create_storage_buffer};
use super::readback_layout::{ReadbackData, ReadbackId};
use crate::sync::lock;

/// Two 64-bit timestamps.
const TIMESTAMP_WORDS: u64 = 4;

/// Timestamps the start of a submission's first compute pass and the end of its last.
#[derive(Clone)]
pub(super) struct Timer {
    query_set: wgpu::QuerySet,
    resolve_buffer: Buffer,
    seconds_per_tick: f64,
    /// The sum of the measurements since the last [`take_seconds`](Self::take_seconds).
    total_seconds: Arc<Mutex<f64>>,
}

impl Timer {
    /// `device` must have `TIMESTAMP_QUERY`.
    pub(super) fn new(device: &Device, queue: &Queue) -> Self {
        Self {
            query_set: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("embra"),
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolve_buffer: create_storage_buffer(
                device,
                TIMESTAMP_WORDS,
                BufferUsages::QUERY_RESOLVE,
            ),
            seconds_per_tick: f64::from(queue.get_timestamp_period()) * 1e-9,
            total_seconds: Arc::default(),
        }
    }

    /// Returns the timestamp writes of one of a submission's `pass_count` passes.
    pub(super) fn get_writes(
        &self,
        pass_index: usize,
        pass_count: usize,
    ) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let is_first = pass_index == 0;
        let is_last = pass_index + 1 == pass_count;
        (is_first || is_last).then(|| wgpu::ComputePassTimestampWrites {
            query_set: &self.query_set,
            beginning_of_pass_write_index: is_first.then_some(0),
            end_of_pass_write_index: is_last.then_some(1),
        })
    }

    /// Writes the timestamps to [their range](Self::get_resolved_range).
    pub(super) fn resolve_timestamps(&self, encoder: &mut CommandEncoder) {
        encoder.resolve_query_set(&self.query_set, 0..2, &self.resolve_buffer, 0);
    }

    pub(super) fn get_resolved_range(&self) -> BufferRange {
        BufferRange::from(&self.resolve_buffer)
    }

    /// Adds the time between the timestamps that the request `id` has read.
    pub(super) fn add_measurement(&self, data: ReadbackData, id: ReadbackId) {
        let bytes = bytemuck::cast_slice(data.get_words(id));
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(bytes);
        *lock(&self.total_seconds) += end.saturating_sub(start) as f64 * self.seconds_per_tick;
    }

    pub(super) fn take_seconds(&self) -> f64 {
        std::mem::take(&mut *lock(&self.total_seconds))
    }
}
