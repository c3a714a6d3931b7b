//! Emitters with several renderers, and renderers with a list of meshes.

use embra_effect::asset::material::Geometry;
use embra_sim::{BatchStore, LayerSplitter};

use crate::*;

const SPARKS: &str = "looping = true\nrate = 3000\nlifetime = { min = 0.3, max = 0.9 }\n\
    size = { min = 0.1, max = 0.3 }\nmodule = ['gravity', 'color_over_life']";
const RENDERERS: [&str; 4] = [
    "{ blend = 'additive', scale = 3, color = [1, 0.5, 0.25] }",
    "{ type = 'mesh', file = 'builtin:cube', dissolve = { min = 0, max = 1 } }",
    "{ type = 'beam', segments = 2, noise = 0.1 }",
    "{ facing = 'velocity', texture = 'builtin:smoke', sort = 'oldest_in_front', layer = 2 }",
];

fn run_sparks(draw: &str, interpolation_lag_seconds: Option<f32>) -> Simulation {
    let mut simulation = play_keys(&format!("{SPARKS}\ndraw = {draw}"));
    simulation.options.interpolation_lag_seconds = interpolation_lag_seconds;
    run_steps(&mut simulation, 1.0, 60.0);
    simulation.shift_origin(glam::DVec3::X * 3.0);
    simulation
}

#[test]
fn each_renderer_draws_what_it_would_draw_alone() {
    for lag_seconds in [None, Some(0.01)] {
        let shared = run_sparks(&format!("[{}]", RENDERERS.join(", ")), lag_seconds);
        assert_eq!(shared.batches().count(), RENDERERS.len());
        for (batch, draw) in shared.batches().zip(RENDERERS) {
            let alone = run_sparks(draw, lag_seconds);
            let expected = alone.batches().next().unwrap();
            assert_eq!(get_live_counts(&shared), get_live_counts(&alone));
            assert!(batch.sprites.len() > 1500 && batch.sprites == expected.sprites, "{draw}");
            assert!(batch.forms == expected.forms && batch.links == expected.links, "{draw}");
            assert!(batch.extras == expected.extras && batch.anchors == expected.anchors, "{draw}");
            assert_eq!((batch.bounds, batch.layer), (expected.bounds, expected.layer));
        }
    }
}

#[test]
fn scale_and_color_affect_one_renderer_and_no_light() {
    let keys = "size = 0.5\nlight = {}\ndraw = [{ scale = 4, color = [1, 0.5, 0] }, {}, 'none']";
    let mut simulation = play_keys(&format!("{SINGLE_PARTICLE_KEYS}\n{keys}"));
    simulation.step(0.1).unwrap();
    let looks: Vec<_> =
        collect_sprites(&simulation).iter().map(|sprite| (sprite.size, sprite.rgba())).collect();
    assert_eq!(looks, [(2.0, [1.0, 0.5, 0.0, 1.0]), (0.5, [1.0; 4])]);
    assert_eq!(simulation.lights().map(|light| light.color).collect::<Vec<_>>(), [[1.0; 3]]);
    assert_eq!(simulation.particle_count(), 1);
}

#[test]
fn conservative_bounds_cover_the_largest_renderer() {
    let keys = "bursts = [{ count = 1 }]\nspeed = 0\nsize = 1\ndraw = [{}, { scale = 10 }, {}]";
    let radius = play_keys(keys).effect().get_conservative_bounds(false).radius;
    assert_near(radius, 10.0 * 0.5_f32.sqrt(), 0.1);
}

#[test]
fn ribbon_joins_the_particles_that_sprites_show() {
    let keys = "rate = 10\nlifetime = 9\nspeed = 0\noffset = ['time', 0, 0]\n\
        draw = ['sprite', { type = 'ribbon', attach = false }]";
    let mut simulation = play_keys(keys);
    run_steps(&mut simulation, 1.0, 60.0);
    let [sprites, ribbon] = simulation.batches().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((sprites.sprites.len(), ribbon.links.len()), (10, 10));
    assert!(
        sprites.sprites.iter().map(get_position).eq(ribbon.sprites.iter().rev().map(get_position))
    );
}

#[test]
fn layer_splitter_splits_every_renderer() {
    let mut simulation = play_keys(&format!(
        "{SINGLE_PARTICLE_KEYS}\nsize = 1\ndraw = [{{}}, {{ scale = 2, layer = 10 }}]"
    ));
    simulation.play(Pose::IDENTITY, 2).unwrap();
    simulation.step(0.1).unwrap();
    let mut store = BatchStore::default();
    LayerSplitter::default().split(&simulation, &[0, 1], &mut store);
    let batches: Vec<_> =
        store.batches().map(|batch| (batch.layer, batch.sprites[0].size)).collect();
    assert_eq!(batches, [(0, 1.0), (1, 1.0), (10, 2.0), (11, 2.0)]);
}

/// Returns the triangle count of each batch's mesh, and the sizes of its particles.
fn list_sizes_by_mesh(simulation: &Simulation) -> Vec<(usize, Vec<f32>)> {
    let describe_batch = |batch: embra_sim::Batch| {
        let Geometry::Meshes { model, .. } = &batch.material.geometry else { panic!() };
        assert_eq!(batch.forms.len(), batch.sprites.len());
        (model.triangles.len(), batch.sprites.iter().map(|sprite| sprite.size).collect())
    };
    simulation.batches().map(describe_batch).collect()
}

#[test]
fn particles_select_meshes_by_weight_and_keep_them() {
    let keys = "bursts = [{ count = 8000 }]\nlifetime = { min = 1, max = 2 }\nsize = { min = 1, max = 2 }\n\
        [emitter.draw]\ntype = 'mesh'\nmeshes = [{ file = 'builtin:quad' }, { file = 'builtin:cone', weight = 0 }, \
        { file = 'builtin:cube', weight = 5 }, { procedural = { type = 'ring', segments_u = 3, segments_v = 1 }, weight = 2 }]";
    let mut simulation = play_keys(keys);
    simulation.step(0.1).unwrap();
    let at_spawn = list_sizes_by_mesh(&simulation);
    assert_eq!(at_spawn.iter().map(|(_, sizes)| sizes.len()).sum::<usize>(), 8000);
    for ((triangle_count, sizes), expected) in
        at_spawn.iter().zip([(2, 1000.0), (12, 5000.0), (6, 2000.0)])
    {
        assert_eq!(*triangle_count, expected.0);
        assert_near(sizes.len() as f32, expected.1, 130.0);
    }

    // A particle's size identifies it, and the survivors keep their order.
    run_steps(&mut simulation, 1.4, 60.0);
    let later = list_sizes_by_mesh(&simulation);
    assert_eq!(later.len(), 3);
    for ((_, earlier_sizes), (_, sizes)) in at_spawn.iter().zip(&later) {
        let mut candidates = earlier_sizes.iter();
        assert!(
            sizes.len() > 400 && sizes.iter().all(|size| candidates.any(|other| other == size))
        );
    }
    run_steps(&mut simulation, 1.0, 60.0);
    assert_eq!(simulation.batches().count(), 0);
}

#[test]
fn renderer_errors_name_their_key() {
    let nine_renderers = format!("[{}]", ["{}"; 9].join(", "));
    for (draw, expected) in [
        ("[]", "emitter[0].draw: the list of renderers is empty"),
        (&nine_renderers, "this list has 9 items, and the limit is 8"),
        ("[{}, { texture = 'builtin:x' }]", "emitter[0].draw[1].texture: "),
        ("[{}, { scale = 'x' }]", "emitter[0].draw[1].scale: "),
        ("[{ flipbook.start = 'x' }]", "emitter[0].draw[0].flipbook.start: "),
        (
            "['ribbon', { type = 'ribbon', strands = 2 }]",
            "emitter[0].draw[1].strands: this ribbon has 2",
        ),
        (
            "{ type = 'mesh', meshes = [{ weight = 0 }] }",
            "draw.meshes: every mesh has a `weight` of 0",
        ),
        ("{ type = 'mesh', meshes = [{}, { file = 'builtin:x' }] }", "draw.meshes[1].file: "),
    ] {
        let error =
            compile_with_file(&format!("rate = 1\ndraw = {draw}"), "").unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn documented_effects_draw_without_warnings() {
    let blocks = include_str!("../../../../docs/renderers.md").split("```toml").skip(1);
    let sources: Vec<_> = blocks.filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!(sources.len(), 4);
    for source in sources {
        let simulation = with_instance(load_simulation(source));
        assert!(simulation.effect().warnings().is_empty(), "{source}");
        assert!(!simulate_for(simulation, 0.2, 60.0).is_empty(), "{source}");
    }
}
