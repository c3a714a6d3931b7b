//! Invalid input, interruptions and existing output files.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::harness::{CommandOutput, create_effect_directory, run_embra, run_json};

#[test]
fn invalid_input_exits_with_1_and_reports_location() {
    let directory = create_effect_directory();
    fs::write(directory.path().join("smoke.png"), "").unwrap();
    for (keys, expected) in [
        ("lifetme = 1", "did you mean `lifetime`?"),
        ("looping = 3", "expected true or false"),
        ("draw.texture = 'smok.png'", "did you mean `smoke.png`?"),
        ("max_particles = 2e7", "from 0 to 16000000"),
    ] {
        fs::write(
            directory.path().join("bad.fx.toml"),
            format!("version = 1\n[[emitter]]\n{keys}"),
        )
        .unwrap();
        for command in ["check hit.fx.toml", "play", "sim --time 1", "bench", "render -o out.png"] {
            let CommandOutput { status, stderr, .. } =
                run_embra(&directory, &format!("{command} bad.fx.toml"));
            assert!(
                status == 1
                    && stderr.starts_with("error: bad.fx.toml:3:")
                    && stderr.contains(expected),
                "{command}: {stderr}"
            );
        }
    }
    let result = run_embra(&directory, "sim hitt.fx.toml --time 1 --json");
    let error = &serde_json::from_str::<Value>(&result.stdout).unwrap()["error"];
    assert_eq!(result.status, 1);
    assert_eq!(error["help"], "did you mean `hit.fx.toml`?");
}

#[test]
fn failed_render_preserves_existing_file() {
    let directory = create_effect_directory();
    fs::write(directory.path().join("old.gif"), "old").unwrap();
    for arguments in [
        "missing.fx.toml -o old.gif",
        "hit.fx.toml -o old.gif --time 601",
        "hit.fx.toml -o hit.fx.toml",
        "hit.fx.toml -o old.gif/a.png",
    ] {
        assert_eq!(run_embra(&directory, &format!("render {arguments}")).status, 1, "{arguments}");
    }
    assert_eq!(fs::read(directory.path().join("old.gif")).unwrap(), b"old");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 3);
}

#[test]
fn usage_error_exits_with_2() {
    let directory = create_effect_directory();
    for arguments in [
        "",
        "check",
        "sim hit.fx.toml",
        "sim hit.fx.toml --time nan",
        "sim hit.fx.toml --time 1 --fps 0",
        "bench hit.fx.toml --threads 0",
        "render hit.fx.toml -o a.png --size 0x9",
    ] {
        assert_eq!(run_embra(&directory, arguments).status, 2, "{arguments}");
    }
}

#[test]
fn import_continues_after_error_and_overwrites_only_with_force() {
    let directory = create_effect_directory();
    let pex = "<c><maxParticles value='9'/><particleLifespan value='1'/><duration value='-1'/></c>";
    fs::create_dir_all(directory.path().join("old/deep")).unwrap();
    fs::write(directory.path().join("old/bad.prefab"), [0, 1, 2]).unwrap();
    fs::write(directory.path().join("old/deep/snow.pex"), pex).unwrap();
    let result = run_embra(&directory, "import old -o new");
    assert!(
        result.status == 1 && result.stdout.contains("1 imported, 1 failed"),
        "{}",
        result.stdout
    );
    assert!(result.stderr.contains("bad.prefab") && result.stderr.contains("Force Text"));
    assert_eq!(run_embra(&directory, "check new/deep/snow.fx.toml").status, 0);
    assert!(
        run_embra(&directory, "import old/deep/snow.pex -o new/deep").stderr.contains("--force")
    );
    let report = run_json(&directory, "import old/deep/snow.pex -o new/deep --force");
    assert_eq!(report["emitters"], 1);
    assert_eq!(report["approximated"][0]["emitter"], "snow");
}

#[test]
fn output_never_replaces_an_input() {
    let directory = create_effect_directory();
    let root = directory.path();
    fs::create_dir(root.join("art")).unwrap();
    for name in ["smoke.png", "disabled.png", "art/mask.png", "unrelated.png"] {
        image::RgbImage::from_pixel(4, 4, [255; 3].into()).save(root.join(name)).unwrap();
    }
    let included = "version = 1\n[[emitter]]\nrate = 9\ndraw.mask.texture = 'mask.png'";
    fs::write(root.join("art/part.fx.toml"), included).unwrap();
    let effect = "version = 1
        [[emitter]]\nname = 'a'\nrate = 9\ndraw.texture = 'Smoke.png'\nbaked = 'a.paths'
        [[emitter]]\nname = 'b'\nrate = 9
        [[emitter]]\nenabled = false\ndraw.texture = 'disabled.png'
        [[include]]\nfile = 'art/part.fx.toml'";
    fs::write(root.join("smoke.fx.toml"), effect).unwrap();
    // `bake` may overwrite the paths of the emitter that it records.
    for _ in 0..2 {
        run_json(&directory, "bake smoke.fx.toml --emitter a --paths 8 -o a.paths");
    }
    let assert_rejected = |command: &str, output: &str, input: &str| {
        let original_bytes = fs::read(root.join(input)).unwrap();
        let result = run_embra(&directory, &format!("{command} smoke.fx.toml -o {output}"));
        assert_eq!(result.status, 1, "{command} -o {output}");
        assert!(result.stderr.contains("input"), "{}", result.stderr);
        assert_eq!(fs::read(root.join(input)).unwrap(), original_bytes);
    };
    assert_rejected("bake --emitter b", "a.paths", "a.paths");
    for command in ["bake", "render"] {
        for input in ["smoke.png", "disabled.png", "art/mask.png"] {
            assert_rejected(command, input, input);
        }
        assert_rejected(command, "./art/../missing/../smoke.png", "smoke.png");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("smoke.fx.toml", root.join("link.png")).unwrap();
        std::os::unix::fs::symlink("art", root.join("linked")).unwrap();
        assert_rejected("render", "link.png", "smoke.fx.toml");
        assert_rejected("render", "linked/mask.png", "art/mask.png");
    }
    run_json(&directory, "render smoke.fx.toml --size 16x16 -o unrelated.png");
}

#[cfg(unix)]
#[test]
fn interrupt_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGINT, SIGTERM};

    for signal in [SIGINT, SIGTERM] {
        let directory = tempfile::tempdir().unwrap();
        let count_files = || directory.path().read_dir().unwrap().count();
        let mut child = Command::new(env!("CARGO_BIN_EXE_embra"))
            .args(["render", "builtin:smoke", "--time", "120", "-o", "a.gif"])
            .current_dir(&directory)
            .spawn()
            .unwrap();
        let deadline = Instant::now() + Duration::from_secs(120);
        while count_files() == 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        let count_before = count_files();
        let command = format!("kill -{signal} {}", child.id());
        Command::new("sh").args(["-c", &command]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!([count_before, count_files()], [1, 0]);
    }
}
