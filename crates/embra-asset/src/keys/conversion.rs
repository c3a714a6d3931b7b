//! The conversion that [`keyed_struct!`](crate::keyed_struct!) applies to defaults and builder arguments.

/// [`Into`], extended so that a float literal without a suffix can set an `f32` field.
///
/// `Marker` only keeps the two implementations from overlapping, and is always inferred.
pub trait IntoField<Field, Marker> {
    /// Converts `self` to the type of the field.
    fn into_field(self) -> Field;
}

/// The marker of a conversion through [`Into`].
pub enum ViaInto {}

/// The marker of the conversion from `f64` to `f32`.
pub enum ViaRounding {}

impl<Field, T: Into<Field>> IntoField<Field, ViaInto> for T {
    fn into_field(self) -> Field {
        self.into()
    }
}

impl IntoField<f32, ViaRounding> for f64 {
    fn into_field(self) -> f32 {
        self as f32
    }
}
