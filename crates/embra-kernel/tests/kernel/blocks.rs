//! Removing lanes and writing records.

use embra_kernel::{BLOCK, Column, Input, Kernel, Rows, Scratch, SimdLevel, StoreMode, Tracer};
use proptest::prelude::*;

use crate::{generate_uniform, seeded_config};

fn generate_block(column_count: u32, seed: u32) -> Vec<Column> {
    let column = |index| {
        Column(std::array::from_fn(|lane| {
            generate_uniform(seed ^ index, BLOCK, -1.0, 1.0)[lane].to_bits()
        }))
    };
    (0..column_count).map(column).collect()
}

proptest! {
    #![proptest_config(seeded_config(40))]

    #[test]
    fn remove_from_preserves_lane_order(lane_count in 0..=BLOCK, seed: u32, limit in -1.2_f32..1.2) {
        let tracer = Tracer::new();
        let mut kernel = Kernel::new(tracer.compile(&[], &[tracer.float(Input::Column(0)).lt(limit).into()]).into());
        let mut rows = Rows::new(0);
        let mut scratch = Scratch::default();
        let original = generate_block(7, seed);
        for level in SimdLevel::available() {
            let mut block = original.clone();
            kernel.bind(level, &[], &mut rows, lane_count, &mut scratch);
            let removed_lanes = kernel.runner(&rows, &mut scratch).run(&mut block, lane_count).false_lanes(0);
            let remaining_count = removed_lanes.remove_from(level, &mut block, lane_count);
            for (compacted, column) in block.iter().zip(&original) {
                let kept = (0..lane_count).filter(|&lane| original[0].floats()[lane] < limit);
                prop_assert_eq!(&compacted.0[..remaining_count], kept.map(|lane| column.0[lane]).collect::<Vec<_>>());
            }
            let removed = (0..lane_count).filter(|&lane| original[0].floats()[lane] >= limit);
            prop_assert_eq!(&block[0].0[remaining_count..lane_count], removed.map(|lane| original[0].0[lane]).collect::<Vec<_>>());
        }
    }

    #[test]
    fn write_records_interleaves_outputs_and_returns_extent(lane_count in 1..=BLOCK, seed: u32, is_streamed: bool, offset in 0..8_usize) {
        let tracer = Tracer::new();
        let outputs: Vec<_> = (0..8).map(|column| tracer.float(Input::Column(column)).into()).collect();
        let mut kernel = Kernel::new(tracer.compile(&[], &outputs).into());
        let mut rows = Rows::new(0);
        let mut scratch = Scratch::default();
        let mut block = generate_block(8, seed);
        for level in SimdLevel::available() {
            // One of the offsets is aligned for streaming.
            let mut words = vec![0; 8 * lane_count + offset];
            let records = words[offset..].as_chunks_mut().0;
            let store_mode = if is_streamed { StoreMode::Streamed } else { StoreMode::Cached };
            kernel.bind(level, &[], &mut rows, lane_count, &mut scratch);
            let extent = kernel.runner(&rows, &mut scratch).run(&mut block, lane_count).write_records(0, records, store_mode);
            for (lane, record) in records.iter().enumerate() {
                prop_assert_eq!(record, &std::array::from_fn(|field| block[field].0[lane]));
            }
            for (field, column) in block[..4].iter().enumerate() {
                let values = column.floats()[..lane_count].iter().copied();
                prop_assert_eq!(Some(extent.min[field]), values.clone().reduce(f32::min));
                prop_assert_eq!(Some(extent.max[field]), values.reduce(f32::max));
            }
        }
    }
}
