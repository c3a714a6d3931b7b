//! Plays the loaded input, to detect invalid data that a reader accepted.

use embra::glam::Vec3;
use embra::{Budget, Camera, DrawOrder, Effects, Memory, Owner};

/// Creates a manager with small budgets, and an owner with the sockets that the seed corpus uses.
pub(crate) fn create_manager(files: Memory) -> (Effects, Owner) {
    let mut fx = Effects::with_source(files);
    fx.settings.budget = Budget { instances: Some(32), particles: Some(300), births: Some(100) };
    fx.settings.reload = false;
    fx.add_group("late", 1);
    let owner = fx.add_owner_at(Vec3::X);
    fx.set_socket(owner, "hand", Vec3::Y);
    fx.set_socket(owner, "blade", Vec3::ONE);
    fx.set_network_id(owner, 42);
    (fx, owner)
}

/// Runs four updates while `owner` moves, and asserts that all draw data is finite.
pub(crate) fn run_updates(fx: &mut Effects, owner: Owner) {
    let camera = Camera::looking_at(Vec3::Z * 9.0, Vec3::ZERO, 60.0, 1.0);
    let mut order = DrawOrder::default();
    for seconds in [0.016, 0.0, 0.1, 0.4] {
        fx.move_owner(owner, Vec3::Y * seconds);
        fx.update(seconds, &[camera]).result().unwrap();
        order.build(fx.batches(), &camera.view, |_| true);
        for sprite in fx.batches().flat_map(|batch| batch.sprites) {
            let numbers = sprite.position.into_iter().chain(sprite.rgba());
            let mut numbers = numbers.chain([sprite.size, sprite.rotation, sprite.life]);
            assert!(numbers.all(f32::is_finite), "{sprite:?}");
        }
    }
}
