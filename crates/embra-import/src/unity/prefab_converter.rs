//! The state that is shared while one prefab is converted.

use std::collections::HashSet;

use embra_effect::limits;

use super::project::Project;
use super::scene::Scene;
use super::sorting::SortLayers;
use super::yaml::FileId;
use crate::emitter_list::EmitterList;
use crate::imported::Imported;

pub(super) struct PrefabConverter<'a> {
    pub(super) project: &'a Project,
    pub(super) scene: &'a Scene,
    pub(super) imported: &'a mut Imported,
    pub(super) emitters: EmitterList,
    pub(super) visited_systems: HashSet<FileId>,
    /// Whether an emitter is visible only while the effect moves.
    pub(super) needs_motion: bool,
    /// The seconds until the last particle dies, which are infinite if an emitter loops.
    pub(super) duration: f32,
    pub(super) sort_layers: SortLayers,
}

impl<'a> PrefabConverter<'a> {
    pub(super) fn new(project: &'a Project, scene: &'a Scene, imported: &'a mut Imported) -> Self {
        Self {
            project,
            scene,
            imported,
            emitters: EmitterList::default(),
            visited_systems: HashSet::new(),
            needs_motion: false,
            duration: 0.0,
            sort_layers: SortLayers::from_scene(scene),
        }
    }

    pub(super) fn exceeds_emitter_limit(&self) -> bool {
        self.emitters.len() > limits::EMITTERS
    }
}
