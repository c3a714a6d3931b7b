//! Curves and gradients that renderers read as lookup tables.

use embra_asset::material::RAMP_POINTS;

use crate::settings::{Data, FieldType, Key, Schema, Setting};
use crate::{Color, ColorValue, Curve, Diagnostic, Gradient, Value};

fn sample_curve(curve: &Curve) -> [f32; RAMP_POINTS] {
    let values =
        curve.values_at((0..RAMP_POINTS).map(|index| index as f32 / (RAMP_POINTS - 1) as f32));
    std::array::from_fn(|index| values[index].max(0.0))
}

fn create_uniform_error(syntax: &str) -> Diagnostic {
    Diagnostic::new("this key must be the same for all particles").help(format!("write {syntax}"))
}

/// A gradient that is the same for all particles.
#[derive(Clone, Debug, PartialEq)]
pub struct Ramp(pub Gradient);

/// A curve that is the same for all particles.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile(pub Curve);

impl Ramp {
    /// Samples the gradient at evenly spaced times.
    pub fn to_lookup_table(&self) -> [[f32; 4]; RAMP_POINTS] {
        let channels = self.0.curves().each_ref().map(sample_curve);
        std::array::from_fn(|index| channels.each_ref().map(|channel| channel[index]))
    }
}

impl Profile {
    /// Samples the curve at evenly spaced times.
    pub fn to_lookup_table(&self) -> [f32; RAMP_POINTS] {
        sample_curve(&self.0)
    }
}

impl Default for Ramp {
    fn default() -> Self {
        Self(Gradient::new([(0.0, Color::WHITE)]))
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self(Curve::new([(0.0, 1.0)]))
    }
}

/// Reads and writes a `$wrapper` as the `$variant` of a `$value`, or as a constant.
macro_rules! setting {
    ($wrapper:ident($inner:ident), $value:ident::$variant:ident, $kind:literal, $field_type:literal) => {
        impl From<$inner> for $wrapper {
            fn from(inner: $inner) -> Self {
                Self(inner)
            }
        }

        impl Setting for $wrapper {
            fn read(&mut self, data: &Data) -> Result<(), Diagnostic> {
                let mut value = $value::default();
                value.read(data)?;
                self.0 = match value {
                    $value::Constant(constant) => $inner::new([(0.0, constant)]),
                    $value::$variant(inner) => inner,
                    _ => return Err(create_uniform_error($field_type)),
                };
                Ok(())
            }

            fn write(&self) -> Option<Data> {
                $value::$variant(self.0.clone()).write().filter(|_| *self != Self::default())
            }

            fn check(&self, key: &Key) -> Result<(), Diagnostic> {
                $value::$variant(self.0.clone()).check(key)
            }

            fn schema(&self, key: &Key) -> Schema {
                $value::default().schema(key)
            }

            fn field_type(&self) -> FieldType {
                FieldType::$wrapper
            }

            fn format_type_name(&self) -> String {
                $kind.into()
            }
        }
    };
}

setting!(Ramp(Gradient), ColorValue::Gradient, "gradient", "a color or `{ gradient = […] }`");
setting!(Profile(Curve), Value::Curve, "curve", "a number or `{ curve = […] }`");
