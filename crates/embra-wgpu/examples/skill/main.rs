//! Two mages cast a skill as they run, and one of them is removed before the skill ends.
//!
//! `cargo run --example skill -- skill.png` prints the events, and saves four frames in one image.

use std::error::Error;

use embra::glam::{Quat, Vec3};
use embra::{Camera, Directory, Effects, EndReason, Event, OwnerPolicy, Pose};
use embra_wgpu::{Gpu, Stage};
use image::{RgbaImage, imageops};

const FPS: u32 = 60;
const CAPTURED_FRAMES: [u32; 4] = [40, 70, 110, 200];
const WIDTH: u32 = 480;
const HEIGHT: u32 = 270;

/// Replaces a game's movement and animation. Returns the pose of a mage and of the mage's staff.
fn animate_mage(mage: usize, time: f32) -> (Pose, Pose) {
    let start = [Vec3::new(-4.8, 0.0, 1.5), Vec3::new(-1.0, 0.0, -3.5)][mage];
    let body = Pose::at(start + Vec3::X * time * 1.2).rotated(Quat::from_rotation_y(-1.2));
    let (sin, cos) = (time * 9.0).sin_cos();
    (body, Pose::at([0.7 * cos, 1.7 + 0.25 * sin, 0.7 * sin]))
}

/// Returns the captured frames in a 2 × 2 grid, and the reason that each instance ended.
fn run_scenario() -> Result<(RgbaImage, Vec<EndReason>), Box<dyn Error>> {
    let mut fx = Effects::with_source(Directory::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/examples/skill/assets"
    )));
    fx.load_cues("skills.cues.toml")?;
    let body = fx.preload("body.fx.toml")?;
    fx.finish_loading().result()?;

    let mages = [(); 2].map(|()| fx.add_owner(&["staff"]));
    for mage in mages {
        fx.play(body).on(mage, "").when_owner_ends(OwnerPolicy::Fade).start();
    }
    let casts = mages.map(|mage| fx.cast("firestorm").by(mage).aimed_at([3.0, 0.0, 1.0]).start());

    let gpu = Gpu::new()?;
    let mut stage = Stage::new(&gpu.device, &gpu.queue);
    let camera =
        Camera::looking_at(Vec3::new(0.0, 4.5, 11.0), Vec3::new(-0.3, 0.7, 0.0), 32.0, 16.0 / 9.0);
    let mut sheet = RgbaImage::new(2 * WIDTH, 2 * HEIGHT);
    let mut reasons = Vec::new();
    for frame in 0..4 * FPS {
        // The gameplay commands. A command to a removed owner or an ended scope does nothing.
        let time = frame as f32 / FPS as f32;
        for (index, mage) in mages.into_iter().enumerate() {
            let (body, staff) = animate_mage(index, time);
            fx.move_owner(mage, body);
            fx.set_socket(mage, "staff", staff);
        }
        match frame {
            50 => _ = fx.remove_owner(mages[1]),
            60 => casts.iter().for_each(|&cast| _ = fx.execute(cast)),
            120 => casts.iter().for_each(|&cast| _ = fx.end_scope(cast)),
            _ => {}
        }

        fx.update(1.0 / FPS as f32, &[camera]).result()?;
        for event in fx.events() {
            match event {
                Event::Ended { handle, reason } => {
                    println!("{time:.2} s: {handle:?} ended, because {reason}");
                    reasons.push(reason.clone());
                }
                Event::Error(error) => return Err(error.clone().into()),
                _ => {}
            }
        }
        if let Some(cell_index) = CAPTURED_FRAMES.iter().position(|&captured| captured == frame) {
            let pixels = gpu.read_texture(stage.render(&fx, &camera, [WIDTH, HEIGHT]))?;
            let image =
                RgbaImage::from_raw(WIDTH, HEIGHT, pixels).ok_or("the image has the wrong size")?;
            imageops::replace(
                &mut sheet,
                &image,
                cell_index as i64 % 2 * i64::from(WIDTH),
                cell_index as i64 / 2 * i64::from(HEIGHT),
            );
        }
    }
    Ok((sheet, reasons))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (sheet, _) = run_scenario()?;
    if let Some(path) = std::env::args_os().nth(1) {
        sheet.save(path)?;
    }
    Ok(())
}

#[test]
fn cues_end_with_expected_reasons() {
    use EndReason::{OwnerGone, ScopeEnded, TimeUp};
    let (sheet, reasons) = run_scenario().unwrap();
    assert_eq!(reasons, [OwnerGone, OwnerGone, TimeUp, ScopeEnded, TimeUp]);
    let count_fire_pixels = |cell_index: u32| {
        let image = imageops::crop_imm(
            &sheet,
            cell_index % 2 * WIDTH,
            cell_index / 2 * HEIGHT,
            WIDTH,
            HEIGHT,
        )
        .to_image();
        image.pixels().filter(|&&image::Rgba([red, _, blue, _])| red > 150 && blue < 90).count()
    };
    assert!(
        count_fire_pixels(0) == 0 && count_fire_pixels(2) > 1500,
        "{} {}",
        count_fire_pixels(0),
        count_fire_pixels(2)
    );
}
