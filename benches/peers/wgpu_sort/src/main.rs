//! Prints the median GPU time in which wgpu_sort sorts a million random 32-bit keys with their values, as JSON.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroU32;

use pollster::block_on;
use wgpu_sort::GPUSorter;
use wgpu_sort::utils::{download_buffer, guess_workgroup_size, upload_to_buffer};

const KEY_COUNT: NonZeroU32 = NonZeroU32::new(1_000_000).unwrap();
const ROUND_COUNT: usize = 101;

fn main() {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter =
        block_on(wgpu::Instance::default().request_adapter(&options)).expect("an adapter");
    let descriptor = wgpu::DeviceDescriptor {
        required_features: wgpu::Features::TIMESTAMP_QUERY,
        required_limits: adapter.limits(),
        label: None,
    };
    let (device, queue) = block_on(adapter.request_device(&descriptor, None)).expect("a device");
    let subgroup_size = block_on(guess_workgroup_size(&device, &queue)).expect("a subgroup size");
    let sorter = GPUSorter::new(&device, subgroup_size);
    let buffers = sorter.create_sort_buffers(&device, KEY_COUNT);
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let keys: Vec<_> = (0..KEY_COUNT.get()).map(|index| hasher.hash_one(index) as u32).collect();
    let query_set = device.create_query_set(&wgpu::QuerySetDescriptor {
        label: None,
        ty: wgpu::QueryType::Timestamp,
        count: 2,
    });
    let timestamps = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 16,
        usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });

    let measure_milliseconds = |_| {
        let mut encoder = device.create_command_encoder(&Default::default());
        upload_to_buffer(&mut encoder, buffers.keys(), &device, &keys);
        device.poll(wgpu::Maintain::wait_for(queue.submit([encoder.finish()])));
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.write_timestamp(&query_set, 0);
        sorter.sort(&mut encoder, &queue, &buffers, None);
        encoder.write_timestamp(&query_set, 1);
        encoder.resolve_query_set(&query_set, 0..2, &timestamps, 0);
        queue.submit([encoder.finish()]);
        let ticks: Vec<u64> = block_on(download_buffer(&timestamps, &device, &queue, ..));
        (ticks[1] - ticks[0]) as f32 * queue.get_timestamp_period() * 1e-6
    };
    let mut times: Vec<_> = (0..ROUND_COUNT).map(measure_milliseconds).collect();
    times.sort_by(f32::total_cmp);

    let byte_range = ..buffers.keys_valid_size();
    let sorted: Vec<u32> = block_on(download_buffer(buffers.keys(), &device, &queue, byte_range));
    assert!(sorted.is_sorted(), "wgpu_sort did not sort the keys");
    println!(r#"{{"peer": "wgpu_sort", "sort_ms": {}}}"#, times[ROUND_COUNT / 2]);
}
