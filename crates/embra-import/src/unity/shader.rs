//! Describes how a shader uses a material's properties. Unity's shaders are identified by id or GUID.
//! The behavior of a custom shader is inferred from its property names.

use glam::Vec4;

use super::material::MAX_OPAQUE_QUEUE;
use super::project::{Project, is_built_in};
use super::properties::{MaterialProperties, MaterialUsage, ParticleGeometry, Property};
use super::shader_source::{BLEND_FACTORS, ShaderSource, convert_blend_factors};
use super::yaml::{FileId, Node};
use crate::files::{decode_text, get_stem, read_file};

/// The GUIDs of URP's Particles/Unlit and Unlit shaders.
const URP_UNLIT_GUIDS: [&str; 2] =
    ["0406db5a14f94604a8c57ccfbc9f3b46", "650dd9526735d5b46b79224bc6e94025"];
/// The GUIDs of URP's Particles/Simple Lit, Particles/Lit and Lit shaders.
const URP_LIT_GUIDS: [&str; 3] = [
    "8516d7a69675844a7a0b7095af7c46af",
    "b7839dad95683814aa64166edc107ae2",
    "933532a4fcc9baf4fa0491de14d08ed7",
];

const COMMON_TEXTURE_PROPERTIES: [&str; 6] =
    ["_BaseMap", "_MainTex", "_BaseColorMap", "_MainTexture", "_Main_Texture", "_Albedo"];
const COMMON_TINT_PROPERTIES: [&str; 5] =
    ["_TintColor", "_BaseColor", "_Color", "_MainColor", "_Main_Color"];
/// A texture property whose name contains one of these strings is not the main texture.
const DATA_TEXTURE_MARKERS: [&str; 18] = [
    "ramp",
    "distort",
    "displace",
    "erosion",
    "deform",
    "emission",
    "bump",
    "normal",
    "noise",
    "mask",
    "flow",
    "dissol",
    "transition",
    "metal",
    "occlu",
    "cube",
    "detail",
    "3d",
];

/// Returns the blend mode that the material's blend factor properties select, if it has those properties.
fn read_blend_properties(properties: &MaterialProperties) -> Option<&'static str> {
    let source = properties.get_float("_BlendSrc").or(properties.get_float("_SrcBlend"));
    let destination = properties.get_float("_BlendDst").or(properties.get_float("_DstBlend"));
    let get_name = |factor: &Node| {
        let index = usize::try_from(factor.to_i64()).ok();
        index.and_then(|index| BLEND_FACTORS.get(index).copied()).unwrap_or_default()
    };
    source.is_present().then(|| convert_blend_factors(get_name(source), get_name(destination)))
}

/// Selects the code that converts a shader's materials.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ShaderFamily {
    /// A built-in or URP shader.
    Unity,
    /// NOVA Shader's Uber Unlit and Uber Lit.
    NovaUber,
    NovaDistortion,
    Unknown,
}

pub(super) struct Shader {
    pub(super) family: ShaderFamily,
    /// The blend mode, unless the material selects it.
    pub(super) fixed_blend: Option<&'static str>,
    /// The candidate names of the main texture's property, in order of preference.
    texture_properties: &'static [&'static str],
    /// The candidate names of the tint's property, in order of preference.
    pub(super) tint_properties: &'static [&'static str],
    /// Whether the shader is one of the legacy particle shaders that double their tint.
    doubles_tint: bool,
    /// The color properties that Unity's shader declares as HDR.
    hdr_properties: &'static [&'static str],
    /// Whether the shader multiplies its output by the particle's alpha once more.
    pub(super) premultiplies_particle_color: bool,
    pub(super) source: ShaderSource,
    pub(super) is_lit: bool,
    /// The shader's name, unless it is one of Unity's shaders.
    pub(super) custom_name: Option<String>,
}

impl Shader {
    const STANDARD_UNLIT: Self = Self {
        family: ShaderFamily::Unity,
        fixed_blend: None,
        texture_properties: &["_MainTex"],
        tint_properties: &["_Color"],
        doubles_tint: false,
        hdr_properties: &[],
        premultiplies_particle_color: false,
        source: ShaderSource { text: String::new() },
        is_lit: false,
        custom_name: None,
    };

    /// Describes the shader of `material`, which is absent for a built-in material.
    pub(super) fn identify(material: &Node, project: &Project) -> Self {
        let reference = &material["m_Shader"];
        let built_in = if !material.is_present() {
            Some(Self { fixed_blend: Some("alpha"), ..Self::STANDARD_UNLIT })
        } else if is_built_in(reference) {
            Self::from_built_in_id(reference.file_id())
        } else {
            Self::from_urp_guid(reference["guid"].as_str())
        };
        built_in.unwrap_or_else(|| Self::from_custom_shader(material, project))
    }

    fn from_built_in_id(id: FileId) -> Option<Self> {
        let tinted = |blend| Self { fixed_blend: Some(blend), ..Self::STANDARD_UNLIT };
        let untinted = |blend| Self { tint_properties: &[], ..tinted(blend) };
        let legacy =
            |blend| Self { tint_properties: &["_TintColor"], doubles_tint: true, ..tinted(blend) };
        Some(match id {
            200 | 201 => legacy("additive"),
            203 | 209 => legacy("alpha"),
            202 | 10720 => untinted("additive"),
            205 | 206 | 10723 => untinted("multiply"),
            207 => Self { premultiplies_particle_color: true, ..untinted("premultiplied") },
            208 | 10721 | 10722 | 10750 => untinted("alpha"),
            10751 => untinted("cutout"),
            10752 => untinted("opaque"),
            10753 | 10770 => tinted("alpha"),
            10755 => Self { texture_properties: &[], ..tinted("opaque") },
            45 | 46 | 210 => Self { is_lit: true, ..Self::STANDARD_UNLIT },
            211 => Self::STANDARD_UNLIT,
            _ => return None,
        })
    }

    fn from_urp_guid(guid: &str) -> Option<Self> {
        let is_lit = URP_LIT_GUIDS.contains(&guid);
        (is_lit || URP_UNLIT_GUIDS.contains(&guid)).then_some(Self {
            texture_properties: &["_BaseMap"],
            tint_properties: &["_BaseColor"],
            hdr_properties: &["_EmissionColor"],
            is_lit,
            ..Self::STANDARD_UNLIT
        })
    }

    fn from_custom_shader(material: &Node, project: &Project) -> Self {
        let reference = &material["m_Shader"];
        let path = project.resolve_path(reference).ok();
        let name = path.map_or_else(
            || format!("{} {}", reference.file_id(), reference["guid"].as_str()),
            get_stem,
        );
        let bytes = path.and_then(|path| read_file(path).ok()).unwrap_or_default();
        let source = ShaderSource { text: decode_text(&bytes).into() };
        let properties = MaterialProperties { fields: material, source: &source };
        let has_float = |name| properties.get_float(name).is_present();
        // A project can lack the package, and then only the properties identify NOVA Shader.
        let may_be_nova = |prefix| path.is_none() || name.starts_with(prefix);
        let family = if has_float("_RenderType")
            && has_float("_BaseMapOffsetXCoord")
            && may_be_nova("ParticlesUber")
        {
            ShaderFamily::NovaUber
        } else if has_float("_DistortionIntensityCoord") && may_be_nova("ParticlesDistortion") {
            ShaderFamily::NovaDistortion
        } else {
            ShaderFamily::Unknown
        };
        let named_blend = name.to_lowercase().contains("additive").then_some("additive");
        Self {
            family,
            fixed_blend: source
                .find_blend_mode()
                .or(named_blend)
                .filter(|_| family == ShaderFamily::Unknown),
            texture_properties: &COMMON_TEXTURE_PROPERTIES,
            tint_properties: &COMMON_TINT_PROPERTIES,
            is_lit: name.contains("Surface") || name.ends_with("Lit") || name.contains("UberLit"),
            custom_name: Some(name),
            source,
            ..Self::STANDARD_UNLIT
        }
    }

    /// Whether Unity passes `color`, the value of the property `name`, to the shader without
    /// converting it from sRGB.
    pub(super) fn is_hdr_property(&self, name: &str, color: Vec4) -> bool {
        self.source.is_hdr_property(name).unwrap_or(match self.family {
            ShaderFamily::Unity => self.hdr_properties.contains(&name),
            ShaderFamily::NovaUber | ShaderFamily::NovaDistortion => true,
            // Only the picker of an HDR property gives a channel above 1.
            ShaderFamily::Unknown => color.truncate().max_element() > 1.0,
        })
    }

    /// Returns the factor by which the shader multiplies the tint property `name`.
    pub(super) fn get_tint_gain(&self, name: &str) -> f32 {
        if self.doubles_tint || self.source.doubles_property(name) { 2.0 } else { 1.0 }
    }

    pub(super) fn is_custom(&self) -> bool {
        self.custom_name.is_some()
    }

    /// Finds the property that holds the main texture.
    pub(super) fn find_main_texture<'a>(
        &self,
        properties: &MaterialProperties<'a>,
    ) -> Option<Property<'a>> {
        let known_property =
            self.texture_properties.iter().find_map(|name| properties.find_named_texture(name));
        known_property.or_else(|| {
            properties.find_texture(|name| {
                self.is_custom() && !DATA_TEXTURE_MARKERS.iter().any(|marker| name.contains(marker))
            })
        })
    }

    /// Returns the blend mode of a material that uses this shader.
    pub(super) fn infer_blend_mode(
        &self,
        properties: &MaterialProperties,
        usage: &MaterialUsage,
        is_texture_opaque: bool,
    ) -> &'static str {
        let fallback = if is_texture_opaque { "additive" } else { "alpha" };
        let name = self.custom_name.as_deref().unwrap_or_default().to_lowercase();
        let may_be_opaque = !self.is_custom()
            || usage.geometry == ParticleGeometry::Mesh
                && properties.fields["m_CustomRenderQueue"].to_i64() <= MAX_OPAQUE_QUEUE
                && !["particle", "fade"].iter().any(|word| name.contains(word));
        match self.fixed_blend.or_else(|| read_blend_properties(properties)).unwrap_or(fallback) {
            "opaque" if properties.has_keyword("_ALPHATEST_ON") => "cutout",
            // A material keeps stale properties from the shaders that it used before.
            "opaque" if !may_be_opaque && self.fixed_blend.is_none() => fallback,
            "premultiplied" if self.is_custom() && is_texture_opaque => "additive",
            // A shader with configurable blending premultiplies the color itself.
            "premultiplied" if self.fixed_blend.is_none() => "alpha",
            blend => blend,
        }
    }
}
