//! Shared fixtures and assertions. The crate that includes this module selects the backend.

pub(crate) use std::io;
pub(crate) use std::sync::atomic::{AtomicUsize, Ordering};
pub(crate) use std::sync::{Arc, Condvar, Mutex};
pub(crate) use std::time::{Duration, Instant};

use crate::{create_empty_manager, read_records};
pub(crate) use embra::glam::Vec3;
pub(crate) use embra::{
    AssetPath, Camera, Effects, EndReason, Event, Handle, Memory, Source, Sprite,
};

pub(crate) const HIT: &str = include_str!("../../../../benches/effects/hit.fx.toml");
/// The frame duration in seconds. Its multiples are exact in `f32`.
pub(crate) const FRAME: f32 = 1.0 / 64.0;

/// Ten stationary particles with a lifetime of 1 s.
pub(crate) const PUFF: &str = "bursts = [{ count = 10 }]\nspeed = 0";
/// One stationary particle per frame, with a lifetime of 1 s.
pub(crate) const STREAM: &str = "looping = true\nrate = 64\nspeed = 0";
/// One particle in local space, whose size is the parameter `power`.
pub(crate) const MARKER: &str = "space = 'local'\nbursts = [{ count = 1 }]\nspeed = 0\nlifetime = 20\nsize = 1\nmodule = [{ type = 'size_over_life', scale = 'power' }]";

/// A ribbon, a sub-emitter trail from each ribbon particle, and a beam emitter.
pub(crate) const STRIPS: &str = "name = 'a'\nlooping = true\nrate = 16\nspeed = 0\ndraw.type = 'ribbon'\n\
    [[emitter]]\nparent = { emitter = 'a', on = 'life' }\nrate = 8\nlifetime = 0.25\nspeed = 0\ndraw.type = 'ribbon'\n\
    [[emitter]]\nlooping = true\nrate = 4\nspeed = 0\nlifetime = 0.01\ndraw.type = 'beam'";

/// Returns the text of an effect with the parameter `power` and an emitter with `keys`.
pub(crate) fn create_effect_source(keys: &str) -> String {
    format!("version = 1\nparams.power = {{ default = 1, min = 0, max = 10 }}\n[[emitter]]\n{keys}")
}

pub(crate) fn create_files() -> Memory {
    let files = Memory::new();
    for (name, text) in [
        ("hit", HIT.into()),
        ("puff", create_effect_source(PUFF)),
        ("stream", create_effect_source(STREAM)),
        ("marker", create_effect_source(MARKER)),
        ("strips", create_effect_source(STRIPS)),
    ] {
        files.insert(&format!("fx/{name}.fx.toml"), text).unwrap();
    }
    files
}

pub(crate) fn create_loaded_manager(source: impl Source) -> Effects {
    let mut fx = create_empty_manager(source);
    for name in ["hit", "puff", "stream", "marker", "strips"] {
        fx.load(&format!("fx/{name}.fx.toml")).unwrap();
    }
    fx.update(0.0, &[]);
    fx
}

/// Returns a manager with `hit`, `puff`, `stream`, `marker` and `strips` loaded.
pub(crate) fn create_manager() -> Effects {
    create_loaded_manager(create_files())
}

pub(crate) fn add_effect(fx: &mut Effects, name: &str, text: &str) {
    fx.add(name, embra::Effect::parse(text).unwrap()).unwrap();
}

/// A source whose reads block until it is unblocked.
#[derive(Clone)]
pub(crate) struct BlockingSource {
    pub(crate) files: Memory,
    is_unblocked: Arc<(Mutex<bool>, Condvar)>,
    pub(crate) read_count: Arc<AtomicUsize>,
}

impl BlockingSource {
    pub(crate) fn new_blocked() -> Self {
        Self { files: create_files(), is_unblocked: Arc::default(), read_count: Arc::default() }
    }

    pub(crate) fn unblock(&self, fx: &mut Effects) {
        self.try_unblock(fx).unwrap();
    }

    /// Unblocks reads, and returns the result of `finish_loading`.
    pub(crate) fn try_unblock(&self, fx: &mut Effects) -> Result<(), embra::Error> {
        *self.is_unblocked.0.lock().unwrap() = true;
        self.is_unblocked.1.notify_all();
        fx.finish_loading().result()
    }
}

impl Source for BlockingSource {
    fn read(&self, path: &AssetPath, limit: u64) -> io::Result<Vec<u8>> {
        drop(
            self.is_unblocked
                .1
                .wait_while(self.is_unblocked.0.lock().unwrap(), |is_unblocked| !*is_unblocked),
        );
        self.read_count.fetch_add(1, Ordering::Relaxed);
        self.files.read(path, limit)
    }
}

pub(crate) fn update(fx: &mut Effects, seconds: f32, cameras: &[Camera]) {
    fx.update(seconds, cameras).result().unwrap();
    fx.wait_for_gpu().result().unwrap();
}

/// Updates frame by frame for `seconds`, and returns all events.
pub(crate) fn run_with_cameras(fx: &mut Effects, seconds: f32, cameras: &[Camera]) -> Vec<Event> {
    let run_frame = |_| {
        update(fx, FRAME, cameras);
        fx.events().to_vec()
    };
    (0..(seconds / FRAME).round() as u32).flat_map(run_frame).collect()
}

pub(crate) fn run_for(fx: &mut Effects, seconds: f32) -> Vec<Event> {
    run_with_cameras(fx, seconds, &[])
}

/// Runs zero-length updates until an event passes `predicate`, and returns that event.
pub(crate) fn wait_for_event(fx: &mut Effects, predicate: impl Fn(&Event) -> bool) -> Event {
    let start = Instant::now();
    loop {
        fx.update(0.0, &[]);
        if let Some(event) = fx.events().iter().find(|event| predicate(event)) {
            return event.clone();
        }
        assert!(start.elapsed() < Duration::from_secs(30), "timed out waiting for the event");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub(crate) fn list_end_events(events: &[Event]) -> Vec<(Handle, EndReason)> {
    let get_end = |event: &Event| match event {
        Event::Ended { handle, reason } => Some((*handle, reason.clone())),
        _ => None,
    };
    events.iter().filter_map(get_end).collect()
}

/// Updates until `handle` ends, and returns the elapsed seconds and the end reason.
pub(crate) fn run_until_ended(
    fx: &mut Effects,
    handle: Handle,
    cameras: &[Camera],
) -> (f32, EndReason) {
    for frame in 1..=64 * 30 {
        if let Some((_, reason)) = list_end_events(&run_with_cameras(fx, FRAME, cameras))
            .into_iter()
            .find(|(ended, _)| *ended == handle)
        {
            return (frame as f32 * FRAME, reason);
        }
    }
    panic!("the instance did not end within 30 s: {}", fx.explain(handle));
}

pub(crate) fn collect_sprites(fx: &Effects) -> Vec<Sprite> {
    fx.batches().flat_map(|batch| read_records(&batch).0).collect()
}

/// Returns both endpoints of each drawn strip segment.
pub(crate) fn collect_segments(fx: &Effects) -> Vec<[Vec3; 2]> {
    let batches: Vec<_> = fx.batches().map(|batch| read_records(&batch)).collect();
    let pairs = batches.iter().flat_map(|(sprites, links)| sprites.windows(2).zip(links));
    let drawn = pairs.filter(|(_, link)| link.remaining > 0.0);
    drawn.map(|(ends, _)| [0, 1].map(|end| ends[end].position.into())).collect()
}

pub(crate) fn collect_positions(fx: &Effects) -> Vec<Vec3> {
    collect_sprites(fx).iter().map(|sprite| sprite.position.into()).collect()
}

/// Returns a camera at `eye` that looks along -Z.
pub(crate) fn camera_at(eye: impl Into<Vec3>) -> Camera {
    let eye = eye.into();
    Camera::looking_at(eye, eye + Vec3::NEG_Z, 60.0, 1.0)
}

#[track_caller]
pub(crate) fn assert_all_at(fx: &Effects, count: usize, expected: impl Into<Vec3>) {
    let positions = collect_positions(fx);
    let expected = expected.into();
    assert!(
        positions.len() == count
            && positions.iter().all(|position| position.distance(expected) < 1e-4),
        "expected {count} particles at {expected}, got {positions:?}"
    );
}

#[track_caller]
pub(crate) fn assert_sprites_close(actual: &[Sprite], expected: &[Sprite], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        let distance = Vec3::from(actual.position).distance(expected.position.into());
        assert!(
            distance
                .max((actual.life - expected.life).abs())
                .max((actual.size - expected.size).abs())
                <= tolerance,
            "expected {expected:?}, got {actual:?}"
        );
    }
}

/// The cue file of the property tests, and the names of its skills.
pub(crate) const ARENA_CUES: &str = include_str!("arena.cues.toml");
pub(crate) const ARENA_SKILLS: [&str; 4] = ["slash", "shoot", "drain", "plague"];

/// Adds the cue file `text` to `fx`, whose source must have the effects of [`create_files`].
pub(crate) fn add_cue_file(fx: &mut Effects, text: &str) {
    let files = Memory::new();
    files.insert("cues/game.cues.toml", text).unwrap();
    let path = AssetPath::new("cues/game.cues.toml").unwrap();
    fx.add_cues(&embra::cues::ParsedCueFile::read(&files, &path).0.unwrap()).unwrap();
}

/// A seeded random number generator.
#[derive(Clone)]
pub(crate) struct Random(pub(crate) u32);

impl Random {
    pub(crate) fn next_below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        embra::effect::kernel::hash(self.0) as usize % end
    }

    pub(crate) fn pick<T: Copy + Default>(&mut self, items: &[T]) -> T {
        items.get(self.next_below(items.len().max(1))).copied().unwrap_or_default()
    }
}

/// Tracks the sustained signals that a game would be playing.
#[derive(Default)]
pub(crate) struct OpenSignals(pub(crate) std::collections::BTreeSet<u64>);

impl OpenSignals {
    /// Panics if a signal starts twice, or stops without having started.
    pub(crate) fn observe(&mut self, event: &Event) {
        match event {
            Event::SignalStarted(signal) if signal.is_sustained => {
                assert!(self.0.insert(signal.id), "{event:?}")
            }
            Event::SignalStopped(signal) => assert!(self.0.remove(&signal.id), "{event:?}"),
            _ => {}
        }
    }
}
