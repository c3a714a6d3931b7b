//! Unlikely conditions skip work, and change no result.

use embra_kernel::{BLOCK, Bool, Float, Input, Program, Table, Tracer};

use crate::{generate_uniform, run_at_every_level};

/// Compiles lookups and arithmetic under two nested conditions, which are true for column 0 below `limit`.
fn build_nested_program(limit: f32, mark: impl Fn(Bool) -> Bool) -> Program {
    let tracer = Tracer::new();
    let table = Table::new(&[[1.0, 2.0, 3.0], [4.0, 6.0, 8.0], [9.0, 7.0, 5.0]]);
    let [x, y] = [0, 1].map(|column| tracer.float(Input::Column(column)));
    let outer = mark(x.lt(limit));
    // One record has a field outside the conditions, and one under each.
    let outer_value = (y.look_up(&table, 0) * x).sin() + y.sqrt();
    let inner = mark(outer & outer_value.gt(1.2));
    let inner_value: Float = (outer_value * y.look_up(&table, 1)).cos().max(x);
    let value = outer.select(inner.select(inner_value, outer_value), y) + y.look_up(&table, 2);
    tracer.compile(&[], &[value.into()])
}

#[test]
fn mark_unlikely_changes_no_bit_at_any_density() {
    // The blocks are skipped, compacted or run whole, depending on the limit and the lane count.
    for lane_count in [5, 100, 3 * BLOCK + 300] {
        let x = generate_uniform(1, lane_count, 0.0, 1.0);
        let y = generate_uniform(2, lane_count, 0.0, 3.0);
        for limit in [-1.0, 0.002, 0.05, 0.3, 0.9, 2.0] {
            let expected =
                run_at_every_level(build_nested_program(limit, |condition| condition), &[&x, &y]);
            let marked = build_nested_program(limit, |condition| condition.mark_unlikely());
            assert_eq!(
                run_at_every_level(marked, &[&x, &y]),
                expected,
                "{lane_count} lanes below {limit}"
            );
        }
    }
}
