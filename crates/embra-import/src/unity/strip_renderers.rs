//! Converts `TrailRenderer` and `LineRenderer`, and the material of any strip.

use toml::Table;

use super::curves::read_animation_curve;
use super::gradients::{ColorSpace, MAX_GRADIENT_KEYS, read_gradient};
use super::material::Material;
use super::prefab_converter::PrefabConverter;
use super::properties::{MaterialUsage, ParticleGeometry};
use super::renderer_settings::get_first_material;
use super::scene::{GameObject, to_right_handed, to_right_handed_rotation};
use super::yaml::{FileId, Node};
use crate::min_max_curve::MinMaxCurve;
use crate::min_max_gradient::{GradientKey, MinMaxGradient};
use crate::to_toml::{set_keys, table};

pub(super) const TRAIL_POINTS_PER_SECOND: f32 = 60.0;
pub(super) const MAX_TRAIL_SECONDS: f32 = 600.0;
/// The lifetime in seconds of a line's particles, which is effectively infinite.
const LINE_LIFETIME: f32 = 1e6;
/// The number of lines that approximate the mean of two width curves.
const PROFILE_SEGMENT_COUNT: u8 = 8;
const MAX_LINE_POINTS: usize = 1000;
const PARTICLES_PER_LINE_POINT: usize = 16;

/// The width and the color along a trail or a line.
pub(super) struct StripProfile {
    pub(super) width: MinMaxCurve,
    pub(super) color: MinMaxGradient,
}

/// Reads the profile of a `TrailRenderer` or a `LineRenderer`.
fn read_strip_profile(renderer: &Node, color_space: ColorSpace) -> StripProfile {
    let parameters = &renderer["m_Parameters"];
    if parameters["widthCurve"].is_present() {
        return StripProfile {
            width: read_animation_curve(&parameters["widthCurve"]),
            color: read_gradient(&parameters["colorGradient"], color_space),
        };
    }
    // Old versions have two widths, and evenly spaced colors.
    let start_width = parameters["startWidth"].or(&renderer["m_StartWidth"]).to_f32();
    let end_width = parameters["endWidth"].or(&renderer["m_EndWidth"]).to_f32();
    let colors: Vec<_> = renderer["m_Colors"]
        .values()
        .chain([&parameters["m_StartColor"], &parameters["m_EndColor"]])
        .filter(|color| color.is_present())
        .take(MAX_GRADIENT_KEYS)
        .collect();
    let keys = Vec::from_iter(colors.iter().enumerate().map(|(index, color)| GradientKey {
        time: index as f32 / (colors.len() - 1).max(1) as f32,
        color: color.to_color(),
    }));
    StripProfile {
        width: MinMaxCurve::from_points(&[[0.0, start_width], [1.0, end_width]]),
        color: MinMaxGradient::from_srgb_keys(&keys),
    }
}

impl PrefabConverter<'_> {
    /// Converts the material that `material_reference` points to, and adds the ribbon keys to its
    /// `draw` table. `settings` is the Trails module, or the `m_Parameters` of `renderer`.
    pub(super) fn convert_ribbon_material(
        &mut self,
        material_reference: &Node,
        renderer: &Node,
        settings: &Node,
        profile: StripProfile,
    ) -> Material {
        let usage = MaterialUsage {
            uv_scale: settings["textureScale"].to_vec3_or(1.0).truncate(),
            ..MaterialUsage::from_geometry(ParticleGeometry::Strip)
        };
        let mut material = self.convert_material(material_reference, &usage);
        self.convert_sorting(&mut material, renderer);
        let draw = &mut material.draw;
        if matches!(profile.width, MinMaxCurve::Between(_))
            || matches!(profile.color, MinMaxGradient::Between(_))
        {
            self.imported.note_approximation(
                "Trails",
                "every trail has the same width and color along its length",
            );
        }
        let width = match profile.width {
            MinMaxCurve::Between(_) => {
                let times = (0..=PROFILE_SEGMENT_COUNT)
                    .map(|index| f32::from(index) / f32::from(PROFILE_SEGMENT_COUNT));
                MinMaxCurve::from_points(&Vec::from_iter(
                    times.map(|time| [time, profile.width.evaluate(time)]),
                ))
            }
            width => width,
        };
        let color = match &profile.color {
            MinMaxGradient::Between(bounds) => match &bounds[1] {
                MinMaxGradient::Constant(_) => {
                    MinMaxGradient::Constant(profile.color.representative_color())
                }
                gradient => gradient.clone(),
            },
            color => color.clone(),
        };
        let wrap =
            settings["textureMode"].to_variant(&["stretch", "tile", "life", "segment", "world"]);
        set_keys!(
            draw,
            "type" = "ribbon",
            "wrap" = wrap,
            "width_along" = width,
            "color_along" = color
        );
        material
    }

    /// Adds an emitter for component `id`, whose `class_name` is `TrailRenderer` or `LineRenderer`.
    pub(super) fn add_strip_renderer(&mut self, id: FileId, class_name: &str) {
        let Some(game_object) = self.scene.get_game_object(id) else { return };
        self.imported.current_emitter.clone_from(&game_object.name);
        let renderer = self.scene.get_fields(id);
        let parameters = &renderer["m_Parameters"];
        let profile =
            read_strip_profile(renderer, ColorSpace::from_renderer(renderer, self.project));
        let Material { mut draw, .. } = self.convert_ribbon_material(
            get_first_material(renderer),
            renderer,
            parameters,
            profile,
        );
        if parameters["alignment"].is_true() {
            self.imported.note_approximation("Alignment", "the strip faces the camera");
        }
        let mut emitter = table!(
            "enabled" = renderer["m_Enabled"].is_true() && game_object.is_active,
            "size" = parameters["widthMultiplier"].to_f32_or(1.0),
            "speed" = 0.0
        );
        if class_name == "TrailRenderer" {
            self.needs_motion = true;
            if renderer["m_Emitting"].is_false() {
                self.imported.note_approximation(
                    "Emitting",
                    "the trail emits, though a script must start it in Unity",
                );
            }
            set_keys!(
                emitter,
                "offset" = to_right_handed(game_object.position),
                "looping" = true,
                "rate" = TRAIL_POINTS_PER_SECOND,
                "lifetime" = renderer["m_Time"].to_f32().min(MAX_TRAIL_SECONDS)
            );
        } else {
            self.convert_line_points(renderer, game_object, &mut emitter, &mut draw);
        }
        self.note_unread_strip_settings(renderer);
        self.duration = f32::INFINITY;
        set_keys!(emitter, "draw" = draw);
        self.emitters.add(&game_object.name, emitter);
    }

    /// Converts the points of a `LineRenderer` to a beam, or to a ribbon through the points.
    fn convert_line_points(
        &mut self,
        renderer: &Node,
        game_object: &GameObject,
        emitter: &mut Table,
        draw: &mut Table,
    ) {
        let is_world_space = renderer["m_UseWorldSpace"].is_true();
        let scale = if is_world_space { glam::Vec3::ONE } else { game_object.scale };
        let mut points: Vec<_> = renderer["m_Positions"]
            .items()
            .iter()
            .take(MAX_LINE_POINTS)
            .map(|point| to_right_handed(point.to_vec3_or(0.0) * scale))
            .collect();
        points.extend(points.first().copied().filter(|_| renderer["m_Loop"].is_true()));
        if is_world_space {
            self.imported
                .note_approximation("Use World Space", "the points are relative to the effect");
        } else {
            set_keys!(
                emitter,
                "offset" = to_right_handed(game_object.position),
                "orientation" = to_right_handed_rotation(game_object.rotation)
            );
        }
        set_keys!(
            emitter,
            "space" = "local",
            "lifetime" = LINE_LIFETIME,
            "bursts" = [table!("count" = 1.0)]
        );
        match points[..] {
            [start, end] if start != end => {
                set_keys!(draw, "type" = "beam", "target" = end);
                set_keys!(emitter, "shape" = table!("type" = "point", "offset" = start));
            }
            _ if points.iter().any(|point| *point != points[0]) => {
                let count = (points.len() * PARTICLES_PER_LINE_POINT) as f32;
                let shape = table!(
                    "type" = "spline",
                    "points" = points,
                    "smooth" = false,
                    "order" = "spread"
                );
                set_keys!(emitter, "bursts" = [table!("count" = count)], "shape" = shape);
            }
            _ => {
                set_keys!(draw, "type" = "beam");
                self.imported.note_approximation(
                    "Positions",
                    "a script sets the positions, so the line became a beam: \
                     set its target with `to` when playing the effect",
                );
            }
        }
    }
}
