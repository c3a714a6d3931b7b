use super::{Draw, Geometry};
use crate::files::Files;
use crate::shapes::ShapeEntry;
use crate::{Diagnostic, settings};

settings! {
    /// Draws nothing. For particles that exist only for their sub-emitters, events or light.
    pub struct Nothing as "none" {}
}

impl Draw for Nothing {
    fn build_geometry(&self, _: &ShapeEntry, _: Files) -> Result<Geometry, Diagnostic> {
        Ok(Geometry::Nothing)
    }
}
