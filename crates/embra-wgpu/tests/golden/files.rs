//! The golden effects and their dependencies, embedded so that a target with no file system has them.

use embra::Memory;

/// The file extension of an effect.
const EFFECT_EXTENSION: &str = ".fx.toml";

macro_rules! embed_files {
    ($($name:literal)+) => {
        &[$(($name, include_bytes!(concat!("effects/", $name)))),+]
    };
}

/// The name and the contents of every file in `effects/`, sorted by name.
pub(crate) const FILES: &[(&str, &[u8])] = embed_files! {
    "appearance.fx.toml"
    "bands.wgsl"
    "beams.fx.toml"
    "colliders_primitive.fx.toml"
    "colliders_sampled.fx.toml"
    "decals.fx.toml"
    "fields.fx.toml"
    "forces.fx.toml"
    "materials.fx.toml"
    "meshes.fx.toml"
    "pattern.png"
    "renderers.fx.toml"
    "ribbons.fx.toml"
    "shapes_flat.fx.toml"
    "shapes_sampled.fx.toml"
    "shapes_volume.fx.toml"
    "sprites.fx.toml"
    "steering.fx.toml"
    "sub_emitters.fx.toml"
    "swirl.fga"
    "tetrahedron.gltf"
    "throw.paths"
    "volumes.fx.toml"
};

/// Returns the name of each golden effect, which is its file name without the extension.
pub(crate) fn list_effect_names() -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(|(file_name, _)| file_name.strip_suffix(EFFECT_EXTENSION))
}

/// Returns the path of the effect `name` within [`create_source`].
pub(crate) fn get_effect_path(name: &str) -> String {
    format!("{name}{EFFECT_EXTENSION}")
}

/// Returns an asset source that holds [`FILES`].
pub(crate) fn create_source() -> Memory {
    let source = Memory::new();
    for &(file_name, contents) in FILES {
        source.insert(file_name, contents).expect("`FILES` has only valid paths");
    }
    source
}
