//! `embra cook`.

use std::fs;

use serde_json::json;

use crate::harness::{create_effect_directory, run_embra, run_json};

#[test]
fn cook_writes_a_pack_that_other_commands_accept() {
    let directory = create_effect_directory();
    let report = run_json(&directory, "cook . builtin:fire -o out/game.embra");
    assert_eq!(report["effects"], json!(["builtin:fire", "fountain.fx.toml", "hit.fx.toml"]));
    let result = run_embra(&directory, "sim out/game.embra --time 0.5");
    assert!(result.status == 1 && result.stderr.contains("has 3 effects"), "{}", result.stderr);

    run_json(&directory, "cook hit.fx.toml -o hit.embra");
    let [from_source, from_pack] = ["hit.fx.toml", "hit.embra"]
        .map(|file| run_json(&directory, &format!("sim {file} --time 0.5")));
    assert_eq!(from_pack, from_source);
    let [from_source, from_pack] = ["hit.fx.toml", "hit.embra"].map(|file| {
        run_json(&directory, &format!("render {file} --size 64x64 -o image.png"));
        fs::read(directory.path().join("image.png")).unwrap()
    });
    assert!(from_pack == from_source);
}

#[test]
fn cook_reports_every_error_and_keeps_the_old_output() {
    let directory = create_effect_directory();
    fs::write(directory.path().join("game.embra"), "old").unwrap();
    for name in ["a", "b"] {
        let text = format!("version = 1\n[[emitter]]\ndraw.texture = '{name}.png'");
        fs::write(directory.path().join(format!("{name}.fx.toml")), text).unwrap();
    }
    let result = run_embra(&directory, "cook . -o game.embra");
    assert_eq!(result.status, 1);
    assert!(result.stderr.contains("a.fx.toml:3:") && result.stderr.contains("b.fx.toml:3:"));
    assert_eq!(fs::read(directory.path().join("game.embra")).unwrap(), b"old");

    let result = run_embra(&directory, "cook hit.fx.toml -o hit.fx.toml");
    assert!(result.status == 1 && result.stderr.contains("`.embra`"), "{}", result.stderr);
}

#[test]
fn cook_names_effects_from_the_root() {
    let directory = create_effect_directory();
    fs::create_dir_all(directory.path().join("assets/fx")).unwrap();
    let effect = directory.path().join("assets/fx/hit.fx.toml");
    fs::rename(directory.path().join("hit.fx.toml"), &effect).unwrap();
    let get_names = |directory, arguments: &str| run_json(directory, arguments)["effects"].clone();
    assert_eq!(get_names(&directory, "cook assets -o a.embra"), json!(["assets/fx/hit.fx.toml"]));
    assert_eq!(
        get_names(&directory, "cook assets --root assets -o a.embra"),
        json!(["fx/hit.fx.toml"])
    );
    let other_directory = tempfile::tempdir().unwrap();
    let arguments = format!("cook {} -o a.embra", effect.display());
    assert_eq!(get_names(&other_directory, &arguments), json!(["hit.fx.toml"]));
}

#[test]
fn character_is_rendered_but_never_cooked() {
    let directory = create_effect_directory();
    let hit = include_str!("../../../../benches/effects/hit.fx.toml");
    let character = "\n[preview.character]\nfile = 'hero.obj'\n";
    let write_file = |name: &str, text: &str| fs::write(directory.path().join(name), text).unwrap();
    let run_and_read = |arguments: &str, output: &str| {
        let result = run_embra(&directory, &format!("{arguments} -o {output}"));
        assert_eq!(result.status, 0, "{}", result.stderr);
        fs::read(directory.path().join(output)).unwrap()
    };
    let render = "render hit.fx.toml --time 0.1 --size 32x32";
    let pack = run_and_read("cook hit.fx.toml", "hit.embra");

    write_file("hit.fx.toml", &format!("{hit}{character}"));
    assert_eq!(run_and_read("cook hit.fx.toml", "hit.embra"), pack);
    let result = run_embra(&directory, &format!("{render} -o missing.png"));
    assert!(result.stderr.contains("warning: hit.fx.toml: preview.character.file: cannot find"));

    write_file("hero.obj", "v -1 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
    let image_without_model = fs::read(directory.path().join("missing.png")).unwrap();
    assert_ne!(run_and_read(render, "shown.png"), image_without_model);
    assert_eq!(
        run_and_read(&format!("{render} --no-character"), "hidden.png"),
        image_without_model
    );
}
