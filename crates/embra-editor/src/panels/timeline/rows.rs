//! The rows of the timeline, and the bars and markers in them.

use eframe::egui::{
    Align2, Color32, FontId, Painter, Rangef, Rect, Response, Sense, Shape, StrokeKind, Ui, pos2,
    vec2,
};

use super::Timeline;
use super::axis::TimeAxis;
use crate::preview::PULSE_SECONDS;
use crate::theme;

pub(super) const ROW_HEIGHT: f32 = 20.0;
pub(super) const TOGGLE_WIDTH: f32 = 16.0;
pub(super) const EFFECT_COLOR: Color32 = Color32::from_rgb(72, 118, 180);
pub(super) const NESTED_COLOR: Color32 = Color32::from_rgb(132, 100, 190);
const MIN_BAR_WIDTH: f32 = 4.0;
const MARKER_RADIUS: f32 = 6.5;
const END_HANDLE_WIDTH: f32 = 8.0;
const LABEL_FONT_SIZE: f32 = 12.0;
const BAR_FONT_SIZE: f32 = 11.0;

/// One row, with a label to the left of its track.
pub(super) struct Row {
    pub(super) response: Response,
    pub(super) label_rect: Rect,
    /// Clipped to the track.
    pub(super) painter: Painter,
    axis: TimeAxis,
}

impl Timeline<'_> {
    pub(super) fn allocate_row(&self, ui: &mut Ui, is_selected: bool) -> Row {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let track_rect = self.axis.clip_rect(rect);
        let label_rect = rect.with_max_x(track_rect.left() - 2.0);
        if is_selected {
            ui.painter().rect_filled(label_rect, 2.0, theme::SELECTED);
        }
        if is_selected || response.contains_pointer() {
            ui.painter().rect_filled(rect, 2.0, Color32::from_white_alpha(6));
        }
        Row { response, label_rect, painter: ui.painter_at(track_rect), axis: self.axis }
    }

    /// Paints the marker of a signal that fires at `time`. The marker flashes as the playhead passes.
    pub(super) fn paint_signal_marker(&self, row: &Row, time: f32, color: Color32) {
        let progress = (self.get_playhead_time() - time) / PULSE_SECONDS;
        let pulse = if (0.0..1.0).contains(&progress) { 1.0 - progress } else { 0.0 };
        let center = row.get_marker_rect(time).center();
        row.painter.circle_filled(center, ROW_HEIGHT / 2.0, color.gamma_multiply(pulse * 0.7));
        row.paint_marker(time, color.lerp_to_gamma(Color32::WHITE, pulse));
    }
}

impl Row {
    /// Removes `width` points from the left of the label's space, and returns them.
    pub(super) fn take_left(&mut self, width: f32) -> Rect {
        let (left, rest) = self.label_rect.split_left_right_at_x(self.label_rect.left() + width);
        self.label_rect = rest;
        left
    }

    /// Removes `width` points from the right of the label's space, and returns them.
    pub(super) fn take_right(&mut self, width: f32) -> Rect {
        let (rest, right) = self.label_rect.split_left_right_at_x(self.label_rect.right() - width);
        self.label_rect = rest;
        right
    }

    /// Paints `text` at the left of the label's remaining space.
    pub(super) fn paint_label(&mut self, ui: &Ui, text: &str, color: Color32) {
        let position = self.label_rect.left_center() + vec2(4.0, 0.0);
        let font = FontId::proportional(LABEL_FONT_SIZE);
        let text_rect =
            ui.painter_at(self.label_rect).text(position, Align2::LEFT_CENTER, text, font, color);
        self.take_left(text_rect.width() + 4.0);
    }

    pub(super) fn get_bar_rect(&self, start_time: f32, end_time: f32) -> Rect {
        let left = self.axis.time_to_x(start_time);
        let x_range = Rangef::new(left, self.axis.time_to_x(end_time).max(left + MIN_BAR_WIDTH));
        Rect::from_x_y_ranges(x_range, self.response.rect.y_range().shrink(2.0))
    }

    pub(super) fn get_marker_rect(&self, time: f32) -> Rect {
        let center = pos2(self.axis.time_to_x(time), self.response.rect.center().y);
        Rect::from_center_size(center, vec2(MARKER_RADIUS * 2.0, ROW_HEIGHT))
    }

    /// Returns the handle for the end of `bar`, which leaves at least half of the bar uncovered.
    pub(super) fn get_end_rect(bar: Rect) -> Rect {
        let left = (bar.right() - END_HANDLE_WIDTH / 2.0).max(bar.center().x + 1.0);
        Rect::from_x_y_ranges(left..=left + END_HANDLE_WIDTH, bar.y_range())
    }

    pub(super) fn paint_bar(&self, bar: Rect, color: Color32) {
        self.painter.rect_filled(bar, 3.0, color);
    }

    /// Paints the thin bar of the time in which particles live on or fade.
    pub(super) fn paint_tail(&self, start_time: f32, end_time: f32, color: Color32) {
        if end_time > start_time {
            let rect = self.get_bar_rect(start_time, end_time).shrink2(vec2(0.0, 4.0));
            self.painter.rect_filled(rect, 2.0, color.gamma_multiply(0.5));
        }
    }

    /// Marks the end of `bar` as a handle.
    pub(super) fn paint_grip(&self, bar: Rect, response: &Response) {
        let is_active = response.hovered() || response.dragged() || response.has_focus();
        let color = Color32::from_white_alpha(if is_active { 255 } else { 110 });
        self.painter.vline(bar.right() - 2.0, bar.y_range().shrink(2.0), (2.0, color));
    }

    pub(super) fn paint_outline(&self, bar: Rect) {
        self.painter.rect_stroke(bar, 3.0, (1.5, theme::ACCENT), StrokeKind::Outside);
    }

    /// Paints `text` within `bar` if it fits, and otherwise after `end_time`.
    pub(super) fn paint_caption(&self, bar: Rect, end_time: f32, text: &str) {
        let galley = self.painter.layout_no_wrap(
            text.into(),
            FontId::proportional(BAR_FONT_SIZE),
            Color32::PLACEHOLDER,
        );
        let left = bar.left().max(self.axis.x_range.min) + 9.0;
        let fits = left + galley.size().x + 6.0 <= bar.right();
        let x = if fits { left } else { bar.right().max(self.axis.time_to_x(end_time)) + 9.0 };
        let position = pos2(x, bar.center().y - galley.size().y / 2.0);
        self.painter.galley(position, galley, if fits { Color32::WHITE } else { Color32::GRAY });
    }

    pub(super) fn paint_marker(&self, time: f32, color: Color32) {
        let center = self.get_marker_rect(time).center();
        let corners = [vec2(0.0, -1.1), vec2(1.0, 0.0), vec2(0.0, 1.1), vec2(-1.0, 0.0)]
            .map(|direction| center + direction * MARKER_RADIUS);
        self.painter.add(Shape::convex_polygon(corners.into(), color, (1.0, theme::SUNKEN)));
    }
}
