//! Instances on different layers share one simulation.

use crate::*;

/// Returns the layer and the sprites of each batch, sorted by layer.
fn list_layers(fx: &Effects) -> Vec<(i32, Vec<Sprite>)> {
    let mut layers: Vec<_> =
        fx.batches().map(|batch| (batch.layer, batch.sprites.into())).collect();
    layers.sort_by_key(|(layer, _)| *layer);
    layers
}

#[test]
fn draw_data_is_split_by_layer() {
    let keys = "looping = true\nrate = 40\nlifetime = { min = 0.2, max = 1 }\n\
        draw = { layer = 100, facing = 'velocity', scroll = [1, 0], sort = 'oldest_in_front' }";
    let play_on_layers = |layers: &[i16]| {
        let mut fx = create_manager();
        add_effect(&mut fx, "jet", &create_effect_source(keys));
        for &layer in layers {
            fx.play("jet").at(Vec3::X * f32::from(layer)).layer(layer).seed(layer as u32).start();
        }
        run_for(&mut fx, 1.5);
        fx.shift_origin(Vec3::Y * 8.0);
        fx
    };
    let shared = play_on_layers(&[7, -3, 0, 2]);
    assert_eq!(shared.batches().count(), 4);
    for batch in shared.batches() {
        let separate = play_on_layers(&[(batch.layer - 100) as i16]);
        let expected = separate.batches().next().unwrap();
        assert!(batch.sprites.len() > 10 && batch.sprites == expected.sprites);
        assert!(!batch.forms.is_empty() && batch.forms == expected.forms);
        assert!(!batch.extras.is_empty() && batch.extras == expected.extras);
        assert!(!batch.anchors.is_empty() && batch.anchors == expected.anchors);
        assert!(batch.bounds.min.abs_diff_eq(expected.bounds.min, 1e-4));
        assert!(batch.bounds.max.abs_diff_eq(expected.bounds.max, 1e-4));
    }
}

#[test]
fn layer_change_applies_while_paused() {
    let mut fx = create_manager();
    let handles = [1, 2].map(|layer| fx.play("puff").layer(layer).start());
    run_for(&mut fx, FRAME);
    handles.iter().for_each(|&handle| _ = fx.pause(handle));
    for (layer, expected) in
        [(5, &[(2, 10), (5, 10)][..]), (2, &[(2, 20)]), (0, &[(0, 10), (2, 10)])]
    {
        fx.configure(handles[0], |rules| rules.layer = layer);
        run_for(&mut fx, FRAME);
        let counts = list_layers(&fx).into_iter().map(|(layer, sprites)| (layer, sprites.len()));
        assert_eq!(counts.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn many_layers_take_little_more_memory_than_one() {
    let [one_layer, many_layers] = [1, 1000].map(|layer_count| {
        let mut fx = create_manager();
        fx.settings.threads = false;
        let fire = fx.load("builtin:fire").unwrap();
        let allocations = allocation_counter::measure(|| {
            (0..1000).for_each(|index| _ = fx.play(fire).layer(index % layer_count).start());
            (0..4).for_each(|_| update(&mut fx, 0.5, &[]));
        });
        allocations.bytes_current
    });
    assert!(many_layers < 2 * one_layer, "{many_layers} bytes against {one_layer}");
}

#[test]
fn instance_on_new_layer_splits_single_layer_bucket() {
    let mut fx = create_manager();
    let mut run_and_list_layers = |command: &dyn Fn(&mut Effects)| {
        command(&mut fx);
        run_for(&mut fx, 2.0 * FRAME);
        list_layers(&fx).into_iter().map(|(layer, _)| layer).collect::<Vec<_>>()
    };
    assert_eq!(run_and_list_layers(&|fx| _ = fx.play("puff").layer(3).start()), [3]);
    assert_eq!(run_and_list_layers(&|fx| _ = fx.play("puff").layer(5).tag("top").start()), [3, 5]);
    assert_eq!(run_and_list_layers(&|fx| _ = fx.tagged("top").hide()), [3]);
    assert_eq!(run_and_list_layers(&|fx| _ = fx.tagged("top").show()), [3, 5]);
}
