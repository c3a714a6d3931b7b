//! Checks how the cost of lookups grows with the number of sockets, effects and tag budgets.

use glam::Vec3;

use crate::visit_count::VISIT_COUNT;
use crate::{Budget, Effect, Effects, Memory};

fn create_manager() -> Effects {
    let mut fx = Effects::with_source(Memory::new());
    let source = "version = 1\n[[emitter]]\nlooping = true\nrate = 2";
    fx.add("loop", Effect::parse(source).unwrap()).unwrap();
    fx
}

/// Returns the visit count of `workload` for each of `sizes`, which is the number of names.
fn count_visits(sizes: [usize; 2], workload: impl Fn(&mut Effects, &[String])) -> [u64; 2] {
    sizes.map(|size| {
        let names: Vec<_> = (0..size).map(|index| format!("name{index}")).collect();
        VISIT_COUNT.set(0);
        workload(&mut create_manager(), &names);
        VISIT_COUNT.get()
    })
}

#[test]
fn socket_cost_is_linear() {
    let [small, large] = count_visits([300, 3000], |fx, names| {
        let owner = fx.add_owner_at(Vec3::ZERO);
        let play = |name: &String| {
            fx.set_socket(owner, name, Vec3::ZERO);
            fx.play("loop").on(owner, name).start()
        };
        let handles: Vec<_> = names.iter().map(play).collect();
        fx.update(0.1, &[]);
        let get_position = |index: usize| Vec3::X * index as f32;
        for (index, name) in names.iter().enumerate() {
            fx.set_socket(owner, name, get_position(index));
        }
        fx.update(0.1, &[]);
        for (index, handle) in handles.into_iter().enumerate() {
            assert_eq!(fx.pose(handle).unwrap().position, get_position(index));
        }
    });
    assert!(small > 0 && large <= 11 * small, "{small} and {large} visits");
}

#[test]
fn naming_cost_is_linear() {
    let [small, large] = count_visits([300, 3000], |fx, names| {
        for name in names {
            fx.set_budget(&format!("fx/{name}.fx.toml"), Budget::NONE).result().unwrap();
            fx.set_budget(name, Budget::NONE).result().unwrap();
        }
    });
    assert!(small > 0 && large <= 11 * small, "{small} and {large} visits");
}

#[test]
fn tag_budget_cost_ignores_their_number() {
    let [few, many] = count_visits([3, 120], |fx, names| {
        for name in names {
            fx.tagged(name).set_budget(Budget { instances: Some(1000), ..Budget::NONE });
        }
        names.iter().cycle().take(2400).for_each(|name| _ = fx.play("loop").tag(name).start());
        fx.update(0.1, &[]);
        assert_eq!(fx.stats().running, 2400);
    });
    assert!(few > 0 && many == few, "{few} and {many} visits");
}
