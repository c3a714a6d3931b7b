//! The Rust equivalent of the C and C# tests. Run it from the repository's root.
//!
//! Prints the particle hash after a fixed scenario. `battle FILE` prints the median frame time instead,
//! and `calls FILE` the times of a load, the first play and a seek, all in milliseconds.
//! `cook OUTPUT FILE...` writes a pack, for which `embra cook` would need a much longer build.

use std::hint::black_box;
use std::time::Instant;

use embra::glam::Mat4;
use embra::{DrawOrder, Effects, Error};

const TIMESTEP: f32 = 1.0 / 60.0;

fn get_spawn_position(index: u32) -> [f32; 3] {
    [(index * 7 % 40) as f32, 0.0, (index * 13 % 37) as f32]
}

fn run_scenario(fx: &mut Effects, hit: embra::EffectId) -> Result<u64, Error> {
    fx.load_cues("crates/embra-wgpu/examples/skill/assets/skills.cues.toml")?;
    let fire = fx.load("builtin:fire")?;
    fx.finish_loading();
    let mage = fx.add_owner_at([0.0; 3]);
    fx.set_socket(mage, "staff", [0.0, 1.5, 0.0]);
    let flame = fx.play(fire).on(mage, "staff").fade_out(0.5).start();
    fx.set(flame, "power", 2.0);
    let cast = fx.cast("firestorm").by(mage).aimed_at([3.0, 0.0, 1.0]).start();
    for frame in 0..60 {
        fx.play(hit).at(get_spawn_position(frame)).start();
        fx.move_owner(mage, [frame as f32 * 0.125, 0.0, 0.0]);
        match frame {
            20 => drop(fx.execute(cast)),
            40 => drop(fx.end_scope(cast)),
            50 => drop(fx.remove_owner(mage)),
            _ => {}
        }
        fx.update(TIMESTEP, &[]);
    }
    Ok(fx.hash())
}

fn measure_battle(fx: &mut Effects, hit: embra::EffectId) -> f64 {
    let mut order = DrawOrder::default();
    let measure_frame = |frame: u32| {
        measure_milliseconds(|| {
            for play in 0..34 {
                black_box(fx.play(hit).at(get_spawn_position(frame * 34 + play)).start());
            }
            fx.update(TIMESTEP, &[]);
            black_box(fx.events());
            order.build(fx.batches(), &Mat4::IDENTITY, |_| true);
        })
    };
    let mut times: Vec<_> = (0..2000).map(measure_frame).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn measure_milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

fn measure_calls(fx: &mut Effects, path: &str) -> [f64; 3] {
    let mut handle = embra::Handle::default();
    let load_time = measure_milliseconds(|| fx.load(path).expect("`path` is a valid effect file"));
    let first_play_time = measure_milliseconds(|| {
        handle = fx.play(path).start();
        fx.update(TIMESTEP, &[])
    });
    [
        load_time,
        first_play_time,
        measure_milliseconds(|| (fx.seek(handle, 10.0), fx.update(TIMESTEP, &[]))),
    ]
}

fn cook_pack(output: &str, paths: impl Iterator<Item = String>) -> Result<(), Error> {
    let mut cooker = embra::Cooker::new(embra::Directory::new("."));
    for path in paths {
        cooker.add_file(&embra::AssetPath::new(&path)?)?;
    }
    std::fs::write(output, cooker.finish().bytes).expect("`output` is writable");
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut fx = Effects::new();
    fx.settings.threads = false;
    fx.settings.reload = false;
    let hit = fx.load("benches/effects/hit.fx.toml")?;
    let mut arguments = std::env::args().skip(1);
    match (arguments.next().as_deref(), arguments.next()) {
        (Some("battle"), Some(path)) => {
            let effect = fx.load(&path)?;
            println!("{:.4}", measure_battle(&mut fx, effect));
        }
        (Some("calls"), Some(path)) => println!("{:.4?}", measure_calls(&mut fx, &path)),
        (Some("cook"), Some(output)) => cook_pack(&output, arguments)?,
        _ => println!("{:016x}", run_scenario(&mut fx, hit)?),
    }
    Ok(())
}
