//! Loading and reloading through Bevy's asset server.

use embra::EndReason;

use crate::*;

fn encode_png(color: [u8; 4]) -> Vec<u8> {
    let image = Image::new_fill(
        default(),
        wgpu::TextureDimension::D2,
        &color,
        wgpu::TextureFormat::Rgba8UnormSrgb,
        default(),
    );
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    image.try_into_dynamic().unwrap().save(&file).unwrap();
    std::fs::read(file).unwrap()
}

#[test]
fn hot_reload_applies_valid_files_and_ignores_invalid_files() {
    let text = format!(
        "\u{feff}{}",
        format_square_effect("color = '#fff'; draw.texture = '..\\贴图\\Flat.PNG'")
            .replace('\n', "\r\n")
    );
    let mut game = TestApp::new(&[
        ("fx/火.fx.toml", text.as_bytes()),
        ("贴图/flat.png", &encode_png([0, 255, 0, 255])),
    ]);
    game.spawn_camera(Camera3d::default());
    let handle = game.app.world().load_asset::<EffectAsset>("fx/火.fx.toml");
    game.spawn(EffectPlayer::new(handle));
    game.run_until(|game| game.get_embra().stats().particles == 1);
    game.capture_settled_frame().assert_pixel([0.0; 2], GREEN);

    let create_color_check = |color: [f32; 3]| {
        move |game: &mut TestApp| {
            game.capture_next_frame().get_pixel([0.0; 2]).abs_diff_eq(color.into(), 0.03)
        }
    };
    std::fs::write(game.asset_directory.path().join("贴图/flat.png"), encode_png([0, 0, 255, 255]))
        .unwrap();
    game.run_until(create_color_check(BLUE));
    std::fs::write(
        game.asset_directory.path().join("fx/火.fx.toml"),
        format_square_effect("sise = 1"),
    )
    .unwrap();
    game.run_until(|game| {
        game.get_messages().iter().any(|message| match &message.event {
            Event::Error(error) => error.to_string().contains("sise"),
            _ => false,
        })
    });
    game.capture_settled_frame().assert_pixel([0.0; 2], BLUE);
    std::fs::write(
        game.asset_directory.path().join("fx/火.fx.toml"),
        format_square_effect("size = 1"),
    )
    .unwrap();
    game.run_until(create_color_check(RED));
}

#[test]
fn play_by_path_waits_for_load_or_fails() {
    let mut game =
        TestApp::without_renderer(&[("a.fx.toml", format_square_effect("size = 1").as_bytes())]);
    let [_, missing] =
        game.run_with_fx(|fx| ["a.fx.toml", "b.fx.toml"].map(|path| fx.play(path).start()));
    game.run_until(|game| {
        game.get_embra().stats().particles == 1 && !game.get_embra().is_alive(missing)
    });
    let status = game.get_embra().explain(missing);
    assert!(
        matches!(&status, embra::InstanceStatus::Ended(EndReason::Failed(error)) if error.to_string().contains("b.fx.toml")),
        "{status}"
    );
}

#[test]
fn unused_effect_releases_asset_and_reloads() {
    let mut game = TestApp::without_renderer(&[(
        "a.fx.toml",
        format_square_effect("lifetime = 1").as_bytes(),
    )]);
    game.get_embra().settings.keep_unused = 0.1;
    for _ in 0..2 {
        game.run_with_fx(|fx| fx.play("a.fx.toml").when_late(embra::LateLoadPolicy::Start).start());
        game.run_until(|game| game.get_embra().stats().particles == 1);
        game.run_until(|game| game.app.world().resource::<Assets<EffectAsset>>().is_empty());
    }
}

#[test]
fn skill_uses_reloaded_cues_and_ends_with_caster() {
    let cues = |socket| {
        format!(
            "version = 1\n[[cue]]\nname = 'glow'\neffect = 'Glow.fx.toml'\nkind = 'attached'\nsocket = '{socket}'\n[[skill]]\nname = 'shine'\nstart = ['glow']"
        )
    };
    let mut game = TestApp::new(&[
        ("s/a.cues.toml", cues("left").as_bytes()),
        ("s/glow.fx.toml", format_square_effect("size = 0.3").as_bytes()),
    ]);
    game.spawn_camera(Camera3d::default());
    let file = game.run_with_fx(|fx| fx.load_cues("s/a.cues.toml"));
    for (socket, x) in [("left", -0.5), ("right", 0.5)] {
        std::fs::write(game.asset_directory.path().join("s/a.cues.toml"), cues(socket)).unwrap();
        game.run_until(|game| {
            game.app.world().resource::<AssetServer>().is_loaded_with_dependencies(&file)
        });
        game.run_until(|game| {
            let hands = [("left", -0.5), ("right", 0.5)]
                .map(|(name, x)| (Name::new(name), Transform::from_xyz(x, 0.0, 0.0)));
            let mage =
                game.spawn((Transform::default(), Children::spawn(SpawnIter(hands.into_iter()))));
            let scope = game.run_with_fx(move |fx| fx.cast_by("shine", mage).try_start().unwrap());
            let is_visible = game.capture_settled_frame().get_pixel([x, 0.0]).x > 0.9;
            game.get_entity_mut(mage).despawn();
            game.run_frames(20);
            assert!(!game.get_embra().is_open(scope) && game.get_embra().stats().instances == 0);
            is_visible
        });
    }
}

#[test]
fn missing_texture_error_suggests_nearest_name() {
    let mut game = TestApp::without_renderer(&[
        ("a.fx.toml", format_square_effect("draw.texture = 'Images/smok.png'").as_bytes()),
        ("images/smoke.png", &encode_png([255; 4])),
    ]);
    let handle = game.run_with_fx(|fx| fx.play("a.fx.toml").start());
    game.run_until(|game| !game.get_embra().is_alive(handle));
    let errors = game.get_errors();
    assert!(errors[0].to_string().contains("did you mean `smoke.png`?"), "{errors:?}");
}

#[test]
fn effects_share_texture() {
    let mut game = TestApp::without_renderer(&[
        ("a.fx.toml", format_square_effect("draw.texture = 'flat.png'").as_bytes()),
        ("fx/b.fx.toml", format_square_effect("draw.texture = '../Flat.png'").as_bytes()),
        ("flat.png", &encode_png([255; 4])),
    ]);
    let [first, second] = ["a.fx.toml", "fx/b.fx.toml"].map(|path| {
        game.run_with_fx(move |fx| fx.preload(path).unwrap());
        game.run_until(|game| game.get_embra().effect(path).is_some());
        game.get_embra().effect(path).unwrap().emitters()[0].renderers[0].materials[0]
            .textures
            .texture
            .clone()
    });
    assert!(std::sync::Arc::ptr_eq(&first, &second));
}
