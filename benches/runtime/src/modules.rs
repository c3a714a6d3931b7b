//! Times each module and each renderer, in one large instance and in many small instances.

use std::time::Instant;

use embra::DrawOrder;
use embra::effect::Description;
use embra::effect::assets::{AssetPath, Assets, Memory};
use embra::effect::modules::Module;
use embra::effect::settings::Family;
use embra::glam::{Mat4, Vec3};
use embra_sim::{ForceField, Simulation};

use crate::scene::{FRAME_SECONDS, find_min_window_median};
use crate::{Options, print_header};

const PARTICLE_COUNT: u32 = 100_000;

/// The module type and keys of each case. A module with no entry is timed with its defaults.
const MODULE_CASES: &[(&str, &str)] = &[
    ("velocity", "orbital = [0, 90, 0], radial = 1"),
    ("wind", "gusts = 0.5"),
    ("noise", "pattern = 'curl'"),
    ("noise", "pattern = 'plain'"),
    ("noise", "octaves = 3"),
    ("vector_field", "file = '32.fga'"),
    ("force_fields", "most = 1"),
    ("force_fields", "most = 4"),
    ("homing", "target = [0, 50, 0]"),
    ("collision", "solids = ['plane']"),
    ("collision", "solids = ['sphere']"),
    ("collision", "solids = ['box']"),
    ("collision", "solids = ['capsule']"),
    ("collision", "solids = ['plane', 'sphere', 'box', 'capsule']"),
    ("collision", "solids = [{ type = 'height_field', file = '256.png' }]"),
    ("collision", "solids = [{ type = 'distance_field', file = 'builtin:sphere' }]"),
    ("collision", "solids = ['physics']"),
    ("kill_volume", "solids = [{ type = 'plane', offset = [0, -50, 0] }]"),
    ("by_speed", "size = { curve = [[0, 1], [1, 2]] }"),
    ("script", "forces = { acceleration = 'vec3(0, -9.81, 0)' }"),
    ("script", "forces = { acceleration = 'normalize(-position) * 5' }"),
    ("script", "forces = { drift = 'curl(position)' }"),
];

/// The label of each case, the draw records per spawn of the first emitter, and the emitter's keys.
const RENDERER_CASES: &[(&str, u32, &str)] = &[
    ("Sprites", 1, "draw.blend = 'additive'"),
    ("Sprites, sorted", 1, ""),
    ("Flipbook sprites", 1, "draw = { blend = 'additive', texture = 'builtin:smoke' }"),
    ("Stretched sprites", 1, "draw = { blend = 'additive', facing = 'velocity' }"),
    ("Spinning meshes", 1, "spin_3d = [90, 50, 0]\ndraw = { type = 'mesh', blend = 'opaque' }"),
    ("A ribbon for each instance", 1, "draw = { type = 'ribbon', blend = 'additive' }"),
    ("The same, sorted", 1, "draw.type = 'ribbon'"),
    (
        "A trail of 25 points for each particle",
        25,
        "name = 'a'\ndraw.type = 'none'\n[[emitter]]\nparent = { emitter = 'a', on = 'life' }\n\
        rate = 50\nlifetime = 0.5\nspeed = 0\ndraw = { type = 'ribbon', blend = 'additive' }",
    ),
    ("Noisy beams of 25 points", 25, "draw = { type = 'beam', blend = 'additive', noise = 0.2 }"),
];

fn parse_emitter(rate: f32, keys: &str) -> Description {
    let text = format!("version = 1\n[[emitter]]\nlooping = true\nrate = {rate}\n{keys}");
    Description::parse(&text).expect("the effect is valid")
}

fn create_assets() -> Assets {
    let files = Memory::new();
    let mut png = std::io::Cursor::new(Vec::new());
    let vectors = (0..3 << 15).map(|index| format!("{},", (index as f32).sin()));
    let heights = image::GrayImage::from_fn(256, 256, |x, y| [(x * y % 50) as u8].into());
    heights.write_to(&mut png, image::ImageFormat::Png).expect("the image encodes");
    let assets = Assets::new(files.clone());
    let noisy = parse_emitter(1.0, "module = ['noise']");
    let recording = embra::Recording { emitter: 0, paths: 1024, points: 32, seed: 0 };
    let paths = embra::bake_paths(&assets, &AssetPath::ROOT, &noisy, recording, drop)
        .expect("the paths bake");
    for (path, bytes) in [
        ("32.fga", format!("32,32,32,0,0,0,1,1,1,{}", vectors.collect::<String>()).into()),
        ("256.png", png.into_inner()),
        ("noise.paths", paths.to_bytes()),
    ] {
        files.insert(path, bytes).expect("the path is valid");
    }
    assets
}

/// Returns the median nanoseconds per drawn record in a frame.
fn measure_cost(
    assets: &Assets,
    keys: &str,
    records: u32,
    instances: u32,
    is_sorted: bool,
    options: &Options,
) -> f64 {
    let effect =
        assets.compile(&parse_emitter(records as f32 / instances as f32, keys), &AssetPath::ROOT);
    let mut simulation = Simulation::new(effect.expect("the effect is valid"));
    simulation.options.threads = false;
    simulation.options.simd = options.simd;
    let field = ForceField { range: 5.0, pull: 1.0, swirl: Vec3::Y, ..ForceField::default() };
    simulation.set_force_fields([field; 4]).expect("the fields are valid");
    for seed in 0..instances {
        simulation.play([seed as f32 * 1e-3, 0.5, 0.0], seed).expect("the pose is valid");
    }
    let mut rays = Vec::new();
    let mut order = DrawOrder::default();
    let frame = |_| {
        let start = Instant::now();
        rays.clear();
        simulation.collect_rays(&mut rays);
        simulation.apply_ray_hits(&rays);
        simulation.step(FRAME_SECONDS).expect("the step is valid");
        order
            .build(simulation.batches(), &Mat4::from_translation(Vec3::NEG_Z * 8.0), |_| is_sorted);
        let drawn: usize = simulation.batches().map(|batch| batch.sprites.len()).sum();
        start.elapsed().as_secs_f64() * 1e9 / drawn.max(1) as f64
    };
    find_min_window_median(&Vec::from_iter((0..120 + 150 * options.longer).map(frame).skip(120)))
}

pub(crate) fn print_tables(options: &Options) {
    let assets = create_assets();
    let row = |label: &str, keys: &str, sizes: &[(u32, u32)], is_sorted| {
        if label.contains(&options.only) {
            let costs = sizes.iter().map(|&(records, instances)| {
                format!(
                    " {:.2} |",
                    measure_cost(&assets, keys, records, instances, is_sorted, options)
                )
            });
            println!("| {label} |{}", costs.collect::<String>());
        }
    };
    let sizes = [(PARTICLE_COUNT, 1), (PARTICLE_COUNT, 2000)];
    print_header(&["Module", "Keys", "One instance, ns a particle", "2,000 instances"]);
    row("none |", "", &sizes, false);
    for module in <dyn Module>::members() {
        let name = module.settings().type_name();
        let cases: Vec<_> =
            MODULE_CASES.iter().filter(|case| case.0 == name).map(|case| case.1).collect();
        for keys in if cases.is_empty() { vec![""] } else { cases } {
            // The compiler removes a trigger that has no event consumer.
            let events = if name == "trigger" { "{ on = 'enter' }" } else { "" };
            let keys_label = if keys.is_empty() { String::new() } else { format!("`{keys}`") };
            let keys = format!("events = [{events}]\nmodule = [{{ type = '{name}', {keys} }}]");
            row(&format!("`{name}` | {keys_label}"), &keys, &sizes, false);
        }
    }
    row(
        "`noise`, baked | 1,024 paths of 32 points",
        "module = ['noise']\nbaked = 'noise.paths'",
        &sizes,
        false,
    );

    print_header(&[
        "Drawing, ns a record",
        "1,000 in one instance",
        "100,000 in one",
        "100,000 in 2,000",
    ]);
    for &(label, points, keys) in RENDERER_CASES {
        row(
            label,
            keys,
            &[(1000 / points, 1), (PARTICLE_COUNT / points, 1), (PARTICLE_COUNT / points, 2000)],
            true,
        );
    }
}
