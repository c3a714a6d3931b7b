//! Runs the manager's tests of the Lifecycle guarantees with every emitter on the GPU.

#[path = "../../embra/tests/manager/catching_up.rs"]
mod catching_up;
#[path = "../../embra/tests/manager/child_budgets.rs"]
mod child_budgets;
#[path = "../../embra/tests/manager/lifecycle.rs"]
mod lifecycle;
#[path = "../../embra/tests/manager/loading.rs"]
mod loading;
#[path = "../../embra/tests/manager/model.rs"]
mod model;
#[path = "../../embra/tests/manager/owners.rs"]
mod owners;
#[path = "../../embra/tests/manager/scalability.rs"]
mod scalability;
#[path = "../../embra/tests/manager/support.rs"]
mod support;

use std::sync::LazyLock;

use embra_wgpu::{Compute, Gpu, ReadBack};
use support::*;

const SEED_COUNT: u32 = 2;
/// The number of frames of random calls for each seed.
const CHURN_FRAME_COUNT: usize = 1000;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());

fn create_empty_manager(source: impl Source) -> Effects {
    let mut fx = Effects::with_source(source);
    fx.settings.backend = embra::Backend::Gpu;
    fx.attach_gpu(Compute::new(&GPU.device, &GPU.queue));
    fx
}

fn read_records(batch: &embra::Batch) -> (Vec<Sprite>, Vec<embra::Link>) {
    assert!(
        batch.on_device.is_some() || batch.material.geometry.strip().is_some(),
        "only beams are on the CPU"
    );
    let records = ReadBack::of(batch).unwrap();
    GPU.check_errors().unwrap();
    (records.sprites, records.links)
}

#[test]
fn snapshot_leaves_unsaved_groups_on_gpu() {
    let mut fx = create_manager();
    fx.add_group_outside_snapshots("weather", 1).result().unwrap();
    let rain = fx.play("stream").group("weather").mask(2).start();
    fx.play("stream").start();
    fx.snapshot().unwrap();
    run_for(&mut fx, 0.25);
    let snapshot = fx.snapshot().unwrap();
    for _ in 0..3 {
        fx.restore(&snapshot).result().unwrap();
        run_for(&mut fx, 0.25);
    }
    let [saved, unsaved] =
        [1, 2].map(|mask| fx.batches().find(|batch| batch.mask == mask).unwrap());
    assert!(saved.on_device.is_none() && saved.sprites.len() == 32);
    assert_eq!(read_records(&unsaved).0.len(), 32);
    assert_eq!(fx.explain(rain), embra::InstanceStatus::Playing { particles: 32, lod: 0 });
}
