//! Builds Unity assets, and reads the results of importing them.

use embra_sim::{Form, Light};

use crate::*;

/// The start values of a white particle that does not move, and lives for 4 s.
pub(crate) const STATIONARY: &str = "startLifetime: {scalar: 4}, startSpeed: {scalar: 0}, WHITE";
/// A shader that is not in the project, as when a package is missing.
pub(crate) const MISSING_SHADER: &str = "{fileID: 1, guid: 1bc5c6a70411243779ce486a98012125}";
pub(crate) const GAMMA_SPACE: u32 = 0;
pub(crate) const LINEAR_SPACE: u32 = 1;

pub(crate) fn format_burst(count: u32) -> String {
    format!(
        "EmissionModule: {{enabled: 1, m_Bursts: [{{time: 0, countCurve: {{scalar: {count}}}}}]}}"
    )
}

/// Returns a `MinMaxCurve` that runs linearly from `start` to `end`.
pub(crate) fn format_line(start: f32, end: f32) -> String {
    let slope = end - start;
    format!(
        "{{minMaxState: 1, scalar: 1, maxCurve: {{m_Curve: [{{time: 0, value: {start}, outSlope: {slope}}}, \
         {{time: 1, value: {end}, inSlope: {slope}}}]}}}}"
    )
}

/// Returns a `MinMaxGradient` that runs from opaque red to opaque blue.
pub(crate) fn format_red_to_blue() -> &'static str {
    "{minMaxState: 1, maxGradient: {key0: {r: 1, g: 0, b: 0, a: 1}, key1: {r: 0, g: 0, b: 1, a: 1}, \
     ctime1: 65535, atime1: 65535, m_NumColorKeys: 2, m_NumAlphaKeys: 2}}"
}

pub(crate) fn format_built_in(id: i64) -> String {
    format!("{{fileID: {id}, guid: 0000000000000000e000000000000000}}")
}

pub(crate) fn format_reference(name: &str) -> String {
    format!("{{fileID: 1, guid: {}}}", get_guid(name))
}

/// Returns the YAML of a component with `id` on game object `owner_id`. `fields` has one on each line.
pub(crate) fn build_component(id: i64, class_name: &str, owner_id: i64, fields: &str) -> String {
    let fields = fields.replace('\n', "\n  ");
    format!("--- !u!1 &{id}\n{class_name}:\n  m_GameObject: {{fileID: {owner_id}}}\n  {fields}\n")
}

/// Returns the YAML of a child of the root with `id`, which has only a transform.
pub(crate) fn build_empty_child(id: i64, transform_fields: &str) -> String {
    let fields = format!("m_Father: {{fileID: 11}}\n{transform_fields}");
    format!("--- !u!1 &{id}\nGameObject:\n  m_Name: Child\n")
        + &build_component(id + 1, "Transform", id, &fields)
}

/// Adds `renderer_fields`, of which there is one on each line, to the renderers in `yaml`. They take
/// precedence over the default fields.
pub(crate) fn override_renderer(yaml: &str, renderer_fields: &str) -> String {
    let header = "ParticleSystemRenderer:\n";
    yaml.replace(header, &format!("{header}  {}\n", renderer_fields.replace('\n', "\n  ")))
}

pub(crate) fn import_system(system_fields: &str, renderer_fields: &str) -> Imported {
    import_file("a.prefab", override_renderer(&build_prefab(system_fields), renderer_fields))
}

pub(crate) fn simulate_system(fields: &str, seconds: f32) -> Vec<Sprite> {
    simulate(&import_file("a.prefab", build_prefab(fields)), seconds)
}

/// Encodes an image of `width` columns, whose `texels` are in rows from the top.
pub(crate) fn encode_texels(width: u32, texels: &[[u8; 4]]) -> Vec<u8> {
    let height = texels.len() as u32 / width;
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(width, height, texels.concat()).unwrap();
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

impl TestProject {
    /// Creates a project whose `m_ActiveColorSpace` is `color_space`.
    pub(crate) fn with_color_space(color_space: u32) -> Self {
        let project = Self::new();
        let directory = project.directory.path().join("ProjectSettings");
        std::fs::create_dir(&directory).unwrap();
        let settings = format!("PlayerSettings:\n  m_ActiveColorSpace: {color_space}\n");
        std::fs::write(directory.join("ProjectSettings.asset"), settings).unwrap();
        project
    }

    /// Adds an image, whose `TextureImporter` has the comma-separated fields in `settings`.
    pub(crate) fn add_texture(&self, name: &str, bytes: &[u8], settings: &str) {
        let meta =
            format!("guid: {}\nTextureImporter: {{{settings}}}\n", self.add_asset(name, bytes));
        std::fs::write(self.get_asset_path(&format!("{name}.meta")), meta).unwrap();
    }
}

/// The contents of a material. Each list has comma-separated `name: value` pairs.
#[derive(Clone, Copy, Default)]
pub(crate) struct TestMaterial<'a> {
    pub(crate) shader: &'a str,
    pub(crate) keywords: &'a str,
    /// The name of each texture property, and the name of its asset.
    pub(crate) textures: &'a [[&'a str; 2]],
    /// The `m_Scale` and `m_Offset` fields of every texture.
    pub(crate) uv_fields: &'a str,
    pub(crate) floats: &'a str,
    pub(crate) colors: &'a str,
}

impl TestMaterial<'_> {
    /// Imports a system with `system_fields` that uses the material, and applies the active color space.
    pub(crate) fn import(
        self,
        project: &TestProject,
        system_fields: &str,
        renderer_fields: &str,
    ) -> Imported {
        let Self { shader, keywords, uv_fields, floats, colors, .. } = self;
        let slots = self.textures.iter().map(|[property, asset]| {
            format!("{property}: {{m_Texture: {}, {uv_fields}}}", format_reference(asset))
        });
        let slots = Vec::from_iter(slots).join(", ");
        project.add_asset(
            "a.mat",
            format!(
                "{YAML_HEADER}--- !u!21 &1\nMaterial:\n  m_Shader: {shader}\n  m_ValidKeywords: [{keywords}]\n  \
                 m_SavedProperties: {{m_TexEnvs: [{slots}], m_Floats: [{floats}], m_Colors: [{colors}]}}\n"
            ),
        );
        let prefab =
            build_prefab(system_fields).replace(DEFAULT_MATERIAL, &format_reference("a.mat"));
        let renderer_fields = format!("m_ApplyActiveColorSpace: 1\n{renderer_fields}");
        project.import("a.prefab", override_renderer(&prefab, &renderer_fields)).unwrap()
    }
}

/// Returns the value at the dot-separated `path` under emitter `index` of the effect file, as TOML.
#[track_caller]
pub(crate) fn get_key(imported: &Imported, index: usize, path: &str) -> String {
    let effect: toml::Table = imported.text.parse().unwrap();
    let value = path.split('.').try_fold(&effect["emitter"][index], |value, key| {
        match key.parse::<usize>() {
            Ok(index) => value.get(index),
            Err(_) => value.get(key),
        }
    });
    value.unwrap_or_else(|| panic!("no `{path}` in {}", imported.text)).to_string()
}

pub(crate) fn list_noted_settings(imported: &Imported) -> Vec<&str> {
    imported.notes.iter().map(|note| note.setting.as_str()).collect()
}

pub(crate) fn simulate_forms(imported: &Imported, seconds: f32) -> Vec<Form> {
    run_simulation(imported, seconds).batches().flat_map(|batch| batch.forms).copied().collect()
}

pub(crate) fn simulate_lights(imported: &Imported, seconds: f32) -> Vec<Light> {
    run_simulation(imported, seconds).lights().copied().collect()
}

/// Returns the points of the strips that are drawn.
pub(crate) fn simulate_strip_points(imported: &Imported, seconds: f32) -> Vec<Sprite> {
    let simulation = run_simulation(imported, seconds);
    let batches = simulation.batches().filter(|batch| !batch.links.is_empty());
    batches.flat_map(|batch| batch.sprites).copied().collect()
}

/// Returns the width and the height of `form`.
pub(crate) fn get_dimensions(form: &Form) -> [f32; 2] {
    [form.right, form.up].map(|axis| Vec3::from(axis).length())
}
