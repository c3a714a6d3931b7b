//! Plays, pauses and steps the preview of a tab.

use embra::Signal;
use embra_preview::DEFAULT_FPS;

use crate::audio::Playhead;
use crate::preview::FiredSignal;
use crate::tab::{HitStopState, Tab};

/// A hit-stop that lasts until its skill ends would otherwise stop the preview forever.
const MAX_HIT_STOP_SECONDS: f32 = 2.0;

impl Tab {
    /// Plays from the start, so that an addition shows.
    pub(crate) fn replay(&mut self) {
        self.preview.seek(0.0);
        self.is_playing = true;
    }

    fn is_at_end(&self) -> bool {
        self.preview.time() >= self.preview.get_duration()
    }

    /// Advances playback by a frame of `seconds`, unless playback is paused.
    pub(crate) fn update_playback(&mut self, seconds: f32) {
        if !self.is_playing {
            self.hit_stop = HitStopState::default();
            return;
        }
        let is_effect_looping = self.preview.effect().is_some_and(|effect| effect.is_looping());
        if self.is_at_end() && !self.is_looping {
            self.is_playing = false;
        } else if self.is_at_end() && !is_effect_looping {
            self.preview.seek(0.0);
        } else {
            self.advance_with_hit_stop(seconds * self.playback_speed);
        }
    }

    /// Advances playback by `seconds` of unscaled time, as a game does that scales its whole clock
    /// for a hit-stop.
    fn advance_with_hit_stop(&mut self, seconds: f32) {
        let hit_stop = &mut self.hit_stop;
        let scaled_seconds = seconds.min(hit_stop.remaining_seconds);
        hit_stop.remaining_seconds -= scaled_seconds;
        let is_hit_stop = |fired: &&FiredSignal| matches!(fired.signal, Signal::HitStop(_));
        let previous: Vec<_> =
            self.preview.list_fired_signals().iter().filter(is_hit_stop).cloned().collect();
        self.preview.advance(seconds - scaled_seconds * (1.0 - hit_stop.time_scale));
        for fired in self.preview.list_fired_signals().iter() {
            if let Signal::HitStop(settings) = &fired.signal
                && !previous.iter().any(|other| other.is_same_firing(fired))
            {
                *hit_stop = HitStopState {
                    remaining_seconds: fired.duration.min(MAX_HIT_STOP_SECONDS),
                    time_scale: settings.time_scale.min(1.0),
                };
            }
        }
    }

    /// Returns what sounds follow, or `None` while playback is paused or muted.
    pub(crate) fn get_audible_playhead(&self) -> Option<Playhead<'_>> {
        (self.is_playing && !self.is_muted).then(|| Playhead {
            document_path: self.document.path(),
            time: self.preview.time(),
            speed: self.playback_speed,
            fired_signals: self.preview.list_fired_signals(),
        })
    }

    pub(crate) fn toggle_playback(&mut self) {
        self.is_playing ^= true;
        if self.is_playing && !self.is_looping && self.is_at_end() {
            self.preview.seek(0.0);
        }
    }

    /// Pauses, and seeks by `frame_count` frames. A negative count seeks backward.
    pub(crate) fn step_frames(&mut self, frame_count: i8) {
        self.is_playing = false;
        let seconds = f32::from(frame_count) / DEFAULT_FPS as f32;
        self.preview.seek((self.preview.time() + seconds).max(0.0));
    }
}
