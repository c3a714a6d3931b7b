//! Rollback with mispredictions: keyed plays, repeated events, and what snapshots leave out.

use std::collections::{BTreeMap, BTreeSet};

use embra::effect::kernel::hash;
use embra::{InstanceStatus, Owner, Scope, Snapshot};

use crate::duel::*;
use crate::*;

const BANG: &str = "bursts = [{ count = 3, time = 0.0625 }]\nspeed = 'rand()'\nlifetime = 0.25\nevents = [{ on = 'burst' }]";

/// A game whose state is its tick, and whose commands follow from one input for each tick.
struct Game {
    fx: Effects,
    owners: [Owner; 3],
    /// The snapshot from before each tick.
    snapshots: Vec<Snapshot>,
    /// The cast of each tick, which a real game would keep in its own state.
    casts: Vec<Scope>,
    /// The handle and the seed of each key that has been played.
    identities: BTreeMap<u64, (Handle, u32)>,
    open_signals: OpenSignals,
    /// The number of times that the game has acted on each instantaneous signal and each bang.
    handled_counts: BTreeMap<(&'static str, u64), usize>,
    repeat_count: usize,
    mispredicted_count: usize,
}

impl Game {
    fn new() -> Self {
        let mut fx = create_manager();
        add_effect(&mut fx, "bang", &create_effect_source(BANG));
        add_cue_file(&mut fx, ARENA_CUES);
        fx.add_group_outside_snapshots("ui", 1).result().unwrap();
        let owners = [0.0, 5.0, 9.0].map(|x| {
            let owner = fx.add_owner_at(Vec3::X * x);
            fx.set_socket(owner, "hand", Vec3::Y);
            owner
        });
        Self {
            fx,
            owners,
            snapshots: Vec::new(),
            casts: Vec::new(),
            identities: BTreeMap::new(),
            open_signals: OpenSignals::default(),
            handled_counts: BTreeMap::new(),
            repeat_count: 0,
            mispredicted_count: 0,
        }
    }

    fn run_tick(&mut self, input: u32) {
        let tick = self.snapshots.len();
        self.snapshots.push(self.fx.snapshot().unwrap());
        let mut random = Random(hash(input));
        let fx = &mut self.fx;
        let action = random.next_below(8);
        let skill_index = random.next_below(ARENA_SKILLS.len());
        let key = (tick * 100 + action * 10 + skill_index) as u64;
        let earlier_cast =
            |age: usize| tick.checked_sub(age).map_or(Scope::default(), |index| self.casts[index]);
        let mut cast = Scope::default();
        match action {
            0 | 1 => {
                let handle = fx.play("bang").at(Vec3::Y * tick as f32).key(key).start();
                let identity = (handle, fx.record(handle).unwrap().seed);
                assert_eq!(*self.identities.entry(key).or_insert(identity), identity, "key {key}");
            }
            2 | 3 => {
                cast = fx
                    .cast(ARENA_SKILLS[skill_index])
                    .by(self.owners[0])
                    .on(self.owners[1])
                    .key(key)
                    .start()
            }
            4 => _ = fx.trigger(earlier_cast(2), "hit").on(random.pick(&self.owners)).start(),
            5 => _ = fx.cancel_scope(earlier_cast(3)),
            _ => _ = fx.move_owner(self.owners[1], Vec3::Z * random.next_below(9) as f32),
        }
        fx.execute(earlier_cast(4));
        fx.end_scope(earlier_cast(9));
        self.casts.push(cast);
        self.update();
    }

    fn update(&mut self) {
        update(&mut self.fx, FRAME, &[]);
        assert!(has_no_diagnostics(self.fx.events()));
        self.repeat_count += self.fx.events().len() - self.fx.iter_new_events().count();
        for event in self.fx.iter_new_events() {
            self.open_signals.observe(event);
            let handled = match event {
                Event::SignalStarted(signal) if !signal.is_sustained => ("signal", signal.id),
                Event::Particle { handle, .. } => ("bang", slotmap::Key::data(handle).as_ffi()),
                Event::Ended { reason: EndReason::Mispredicted, .. } => {
                    self.mispredicted_count += 1;
                    continue;
                }
                _ => continue,
            };
            *self.handled_counts.entry(handled).or_default() += 1;
        }
    }

    fn roll_back(&mut self, tick: usize) {
        self.fx.restore(&self.snapshots[tick]).result().unwrap();
        self.snapshots.truncate(tick);
        self.casts.truncate(tick);
    }

    fn finish(&mut self) {
        self.casts.clone().into_iter().for_each(|cast| _ = self.fx.end_scope(cast));
        (0..192).for_each(|_| self.update());
    }
}

#[test]
fn resimulation_is_stable() {
    const TICK_COUNT: usize = 120;
    for seed in 0..8 {
        let mut random = Random(hash(seed));
        let true_inputs: Vec<_> =
            (0..TICK_COUNT).map(|_| random.next_below(1 << 30) as u32).collect();
        let mut reference = Game::new();
        let mut game = Game::new();
        let ui_loop = game.fx.play("stream").group("ui").start();
        let mut confirmed_count = 0;
        for tick in 0..TICK_COUNT {
            reference.run_tick(true_inputs[tick]);
            // Half of the predictions are wrong.
            let predict =
                |random: &mut Random, tick: usize| true_inputs[tick] + random.next_below(2) as u32;
            game.run_tick(predict(&mut random, tick));
            game.fx.play("puff").group("ui").start();
            if tick + 1 == TICK_COUNT || tick - confirmed_count >= 8 || random.next_below(2) == 0 {
                game.roll_back(confirmed_count);
                let unconfirmed_count =
                    if tick + 1 == TICK_COUNT { 0 } else { random.next_below(3) };
                let first_tick = confirmed_count;
                confirmed_count = (tick + 1).saturating_sub(unconfirmed_count).max(first_tick);
                for (resimulated, &true_input) in
                    (first_tick..).zip(&true_inputs[first_tick..=tick])
                {
                    assert!(game.fx.is_resimulating());
                    let is_confirmed = resimulated < confirmed_count;
                    game.run_tick(if is_confirmed {
                        true_input
                    } else {
                        predict(&mut random, resimulated)
                    });
                }
                assert!(!game.fx.is_resimulating());
                if confirmed_count == tick + 1 {
                    assert_eq!(game.fx.hash(), reference.fx.hash(), "seed {seed}, tick {tick}");
                    assert_eq!(game.casts, reference.casts);
                    assert!(
                        game.open_signals.0.is_superset(&reference.open_signals.0),
                        "seed {seed}, tick {tick}"
                    );
                }
            }
            assert_eq!(game.fx.age(ui_loop), Some((tick + 1) as f32 * FRAME));
        }
        assert_eq!(game.fx.explain(ui_loop), InstanceStatus::Playing { particles: 64, lod: 0 });
        game.fx.kill(ui_loop);
        game.finish();
        reference.finish();

        assert!(
            reference.identities.iter().all(|(key, identity)| game.identities[key] == *identity)
        );
        let handled: BTreeSet<_> = game.handled_counts.keys().collect();
        assert!(
            reference.handled_counts.keys().all(|id| handled.contains(id)),
            "seed {seed}: a sound was lost"
        );
        assert!(
            game.handled_counts.values().all(|&count| count == 1),
            "seed {seed}: a sound played twice"
        );
        assert!(game.open_signals.0.is_empty() && game.fx.stats().instances == 0, "seed {seed}");
        assert!(
            game.repeat_count > 100
                && game.mispredicted_count > 10
                && reference.handled_counts.len() > 30
        );
    }
}

#[test]
fn mispredicted_play_fades_from_where_it_was() {
    let mut fx = create_manager();
    let hero = fx.add_owner_at(Vec3::X);
    let snapshot = fx.snapshot().unwrap();
    let handles = [1, 2].map(|key| fx.play("stream").on(hero, "").key(key).start());
    assert_eq!(fx.play("puff").key(1).start(), handles[0], "a key plays once");
    run_for(&mut fx, 0.25);
    fx.restore(&snapshot).result().unwrap();
    fx.move_owner(hero, Vec3::Y);
    assert_eq!(fx.play("stream").on(hero, "").key(2).start(), handles[1]);
    assert_eq!(list_end_events(&run_for(&mut fx, 0.25)), []);
    run_for(&mut fx, 0.125);
    let sprites = collect_sprites(&fx);
    let stale_sprites: Vec<_> =
        sprites.iter().filter(|sprite| sprite.position == [1.0, 0.0, 0.0]).collect();
    assert_eq!((stale_sprites.len(), sprites.len()), (16, 40));
    assert!(stale_sprites.iter().all(|sprite| (0.5..0.7).contains(&sprite.rgba()[3])));
    assert_eq!(list_end_events(&run_for(&mut fx, 0.25)), [(handles[0], EndReason::Mispredicted)]);
}

#[test]
fn unkeyed_events_are_marked_after_identical_calls() {
    let Duel { mut fx, hero, .. } = Duel::new(
        "cue = [{ name = 'hum', signal = 'sound', kind = 'attached' }]\nskill = [{ name = 's', start = ['hum'] }]",
    );
    add_effect(&mut fx, "bang", &create_effect_source(BANG));
    run_for(&mut fx, FRAME);
    let snapshot = fx.snapshot().unwrap();
    let mut run = |casts: bool| {
        fx.restore(&snapshot).result().unwrap();
        fx.play("bang").start();
        casts.then(|| fx.cast("s").by(hero).start());
        let mut new_events = Vec::new();
        for _ in 0..8 {
            update(&mut fx, FRAME, &[]);
            new_events.extend(fx.iter_new_events().cloned());
        }
        new_events
    };
    assert!(matches!(run(true)[..], [Event::SignalStarted(_), Event::Particle { .. }]));
    assert_eq!(run(true), []);
    assert!(matches!(run(false)[..], [Event::SignalStopped(_)]), "the undone loop stops");
}

#[test]
fn unsaved_instances_and_owners_survive_any_restore() {
    for seconds in [0.25, 2.0] {
        let Duel { mut fx, hero, .. } = Duel::new("");
        fx.add_group_outside_snapshots("ui", 1).result().unwrap();
        let ended = fx.play("stream").group("ui").start();
        let removed_widget = fx.add_owner_outside_snapshots(&[]);
        fx.move_owner(removed_widget, Vec3::ZERO);
        let saved = fx.play("stream").on(removed_widget, "").start();
        let snapshot = fx.snapshot().unwrap();

        fx.remove_owner(removed_widget);
        let widget = fx.add_owner_outside_snapshots(&["icon"]);
        fx.move_owner(widget, Vec3::X);
        fx.set_socket(widget, "icon", Vec3::Y);
        let predicted_owner = fx.add_owner_at(Vec3::Z);
        let handles = [(widget, "icon"), (hero, ""), (predicted_owner, "")]
            .map(|(owner, socket)| fx.play("marker").on(owner, socket).group("ui").start());
        run_for(&mut fx, seconds);
        fx.shift_origin(Vec3::Z * 100.0);
        fx.kill(ended);
        fx.restore(&snapshot).result().unwrap();

        let later = fx.play("puff").start();
        fx.kill(later);
        let end_events = list_end_events(&run_for(&mut fx, 0.5));
        assert_eq!(
            end_events,
            [(ended, EndReason::Killed), (saved, EndReason::OwnerGone), (later, EndReason::Killed)]
        );
        assert_eq!(collect_positions(&fx), [Vec3::new(1.0, 1.0, 0.0), Vec3::ZERO, Vec3::Z]);
        let expected_age = if seconds < 1.0 { 0.5 } else { 2.5 };
        assert_eq!(handles.map(|handle| fx.age(handle)), [Some(expected_age); 3]);
        assert_eq!(fx.stats().instances, 3);
        assert!(!fx.set_group(handles[0], "default").is_ok() && !fx.add_group("ui", 0).is_ok());
    }
}

#[test]
fn resimulated_cast_does_not_repeat_its_unsaved_cue() {
    for key in [None, Some(5)] {
        let Duel { mut fx, hero, .. } = Duel::new(
            "cue = [{ name = 'icon', effect = '@stream', kind = 'attached', group = 'ui' }]\nskill = [{ name = 's', start = ['icon'] }]",
        );
        fx.add_group_outside_snapshots("ui", 1);
        let snapshot = fx.snapshot().unwrap();
        for _ in 0..3 {
            fx.restore(&snapshot).result().unwrap();
            let cast = fx
                .cast("s")
                .context(embra::cues::Context { key, ..Default::default() })
                .by(hero)
                .start();
            run_for(&mut fx, 0.25);
            assert_eq!((fx.members(cast).count(), collect_sprites(&fx).len()), (1, 16));
        }
        fx.restore(&snapshot).result().unwrap();
        run_for(&mut fx, 1.0);
        assert_eq!(fx.stats().instances, 0);
    }
}
