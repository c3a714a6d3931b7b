//! Tests the manager through its public API.

mod allocation;
mod bounds;
mod cast_inputs;
mod catching_up;
mod child_budgets;
mod compiled_data;
mod control;
mod cue_lifetimes;
mod cue_placement;
mod cues;
mod culling;
mod data_texture;
mod duel;
mod interactions;
mod layers;
mod library;
mod lifecycle;
mod loading;
mod masks;
mod memory;
mod misprediction;
mod model;
mod network;
mod owners;
mod pose_waits;
mod projectiles;
mod replay;
mod resimulation;
mod rollback;
mod scalability;
mod short_lifetimes;
mod signals;
mod stateless;
mod support;
mod tags;
mod world;

use support::*;

const SEED_COUNT: u32 = 4;
/// The number of frames of random calls for each seed.
const CHURN_FRAME_COUNT: usize = 12_500;

fn create_empty_manager(source: impl Source) -> Effects {
    Effects::with_source(source)
}

fn read_records(batch: &embra::Batch) -> (Vec<Sprite>, Vec<embra::Link>) {
    (batch.sprites.into(), batch.links.into())
}

#[test]
fn manager_is_sync() {
    let fx = create_manager();
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| fx.stats().instances).join().unwrap()), 0);
}

#[test]
fn threads_change_no_result() {
    let get_hash = |thread_count| {
        let mut fx = create_manager();
        for index in 0..6 {
            add_effect(
                &mut fx,
                &format!("heavy {index}"),
                &create_effect_source("looping = true\nrate = 40000\nmodule = ['gravity']"),
            );
            fx.play(&format!("heavy {index}")).warm_up(1.0).start();
        }
        rayon::ThreadPoolBuilder::new()
            .num_threads(thread_count)
            .build()
            .unwrap()
            .install(|| run_for(&mut fx, 0.1));
        (fx.hash(), fx.stats().particles)
    };
    assert_eq!(get_hash(3), (get_hash(1).0, 240_000));
}
