//! Converts gravity mode and radius mode.

use glam::Vec2;

use super::settings::Settings;
use super::{EmitterConverter, SAME_AS_START, is_radius_mode};
use crate::to_toml::{round_significant, set_keys, table};

/// A fall of this distance leaves the screens that Particle Designer's effects are made for.
const MAX_FALL_PIXELS: f32 = 2048.0;

/// Returns -1 for each axis along which the file's runtime reverses motion, and otherwise 1.
pub(super) fn read_axis_signs(settings: &Settings) -> Vec2 {
    // Starling, whose Y axis points down, reads the `.pex` files that have no such key.
    let is_flipped = settings.get_f32("yCoordFlipped") < 0.0
        || settings.is_pex && settings.get_str("yCoordFlipped").is_none();
    if !is_flipped {
        Vec2::ONE
    } else if settings.is_pex || is_radius_mode(settings) {
        Vec2::new(1.0, -1.0)
    } else {
        // In gravity mode, cocos2d-x negates the whole displacement.
        Vec2::NEG_ONE
    }
}

impl EmitterConverter<'_> {
    pub(super) fn convert_gravity_mode(&mut self) {
        let settings = self.settings;
        let [width, height] = ["x", "y"]
            .map(|axis| 2.0 * settings.get_f32(&format!("sourcePositionVariance{axis}")).abs());
        set_keys!(
            self.emitter,
            "shape" = table!("type" = "box", "size" = [width, height, 0.0]),
            "speed" = settings.get_range("speed", "speedVariance")
        );
        let Vec2 { x: x_sign, y: y_sign } = self.axis_signs;
        // A reversal of both axes is a half turn, and a reversal of Y is a reflection.
        let half_turn = if x_sign < 0.0 { 180.0 } else { 0.0 };
        let angle = settings.get_range("angle", "angleVariance") * (x_sign * y_sign) + half_turn;
        let inputs = table!("angle" = angle);
        let mut spawn =
            table!("velocity" = "vec3(cos(radians(angle)), sin(radians(angle)), 0) * velocity.y");
        if settings.get_f32("rotationIsDir") != 0.0 {
            set_keys!(spawn, "rotation" = format!("angle - {half_turn}"));
        }
        self.modules.push(table!(
            "type" = "script",
            "name" = "heading",
            "inputs" = inputs,
            "spawn" = spawn
        ));
        let gravity =
            [settings.get_f32("gravityx") * x_sign, settings.get_f32("gravityy") * y_sign, 0.0];
        if gravity != [0.0; 3] {
            self.modules.push(table!("type" = "gravity", "acceleration" = gravity));
        }
        let radial = settings.get_range("radialAcceleration", "radialAccelVariance") * x_sign;
        let tangential =
            settings.get_range("tangentialAcceleration", "tangentialAccelVariance") * y_sign;
        if !radial.is_zero() || !tangential.is_zero() {
            self.modules.push(table!(
                "type" = "radial_force",
                "radial" = radial,
                "tangential" = tangential,
                "axis" = [0.0, 0.0, 1.0]
            ));
        }
    }

    /// Hides particles that gravity has carried far off the screen, if they would dominate the bounds
    /// by which the effect is framed and culled.
    pub(super) fn hide_fallen_particles(&mut self) {
        let get_max = |mean_key, variance_key| {
            self.settings.get_f32(mean_key).abs() + self.settings.get_f32(variance_key).abs()
        };
        let min_acceleration =
            self.settings.get_f32("gravityx").hypot(self.settings.get_f32("gravityy"))
                - get_max("radialAcceleration", "radialAccelVariance")
                - get_max("tangentialAcceleration", "tangentialAccelVariance");
        if min_acceleration <= 0.0 {
            return;
        }
        // The time to fall `MAX_FALL_PIXELS`, for the fastest particle that starts against gravity.
        let speed = get_max("speed", "speedVariance");
        let age = (speed + (speed * speed + 2.0 * min_acceleration * MAX_FALL_PIXELS).sqrt())
            / min_acceleration;
        if get_max("particleLifespan", "particleLifespanVariance") > 2.0 * age {
            let scale = format!("age < {} ? 1 : 0", round_significant(age));
            self.modules.push(table!(
                "type" = "size_over_life",
                "name" = "off screen",
                "scale" = scale
            ));
            let detail = format!("particles are hidden after they fall {MAX_FALL_PIXELS} pixels");
            self.imported.note_approximation("Lifespan", detail);
        }
    }

    pub(super) fn convert_radius_mode(&mut self) {
        let settings = self.settings;
        set_keys!(
            self.attributes,
            "angle" = settings.get_range("angle", "angleVariance") * self.axis_signs.y + 180.0,
            "turning" = settings.get_range("rotatePerSecond", "rotatePerSecondVariance")
                * self.axis_signs.y,
            "start_radius" = settings.get_range("maxRadius", "maxRadiusVariance"),
        );
        let end_radius = settings.get_range("minRadius", "minRadiusVariance");
        let radius = if settings.get_f32("minRadius") == SAME_AS_START {
            "start_radius"
        } else {
            set_keys!(self.attributes, "end_radius" = end_radius);
            "mix(start_radius, end_radius, life)"
        };
        let position = format!(
            "vec3(cos(radians(angle + turning * age)), \
             sin(radians(angle + turning * age)), 0) * {radius}"
        );
        set_keys!(self.emitter, "space" = "local", "speed" = 0.0);
        self.modules.push(table!(
            "type" = "script",
            "name" = "circling",
            "draw" = table!("position" = position)
        ));
    }
}
