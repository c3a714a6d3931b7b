//! Samples an effect's extent over time.

use std::sync::Arc;

use anyhow::Result;
use embra_effect::{Effect, Movement};

use crate::extent::VisibleExtent;
use crate::player::{COARSE_FPS, PreviewPlayer};
use crate::settings::PlayerSettings;

/// The minimum duration to analyze, in seconds: one frame of a GIF.
const MIN_DURATION: f64 = 0.04;
/// The maximum duration to analyze if the caller gives none, in seconds.
const MAX_DEFAULT_DURATION: f64 = 12.0;
/// The maximum duration of an animation or a flipbook, in seconds.
#[cfg(feature = "wgpu")]
pub(crate) const MAX_ANIMATION_DURATION: f64 = 600.0;
const SAMPLE_COUNT: u32 = 48;
/// Concentrates the samples of a one-shot near time 0, so that a brief flash is sampled.
const ONE_SHOT_SAMPLE_EXPONENT: f64 = 1.6;

/// The space and time in which an effect is visible.
pub struct BoundsAnalysis {
    /// The union of the extents at all sampled times.
    pub extent: VisibleExtent,
    /// The sampled time at which the effect is most visible, in seconds.
    pub peak_time: f64,
    /// The time at which a one-shot ended, or else the last sampled time, in seconds.
    pub end_time: f64,
}

impl BoundsAnalysis {
    /// Simulates `effect` on the CPU up to `end_time`. With `None`, simulates until a one-shot has
    /// ended or a loop has reached its steady state.
    pub fn analyze_effect(
        effect: &Arc<Effect>,
        settings: &PlayerSettings,
        end_time: Option<f64>,
    ) -> Result<Self> {
        let exponent = if effect.is_looping() { 1.0 } else { ONE_SHOT_SAMPLE_EXPONENT };
        let mut player = PreviewPlayer::new(effect, settings, None)?;
        let end_time = end_time.unwrap_or_else(|| get_default_duration(effect, &player));
        let mut analysis = Self { extent: VisibleExtent::default(), peak_time: end_time, end_time };
        let mut peak_score = 0.0;
        for sample_number in 1..=SAMPLE_COUNT {
            let fraction = f64::from(sample_number) / f64::from(SAMPLE_COUNT);
            let time = end_time * fraction.powf(exponent);
            player.step_to(time, COARSE_FPS)?;
            let extent = VisibleExtent::measure(&player.manager);
            analysis.extent.is_grounded |= extent.is_grounded;
            analysis.extent.spheres.extend(extent.spheres);
            if extent.visibility_score > peak_score {
                peak_score = extent.visibility_score;
                analysis.peak_time = time;
            }
            if player.is_finished() {
                // `Effect::max_duration` is an upper bound. If it is far too high, few samples are useful.
                return if time < end_time / 4.0 && time > MIN_DURATION {
                    Self::analyze_effect(effect, settings, Some(time))
                } else {
                    Ok(Self { end_time: time, ..analysis })
                };
            }
        }
        Ok(analysis)
    }
}

/// Returns the seconds in which `effect` ends, or reaches its steady state and moves for one period.
fn get_default_duration(effect: &Effect, player: &PreviewPlayer) -> f64 {
    let preview = effect.preview();
    let is_moving_loop = effect.is_looping() && preview.movement != Movement::Still;
    let duration = effect.max_duration().max(if is_moving_loop { preview.period } else { 0.0 });
    let is_attached_loop = effect.is_looping() && player.is_attached();
    let duration = if is_attached_loop { player.extend_to_animation(duration) } else { duration };
    f64::from(duration).clamp(MIN_DURATION, MAX_DEFAULT_DURATION)
}

/// Returns the seconds to analyze for an animation of a whole one-shot. Returns `None` if `effect`
/// loops or exceeds [`MAX_ANIMATION_DURATION`].
#[cfg(feature = "wgpu")]
pub(crate) fn get_one_shot_duration(effect: &Effect) -> Option<f64> {
    let duration = f64::from(effect.max_duration()).max(MIN_DURATION);
    (!effect.is_looping() && duration <= MAX_ANIMATION_DURATION).then_some(duration)
}
