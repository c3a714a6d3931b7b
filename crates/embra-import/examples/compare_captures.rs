//! Compares the `NAME.godot.png` and `NAME.embra.png` files in a directory, for `scripts/compare-godot-imports`.
//! An image is a grid of square views, with a row for each time and a column for each run.

use std::path::PathBuf;
use std::process::ExitCode;

use glam::{Vec2, Vec3};
use image::{GenericImageView, RgbImage};

const TIME_COUNT: u32 = 4;
const BACKGROUND: Vec3 = Vec3::new(0.0, 0.15, 0.4);
/// A pixel is covered if a channel differs from the background by more than this.
const MIN_CONTRAST: f32 = 0.03;
/// A time is not compared if both sides cover fewer pixels than this, over all runs.
const MIN_PIXEL_COUNT: f32 = 200.0;
/// The tolerances. Coverage and extent are relative, the centroid is in view widths, and color is in sRGB.
const TOLERANCES: [(&str, f32); 4] =
    [("coverage", 0.25), ("centroid", 0.05), ("extent", 0.2), ("color", 0.1)];
const MIN_AGREEING_FRACTION: f32 = 0.9;

/// The covered pixels of all runs at one time.
struct Measurement {
    /// The number of pixels.
    coverage: f32,
    centroid: Vec2,
    /// The root mean square distance from the centroid.
    extent: f32,
    mean_color: Vec3,
}

fn measure_row(image: &RgbImage, row: u32) -> Measurement {
    let side = image.height() / TIME_COUNT;
    let view = image.view(0, row * side, image.width(), side);
    let mut positions = Vec::new();
    let mut color_sum = Vec3::ZERO;
    for (x, y, image::Rgb(channels)) in view.pixels() {
        let color = Vec3::from(channels.map(f32::from)) / 255.0;
        if (color - BACKGROUND).abs().max_element() > MIN_CONTRAST {
            positions.push(Vec2::new((x % side) as f32, y as f32) / side as f32);
            color_sum += color;
        }
    }
    let count = positions.len().max(1) as f32;
    let centroid = positions.iter().sum::<Vec2>() / count;
    Measurement {
        coverage: positions.len() as f32,
        centroid,
        extent: (positions.iter().map(|position| position.distance_squared(centroid)).sum::<f32>()
            / count)
            .sqrt(),
        mean_color: color_sum / count,
    }
}

/// Returns the differences in the order of `TOLERANCES`, or `None` if both views are empty.
fn compute_differences(expected: &Measurement, actual: &Measurement) -> Option<[f32; 4]> {
    let get_relative_difference = |a: f32, b: f32| (a - b).abs() / a.max(b);
    (expected.coverage.max(actual.coverage) >= MIN_PIXEL_COUNT).then(|| {
        [
            get_relative_difference(expected.coverage, actual.coverage),
            expected.centroid.distance(actual.centroid),
            get_relative_difference(expected.extent, actual.extent),
            (expected.mean_color - actual.mean_color).abs().max_element(),
        ]
    })
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let directory =
        PathBuf::from(std::env::args_os().nth(1).ok_or("usage: compare_captures DIRECTORY")?);
    let mut scene_count = 0_u16;
    let mut agreeing_count = 0_u16;
    for entry in walkdir::WalkDir::new(&directory).sort_by_file_name() {
        let entry = entry?;
        let Some(name) =
            entry.file_name().to_str().and_then(|name| name.strip_suffix(".godot.png"))
        else {
            continue;
        };
        let expected = image::open(entry.path())?.into_rgb8();
        let actual = image::open(directory.join(format!("{name}.embra.png")))?.into_rgb8();
        let rows = (0..TIME_COUNT).filter_map(|row| {
            compute_differences(&measure_row(&expected, row), &measure_row(&actual, row))
        });
        let largest = rows.reduce(|a, b| std::array::from_fn(|index| a[index].max(b[index])));
        let mut line = if largest.is_none() { " both are empty" } else { "" }.to_owned();
        let mut agrees = largest.is_some();
        for ((label, tolerance), difference) in
            TOLERANCES.into_iter().zip(largest.into_iter().flatten())
        {
            line += &format!(
                " {label} {difference:.2}{}",
                if difference > tolerance { "!" } else { " " }
            );
            agrees &= difference <= tolerance;
        }
        println!("{}{line} {name}", if agrees { "agrees " } else { "DIFFERS" });
        scene_count += 1;
        agreeing_count += u16::from(agrees);
    }
    println!("{agreeing_count} of {scene_count} agree with Godot");
    let has_passed = scene_count > 0
        && f32::from(agreeing_count) >= MIN_AGREEING_FRACTION * f32::from(scene_count);
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
