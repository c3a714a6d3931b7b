//! Paints the signals that are firing over the viewport: a flash, and a caption for each.

use eframe::egui::{Color32, FontId, Rect, Rgba, Role, Sense, StrokeKind, Ui, vec2};
use embra::{Color, Signal};
use tr::tr;

use super::DocumentPreview;
use super::signals::PULSE_SECONDS;
use crate::widgets::labels::set_accessible_name;

/// The minimum time that a caption is shown, in seconds.
const MIN_CAPTION_SECONDS: f32 = 0.7;
const MAX_CAPTION_COUNT: usize = 6;
const CAPTION_HEIGHT: f32 = 22.0;
const CAPTION_MARGIN: f32 = 8.0;

/// Returns the type of `signal`, with its name or its main value.
pub(crate) fn format_signal(signal: &Signal) -> String {
    match signal {
        Signal::Sound(sound) if sound.name.is_empty() => tr!("Sound"),
        Signal::Sound(sound) => tr!("Sound: {name}", name = sound.name),
        Signal::CameraShake(shake) => {
            tr!("Camera Shake: {amplitude} m", amplitude = shake.amplitude)
        }
        Signal::HitStop(_) => tr!("Hit Stop"),
        Signal::Flash(_) => tr!("Flash"),
        Signal::Rumble(_) => tr!("Rumble"),
        Signal::Custom(custom) => tr!("Custom: {name}", name = custom.name),
    }
}

/// Returns the color that identifies the type of `signal`.
pub(crate) fn get_signal_color(signal: &Signal) -> Color32 {
    match signal {
        Signal::Sound(_) => Color32::from_rgb(96, 196, 128),
        Signal::CameraShake(_) | Signal::Rumble(_) => Color32::from_rgb(226, 110, 124),
        Signal::HitStop(_) => Color32::from_rgb(90, 196, 206),
        Signal::Flash(_) => Color32::from_rgb(228, 208, 108),
        Signal::Custom(_) => Color32::from_gray(176),
    }
}

impl DocumentPreview {
    /// Paints the flashes and the captions of the signals at the playback time into `rect`.
    pub fn paint_signals(&self, ui: &Ui, rect: Rect) {
        let time = self.time();
        let painter = ui.painter_at(rect);
        let fired_signals = self.list_fired_signals();
        let signals: Vec<_> = fired_signals
            .iter()
            .filter(|fired| time - fired.start_time < fired.duration.max(MIN_CAPTION_SECONDS))
            .collect();
        for fired in &signals {
            if let Signal::Flash(flash) = &fired.signal {
                let Color([r, g, b, alpha]) = flash.color;
                let opacity = (alpha * fired.get_envelope(time)).clamp(0.0, 1.0);
                let color = Color32::from(Rgba::from_rgb(r, g, b)).gamma_multiply(opacity);
                painter.rect_filled(rect, 0.0, color);
            }
        }
        for (index, fired) in signals.iter().rev().take(MAX_CAPTION_COUNT).enumerate() {
            let color = get_signal_color(&fired.signal);
            let pulse = (1.0 - (time - fired.start_time) / PULSE_SECONDS).clamp(0.0, 1.0);
            painter.rect_stroke(rect, 0.0, (3.0, color.gamma_multiply(pulse)), StrokeKind::Inside);
            let caption = format_signal(&fired.signal);
            let galley =
                painter.layout_no_wrap(caption.clone(), FontId::proportional(13.0), Color32::WHITE);
            let height = (index + 1) as f32 * (CAPTION_HEIGHT + 3.0);
            let caption_rect = Rect::from_min_size(
                rect.left_bottom() + vec2(CAPTION_MARGIN, -CAPTION_MARGIN - height),
                vec2(galley.size().x + 30.0, CAPTION_HEIGHT),
            );
            let fill = Color32::from_black_alpha(190).lerp_to_gamma(color, pulse * 0.6);
            painter.rect_filled(caption_rect, 4.0, fill);
            let left_center = caption_rect.left_center();
            painter.circle_filled(left_center + vec2(11.0, 0.0), 4.0, color);
            painter.galley(
                left_center + vec2(21.0, -galley.size().y / 2.0),
                galley,
                Color32::WHITE,
            );
            let response =
                ui.interact(caption_rect, ui.scope_id().with(("caption", index)), Sense::hover());
            set_accessible_name(&response, Role::Label, tr!("Fired {signal}", signal = caption));
        }
    }
}
