//! `embra bench`

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use embra::{Backend, Bounds, Camera, DrawOrder, Effect, EffectId, Effects};
use embra_effect::kernel::hash;
use embra_preview::add_uncapped_effect;
use embra_wgpu::{Compute, ComputeStats, Gpu};
use glam::{Mat4, Vec3};
use serde_json::json;

use crate::arguments::BenchArguments;
use crate::frame_preparer::FramePreparer;
use crate::input::load_effect;
use crate::progress::create_progress_bar;
use crate::report::Report;

const FPS: f32 = 60.0;
const MEASURED_FRAME_COUNT: usize = 300;
/// An effect that needs more seconds than this to reach its steady state is measured earlier.
const MAX_RAMP_UP_SECONDS: f32 = 60.0;

struct FrameSample {
    cpu_seconds: f64,
    particle_count: usize,
    instance_count: usize,
    gpu_work: ComputeStats,
    gpu_sort_seconds: f64,
}

struct Measurements {
    samples: Vec<FrameSample>,
    /// The draw calls of the last frame, with `--sort`.
    draw_call_count: usize,
    has_gpu_timestamps: bool,
}

impl Measurements {
    fn compute_percentile(&self, percent: usize, get_value: fn(&FrameSample) -> f64) -> f64 {
        let mut values: Vec<_> = self.samples.iter().map(get_value).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() * percent / 100]
    }

    fn compute_median(&self, get_value: fn(&FrameSample) -> f64) -> f64 {
        self.compute_percentile(50, get_value)
    }
}

pub(crate) fn run(arguments: &BenchArguments) -> Result<Report> {
    let effect = load_effect(&arguments.file)?;
    let gpu = arguments.simulation.create_gpu()?;
    let upload_gpu = arguments.stateless.then(Gpu::new).transpose()?;
    let (mut manager, id) =
        arguments.simulation.to_player_settings().create_manager(&effect, gpu.as_ref())?;
    let mut ids = vec![id];
    for index in 1..arguments.copies {
        let copy = load_effect(&arguments.file)?;
        ids.push(add_uncapped_effect(&mut manager, &format!("copy {index}"), &copy)?);
    }
    if arguments.stateless {
        manager.settings.backend = Backend::Auto;
        manager.set_stateless_drawing(true);
    }
    let mut uploader = upload_gpu.as_ref().map(FramePreparer::new);
    let gpu_sorter = gpu.as_ref().filter(|_| arguments.sort).map(FramePreparer::new);
    let measurements =
        measure_frames(arguments, &effect, &mut manager, &ids, gpu_sorter, uploader.as_mut())?;
    let mut report = create_cpu_report(&measurements, &manager);
    if let Some((uploader, gpu)) = uploader.zip(upload_gpu.as_ref()) {
        gpu.check_errors()?;
        append_stateless_report(&mut report, &manager, gpu, uploader.get_draw_call_count());
    }
    if let Some(gpu) = gpu {
        gpu.check_errors()?;
        append_gpu_report(&mut report, &measurements, &gpu);
        if arguments.sort && measurements.has_gpu_timestamps {
            let sort_ms = measurements.compute_median(|sample| sample.gpu_sort_seconds) * 1e3;
            report.text += &format!("\nSorting takes the adapter a further {sort_ms:.4} ms");
            report.json["gpu"]["sort_ms"] = sort_ms.into();
        }
    }
    if arguments.sort {
        report.json["draw_calls"] = measurements.draw_call_count.into();
    }
    Ok(report)
}

/// Returns a pseudorandom position on a 100 m square.
fn get_play_position(play_number: u32) -> Vec3 {
    let [x, z] =
        [hash(play_number), hash(!play_number)].map(|bits| (bits % 2000) as f32 * 0.05 - 50.0);
    Vec3::new(x, 0.0, z)
}

/// Returns a camera outside the bounds of all particles in `manager`.
fn fit_camera(manager: &Effects) -> Camera {
    let bounds = manager.batches().fold(Bounds::EMPTY, |bounds, batch| bounds.union(batch.bounds));
    let center = bounds.min.midpoint(bounds.max);
    let diagonal = bounds.min.distance(bounds.max);
    Camera::looking_at(center + Vec3::new(0.3, 0.3, 1.0) * diagonal, center, 45.0, 1.0)
}

fn measure_frames(
    arguments: &BenchArguments,
    effect: &Effect,
    manager: &mut Effects,
    ids: &[EffectId],
    mut gpu_sorter: Option<FramePreparer>,
    mut uploader: Option<&mut FramePreparer>,
) -> Result<Measurements> {
    let has_gpu_timestamps = Compute::of(manager).is_some_and(Compute::enable_timing);
    let plays_per_frame = arguments.plays_per_frame.unwrap_or(u16::from(!effect.is_looping()));
    let ramp_up_frame_count = (effect.max_duration().min(MAX_RAMP_UP_SECONDS) * FPS) as usize + 1;
    let warm_up_frame_count = 2 * ramp_up_frame_count + 30;
    let frame_count = warm_up_frame_count + MEASURED_FRAME_COUNT;
    let time_limit =
        (plays_per_frame > 0 && effect.is_looping()).then_some(ramp_up_frame_count as f32 / FPS);

    let mut play_number = 0;
    let mut instance_count = 0;
    let mut samples = Vec::with_capacity(MEASURED_FRAME_COUNT);
    let mut draw_order = DrawOrder::default();
    let mut camera = Camera::new(Mat4::IDENTITY, Mat4::IDENTITY);
    let bar = create_progress_bar("Measuring", frame_count as u64);
    for frame_index in 0..frame_count {
        let start = Instant::now();
        let min_play_count = if instance_count == 0 { arguments.copies } else { 0 };
        for _ in 0..plays_per_frame.max(min_play_count) {
            play_number += 1;
            let id = ids[play_number as usize % ids.len()];
            let mut play = manager.play(id).at(get_play_position(play_number));
            for (name, value) in &arguments.simulation.params {
                play = play.set(name.as_str(), *value);
            }
            if let Some(seconds) = time_limit {
                play = play.lasting(seconds);
            }
            play.try_start()?;
        }
        manager.update(1.0 / FPS, &[]).result()?;
        manager.batches().for_each(|batch| _ = black_box(batch.sprites));
        if arguments.sort {
            draw_order.build(manager.batches(), &camera.view, |_| true);
        }
        if let Some(uploader) = &mut uploader {
            uploader.prepare_frame(manager, camera);
        }
        let cpu_seconds = start.elapsed().as_secs_f64();
        uploader.as_deref().map(FramePreparer::wait_for_uploads).transpose()?;
        manager.wait_for_gpu().result()?;
        let gpu_work = Compute::of(manager).map(Compute::take_stats).unwrap_or_default();
        let stats = manager.stats();
        instance_count = stats.instances;
        if frame_index < warm_up_frame_count {
            camera = fit_camera(manager);
        } else {
            let particle_count = stats.particles;
            let sort_result =
                gpu_sorter.as_mut().map(|sorter| sorter.measure_sort_seconds(manager, camera));
            let gpu_sort_seconds = sort_result.transpose()?.unwrap_or_default();
            samples.push(FrameSample {
                cpu_seconds,
                particle_count,
                instance_count,
                gpu_work,
                gpu_sort_seconds,
            });
        }
        bar.inc(1);
    }
    Ok(Measurements { samples, draw_call_count: draw_order.get_draws().len(), has_gpu_timestamps })
}

fn create_cpu_report(measurements: &Measurements, manager: &Effects) -> Report {
    let median_ms = measurements.compute_median(|sample| sample.cpu_seconds) * 1e3;
    let p99_ms = measurements.compute_percentile(99, |sample| sample.cpu_seconds) * 1e3;
    let particle_count = measurements.compute_median(|sample| sample.particle_count as f64) as u64;
    let instance_count = measurements.compute_median(|sample| sample.instance_count as f64) as u64;
    let ns_per_particle =
        if particle_count > 0 { median_ms * 1e6 / particle_count as f64 } else { 0.0 };
    let state_bytes: usize = manager.pool_stats().map(|pool| pool.emitter.state_bytes).sum();
    let simd = manager.settings.simd.name();
    let thread_count = rayon::current_num_threads();
    let text = format!(
        "{particle_count} live particles in {instance_count} instance(s), \
         on {simd} with {thread_count} thread(s)\n\
         {median_ms:.4} ms per frame, {ns_per_particle:.2} ns per particle, \
         99th percentile {p99_ms:.4} ms"
    );
    let json = json!({
        "live": particle_count,
        "instances": instance_count,
        "ms_per_frame": median_ms,
        "ns_per_particle": ns_per_particle,
        "ms_99th_percentile": p99_ms,
        "state_bytes": state_bytes,
        "simd": simd,
        "threads": thread_count,
    });
    Report::new(text, json)
}

fn append_stateless_report(
    report: &mut Report,
    manager: &Effects,
    gpu: &Gpu,
    draw_call_count: usize,
) {
    let stateless_count: usize =
        manager.pool_stats().map(|pool| pool.emitter.stateless_count).sum();
    let adapter = gpu.adapter.get_info().name;
    report.text += &format!(
        "\nThe times above are CPU times, with the upload to {adapter}. \
         {stateless_count} particles are stateless, and a view has {draw_call_count} draw call(s)"
    );
    report.json["draw_calls"] = draw_call_count.into();
    report.json["stateless"] = json!({ "live": stateless_count, "adapter": adapter });
}

fn append_gpu_report(report: &mut Report, measurements: &Measurements, gpu: &Gpu) {
    let adapter = gpu.adapter.get_info();
    let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
    let median_ms = measurements
        .has_gpu_timestamps
        .then(|| measurements.compute_median(|sample| sample.gpu_work.gpu_seconds) * 1e3);
    let bytes_moved = measurements.compute_median(|sample| sample.gpu_work.bytes_moved as f64);
    let bytes_sent = measurements.compute_median(|sample| sample.gpu_work.bytes_sent as f64);
    let bytes_read = measurements.compute_median(|sample| sample.gpu_work.bytes_read as f64);
    let dispatch_count =
        measurements.compute_median(|sample| sample.gpu_work.dispatch_count as f64);
    report.text += &format!(
        "\nThe times above are CPU times. On {}: {dispatch_count} dispatches, {:.1} MB moved, \
         {bytes_sent} B uploaded and {bytes_read} B read back",
        adapter.name,
        bytes_moved / 1e6
    );
    report.text += &match median_ms {
        Some(ms) => {
            format!("\n{ms:.4} ms of GPU time per frame, {:.1} GB/s", bytes_moved / ms / 1e6)
        }
        None => "\nThe adapter does not support timestamp queries".into(),
    };
    if is_software {
        report.text += "\nThe adapter is a software renderer, so no hardware GPU was measured";
    }
    report.json["gpu"] = json!({
        "adapter": adapter.name,
        "is_software": is_software,
        "ms_per_frame": median_ms,
        "bytes_moved": bytes_moved,
        "bytes_sent": bytes_sent,
        "bytes_read": bytes_read,
        "dispatches": dispatch_count,
    });
}
