//! Times every real effect with one instance and with 500, ranked by time per particle.

use std::sync::Arc;

use embra::Effect;

use crate::real_effects::{self, InstanceSpawner};
use crate::scene::{Scene, percentile};
use crate::{Options, print_header};

const INSTANCE_COUNT: f32 = 500.0;
const SLOWEST_ROW_COUNT: usize = 8;

struct Cost {
    /// The mean particle count, over the frames that have particles.
    particles: f64,
    microseconds: f64,
}

impl Cost {
    fn nanoseconds(&self) -> f64 {
        self.microseconds * 1e3 / self.particles
    }
}

/// Returns `None` if `effect` has no particles while stationary.
fn measure_cost(effect: &Arc<Effect>, instances: f32, options: &Options) -> Option<Cost> {
    let mut fx = real_effects::create_manager(options);
    let mut position_seed = 0;
    let mut spawner = InstanceSpawner::new(&mut fx, "effect", effect, instances);
    spawner.fill(&mut fx, &mut position_seed);
    let duration_frames = spawner.count_frames();
    let mut scene = Scene::new(fx, move |fx| spawner.play(fx, &mut position_seed));
    (0..4).for_each(|_| _ = scene.run_frame());
    // A single instance must be timed over its whole duration.
    let frame_count = options.longer * if instances > 1.0 { 4 } else { duration_frames };
    let round = |_| {
        let frames = (0..frame_count)
            .map(|_| (scene.run_frame(), scene.count_particles()))
            .filter(|frame| frame.1 > 0);
        let [ms, size, count] =
            frames.fold([0.0; 3], |[a, b, c], (ms, size)| [a + ms, b + size as f64, c + 1.0]);
        (count > 0.0).then(|| Cost { particles: size / count, microseconds: ms * 1e3 / count })
    };
    let mut rounds: Vec<_> = (0..3).filter_map(round).collect();
    rounds.sort_by(|a, b| a.nanoseconds().total_cmp(&b.nanoseconds()));
    let median_index = rounds.len() / 2;
    rounds.into_iter().nth(median_index)
}

pub(crate) fn print_tables(options: &Options) {
    let mut paths = real_effects::list_paths(options);
    paths.retain(|path| path.contains(&options.only));
    let mut costs: Vec<_> = (paths.iter().zip(real_effects::load_effects(&paths, options)))
        .filter_map(|(path, effect)| {
            let name = path.rsplit('/').next()?.trim_end_matches(".fx.toml");
            Some((
                name,
                measure_cost(&effect, 1.0, options)?,
                measure_cost(&effect, INSTANCE_COUNT, options)?,
            ))
        })
        .collect();
    costs.sort_by(|a, b| b.2.nanoseconds().total_cmp(&a.2.nanoseconds()));

    let title = format!("Of {} effects, the {} with particles", paths.len(), costs.len());
    print_header(&[&title, "Particles", "Alone, µs a frame", "500 instances, ns a particle"]);
    for (name, single, many) in
        costs.iter().take(if options.all { usize::MAX } else { SLOWEST_ROW_COUNT })
    {
        let particles = single.particles;
        let ns = many.nanoseconds();
        println!("| `{name}` | {particles:.0} | {:.1} | {ns:.1} |", single.microseconds);
    }
    let get_columns = |(_, single, many): &(_, Cost, Cost)| {
        [single.particles, single.microseconds, many.nanoseconds()]
    };
    for (name, percent) in [("The 90th percentile of each column", 90), ("The median", 50)] {
        let [particles, single, many] = [0, 1, 2].map(|column| {
            percentile(&Vec::from_iter(costs.iter().map(|cost| get_columns(cost)[column])), percent)
        });
        println!("| {name} | {particles:.0} | {single:.1} | {many:.1} |");
    }
}
