//! `embra sim` and `embra bench`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{create_effect_directory, find_lit_bounds, run_json};

#[test]
fn sim_reports_counts_bounds_and_hash() {
    let directory = create_effect_directory();
    let hit = run_json(&directory, "sim hit.fx.toml --time 0.25");
    assert_eq!(hit["live"], 40);
    assert_eq!(hit["born"], 40);
    assert_eq!(
        hit["emitters"][0],
        json!({ "name": "sparks", "live": 14, "born": 14, "dropped": 0, "on_gpu": false })
    );
    assert!((0.3..1.0).contains(&hit["bounds"]["min"][1].as_f64().unwrap()));
    assert_ne!(hit["hash"], run_json(&directory, "sim hit.fx.toml --time 0.25 --seed 1")["hash"]);
    let ended = run_json(&directory, "sim hit.fx.toml --time 1e9");
    assert_eq!(ended["live"], 0);
    assert_eq!(ended["born"], 40);
    assert_eq!(ended["bounds"]["max"], json!([0.0, 0.0, 0.0]));

    let fountain = run_json(&directory, "sim fountain.fx.toml --time 3");
    assert_eq!(
        fountain,
        run_json(&directory, "sim fountain.fx.toml --time 3 --threads 3 --backend cpu")
    );
    for fps in [0.1, 7.0, 25.0, 60.0] {
        assert_eq!(
            run_json(&directory, &format!("sim fountain.fx.toml --time 3 --fps {fps}"))["born"],
            200_001
        );
    }
}

#[test]
fn bench_times_the_gpu_sort() {
    let directory = create_effect_directory();
    let text = "version = 1\n[[emitter]]\nlooping = true\nrate = 600\nlifetime = 0.1";
    fs::write(directory.path().join("sorted.fx.toml"), text).unwrap();
    let report = run_json(&directory, "bench sorted.fx.toml --backend gpu --sort");
    assert!(report["gpu"]["sort_ms"].as_f64().unwrap() > 0.0, "{report}");
    assert_eq!(report["gpu"]["dispatches"], 3.0);
}

#[test]
fn bench_reaches_steady_state() {
    let report =
        run_json(&create_effect_directory(), "bench hit.fx.toml --plays-per-frame 34 --threads 1");
    let get_number = |key: &str| report[key].as_f64().unwrap();
    assert!(
        (59e3..62e3).contains(&get_number("live"))
            && (1950.0..2050.0).contains(&get_number("instances")),
        "{report}"
    );
    assert!(
        (get_number("ms_per_frame") * 1e6 / get_number("live") / get_number("ns_per_particle")
            - 1.0)
            .abs()
            < 1e-9
    );
}

#[test]
fn stateless_bench_has_the_same_particles() {
    let report =
        run_json(&create_effect_directory(), "bench hit.fx.toml --plays-per-frame 34 --stateless");
    for count in [&report["live"], &report["stateless"]["live"]] {
        assert!((59e3..62e3).contains(&count.as_f64().unwrap()), "{report}");
    }
    assert!(report["draw_calls"].as_u64().unwrap() >= 3);
}

#[test]
fn gpu_backend_reports_counts_and_work() {
    let directory = create_effect_directory();
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        run_json(
            &directory,
            &format!("sim fountain.fx.toml --time 1.5 --fps 20 --backend {backend}"),
        )
    });
    assert_eq!(gpu["born"], cpu["born"]);
    assert_eq!(gpu["emitters"][0]["on_gpu"], true);
    assert_eq!(gpu["hash"], Value::Null);
    for (pointer, tolerance) in [("/live", 3.0), ("/bounds/max/1", 1e-3)] {
        let [cpu, gpu] =
            [&cpu, &gpu].map(|report| report.pointer(pointer).unwrap().as_f64().unwrap());
        assert!((cpu - gpu).abs() <= tolerance, "{pointer}: expected {cpu}, got {gpu}");
    }
    let report = run_json(&directory, "bench hit.fx.toml --backend gpu --copies 2");
    let get_number = |path| report.pointer(path).unwrap().as_f64().unwrap();
    assert!(
        get_number("/gpu/ms_per_frame") > 0.0
            && get_number("/gpu/dispatches") == 3.0
            && report["gpu"]["adapter"].is_string()
    );
    assert!(
        (80.0..130.0).contains(&(get_number("/gpu/bytes_moved") / get_number("/live"))),
        "{report}"
    );

    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        run_json(
            &directory,
            &format!("render hit.fx.toml -o a.png --size 64x64 --no-ground --backend {backend}"),
        );
        find_lit_bounds(&image::open(directory.path().join("a.png")).unwrap().into_rgba8())
    });
    assert_eq!(cpu, gpu);
}
