//! `embra render` and `embra play`.

use std::fs;
use std::path::Path;

use crate::harness::{
    LitBounds, create_effect_directory, find_lit_bounds, read_frames, run_embra, run_json,
};

#[test]
fn render_fits_camera_to_effect() {
    let directory = create_effect_directory();
    for (name, [width, height]) in [("fountain", [200, 150]), ("hit", [90, 160])] {
        run_json(
            &directory,
            &format!(
                "render {name}.fx.toml --no-ground --no-bloom -o 图/{name}.PNG --size {width}x{height}"
            ),
        );
        let image =
            image::open(directory.path().join(format!("图/{name}.PNG"))).unwrap().into_rgba8();
        let LitBounds { min, max } = find_lit_bounds(&image);
        assert_eq!(image.dimensions(), (width, height));
        assert!(
            min.min_element() > 0.01 && max.max_element() < 0.99 && (max - min).max_element() > 0.7,
            "{min} {max}"
        );
    }
}

#[test]
fn render_writes_animations_with_distinct_frames() {
    let directory = create_effect_directory();
    for (name, frame_count) in [("a.gif", 10), ("a.apng", 12)] {
        run_json(
            &directory,
            &format!("render hit.fx.toml --no-ground -o {name} --time 0.4 --size 96x96"),
        );
        let frames = read_frames(&directory.path().join(name));
        assert_eq!(frames.len(), frame_count);
        let get_top = |frame: &image::Frame| find_lit_bounds(frame.buffer()).min.y;
        assert!(
            get_top(&frames[frame_count - 1]) < get_top(&frames[0]) - 0.4,
            "the sparks did not rise"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn play_without_display_writes_animation() {
    let directory = create_effect_directory();
    let result = run_embra(&directory, "play hit.fx.toml");
    assert_eq!(result.status, 0, "{}", result.stderr);
    assert!(read_frames(Path::new(result.stdout.trim())).len() > 15);
}

#[test]
fn render_writes_contact_sheets_and_overdraw_maps() {
    let directory = create_effect_directory();
    let render = |arguments| {
        let report =
            run_json(&directory, &format!("render hit.fx.toml -o a.png --size 64x48 {arguments}"));
        (image::open(directory.path().join("a.png")).unwrap().into_rgba8(), report)
    };
    let (sheet, _) = render("--sheet 3x2 --no-ground");
    let crop_frame =
        |column: u32| image::imageops::crop_imm(&sheet, 64 * column, 0, 64, 48).to_image();
    assert!(
        sheet.dimensions() == (192, 96)
            && find_lit_bounds(&crop_frame(2)).min.y < find_lit_bounds(&crop_frame(0)).min.y
    );
    let (heat_map, report) = render("--overdraw");
    assert!(
        heat_map.get_pixel(0, 0).0 == [0, 0, 0, 255]
            && report["overdraw"]["most"].as_f64() >= Some(2.0),
        "{report}"
    );
    let (still, _) = render("--background #204060 --no-ground");
    assert_eq!(still.get_pixel(0, 0).0, [0x20, 0x40, 0x60, 255]);
}

#[test]
fn long_one_shot_is_exported_whole() {
    let directory = create_effect_directory();
    let source = "version = 1\n[[emitter]]\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 20";
    fs::write(directory.path().join("a.fx.toml"), source).unwrap();
    for (command, key) in [("bake", "seconds"), ("render", "time")] {
        let arguments = format!("{command} a.fx.toml -o a.png --sheet 2x2 --size 8x8");
        let seconds = run_json(&directory, &arguments)[key].as_f64().unwrap();
        assert!((seconds - 20.0).abs() < 0.1, "{command}: {seconds} s");
    }
}

#[test]
fn ground_stays_under_a_decal_while_particles_fall_through_it() {
    let directory = tempfile::tempdir().unwrap();
    let effect = "version = 1
        [[emitter]]
        bursts = [{ count = 1 }]
        speed = 0
        size = 3
        color = '#ff0000'
        draw = 'decal'
        [[emitter]]
        bursts = [{ count = 100 }]
        offset = [0, -2, 0]
        color = '#0000ff'";
    std::fs::write(directory.path().join("a.fx.toml"), effect).unwrap();
    run_json(&directory, "render a.fx.toml --time 0.2 --no-bloom -o a.png --size 64x64");
    let image = image::open(directory.path().join("a.png")).unwrap().into_rgb8();
    let red_count = image.pixels().filter(|pixel| pixel[0] / 2 > pixel[1].max(pixel[2])).count();
    assert!(red_count > 20, "{red_count}");
}
