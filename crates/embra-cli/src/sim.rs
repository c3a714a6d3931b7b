//! `embra sim`

use anyhow::Result;
use embra::Bounds;
use embra_preview::PreviewPlayer;
use embra_wgpu::Gpu;
use glam::Vec3;
use serde_json::json;

use crate::arguments::SimArguments;
use crate::input::load_effect;
use crate::report::Report;

pub(crate) fn run(arguments: &SimArguments) -> Result<Report> {
    let effect = load_effect(&arguments.file)?;
    let gpu = arguments.simulation.create_gpu()?;
    let settings = arguments.simulation.to_player_settings();
    let mut player = PreviewPlayer::new(&effect, &settings, gpu.as_ref())?;
    player.step_to(arguments.time, arguments.fps)?;
    gpu.iter().try_for_each(Gpu::check_errors)?;

    let manager = &player.manager;
    let emitters: Vec<_> = manager.pool_stats().map(|pool| pool.emitter).collect();
    let live_count = manager.stats().particles;
    let spawned_count = emitters.iter().map(|emitter| emitter.born).fold(0, u64::saturating_add);
    // Rounding and the order of sub-emitter particles differ between GPUs.
    let uses_gpu = emitters.iter().any(|emitter| emitter.is_on_gpu);
    let hash = (!uses_gpu).then(|| format!("{:016x}", manager.hash()));
    let bounds = manager.batches().fold(Bounds::EMPTY, |bounds, batch| bounds.union(batch.bounds));
    let [min, max] = if bounds.is_empty() { [Vec3::ZERO; 2] } else { [bounds.min, bounds.max] };

    let mut text = format!(
        "At {} s: {live_count} live, {spawned_count} spawned\n\
         Bounds: {min:.3} to {max:.3}\nHash: {}\n",
        arguments.time,
        hash.as_deref().unwrap_or("not available on a GPU")
    );
    text += &format!("\n{:>10} {:>12}  emitter", "live", "spawned");
    let mut emitters_json = Vec::new();
    for (emitter, (name, backend)) in emitters.iter().zip(player.get_emitter_backends()) {
        text += &format!("\n{:>10} {:>12}  {}", emitter.live, emitter.born, name.escape_debug());
        if gpu.is_some() {
            text += &format!(", {backend}");
        }
        if emitter.dropped > 0 {
            text += &format!(" ({} more dropped by a particle cap)", emitter.dropped);
        }
        emitters_json.push(json!({
            "name": name,
            "live": emitter.live,
            "born": emitter.born,
            "dropped": emitter.dropped,
            "on_gpu": emitter.is_on_gpu,
        }));
    }
    let json = json!({
        "time": arguments.time,
        "live": live_count,
        "born": spawned_count,
        "hash": hash,
        "bounds": { "min": min.to_array(), "max": max.to_array() },
        "emitters": emitters_json,
    });
    Ok(Report::new(text, json))
}
