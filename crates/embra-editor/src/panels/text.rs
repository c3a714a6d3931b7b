//! The Text panel, which edits the document's source and highlights its error.

use std::ops::Range;

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, TextFormat, Ui};
use embra_effect::Error;

use crate::tab::Tab;
use crate::theme;

/// Returns the byte range of `error` in `text`, or `None` if `error` is from another text.
fn find_error_span(text: &str, error: &Error) -> Option<Range<usize>> {
    let location = error
        .location()
        .filter(|location| *location.text == *text.trim_start_matches('\u{feff}'))?;
    let byte_order_mark_length = text.len() - location.text.len();
    Some(location.span.start + byte_order_mark_length..location.span.end + byte_order_mark_length)
}

/// Lays out `text`, with `error_span` highlighted. The span is widened to at least one character.
fn create_layout_job(ui: &Ui, text: &str, error_span: Option<Range<usize>>) -> LayoutJob {
    let normal_format =
        TextFormat::simple(egui::FontId::monospace(12.0), ui.visuals().text_color());
    let error_format =
        TextFormat { background: theme::ERROR, color: theme::SUNKEN, ..normal_format.clone() };
    let Range { start, end } = error_span.map_or(0..0, |span| {
        text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end.max(span.start + 1))
    });
    let mut job = LayoutJob::default();
    job.append(&text[..start], 0.0, normal_format.clone());
    job.append(&text[start..end], 0.0, error_format);
    job.append(&text[end..], 0.0, normal_format);
    job
}

/// Returns the new text, if the user has changed the text.
pub(super) fn edit_text(ui: &mut Ui, tab: &Tab) -> Option<String> {
    let mut text = tab.document.text().to_string();
    let error_span = tab.preview.error.as_ref().and_then(|error| find_error_span(&text, error));
    let mut layouter = |ui: &Ui, buffer: &dyn egui::TextBuffer, _| {
        let job = create_layout_job(ui, buffer.as_str(), error_span.clone());
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let size = ui.available_size();
    let output = egui::ScrollArea::both().show(ui, |ui| {
        ui.add(
            egui::TextEdit::multiline(&mut text)
                .code_editor()
                .min_size(size)
                .desired_width(f32::INFINITY)
                .layouter(&mut layouter),
        )
    });
    output.inner.changed().then_some(text)
}
