//! Parsers for the values of command-line options.

use embra_effect::settings::Setting;
use embra_effect::{Color, ParamValue};
use embra_preview::BACKGROUNDS;
use embra_sim::SimdLevel;

/// The maximum of each dimension of a `WxH` or `CxR` value.
const MAX_DIMENSION: u32 = 4096;

fn parse_number_in_range(string: &str, min: f64, max: f64) -> Result<f64, String> {
    let number = string.trim().parse().ok().filter(|number| (min..=max).contains(number));
    number.ok_or_else(|| format!("expected a number from {min} to {max}"))
}

pub(crate) fn parse_seconds(string: &str) -> Result<f64, String> {
    parse_number_in_range(string, 0.0, embra_effect::limits::NUMBER.into())
}

pub(crate) fn parse_fps(string: &str) -> Result<f64, String> {
    parse_number_in_range(string, 1e-6, 1e6)
}

pub(crate) fn parse_layers(string: &str) -> Result<f32, String> {
    parse_number_in_range(string, 0.0, 1e6).map(|layers| layers as f32)
}

pub(crate) fn parse_size(string: &str) -> Result<[u32; 2], String> {
    let parse_dimension = |string: &str| {
        string.trim().parse().ok().filter(|dimension| (1..=MAX_DIMENSION).contains(dimension))
    };
    let size = string
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([parse_dimension(width)?, parse_dimension(height)?]));
    size.ok_or_else(|| {
        format!("expected a size such as 800x600, with dimensions from 1 to {MAX_DIMENSION}")
    })
}

pub(crate) fn parse_background(string: &str) -> Result<Color, String> {
    let name = if string.eq_ignore_ascii_case("gray") { "grey" } else { string };
    let mut presets = BACKGROUNDS.into_iter().chain([("transparent", Color([0.0; 4]))]);
    presets
        .find_map(|(preset_name, color)| preset_name.eq_ignore_ascii_case(name).then_some(color))
        .or(Color::hex(string).ok())
        .ok_or_else(|| "expected night, dusk, grey, day, transparent or #rrggbb".into())
}

pub(crate) fn parse_param(string: &str) -> Result<(String, ParamValue), String> {
    let (name, value) = string.split_once('=').ok_or("expected NAME=VALUE")?;
    let numbers: Result<Vec<f64>, _> =
        value.split(',').map(|number| number.trim().parse()).collect();
    let data = match numbers {
        Ok(numbers) if numbers.len() == 1 => numbers[0].into(),
        Ok(numbers) => numbers.into(),
        Err(_) => value.trim().into(),
    };
    let mut value = ParamValue::default();
    value.read(&data).map_err(|error| error.to_string())?;
    Ok((name.trim().into(), value))
}

pub(crate) fn parse_simd_level(string: &str) -> Result<SimdLevel, String> {
    let levels = SimdLevel::available();
    let names: Vec<_> = levels.iter().map(|level| level.name()).collect();
    let level = levels.iter().find(|level| level.name().eq_ignore_ascii_case(string));
    level.copied().ok_or_else(|| format!("this CPU supports: {}", names.join(", ")))
}
