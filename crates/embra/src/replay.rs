//! Records the last seconds of every instance, and plays them again, as for a kill-cam.

use std::collections::VecDeque;
use std::sync::Arc;

use embra_asset::limits;
use embra_kernel::heapsort_by;
use embra_sim::Pose;
use foldhash::fast::FixedState;
use glam::{DVec3, Quat, Vec3};
use indexmap::IndexMap;

use crate::effects::{Effects, UpdateSpan};
use crate::handles::Handle;
use crate::ids::TagId;
use crate::instance::Instance;
use crate::replication::PlayRecord;
use crate::update_groups::GroupKind;

/// Times are sums of 32-bit steps, so two that differ by less than this are equal.
const TIME_TOLERANCE_SECONDS: f64 = 1e-5;

/// A record that takes effect in the update that begins at `time`.
#[derive(Clone)]
struct StateKey {
    time: f64,
    record: Arc<PlayRecord>,
}

/// The world pose at `time`, without the origin shift.
#[derive(Clone, Copy)]
struct PoseKey {
    time: f64,
    position: DVec3,
    rotation: Quat,
    scale: Vec3,
    teleport_count: u16,
}

impl PoseKey {
    fn has_same_pose(&self, other: &Self) -> bool {
        self.position == other.position
            && self.rotation == other.rotation
            && self.scale == other.scale
    }
}

/// The history of one playback. Both lists are sorted by time, and are never empty.
#[derive(Clone)]
struct Track {
    states: VecDeque<StateKey>,
    poses: VecDeque<PoseKey>,
    /// The instance's revision in the last of `states`.
    revision: u16,
    /// The time of the last capture that found the instance.
    last_seen_time: f64,
}

impl Track {
    fn get_start_time(&self) -> f64 {
        self.states[0].time
    }

    /// Returns the index of the last state that takes effect before `time`.
    fn find_state(&self, time: f64) -> usize {
        self.states.partition_point(|key| key.time < time).saturating_sub(1)
    }

    fn sample_pose(&self, time: f64) -> PoseKey {
        let next_index =
            self.poses.partition_point(|key| key.time <= time + TIME_TOLERANCE_SECONDS);
        let previous = self.poses[next_index.saturating_sub(1)];
        let is_continuous =
            |next: &&PoseKey| next_index > 0 && next.teleport_count == previous.teleport_count;
        let Some(next) = self.poses.get(next_index).filter(is_continuous) else { return previous };
        let fraction = ((time - previous.time) / (next.time - previous.time)).max(0.0);
        PoseKey {
            position: previous.position.lerp(next.position, fraction),
            rotation: previous.rotation.lerp(next.rotation, fraction as f32),
            scale: previous.scale.lerp(next.scale, fraction as f32),
            ..previous
        }
    }

    /// Removes the keys that no replay from `start_time` needs.
    fn trim(&mut self, start_time: f64) {
        while self.states.get(1).is_some_and(|key| key.time <= start_time) {
            self.states.pop_front();
        }
        while self.poses.get(1).is_some_and(|key| key.time <= start_time) {
            self.poses.pop_front();
        }
    }

    /// Removes the keys from after `time`. Returns whether any are left.
    fn truncate(&mut self, time: f64) -> bool {
        self.states.retain(|key| key.time < time - TIME_TOLERANCE_SECONDS);
        self.poses.retain(|key| key.time <= time + TIME_TOLERANCE_SECONDS);
        self.last_seen_time = self.last_seen_time.min(time);
        // The next capture records the state again.
        self.revision = self.revision.wrapping_add(u16::MAX / 2);
        !self.states.is_empty() && !self.poses.is_empty()
    }
}

/// Identifies one playback of an instance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TrackId {
    handle: Handle,
    play_id: u64,
    launch_count: u32,
}

/// The last seconds of a manager's instances and signals, from which a [`Replay`] shows them again. It stores
/// what changes, and no particles. Update groups that snapshots leave out are not recorded.
pub struct ReplayBuffer {
    duration: f64,
    tracks: IndexMap<TrackId, Track, FixedState>,
    last_update: UpdateSpan,
}

impl ReplayBuffer {
    /// Creates a buffer that keeps the last `seconds`.
    pub fn new(seconds: f32) -> Self {
        Self {
            duration: seconds.max(0.0).into(),
            tracks: IndexMap::default(),
            last_update: UpdateSpan::default(),
        }
    }

    /// Records what has changed in `fx`. Call this after each update, including those of a resimulation.
    pub fn capture(&mut self, fx: &Effects) {
        let update = fx.get_last_update();
        let previous = std::mem::replace(&mut self.last_update, update);
        if update.number == previous.number {
            self.last_update = previous;
            return;
        }
        // An update that starts before the previous one ended follows a restore.
        if update.start_time + TIME_TOLERANCE_SECONDS < previous.end_time {
            self.tracks.retain(|_, track| track.truncate(update.start_time));
        }
        for (handle, instance) in
            fx.iter_recordable_instances().filter(|(_, instance)| instance.has_started())
        {
            self.capture_instance(fx, handle, instance, update.start_time);
        }
        let time = update.end_time;
        let start_time = time - self.duration;
        self.tracks.retain(|_, track| {
            track.trim(start_time);
            track.last_seen_time >= start_time
        });
    }

    fn capture_instance(
        &mut self,
        fx: &Effects,
        handle: Handle,
        instance: &Instance,
        previous_time: f64,
    ) {
        let id = TrackId { handle, play_id: instance.play_id, launch_count: instance.launch_count };
        let track = self.tracks.entry(id).or_insert_with(|| Track {
            states: VecDeque::with_capacity(1),
            poses: VecDeque::with_capacity(1),
            revision: instance.revision,
            last_seen_time: previous_time,
        });
        if track.states.is_empty() || track.revision != instance.revision {
            track.revision = instance.revision;
            track.states.push_back(StateKey {
                time: previous_time,
                record: fx.record_detached(instance).into(),
            });
        }
        let Pose { position, rotation, scale } = instance.world_pose;
        let position = position.as_dvec3() + fx.get_origin();
        let key = PoseKey {
            time: self.last_update.end_time,
            position,
            rotation,
            scale,
            teleport_count: instance.teleport_count,
        };
        match track.poses.back().copied() {
            Some(last) if last.has_same_pose(&key) => {}
            // The instance was at rest until the previous capture.
            Some(last) if last.time + TIME_TOLERANCE_SECONDS < previous_time => {
                track.poses.extend([PoseKey { time: previous_time, ..last }, key])
            }
            None if instance.parent.is_some()
                && instance.is_running()
                && fx.is_in_first_update(instance) =>
            {
                let position = instance.start_position.as_dvec3() + fx.get_origin();
                track.poses.extend([PoseKey { time: previous_time, position, ..key }, key]);
            }
            _ => track.poses.push_back(key),
        }
        track.last_seen_time = key.time;
    }

    /// Returns a replay from `seconds` before the last capture until that capture. The buffer can go on recording.
    pub fn rewind(&self, seconds: f32) -> Replay {
        let end_time = self.last_update.end_time;
        let time = end_time - f64::from(seconds.max(0.0)).min(self.duration);
        let tracks = self.tracks.values().filter(|track| track.last_seen_time >= time);
        let mut tracks: Vec<_> = tracks.enumerate().collect();
        heapsort_by(&mut tracks, |(a_index, a), (b_index, b)| {
            a.get_start_time().total_cmp(&b.get_start_time()).then(a_index.cmp(b_index))
        });
        Replay {
            pending: tracks.into_iter().map(|(_, track)| track.clone()).collect(),
            playing: Vec::new(),
            time,
            end_time,
            speed: 1.0,
            mask: None,
            is_restyled: false,
        }
    }
}

struct PlayingTrack {
    track: Track,
    handle: Handle,
    state_index: usize,
    teleport_count: u16,
}

/// Plays the contents of a [`ReplayBuffer`] in any manager that has loaded the same effects, beside its own
/// instances. A replay needs no owners and no cue files.
pub struct Replay {
    /// Sorted by start time.
    pending: VecDeque<Track>,
    playing: Vec<PlayingTrack>,
    time: f64,
    end_time: f64,
    speed: f32,
    mask: Option<u32>,
    /// Whether `speed` or `mask` has changed since the last advance.
    is_restyled: bool,
}

impl Replay {
    /// The tag of every instance that a replay plays. Snapshots and buffers leave those out.
    pub const TAG: &str = "replay";

    /// Gives every instance `mask`, so that only the kill-cam's camera shows the replay.
    pub fn set_mask(&mut self, mask: u32) {
        self.mask = Some(mask);
        self.is_restyled = true;
    }

    /// Multiplies the replay's time by `speed`, as for slow motion. A negative or NaN `speed` counts as 0.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = if speed > 0.0 { speed.min(limits::NUMBER) } else { 0.0 };
        self.is_restyled = true;
    }

    /// Returns the moment that the replay shows, in seconds from the last capture: negative, and 0 at the end. The
    /// game shows its own objects as of that moment.
    pub fn get_time(&self) -> f64 {
        (self.time - self.end_time).min(0.0)
    }

    /// Returns whether the replay has reached the last capture.
    pub fn is_finished(&self) -> bool {
        self.time + TIME_TOLERANCE_SECONDS >= self.end_time
    }

    /// Issues the commands for the next update of `fx` that is not resimulated, which must last `seconds`. The
    /// global time scale does not apply. Once the replay has
    /// [finished](Self::is_finished), this [stops](Self::stop) it.
    pub fn advance(&mut self, fx: &mut Effects, seconds: f32) {
        if self.is_finished() {
            return self.stop(fx);
        }
        let start_time = self.time;
        self.time += f64::from(seconds.max(0.0) * self.speed);
        let due_time = self.time - TIME_TOLERANCE_SECONDS;
        while let Some(track) = self.pending.pop_front_if(|track| track.get_start_time() < due_time)
        {
            self.start_track(fx, track, start_time);
        }
        let mut playing = std::mem::take(&mut self.playing);
        playing.retain_mut(|playing| self.advance_track(fx, playing, start_time));
        self.playing = playing;
        self.is_restyled = false;
    }

    /// Removes the replay's instances from `fx` immediately, and finishes the replay.
    pub fn stop(&mut self, fx: &mut Effects) {
        self.playing.drain(..).for_each(|playing| _ = fx.release(playing.handle));
        self.pending.clear();
        self.time = self.time.max(self.end_time);
    }

    /// Returns `record` with the replay's speed, mask and tag.
    fn restyle(&self, record: &PlayRecord) -> PlayRecord {
        let mut record = record.clone();
        if let Some(state) = &mut record.state {
            state.time_scale = (state.time_scale * self.speed).min(limits::NUMBER);
            state.mask = self.mask.or(state.mask);
            state.tags.push(TagId::from_name(Self::TAG).0);
        }
        record
    }

    fn start_track(&mut self, fx: &mut Effects, track: Track, time: f64) {
        let state_index = track.find_state(time + TIME_TOLERANCE_SECONDS);
        let recorded = &track.states[state_index].record;
        let mut record = self.restyle(recorded);
        // The speed applies from `time` on, and not to the age until then.
        record.start_time = recorded.get_time() - recorded.get_age_at(time);
        match fx.create_replica(&record, recorded.get_time(), Some(GroupKind::Replay)) {
            Ok(handle) => {
                fx.set_start_position(
                    handle,
                    (track.sample_pose(time).position - fx.get_origin()).as_vec3(),
                );
                let teleport_count = track.sample_pose(self.time).teleport_count;
                self.playing.push(PlayingTrack { track, handle, state_index, teleport_count });
            }
            Err(error) => fx.report_error(&error),
        }
    }

    /// Moves one instance to the replay's time, from `previous_time`. Returns whether it is still playing.
    fn advance_track(
        &self,
        fx: &mut Effects,
        playing: &mut PlayingTrack,
        previous_time: f64,
    ) -> bool {
        let PlayingTrack { track, handle, .. } = playing;
        if previous_time + TIME_TOLERANCE_SECONDS >= track.last_seen_time {
            fx.release(*handle);
        }
        if !fx.is_alive(*handle) {
            return false;
        }
        let state_index =
            track.find_state(self.time - TIME_TOLERANCE_SECONDS).max(playing.state_index);
        if std::mem::replace(&mut playing.state_index, state_index) != state_index
            || self.is_restyled
        {
            let result =
                fx.update_replica(*handle, &self.restyle(&track.states[state_index].record));
            result.unwrap_or_else(|error| fx.report_error(&error));
        }
        let PoseKey { position, rotation, scale, teleport_count, .. } =
            track.sample_pose(self.time);
        let pose = Pose { position: (position - fx.get_origin()).as_vec3(), rotation, scale };
        if std::mem::replace(&mut playing.teleport_count, teleport_count) == teleport_count {
            fx.move_to(*handle, pose);
        } else {
            fx.teleport(*handle, pose);
        }
        true
    }
}
