//! A material's validated shader source.

use std::sync::Arc;

use embra_asset::{Error, Material};

use crate::fixed_wgsl::{FILES_HASH, append_to_hash};
use crate::stateless::{StatelessProgram, StatelessWgsl};
use crate::wgsl_writer::{
    CustomCode, MaterialWgsl, Variant, write_material_wgsl, write_module, write_wgsl_with_loader,
};

/// A material's shader. Materials that differ only in uniform values have equal sources.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    wgsl: Arc<MaterialWgsl>,
    has_custom_code: bool,
    stateless_attribute_count: Option<usize>,
}

impl Source {
    /// Returns the source of `material`, and the error in its custom WGSL, if any. After an error, the source
    /// has none of that WGSL.
    pub fn from_material(material: &Material) -> (Self, Option<Error>) {
        #[cfg(feature = "validate")]
        let error = crate::check::check_material(material).err();
        #[cfg(not(feature = "validate"))]
        let error = None;
        let custom_code = if error.is_none() { CustomCode::All } else { CustomCode::None };
        let source = Self {
            wgsl: write_material_wgsl(material, custom_code).into(),
            has_custom_code: error.is_none() && material.has_custom_code(),
            stateless_attribute_count: None,
        };
        (source, error)
    }

    /// Returns the variant of this source of `material` whose vertex shader runs `program` on spawn records, and the
    /// uniform block at binding 0 of its group 2.
    pub fn to_stateless(
        &self,
        material: &Material,
        program: &StatelessProgram,
    ) -> (Self, Vec<u32>) {
        let StatelessWgsl { text, program_words } = program.write_wgsl(material);
        let custom_code = if self.has_custom_code { CustomCode::All } else { CustomCode::None };
        let source = Self {
            wgsl: write_wgsl_with_loader(material, custom_code, text).into(),
            has_custom_code: self.has_custom_code,
            stateless_attribute_count: Some(program.count_attributes()),
        };
        (source, program_words)
    }

    /// Returns the [attribute count](StatelessProgram::count_attributes) of a stateless variant. Its spawn records
    /// replace the record streams of the material's [`PipelineLayout`](crate::PipelineLayout).
    pub fn get_stateless_attribute_count(&self) -> Option<usize> {
        self.stateless_attribute_count
    }

    /// Returns a hash of the source, which is the same on every machine for one release of Embra.
    pub fn get_key(&self) -> u64 {
        append_to_hash(FILES_HASH, &self.wgsl.text)
    }

    #[cfg(feature = "godot")]
    pub(crate) fn get_material_wgsl(&self) -> &MaterialWgsl {
        &self.wgsl
    }

    /// Returns the complete WGSL module for `variant`.
    pub fn to_wgsl(&self, variant: Variant) -> String {
        let text = write_module(&self.wgsl, variant);
        #[cfg(feature = "translate")]
        if self.has_custom_code {
            // If normalizing fails, the graphics API reports the cause when it compiles `text`.
            return normalize_wgsl(&text).unwrap_or(text);
        }
        text
    }
}

/// Returns a validator for whole modules. A stateless one unpacks half floats, which GLSL ES 3.00 can too.
#[cfg(any(feature = "godot", feature = "translate"))]
pub(crate) fn create_validator() -> naga::valid::Validator {
    use naga::valid::{Capabilities, Validator};

    Validator::new(
        Default::default(),
        Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32,
    )
}

/// Rewrites `text` with every operation in parentheses. naga accepts `a && b || c` and
/// `a ^ b >> c`, which WGSL and browsers do not. Returns `None` if `text` is invalid.
#[cfg(feature = "translate")]
fn normalize_wgsl(text: &str) -> Option<String> {
    use naga::back::wgsl::{WriterFlags, write_string};

    let module = naga::front::wgsl::parse_str(text).ok()?;
    let info = create_validator().validate(&module).ok()?;
    let body = write_string(&module, &info, WriterFlags::empty()).ok()?;
    // The writer omits directives.
    Some(format!("{}\n{body}", crate::wgsl_writer::DIRECTIVES))
}
