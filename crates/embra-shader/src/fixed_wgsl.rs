//! The files in `wgsl/`, which materials share.

use embra_asset::material::Geometry;

use crate::view::VIEW_WGSL;

/// The WGSL functions that light a surface, which need [`VIEW_WGSL`].
pub const LIGHTING_WGSL: &str = include_str!("wgsl/lighting.wgsl");

/// The file of a module with fog.
pub(crate) const FOG_WGSL: &str = include_str!("wgsl/fog.wgsl");

/// The file of a module that receives shadows.
pub(crate) const SHADOWS_WGSL: &str = include_str!("wgsl/shadows.wgsl");

/// The geometry types that have their own vertex stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum VertexStage {
    Sprite,
    Mesh,
    Decal,
    Strip,
}

impl VertexStage {
    /// The name of each variant, in declaration order.
    pub(crate) const NAMES: [&str; 4] = ["sprite", "mesh", "decal", "strip"];

    pub(crate) fn from_geometry(geometry: &Geometry) -> Self {
        match geometry {
            Geometry::Sprites { .. } => Self::Sprite,
            Geometry::Meshes { .. } => Self::Mesh,
            Geometry::Decals => Self::Decal,
            _ => Self::Strip,
        }
    }

    const fn get_file(self) -> &'static str {
        match self {
            Self::Sprite => include_str!("wgsl/sprite.wgsl"),
            Self::Mesh => include_str!("wgsl/mesh.wgsl"),
            Self::Decal => include_str!("wgsl/decal.wgsl"),
            Self::Strip => include_str!("wgsl/strip.wgsl"),
        }
    }
}

/// The files that a module has only if its graph calls them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Library {
    Custom,
    Flipbook,
    Lighting,
    Lookup,
    Noise,
    Polar,
    SceneColor,
    Tangent,
    VertexOffset,
}

/// The text of each [`Library`], in declaration order.
const LIBRARY_FILES: [&str; 9] = [
    include_str!("wgsl/custom.wgsl"),
    include_str!("wgsl/flipbook.wgsl"),
    LIGHTING_WGSL,
    include_str!("wgsl/lookup.wgsl"),
    include_str!("wgsl/noise.wgsl"),
    include_str!("wgsl/polar.wgsl"),
    include_str!("wgsl/scene_color.wgsl"),
    include_str!("wgsl/tangent.wgsl"),
    include_str!("wgsl/vertex_offset.wgsl"),
];

/// The files of every module.
const COMMON_FILES: [&str; 3] =
    [VIEW_WGSL, include_str!("wgsl/particle.wgsl"), include_str!("wgsl/fragment.wgsl")];

/// The hash of all files. It is computed at compile time, so that a program that needs only shader keys does
/// not link the files.
pub(crate) const FILES_HASH: u64 = {
    const FNV_OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    use VertexStage::{Decal, Mesh, Sprite, Strip};
    let stage_files = [Sprite.get_file(), Mesh.get_file(), Decal.get_file(), Strip.get_file()];
    let hash = append_files_to_hash(FNV_OFFSET_BASIS, &COMMON_FILES);
    let hash = append_files_to_hash(hash, &[FOG_WGSL, SHADOWS_WGSL]);
    append_files_to_hash(append_files_to_hash(hash, &stage_files), &LIBRARY_FILES)
};

/// The files of one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileSet {
    stage: VertexStage,
    /// Indexed by [`Library`].
    has_library: [bool; LIBRARY_FILES.len()],
}

impl FileSet {
    pub(crate) fn new(stage: VertexStage) -> Self {
        Self { stage, has_library: Default::default() }
    }

    pub(crate) fn insert(&mut self, library: Library) {
        self.has_library[library as usize] = true;
    }

    pub(crate) fn contains(self, library: Library) -> bool {
        self.has_library[library as usize]
    }

    /// Returns the text of the files.
    pub(crate) fn join(self) -> String {
        let libraries = LIBRARY_FILES.into_iter().zip(self.has_library);
        let libraries = libraries.filter_map(|(file, is_present)| is_present.then_some(file));
        let files = COMMON_FILES.into_iter().chain([self.stage.get_file()]).chain(libraries);
        files.flat_map(|file| [file, "\n"]).collect()
    }
}

const fn append_files_to_hash(mut hash: u64, mut files: &[&str]) -> u64 {
    while let [file, later_files @ ..] = files {
        hash = append_to_hash(hash, file);
        files = later_files;
    }
    hash
}

/// Continues the FNV-1a `hash` with `text`. Carriage returns are skipped, because they depend on the checkout.
/// The `fnv` crate cannot run at compile time.
pub(crate) const fn append_to_hash(mut hash: u64, text: &str) -> u64 {
    const FNV_PRIME: u64 = 0x0100_0000_01b3;
    let mut bytes = text.as_bytes();
    while let [byte, later_bytes @ ..] = bytes {
        if *byte != b'\r' {
            hash = (hash ^ *byte as u64).wrapping_mul(FNV_PRIME);
        }
        bytes = later_bytes;
    }
    hash
}
