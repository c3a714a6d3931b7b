//! `embra check` and `embra schema`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{CommandOutput, create_effect_directory, run_embra, run_json};

#[test]
fn check_names_what_keeps_an_emitter_simulated() {
    let directory = create_effect_directory();
    let text = "version = 1\n[[emitter]]\nname = 'mist'\nrate = 1\nmodule = ['gravity', 'noise']";
    fs::write(directory.path().join("a.fx.toml"), text).unwrap();
    assert_eq!(
        run_embra(&directory, "check a.fx.toml fountain.fx.toml").stdout,
        "a.fx.toml: `mist` is simulated, because the module `noise` must run in each step\n\
         fountain.fx.toml: `water` can be stateless\n\
         Checked 2 file(s): 0 with an error, 0 warning(s)\n"
    );
}

#[test]
fn check_accepts_library_and_schema_prints_json() {
    let directory = create_effect_directory();
    let names: Vec<_> =
        embra::effect::assets::LIBRARY.iter().map(|(name, _)| format!("builtin:{name}")).collect();
    assert!(names.len() > 24);
    let mut report = run_json(&directory, &format!("check hit.fx.toml {}", names.join(" ")));
    let emitters = report.as_object_mut().unwrap().remove("emitters").unwrap();
    assert_eq!(report, json!({ "files": names.len() + 1, "errors": [], "warnings": [] }));
    assert_eq!(
        emitters[0],
        json!({ "file": "hit.fx.toml", "name": "sparks", "is_stateless": true, "reason": null })
    );
    assert_eq!(
        serde_json::from_str::<Value>(&run_embra(&directory, "schema").stdout).unwrap()["required"],
        json!(["version"])
    );
}

#[test]
fn library_is_within_its_overdraw_and_particle_budgets() {
    let names = embra::effect::assets::LIBRARY.iter().map(|(name, _)| format!("builtin:{name} "));
    let arguments =
        format!("check {}--max-overdraw 5 --max-particles 3000", String::from_iter(names));
    let CommandOutput { status, stderr, .. } = run_embra(&create_effect_directory(), &arguments);
    assert_eq!(status, 0, "{stderr}");
}

#[test]
fn check_validates_material_files() {
    let directory = create_effect_directory();
    let check_material = |keys: &str| {
        fs::write(directory.path().join("Glow.Material.toml"), format!("version = 1\n{keys}"))
            .unwrap();
        run_embra(&directory, "check Glow.Material.toml")
    };
    assert_eq!(check_material("output.alpha = 'uv.x'").status, 0);
    for (keys, expected) in [
        ("output.alpha = 'vu.x'", "Glow.Material.toml:2:17: output.alpha: "),
        ("node.a = { type = 'wgsl', code = 'return b;' }\noutput.alpha = 'a'", "node.a.code:1:8"),
    ] {
        let CommandOutput { status, stderr, .. } = check_material(keys);
        assert!(status == 1 && stderr.contains(expected), "{stderr}");
    }
    let schema: Value =
        serde_json::from_str(&run_embra(&directory, "schema --material").stdout).unwrap();
    assert!(schema["properties"]["node"].is_object());
}

#[test]
fn check_validates_effect_paths_in_cue_files() {
    let directory = create_effect_directory();
    let check_cue = |keys: &str| {
        fs::write(
            directory.path().join("Game.Cues.toml"),
            format!("version = 1\n[[cue]]\nname = 'hit'\n{keys}"),
        )
        .unwrap();
        run_embra(&directory, "check Game.Cues.toml")
    };
    assert_eq!(check_cue("effect = 'hit.fx.toml'").status, 0);
    let CommandOutput { status, stderr, .. } = check_cue("effect = 'hitt.fx.toml'");
    assert!(
        status == 1
            && stderr.starts_with("error: Game.Cues.toml:4:10: cue[0].effect: ")
            && stderr.contains("did you mean `hit.fx.toml`?"),
        "{stderr}"
    );
}

#[test]
fn check_fails_when_budget_is_exceeded() {
    let directory = create_effect_directory();
    for (budget, expected_status) in
        [("particles 40", 0), ("particles 39", 1), ("overdraw 9", 0), ("overdraw 0.001", 1)]
    {
        let result = run_embra(&directory, &format!("check hit.fx.toml --max-{budget}"));
        assert!(
            result.status == expected_status
                && result.stderr.contains("the budget is") == (expected_status == 1),
            "{}",
            result.stderr
        );
    }
}

#[test]
fn check_rejects_image_formats_that_a_game_cannot_decode() {
    let directory = create_effect_directory();
    for (extension, expected_status) in [("tiff", 0), ("bmp", 0), ("gif", 1)] {
        let name = format!("a.{extension}");
        image::RgbImage::new(4, 4).save(directory.path().join(&name)).unwrap();
        let source = format!("version = 1\n[[emitter]]\nrate = 9\ndraw.texture = '{name}'");
        fs::write(directory.path().join("a.fx.toml"), source).unwrap();
        let result = run_embra(&directory, "check a.fx.toml");
        assert_eq!(result.status, expected_status, "{name}");
        let suggests_formats = result.stderr.contains("save it as PNG, JPEG, TGA");
        assert_eq!(suggests_formats, expected_status == 1, "{}", result.stderr);
    }
}

#[test]
fn check_reports_stale_bake() {
    let directory = create_effect_directory();
    let write_effect = |speed: u32| {
        let source = format!(
            "version = 1\nparams.power = 1\n[[emitter]]\nrate = 9\nspeed = '{speed} * power'\nbaked = 'a.paths'"
        );
        fs::write(directory.path().join("a.fx.toml"), source).unwrap();
    };
    write_effect(1);
    run_json(&directory, "bake a.fx.toml -o a.paths --paths 8 --set power=3");
    assert_eq!(run_json(&directory, "check a.fx.toml")["warnings"], json!([]));
    write_effect(2);
    let warning = &run_json(&directory, "check a.fx.toml")["warnings"][0];
    assert_eq!(warning["line"], 6);
    assert!(warning["message"].as_str().unwrap().contains("stale"), "{warning}");
}
