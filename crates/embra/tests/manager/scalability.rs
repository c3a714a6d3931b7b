//! Levels of detail, quality, culling and budgets.

use embra::{Budget, Cull, InstanceStatus, Priority, Property, Quality};

use crate::*;

fn create_scalable_source(keys: &str, emitters: &str) -> String {
    create_effect_source(emitters).replace("params", &format!("scalability = {{ {keys} }}\nparams"))
}

#[test]
fn lod_thins_evenly() {
    let mut fx = create_manager();
    let levels =
        "lod = [{ distance = 20, rate = 0.5 }, { distance = 40, rate = 0.25, update_every = 4 }]";
    add_effect(
        &mut fx,
        "far",
        &create_scalable_source(
            levels,
            "looping = true\nrate = 640\nspeed = 0\n[[emitter]]\nlooping = true\nrate = 64\nlod = [1, 0]",
        ),
    );
    let handle = fx.play("far").start();
    // Returns the particle count of each emitter, and the particles stepped in the last four frames.
    let run_at_distance = |fx: &mut Effects, z: f32, seconds: f32| {
        run_with_cameras(
            fx,
            seconds - 4.0 * FRAME,
            &[camera_at([0.0, 0.0, z]), camera_at([0.0, 0.0, 900.0])],
        );
        let stepped_count: usize = (0..4)
            .map(|_| {
                run_with_cameras(fx, FRAME, &[camera_at([0.0, 0.0, z])]);
                fx.stats().stepped
            })
            .sum();
        (fx.batches().map(|batch| read_records(&batch).0.len()).collect::<Vec<_>>(), stepped_count)
    };
    assert_eq!(run_at_distance(&mut fx, 10.0, 2.0), (vec![640, 64], 4 * 704));
    assert_eq!(
        run_at_distance(&mut fx, 30.0, 0.25).0,
        [480 + 80, 48],
        "no live particle is removed"
    );
    assert_eq!(
        run_at_distance(&mut fx, 19.0, 2.0),
        (vec![320], 4 * 320),
        "hysteresis keeps the LOD near its boundary"
    );
    assert_eq!(run_at_distance(&mut fx, 50.0, 2.0), (vec![160], 160));
    let life_fractions: Vec<_> = collect_sprites(&fx).iter().map(|sprite| sprite.life).collect();
    assert!(life_fractions.windows(2).all(|pair| (pair[0] - pair[1] - 1.0 / 160.0).abs() < 1e-4));

    fx.force_lod(handle, Some(200));
    assert_eq!(
        (run_at_distance(&mut fx, 1.0, 2.0).0, fx.explain(handle)),
        (vec![160], InstanceStatus::Playing { particles: 160, lod: 2 })
    );
    fx.force_lod(handle, None);
    fx.configure(handle, |rules| rules.priority = Some(Priority::Critical));
    // A spawn can now coincide with the end of a frame.
    assert!(matches!(run_at_distance(&mut fx, 50.0, 2.0).0[..], [639 | 640, 63 | 64]));
}

#[test]
fn changing_update_interval_preserves_age() {
    let mut fx = create_manager();
    fx.settings.default_lods = [2, 3, 8]
        .map(|interval| {
            embra::Lod::new().distance(interval as f32).rate(1.0_f32).update_every(interval)
        })
        .into();
    let handle = fx.play("marker").start();
    for (level, frames) in [(3, 5), (1, 3), (2, 7), (0, 1), (3, 2), (2, 1), (3, 44), (0, 1)] {
        fx.force_lod(handle, Some(level));
        run_for(&mut fx, frames as f32 * FRAME);
    }
    assert_eq!(collect_sprites(&fx)[0].life * 20.0, 1.0);
}

#[test]
fn quality_changes_while_running() {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "fancy",
        &create_effect_source(&format!(
            "{STREAM}\nquality = {{ low = 0, medium = 0.5, ultra = 2 }}"
        )),
    );
    let handle = fx.play("fancy").start();
    let counts = [Quality::High, Quality::Ultra, Quality::Medium, Quality::Low].map(|quality| {
        fx.settings.quality = quality;
        run_for(&mut fx, 1.0);
        collect_sprites(&fx).len()
    });
    assert_eq!(
        (counts, fx.explain(handle)),
        ([64, 128, 32, 0], InstanceStatus::OffAtQuality(Quality::Low))
    );
}

#[test]
fn cull_policies_control_stepping_and_age() {
    let facing = [camera_at([0.0, 0.0, 9.0])];
    let away = [camera_at([0.0, 0.0, -99.0]), camera_at([500.0, 0.0, 9.0])];
    for (cull, is_stepped, max_age) in [
        (Cull::Auto, false, 4.0),
        (Cull::CatchUp, false, 4.0),
        (Cull::Pause, false, 2.0),
        (Cull::Simulate, true, 4.0),
    ] {
        let mut fx = create_manager();
        add_effect(
            &mut fx,
            "slow",
            &create_effect_source("looping = true\nrate = 1\nlifetime = 8\nspeed = 0"),
        );
        let handle = fx.play("slow").cull(cull).start();
        run_with_cameras(&mut fx, 1.5, &facing);
        run_with_cameras(&mut fx, 2.0, &away);
        assert_eq!(
            (collect_sprites(&fx), fx.explain(handle), fx.stats().stepped > 0),
            (vec![], InstanceStatus::OutOfView, is_stepped),
            "{cull:?}"
        );
        run_with_cameras(&mut fx, 1.0, &[away[0], facing[0]]);
        assert_eq!(collect_sprites(&fx)[0].life * 8.0, max_age, "{cull:?}");
    }

    let mut fx = create_manager();
    add_effect(&mut fx, "near", &create_scalable_source("cull_distance = 5", STREAM));
    let [far, critical] = [Priority::High, Priority::Critical]
        .map(|priority| fx.play("near").priority(priority).start());
    let critical_culled = fx
        .play("stream")
        .at([0.0, 0.0, 99.0])
        .cull(Cull::Kill)
        .priority(Priority::Critical)
        .start();
    run_with_cameras(&mut fx, 1.0, &facing);
    let expected = [
        InstanceStatus::TooFar,
        InstanceStatus::Playing { particles: 64, lod: 0 },
        InstanceStatus::OutOfView,
    ];
    assert_eq!([far, critical, critical_culled].map(|handle| fx.explain(handle)), expected);
    run_for(&mut fx, FRAME);
    assert_eq!(collect_sprites(&fx).len(), 3 * 64, "with no camera, nothing is culled");
}

#[test]
fn overflow_follows_priority() {
    let cameras = [camera_at([0.0, 0.0, 1.0])];
    let play = |fx: &mut Effects, name: &str, priority, distance: f32| {
        fx.play(name).at([0.0, 0.0, -distance]).priority(priority).tag("all").start()
    };
    let budget_setters: [fn(&mut Effects, &str, Budget); 3] = [
        |fx, _, budget| fx.settings.budget = budget,
        |fx, name, budget| _ = fx.set_budget(name, budget),
        |fx, _, budget| _ = fx.tagged("all").set_budget(budget),
    ];
    for set_budget in budget_setters {
        let mut fx = create_manager();
        set_budget(&mut fx, "stream", Budget { instances: Some(3), ..Budget::NONE });
        let [low, far, near] =
            [(Priority::Low, 1.0), (Priority::Normal, 9.0), (Priority::Normal, 2.0)]
                .map(|(priority, distance)| play(&mut fx, "stream", priority, distance));
        let play_and_run = |fx: &mut Effects, priority, distance| {
            (
                play(fx, "stream", priority, distance),
                list_end_events(&run_with_cameras(fx, 0.25, &cameras)),
            )
        };
        assert_eq!(play_and_run(&mut fx, Priority::High, 50.0).1, [(low, EndReason::OverBudget)]);
        let (evicted, ended) = play_and_run(&mut fx, Priority::Normal, 20.0);
        assert_eq!(ended, [(evicted, EndReason::OverBudget)]);
        assert_eq!(play_and_run(&mut fx, Priority::Normal, 5.0).1, [(far, EndReason::OverBudget)]);
        (0..5).for_each(|_| _ = play_and_run(&mut fx, Priority::Critical, 99.0));
        assert_eq!(
            (fx.stats().instances, fx.stats().dropped_instances, fx.explain(near)),
            (5, 6, InstanceStatus::Ended(EndReason::OverBudget))
        );

        let mut fx = create_manager();
        set_budget(&mut fx, "puff", Budget { births: Some(25), ..Budget::NONE });
        let puffs = [
            (Priority::Low, 1.0),
            (Priority::Normal, 9.0),
            (Priority::Normal, 2.0),
            (Priority::High, 50.0),
        ]
        .map(|(priority, distance)| play(&mut fx, "puff", priority, distance));
        run_with_cameras(&mut fx, FRAME, &cameras);
        let unthrottled = InstanceStatus::Playing { particles: 10, lod: 0 };
        assert_eq!(
            puffs.map(|handle| fx.explain(handle)),
            [
                InstanceStatus::Ended(EndReason::OverBudget),
                InstanceStatus::OverBudget { particles: 5 },
                unthrottled.clone(),
                unthrottled
            ]
        );
        assert_eq!(fx.stats().dropped_births, 15);

        let mut fx = create_manager();
        set_budget(&mut fx, "stream", Budget { particles: Some(150), ..Budget::NONE });
        let streams =
            [1.0, 2.0, 3.0].map(|distance| play(&mut fx, "stream", Priority::Low, distance));
        for _ in 0..200 {
            run_with_cameras(&mut fx, FRAME, &cameras);
            assert!(fx.stats().particles <= 150);
        }
        assert!(
            fx.stats().particles > 140
                && matches!(fx.explain(streams[2]), InstanceStatus::OverBudget { .. })
        );
        let important = fx.play("stream").tag("all").set(Property::Rate, 1.25).start();
        let ended = list_end_events(&run_with_cameras(&mut fx, 2.0, &cameras));
        assert_eq!(
            (&ended[0], fx.explain(important)),
            (
                &(streams[2], EndReason::OverBudget),
                InstanceStatus::Playing { particles: 80, lod: 0 }
            )
        );
    }
}

#[test]
fn max_instances_evicts_oldest() {
    let mut fx = create_manager();
    add_effect(&mut fx, "few", &create_scalable_source("max_instances = 2", STREAM));
    let handles = [(); 3].map(|()| {
        let handle = fx.play("few").start();
        run_for(&mut fx, FRAME);
        handle
    });
    assert_eq!(handles.map(|handle| fx.is_alive(handle)), [false, true, true]);
}
