//! Converts Particle Designer files. One pixel becomes one meter, which `Camera::pixels` draws as one
//! pixel.

mod motion;
mod overlap;
mod renderer;
mod settings;
mod unread_keys;

use std::path::Path;

use embra_effect::Diagnostic;
use glam::{Vec2, Vec4};
use toml::Table;

use crate::files::get_stem;
use crate::imported::Imported;
use crate::min_max_curve::MinMaxCurve;
use crate::min_max_gradient::{GradientKey, MinMaxGradient};
use crate::to_toml::{set_keys, table};
use motion::read_axis_signs;
use overlap::estimate_overlap;
use renderer::{convert_renderer, ignores_alpha};
use settings::Settings;
use unread_keys::note_unread_keys;

/// An end size or end radius with this value keeps the start value.
const SAME_AS_START: f32 = -1.0;
/// The `emitterType` of radius mode. Any other value is gravity mode.
const RADIUS_MODE: f32 = 1.0;
const FRAME_SECONDS: f32 = 1.0 / 60.0;

struct EmitterConverter<'a> {
    settings: &'a Settings,
    imported: &'a mut Imported,
    emitter: Table,
    attributes: Table,
    modules: Vec<Table>,
    /// -1 for each axis that is reversed, and otherwise 1.
    axis_signs: Vec2,
}

fn is_radius_mode(settings: &Settings) -> bool {
    settings.get_f32("emitterType") == RADIUS_MODE
}

/// A Particle Designer file.
pub(crate) struct DesignerFile<'a> {
    pub(crate) path: &'a Path,
    pub(crate) bytes: &'a [u8],
    /// Reads the file beside it whose name equals the argument, in any letter case.
    pub(crate) read_sibling: &'a dyn Fn(&str) -> Result<Vec<u8>, Diagnostic>,
}

/// Converts `file` to an effect, which is empty if the file has no emitter.
pub(crate) fn convert_file(
    file: &DesignerFile,
    imported: &mut Imported,
) -> Result<Table, Diagnostic> {
    let settings = Settings::parse(file.bytes)?;
    if settings.get_str("maxParticles").is_none() {
        return Ok(Table::new());
    }
    settings.validate_numbers()?;
    imported.current_emitter = get_stem(file.path);
    let mut converter = EmitterConverter {
        settings: &settings,
        emitter: table!("name" = imported.current_emitter.as_str()),
        imported,
        attributes: Table::new(),
        modules: Vec::new(),
        axis_signs: read_axis_signs(&settings),
    };
    converter.convert_timing();
    if is_radius_mode(&settings) {
        converter.convert_radius_mode();
    } else {
        converter.convert_gravity_mode();
        converter.hide_fallen_particles();
    }
    converter.convert_size();
    converter.convert_rotation();
    converter.convert_color();
    let EmitterConverter { mut emitter, attributes, modules, .. } = converter;
    let draw = convert_renderer(&settings, file, estimate_overlap(&settings), imported);
    note_unread_keys(&settings, imported);
    let mut effect = table!("preview" = table!("pitch" = 0.0, "ground" = false));
    set_keys!(emitter, "draw" = draw, "module" = modules);
    if !attributes.is_empty() {
        set_keys!(emitter, "attributes" = attributes);
    }
    set_keys!(effect, "emitter" = [emitter]);
    Ok(effect)
}

impl EmitterConverter<'_> {
    fn convert_timing(&mut self) {
        let max_particles = self.settings.get_f32("maxParticles").round();
        let duration = self.settings.get_f32("duration");
        let lifespan = self.settings.get_f32("particleLifespan").max(0.0);
        let variance = self.settings.get_f32("particleLifespanVariance").abs();
        let lifetime = if lifespan + variance > 0.0 {
            MinMaxCurve::from_range(lifespan - variance, lifespan + variance)
        } else {
            MinMaxCurve::Constant(FRAME_SECONDS)
        };
        let stated_rate = self.settings.get_f32("emissionRate");
        let rate = if stated_rate > 0.0 {
            stated_rate
        } else if lifespan > 0.0 {
            max_particles / lifespan
        } else {
            // With a lifespan of 0, runtimes refill the pool in every frame.
            self.imported.note_approximation(
                "Lifespan",
                "the lifespan is 0, so the rate is set to keep `maxParticles` particles alive",
            );
            max_particles / (variance / 4.0).max(FRAME_SECONDS)
        };
        if lifespan < variance {
            set_keys!(
                self.emitter,
                "lifetime" = lifetime.to_expression(),
                "max_particles" = max_particles
            );
        } else {
            set_keys!(self.emitter, "lifetime" = lifetime);
        }
        if stated_rate * lifespan > max_particles {
            set_keys!(self.emitter, "max_particles" = max_particles);
        }
        // cocos2d's `positionType` is 0 if particles stay in the world, and otherwise they follow a node.
        if self.settings.get_f32("positionType") != 0.0 {
            set_keys!(self.emitter, "space" = "local");
        }
        let is_looping = duration < 0.0;
        set_keys!(
            self.emitter,
            "rate" = rate,
            "looping" = is_looping,
            "duration" = if is_looping { 1.0 } else { duration }
        );
    }

    fn convert_size(&mut self) {
        let start = self.settings.get_range("startParticleSize", "startParticleSizeVariance");
        let end = self.settings.get_range("finishParticleSize", "finishParticleSizeVariance");
        let is_non_negative = (-start.clone()).max_value() <= 0.0;
        let keeps_start_size = self.settings.get_f32("finishParticleSize") == SAME_AS_START
            || start == end && start.is_constant();
        let clamp_to_zero = |size: &MinMaxCurve| format!("max({}, 0)", size.to_expression());
        match (&start, &end) {
            _ if keeps_start_size && is_non_negative => set_keys!(self.emitter, "size" = start),
            _ if keeps_start_size => set_keys!(self.emitter, "size" = clamp_to_zero(&start)),
            (MinMaxCurve::Constant(start_size), MinMaxCurve::Constant(end_size))
                if *start_size > 0.0 =>
            {
                let scale = MinMaxCurve::from_points(&[[0.0, 1.0], [1.0, end_size / start_size]]);
                self.modules.push(table!("type" = "size_over_life", "scale" = scale));
                set_keys!(self.emitter, "size" = start);
            }
            _ if end.is_zero() && is_non_negative => {
                self.modules.push(table!("type" = "size_over_life"));
                set_keys!(self.emitter, "size" = start);
            }
            _ => {
                let scale =
                    format!("mix({}, {}, life)", clamp_to_zero(&start), clamp_to_zero(&end));
                self.modules.push(table!("type" = "size_over_life", "scale" = scale));
                set_keys!(self.emitter, "size" = 1.0);
            }
        }
    }

    fn convert_rotation(&mut self) {
        let start = -self.settings.get_range("rotationStart", "rotationStartVariance");
        let end = -self.settings.get_range("rotationEnd", "rotationEndVariance");
        if start != end || !start.is_constant() {
            let spin = format!("({} - rotation) / lifetime", end.to_expression());
            set_keys!(self.emitter, "spin" = spin);
        }
        set_keys!(self.emitter, "rotation" = start);
    }

    fn convert_color(&mut self) {
        let get_channels = |prefix: &str| {
            let [red, green, blue, alpha] = ["Red", "Green", "Blue", "Alpha"].map(|channel| {
                let variance_key = format!("{prefix}ColorVariance{channel}");
                self.settings.get_range(&format!("{prefix}Color{channel}"), &variance_key)
            });
            let is_opaque = ignores_alpha(self.settings);
            [red, green, blue, if is_opaque { MinMaxCurve::Constant(1.0) } else { alpha }]
        };
        let start = get_channels("start");
        let end = get_channels("finish");
        if start.iter().chain(&end).all(MinMaxCurve::is_constant) {
            let to_key = |time, channels: [MinMaxCurve; 4]| GradientKey {
                time,
                color: Vec4::from(channels.map(|channel| channel.mean().clamp(0.0, 1.0))),
            };
            let color = MinMaxGradient::from_srgb_keys(&[to_key(0.0, start), to_key(1.0, end)]);
            return self.modules.push(table!("type" = "color_over_life", "color" = color));
        }
        let to_expression = |channels: [MinMaxCurve; 4]| {
            format!(
                "saturate(rgba({}))",
                channels.map(|channel| channel.to_expression()).join(", ")
            )
        };
        set_keys!(
            self.attributes,
            "start_srgb" = to_expression(start),
            "end_srgb" = to_expression(end)
        );
        let color = "rgba(mix(start_srgb.rgb, end_srgb.rgb, life) ^ 2.2, \
            mix(start_srgb.a, end_srgb.a, life))";
        self.modules.push(table!("type" = "color_over_life", "color" = color));
    }
}
