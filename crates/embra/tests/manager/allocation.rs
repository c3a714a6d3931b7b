//! A steady frame on the CPU allocates nothing.

use embra::cues::Context;
use embra::{OwnerPolicy, Settings};

use crate::*;

#[test]
fn steady_state_never_allocates() {
    let files = create_files();
    let cues = "version = 1\n[[cue]]\nname = 'trail'\neffect = 'fx/stream.fx.toml'\nkind = 'attached'\nsocket = 'hand'\ntags = ['skill']\nparams.power = 2\n\
        [[cue]]\nname = 'blast'\neffect = 'fx/hit.fx.toml'\nkind = 'scene'\n[[skill]]\nname = 'swing'\nstart = ['trail']\nend = [{ cue = 'blast', delay = 0.1 }]";
    files.insert("game.cues.toml", cues).unwrap();
    let mut fx = create_loaded_manager(files);
    fx.load_cues("game.cues.toml").unwrap();
    fx.settings = Settings::mobile();

    let mut casts = std::collections::VecDeque::with_capacity(64);
    let mut order = embra::DrawOrder::default();
    let mut run_frames = |count: u32| {
        for frame in 0..count {
            let get_position =
                |index: u32| Vec3::new(index as f32 * 9.0 - 45.0, 0.0, (frame % 16) as f32 * -6.0);
            (0..10).for_each(|index| _ = fx.play("fx/hit.fx.toml").at(get_position(index)).start());
            fx.play("puff").at(Vec3::Z * 50.0).priority(embra::Priority::High).start();
            fx.emit("puff", &[get_position(4), get_position(5)]);
            (frame % 16 == 0).then(|| {
                fx.play("strips")
                    .at(get_position(5))
                    .lasting(0.5)
                    .priority(embra::Priority::High)
                    .start()
            });
            let owner = fx.add_owner(&["hand"]);
            fx.set_socket(owner, "hand", Vec3::Y);
            let marker =
                fx.play("marker").on(owner, "hand").when_owner_ends(OwnerPolicy::Fade).start();
            fx.tween(marker, "power", 3.0, 0.2);
            casts.push_back((
                owner,
                fx.cast("swing").by(owner).aimed_at(get_position(5)).start(),
                marker,
            ));
            casts.iter().for_each(|&(owner, ..)| _ = fx.move_owner(owner, get_position(5)));
            fx.play_cue("blast", Context::by(owner)).start();
            if let Some((owner, scope, _)) = casts.pop_front_if(|_| fx.stats().plays > 400) {
                fx.end_scope(scope);
                fx.remove_owner(owner);
            }
            casts.get(5).map(|&(.., marker)| fx.pause(marker));
            fx.update(FRAME, &[camera_at(Vec3::Z)]);
            order.build(fx.batches(), &camera_at(Vec3::Z).view, |_| true);
            assert!(
                fx.batches().count() > 0
                    && !fx.events().iter().any(|event| matches!(event, Event::Error(_)))
            );
        }
    };
    run_frames(1280);
    assert_eq!(allocation_counter::measure(|| run_frames(1280)).count_total, 0);
    assert!(
        fx.stats().dropped_instances > 0 && fx.stats().unseen > 0,
        "the scene must exercise budgets and culling"
    );
}

#[test]
fn steady_casts_never_allocate() {
    let mut fx = create_manager();
    add_cue_file(&mut fx, ARENA_CUES);
    let timeline = "\n[[signal]]\ntype = 'sound'\ninterval = 0.25\n[[signal]]\ntype = 'rumble'";
    add_effect(&mut fx, "noisy", &(create_effect_source(PUFF) + timeline));
    let owners = [0.0, 4.0].map(|x| fx.add_owner_at(Vec3::X * x));
    owners.into_iter().for_each(|owner| _ = fx.set_socket(owner, "hand", Vec3::Y));
    fx.set_override_sets(owners[0], &["winter"]);
    let mut casts = std::collections::VecDeque::with_capacity(64);
    let mut frame = 0;
    let mut run_frames = |count: u32| {
        for _ in 0..count {
            frame += 1;
            let target = fx.add_owner_at(Vec3::Z);
            fx.set_socket(target, "hand", Vec3::Y);
            for skill in ARENA_SKILLS {
                let cast = fx
                    .cast(skill)
                    .by(owners[frame % 2])
                    .on(target)
                    .set("power", 2.0)
                    .surface("metal");
                let key = embra::cues::Label::of(skill).0 ^ frame as u64;
                let cast = if frame % 4 < 2 { cast.key(key).start() } else { cast.start() };
                fx.execute(cast);
                fx.trigger(cast, "hit").set("power", 3.0).start_chain(&[target, owners[0]]);
                casts.push_back((cast, target));
            }
            while let Some((cast, target)) = (casts.len() > 32).then(|| casts.pop_front()).flatten()
            {
                fx.set_scope_param(cast, "power", 1.0);
                fx.remove_owner(target);
                fx.end_scope(cast);
            }
            fx.play("noisy").start();
            fx.set_owner_time_scale(owners[1], 1.0 + (frame % 2) as f32);
            fx.update(FRAME, &[]);
        }
    };
    run_frames(768);
    assert_eq!(allocation_counter::measure(|| run_frames(384)).count_total, 0);
    assert!(fx.events().iter().any(|event| matches!(event, Event::Arrived(_))));
}

#[test]
fn reserved_instances_never_allocate() {
    let mut fx = create_manager();
    // The thread's scratch memory is allocated once, for all effects.
    fx.play("puff").start();
    run_for(&mut fx, 2.0);
    let hit = fx.load("hit").unwrap();
    fx.reserve(hit, 200);
    let allocations = allocation_counter::measure(|| {
        (0..200).for_each(|index| _ = fx.play(hit).at(Vec3::X * index as f32).start());
        (0..80).for_each(|_| _ = fx.update(FRAME, &[]));
    });
    assert_eq!((allocations.count_total, fx.stats().plays, fx.stats().instances), (0, 201, 0));
}

#[test]
fn renderers_mesh_lists_tubes_and_timed_bursts_never_allocate() {
    let keys = "name = 'a'\nlooping = true\nrate = 32\n\
        draw = [{ type = 'mesh', meshes = [{ file = 'builtin:cube' }, {}] }, { type = 'ribbon', profile = 'tube', wrap = 'world' }]\n\
        [[emitter]]\nparent.emitter = 'a'\ndelay = 0.25\nbursts = [{ count = 2, cycles = 2, interval = 0.125 }]";
    let mut fx = create_manager();
    add_effect(&mut fx, "debris", &create_effect_source(keys));
    for layer in [0, 1] {
        fx.play("debris").layer(layer).start();
    }
    run_for(&mut fx, 10.0);
    let allocations =
        allocation_counter::measure(|| (0..640).for_each(|_| _ = fx.update(FRAME, &[])));
    assert_eq!((allocations.count_total, fx.batches().count()), (0, 8));
}
