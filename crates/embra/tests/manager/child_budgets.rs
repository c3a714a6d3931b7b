//! Budgets limit sub-emitters as well as their parents.

use embra::{Budget, Priority, Settings};

use crate::*;

/// A shell that bursts into 50 stars after 0.25 s, each with a trail and two sparks at its death.
const SHELL: &str = "name = 'shell'\nbursts = [{ count = 1 }]\nlifetime = 0.25\n\
    [[emitter]]\nname = 'stars'\nparent = { emitter = 'shell', on = 'death' }\nbursts = [{ count = 50 }]\nlifetime = 0.5\n\
    [[emitter]]\nparent = { emitter = 'stars', on = 'life' }\nrate = 20\nlifetime = 0.25\n\
    [[emitter]]\nparent = { emitter = 'stars', on = 'death' }\nbursts = [{ count = 2 }]\nlifetime = 0.25";

/// Runs for `seconds`, and returns the maximum particle count of any frame.
fn measure_peak_particle_count(fx: &mut Effects, seconds: f32) -> usize {
    let counts = (0..(seconds / FRAME) as u32).map(|_| {
        update(fx, FRAME, &[]);
        fx.stats().particles
    });
    counts.max().unwrap()
}

#[test]
fn budgets_bound_children() {
    let mut fx = create_manager();
    fx.settings.budget = Settings::mobile().budget;
    fx.load("builtin:fireworks").unwrap();
    (0..400).for_each(|_| _ = fx.play("builtin:fireworks").start());
    let peak = measure_peak_particle_count(&mut fx, 3.0);
    assert!((10_000..=20_000).contains(&peak), "{peak}");

    let budget = Budget { particles: Some(2000), ..Budget::NONE };
    let setters: [&dyn Fn(&mut Effects); 3] = [
        &|fx| fx.settings.budget = budget,
        &|fx| fx.set_budget("shell", budget).result().unwrap(),
        &|fx| _ = fx.tagged("sky").set_budget(budget),
    ];
    for set_budget in setters {
        let mut fx = create_manager();
        add_effect(&mut fx, "shell", &create_effect_source(SHELL));
        set_budget(&mut fx);
        (0..100).for_each(|_| _ = fx.play("shell").tag("sky").start());
        let peak = measure_peak_particle_count(&mut fx, 1.5);
        assert!((1000..=2000).contains(&peak), "{peak}");
        assert_eq!(fx.stats().instances, 0);
    }
}

#[test]
fn unexceeded_budget_drops_no_sub_emitter_spawns() {
    let peaks = [None, Some(10_000)].map(|particles| {
        let mut fx = create_manager();
        add_effect(&mut fx, "shell", &create_effect_source(SHELL));
        fx.settings.budget.particles = particles;
        (0..10).for_each(|_| _ = fx.play("shell").start());
        measure_peak_particle_count(&mut fx, 1.5)
    });
    assert!(peaks[0] >= 3000 && peaks[0] == peaks[1], "{peaks:?}");
}

#[test]
fn sub_emitter_spawns_evict_lower_priority() {
    let mut fx = create_manager();
    fx.settings.backend = embra::Backend::Cpu;
    add_effect(&mut fx, "shell", &create_effect_source(SHELL));
    fx.settings.budget.particles = Some(55);
    let ambient = fx.play("puff").priority(Priority::Low).start();
    fx.play("shell").start();
    let events = run_for(&mut fx, 0.25 + FRAME);
    assert_eq!(list_end_events(&events), [(ambient, EndReason::OverBudget)]);
    let drawn: usize = fx.batches().map(|batch| batch.sprites.len()).sum();
    assert_eq!([fx.stats().particles, drawn], [50; 2]);
}

#[test]
fn budget_ignores_particles_that_die_during_warm_up() {
    let keys = "name = 'a'\nlooping = true\nrate = 100\nlifetime = 0.5\nevents = [{ on = 'death' }]\n\
        [[emitter]]\nparent = { emitter = 'a', on = 'death' }\nbursts = [{ count = 4 }]";
    let mut fx = create_manager();
    add_effect(&mut fx, "chain", &create_effect_source(keys));
    fx.settings.budget = Budget { particles: Some(500), births: Some(500), ..Budget::NONE };
    fx.play("chain").warm_up(30.0).start();
    update(&mut fx, FRAME, &[]);
    assert_eq!(fx.stats().particles, 450);
}
