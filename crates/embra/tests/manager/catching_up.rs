//! Skipped time raises no particle events.

use embra::Cull;

use crate::*;

/// A burst at each multiple of 0.25 s, whose one particle dies 0.45 s later.
const TICKER: &str = "looping = true\nduration = 0.25\nbursts = [{ count = 1 }]\nspeed = 0\n\
    lifetime = 0.45\nevents = [{ on = 'burst' }, { on = 'birth' }, { on = 'death' }]";

/// Runs for `seconds`, and returns the times of the particle events, in milliseconds.
fn collect_event_times(fx: &mut Effects, seconds: f32, cameras: &[Camera]) -> Vec<i32> {
    let get_time = |event: &Event| match event {
        Event::Particle { event, .. } => Some((event.time * 1e3).round() as i32),
        _ => None,
    };
    let mut times: Vec<_> =
        run_with_cameras(fx, seconds, cameras).iter().filter_map(get_time).collect();
    times.sort_unstable();
    times
}

#[test]
fn catch_up_repeats_no_event() {
    let ticker = create_effect_source(TICKER);
    let create_ticker_manager = || {
        let mut fx = create_manager();
        add_effect(&mut fx, "ticker", &ticker);
        fx
    };
    let cameras = [camera_at(Vec3::Z * 9.0)];
    // One age is exactly at a burst, and the other is between two bursts.
    for age in [10.0, 10.125] {
        let mut server = create_ticker_manager();
        let handle = server.play("ticker").start();
        assert_eq!(collect_event_times(&mut server, 0.125, &[]), [0, 0]);
        run_for(&mut server, age - 0.125);
        let record = server.record(handle).unwrap();
        let time = server.time();
        let expected = collect_event_times(&mut server, 1.0, &[]);
        assert_eq!(expected.len(), 12);
        let assert_events = |case: &str, fx: &mut Effects| {
            assert_eq!(collect_event_times(fx, 1.0, &cameras), expected, "{case} at {age} s");
        };

        let mut fx = create_ticker_manager();
        fx.play("ticker").start();
        run_for(&mut fx, age);
        add_effect(&mut fx, "ticker", &ticker);
        assert_events("a reload", &mut fx);

        let mut fx = create_ticker_manager();
        fx.set_time(time);
        fx.apply(&record).unwrap();
        assert_events("a late join", &mut fx);

        let source = BlockingSource::new_blocked();
        source.files.insert("ticker.fx.toml", ticker.clone()).unwrap();
        let mut fx = create_empty_manager(source.clone());
        fx.play("ticker.fx.toml").start();
        run_for(&mut fx, age);
        source.unblock(&mut fx);
        assert_events("a late load", &mut fx);

        let mut fx = create_ticker_manager();
        fx.play("ticker").start_at(age).start();
        assert_events("a start offset", &mut fx);

        let mut fx = create_ticker_manager();
        fx.play("ticker").warm_up(age).start();
        assert_events("a warm-up", &mut fx);

        let mut fx = create_ticker_manager();
        let handle = fx.play("ticker").start();
        run_for(&mut fx, 1.0);
        fx.seek(handle, age);
        assert_events("a seek", &mut fx);
        fx.restart(handle);
        assert_eq!(collect_event_times(&mut fx, 0.125, &[]), [0, 0], "a restart skips nothing");

        let mut fx = create_ticker_manager();
        fx.play("ticker").cull(Cull::CatchUp).start();
        run_with_cameras(&mut fx, 1.0, &cameras);
        run_with_cameras(&mut fx, age - 1.0, &[camera_at(Vec3::Z * -99.0)]);
        assert_events("waking", &mut fx);
    }
}

/// Returns for each event of a prewarmed ticker with this `delay` whether its time is after the delay.
fn list_prewarm_events(delay: u8) -> Vec<bool> {
    let mut fx = create_manager();
    add_effect(
        &mut fx,
        "ticker",
        &create_effect_source(&format!("{TICKER}\nprewarm = 2.0625\ndelay = {delay}")),
    );
    fx.play("ticker").start();
    let is_live = |event: &Event| match event {
        Event::Particle { event, .. } => Some(event.time >= f64::from(delay)),
        _ => None,
    };
    run_for(&mut fx, f32::from(delay) + 1.0).iter().filter_map(is_live).collect()
}

#[test]
fn a_prewarm_reports_no_event() {
    assert_eq!(list_prewarm_events(0), [true; 12]);
}

#[test]
fn a_delayed_prewarm_reports_no_event() {
    assert_eq!(list_prewarm_events(4), [true; 12]);
}
