//! Times casts beside the same plays made by hand, and the cost of keys, rollback and replay.

use embra::cues::Context;
use embra::glam::Vec3;
use embra::{Effects, Follow, Memory, Owner, OwnerPolicy, ReplayBuffer, Scope};

use crate::scene::{FRAME_SECONDS, median, time_call};
use crate::{Options, print_header};

/// One particle, so that the manager's own cost is what is measured.
const EFFECT: &str = "version = 1\nparams.power = 1\n[[emitter]]\nbursts = [{ count = 1 }]\nsize = 'power'\nlifetime = 0.04";

const CUES: &str = "version = 1
cue = [
    { name = 'trail', effect = 'dot.fx.toml', kind = 'attached', socket = 'hand', fade_out = 0.02 },
    { name = 'wound', effect = 'dot.fx.toml', target = 'target', socket = 'hand' },
    { name = 'mark', effect = 'dot.fx.toml', kind = 'scene', facing = 'anchor' },
    { name = 'bolt', effect = 'dot.fx.toml', projectile = { path = 'homing', flight_time = 1000 } },
]
skill = [{ name = 'strike', start = ['trail'], execute = ['wound'], end = ['mark'] }]";

/// The frames that one round lasts, by the end of which every instance has ended.
const ROUND_FRAME_COUNT: usize = 6;

type Strike = fn(&mut Effects, &Fighters, u64) -> Scope;

struct Fighters {
    caster: Owner,
    target: Owner,
}

struct Arena {
    fx: Effects,
    pairs: Vec<Fighters>,
    key_count: u64,
}

impl Arena {
    fn new(cast_count: usize, options: &Options) -> Self {
        let files = Memory::new();
        files.insert("dot.fx.toml", EFFECT).expect("the path is valid");
        files.insert("game.cues.toml", CUES).expect("the path is valid");
        let mut fx = Effects::with_source(files);
        fx.settings.threads = false;
        fx.settings.reload = false;
        fx.settings.simd = options.simd;
        fx.load_cues("game.cues.toml").expect("the cues are valid");
        fx.finish_loading().result().expect("the effect is valid");
        let mut add_fighter = |x: usize| {
            let owner = fx.add_owner_at(Vec3::X * x as f32);
            fx.set_socket(owner, "hand", Vec3::Y);
            owner
        };
        let create_pair =
            |index| Fighters { caster: add_fighter(index), target: add_fighter(index + 5) };
        let pairs = (0..cast_count).map(create_pair).collect();
        Self { fx, pairs, key_count: 0 }
    }

    /// Returns the milliseconds of the calls alone, and of the calls with their updates.
    fn time_round(
        &mut self,
        strike: Strike,
        finish: fn(&mut Effects, &Fighters, Scope),
    ) -> [f64; 2] {
        let Self { fx, pairs, key_count } = self;
        let mut scopes = Vec::with_capacity(pairs.len());
        let mut call_ms = time_call(|| {
            for pair in &*pairs {
                *key_count += 1;
                scopes.push(strike(fx, pair, *key_count));
            }
        });
        let mut update_ms = time_call(|| fx.update(FRAME_SECONDS, &[]));
        assert_eq!(fx.stats().particles, 2 * pairs.len());
        call_ms += time_call(|| {
            pairs.iter().zip(&scopes).for_each(|(pair, &scope)| finish(fx, pair, scope))
        });
        update_ms +=
            time_call(|| (1..ROUND_FRAME_COUNT).for_each(|_| _ = fx.update(FRAME_SECONDS, &[])));
        assert_eq!(fx.stats().instances, 0);
        [call_ms, call_ms + update_ms]
    }
}

fn strike_by_hand(fx: &mut Effects, pair: &Fighters, _: u64) -> Scope {
    let scope = fx.begin_scope();
    let trail = fx.play("dot").on(pair.caster, "hand").during(scope).fade_out(0.02);
    trail.when_owner_ends(OwnerPolicy::Fade).set("power", 2.0).start();
    fx.play("dot").on(pair.target, "hand").follow(Follow::POSITION).set("power", 2.0).start();
    scope
}

fn finish_by_hand(fx: &mut Effects, _: &Fighters, scope: Scope) {
    fx.play("dot").at(Vec3::X).set("power", 2.0).start();
    fx.end_scope(scope);
}

fn cast_with_context(fx: &mut Effects, context: Context) -> Scope {
    let scope = fx.cast("strike").context(context).set("power", 2.0).start();
    fx.execute(scope);
    scope
}

fn end_cast(fx: &mut Effects, _: &Fighters, scope: Scope) {
    fx.end_scope(scope);
}

pub(crate) fn print_tables(options: &Options) {
    print_header(&[
        "Casts of three cues",
        "Timed",
        "By hand, ns",
        "Cast, ns",
        "Ratio",
        "With a key, ns",
        "Ratio",
    ]);
    for cast_count in [100, 10_000] {
        let mut arenas = [(); 3].map(|()| Arena::new(cast_count, options));
        let time_rounds = |_| {
            let [by_hand, cast, keyed] = &mut arenas;
            [
                by_hand.time_round(strike_by_hand, finish_by_hand),
                cast.time_round(
                    |fx, pair, _| cast_with_context(fx, Context::by(pair.caster).on(pair.target)),
                    end_cast,
                ),
                keyed.time_round(
                    |fx, pair, key| {
                        cast_with_context(fx, Context::by(pair.caster).on(pair.target).key(key))
                    },
                    end_cast,
                ),
            ]
        };
        let rounds: Vec<_> =
            (0..(200_000 / cast_count + 20) * options.longer).map(time_rounds).collect();
        for (part, label) in ["Calls", "Calls and updates"].into_iter().enumerate() {
            let [by_hand, cast, keyed] = [0, 1, 2].map(|variant| {
                median(&Vec::from_iter(rounds.iter().map(|round| round[variant][part]))) * 1e6
                    / cast_count as f64
            });
            let [cast_ratio, keyed_ratio] = [cast / by_hand, keyed / by_hand];
            println!(
                "| {cast_count} | {label} | {by_hand:.0} | {cast:.0} | {cast_ratio:.2} | {keyed:.0} | {keyed_ratio:.2} |"
            );
        }
    }
    print_projectiles(options);
}

fn print_projectiles(options: &Options) {
    print_header(&["Homing projectiles", "An update, ns each", "A replay capture", "A rollback"]);
    for count in [100, 1000, 10_000] {
        let Arena { mut fx, pairs, .. } = Arena::new(count, options);
        fx.add(
            "dot.fx.toml",
            embra::Effect::parse(&format!("{EFFECT}\npersistent = true"))
                .expect("the effect is valid"),
        )
        .expect("the name is valid");
        for (key, pair) in (0..).zip(&pairs) {
            fx.play_cue("bolt", Context::by(pair.caster).on(pair.target).key(key)).start();
        }
        let mut buffer = ReplayBuffer::new(1.0);
        let mut snapshot = fx.snapshot().expect("no update is in progress");
        let time_frame = |_| {
            let update_ms = time_call(|| fx.update(FRAME_SECONDS, &[]));
            let capture_ms = time_call(|| buffer.capture(&fx));
            [
                update_ms,
                capture_ms,
                time_call(|| (fx.snapshot_into(&mut snapshot), fx.restore(&snapshot))),
            ]
        };
        let frames: Vec<_> = (0..100 * options.longer).map(time_frame).collect();
        assert_eq!(fx.stats().particles, count);
        let [update, capture, rollback] = [0, 1, 2].map(|index| {
            median(&Vec::from_iter(frames.iter().map(|ms| ms[index]))) * 1e6 / count as f64
        });
        println!("| {count} | {update:.0} | {capture:.0} | {rollback:.0} |");
    }
}
