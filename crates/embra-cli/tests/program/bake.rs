//! `embra bake`.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::harness::{CommandOutput, create_effect_directory, run_embra, run_json};

#[test]
fn bake_writes_the_sheets_of_a_fluid_and_keys_that_draw_them() {
    let directory = create_effect_directory();
    let fluid = "\u{feff}version = 1\r\ngrid.resolution = 16\r\nsheet = { columns = 3, rows = 2, frame_size = 16 }\r\nsource = [{ fuel = 1 }]";
    fs::write(directory.path().join("火.Fluid.toml"), fluid).unwrap();
    assert_eq!(run_embra(&directory, "check 火.Fluid.toml").status, 0);
    let output = run_embra(&directory, "bake 火.Fluid.toml -o 火.png");
    assert_eq!(image::image_dimensions(directory.path().join("火.png")).unwrap(), (48, 32));
    let (_, keys) = output.stdout.split_once("\n\n").unwrap();
    let effect = format!("version = 1\n[[emitter]]\nrate = 5\n{keys}");
    fs::write(directory.path().join("puff.fx.toml"), effect).unwrap();
    assert_eq!(run_json(&directory, "check puff.fx.toml")["warnings"], json!([]));
    let CommandOutput { status, stderr, .. } =
        run_embra(&directory, "bake 火.Fluid.toml -o a.paths");
    assert!(status == 1 && stderr.contains("must have the extension .png"), "{stderr}");
}

#[test]
fn bake_writes_usable_paths_and_flipbooks() {
    let directory = create_effect_directory();
    run_json(&directory, "bake fountain.fx.toml -o water.paths --paths 200");
    let source = fs::read_to_string(directory.path().join("fountain.fx.toml")).unwrap();
    fs::write(
        directory.path().join("baked.fx.toml"),
        source.replace("[[emitter]]", "[[emitter]]\nbaked = 'water.paths'"),
    )
    .unwrap();
    let [simulated, baked] = ["fountain", "baked"]
        .map(|name| run_json(&directory, &format!("sim {name}.fx.toml --time 3")));
    for pointer in ["/live", "/bounds/max/1"] {
        let [simulated, baked] =
            [&simulated, &baked].map(|report| report.pointer(pointer).unwrap().as_f64().unwrap());
        assert!(
            (baked / simulated - 1.0).abs() < 0.06,
            "{pointer}: expected {simulated}, got {baked}"
        );
    }

    fs::write(
        directory.path().join("two.fx.toml"),
        "version = 1\n[[emitter]]\n[[emitter]]\nrate = 9",
    )
    .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_embra"));
    command.args(["bake", "two.fx.toml", "-o", "two.paths", "--emitter", "emitter 2"]);
    assert!(command.current_dir(&directory).output().unwrap().status.success());

    run_json(&directory, "bake builtin:smoke -o smoke.png --sheet 2x2 --size 32x32");
    let sheet = image::open(directory.path().join("smoke.png")).unwrap().into_rgba8();
    assert!(sheet.dimensions() == (64, 64) && sheet.get_pixel(0, 0)[3] == 0);
    assert!(sheet.pixels().any(|pixel| (30..230).contains(&pixel[3])));
}
