//! The resource and the system parameter that give systems access to the manager.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use embra::{EffectId, Effects, Error, Outcome, Owner, Pack, Play, Snapshot};

use crate::assets::{CueAsset, EffectAsset, PackAsset};
use crate::cues::CueRequests;
use crate::owners::{DespawnedEntities, OwnerSource, Owners};
use crate::packs::PackRegistry;
use crate::registry::AssetRegistry;

/// The manager, for access to settings and statistics. To play effects, use [`Fx`].
#[derive(Resource, Deref, DerefMut)]
pub struct Embra {
    #[deref]
    pub(crate) effects: Effects,
    pub(crate) registry: AssetRegistry,
    pub(crate) packs: PackRegistry,
    pub(crate) cues: CueRequests,
    pub(crate) owners: Owners,
}

impl Default for Embra {
    fn default() -> Self {
        Self {
            effects: Effects::with_host_loader(),
            registry: default(),
            packs: default(),
            cues: default(),
            owners: default(),
        }
    }
}

/// A reference to an effect. An asset handle, a string and an id each convert to this type.
#[derive(Clone, Debug, PartialEq)]
pub enum EffectSource<'a> {
    /// An asset handle.
    Asset(Cow<'a, Handle<EffectAsset>>),
    /// A path under the assets directory, or a built-in name such as `builtin:fire`.
    Text(Cow<'a, str>),
    /// The id of an effect that is registered with the manager.
    Id(EffectId),
}

impl<'a> From<&'a Handle<EffectAsset>> for EffectSource<'a> {
    fn from(handle: &'a Handle<EffectAsset>) -> Self {
        Self::Asset(Cow::Borrowed(handle))
    }
}

impl From<Handle<EffectAsset>> for EffectSource<'_> {
    fn from(handle: Handle<EffectAsset>) -> Self {
        Self::Asset(Cow::Owned(handle))
    }
}

impl<'a> From<&'a str> for EffectSource<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for EffectSource<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<EffectId> for EffectSource<'_> {
    fn from(id: EffectId) -> Self {
        Self::Id(id)
    }
}

impl Embra {
    /// Makes the effects and cues of `pack` playable immediately, until [`unload_pack`](Self::unload_pack)
    /// is called with `name`. See [`Effects::add_pack`].
    pub fn add_pack(&mut self, name: &str, pack: &Pack) -> Result<(), Error> {
        self.packs.add(&mut self.effects, name, pack)
    }

    /// Removes the pack `name` and its cues, and ends the instances of its effects. Cancels the load of a
    /// pack that has not arrived. An unknown `name` raises an error event, and returns false.
    pub fn unload_pack(&mut self, name: &str) -> bool {
        self.packs.unload(&mut self.effects, name)
    }

    /// Like [`Effects::restore`], but the owners of entities then follow those entities as they are now.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Outcome {
        let outcome = self.effects.restore(snapshot);
        self.owners.reset_after_restore(&mut self.effects);
        outcome
    }

    #[inline]
    pub(crate) fn play_source(&mut self, source: &EffectSource) -> Play<'_> {
        let id = match source {
            EffectSource::Text(text) => {
                // Without the compiler, the manager would fail a built-in effect immediately. Declaring
                // the effect makes it wait for the pending pack. `play` reports any error.
                if cfg!(not(feature = "compiler"))
                    && self.packs.is_any_pending()
                    && embra::AssetPath::new(text).is_ok_and(|path| path.built_in().is_some())
                {
                    let _ = self.effects.declare(text);
                }
                return self.effects.play(&**text);
            }
            EffectSource::Id(id) => *id,
            EffectSource::Asset(handle) => {
                self.registry.get_or_declare_id(&mut self.effects, handle).unwrap_or_else(|error| {
                    error!("{error}");
                    // No effect has this id, so the play ends as failed.
                    EffectId(0)
                })
            }
        };
        self.effects.play(id)
    }
}

/// Plays effects and casts skills from a system. `Fx` also has every method of [`Effects`].
#[derive(SystemParam)]
pub struct Fx<'w, 's> {
    embra: ResMut<'w, Embra>,
    server: Res<'w, AssetServer>,
    despawned: Res<'w, DespawnedEntities>,
    transforms: Query<'w, 's, &'static GlobalTransform>,
}

impl Fx<'_, '_> {
    /// Returns a builder for an instance of `effect`, which needs no entity. If the asset is still
    /// loading, the instance waits for it.
    #[inline]
    pub fn play<'a>(&mut self, effect: impl Into<EffectSource<'a>>) -> Play<'_> {
        self.embra.play_source(&effect.into())
    }

    /// Returns a builder for an instance of `effect` on the descendant of `entity` whose [`Name`]
    /// is `socket`, or on `entity` itself if `socket` is empty.
    pub fn play_on<'a>(
        &mut self,
        effect: impl Into<EffectSource<'a>>,
        entity: Entity,
        socket: &str,
    ) -> Play<'_> {
        let owner = self.owner(entity);
        self.play(effect).on(owner, socket)
    }

    /// Returns the owner that follows `entity` until `entity` is despawned. The owner's sockets are
    /// the entity's named descendants. For a second after the despawn, the owner has the entity's last pose.
    pub fn owner(&mut self, entity: Entity) -> Owner {
        let owner = self.resolve_owner(entity);
        self.embra.owners.mark_used_by_plays(entity);
        owner
    }

    pub(crate) fn resolve_owner(&mut self, source: impl Into<OwnerSource>) -> Owner {
        let entity = match source.into() {
            OwnerSource::Entity(entity) => entity,
            OwnerSource::Owner(owner) => return owner,
        };
        let Embra { effects, owners, .. } = &mut *self.embra;
        owners.get_or_create_owner(effects, entity, || {
            let get_last_transform = || Some(self.despawned.get(entity)?.transform);
            self.transforms.get(entity).ok().copied().or_else(get_last_transform)
        })
    }

    /// Restores `snapshot`. See [`Embra::restore`].
    pub fn restore(&mut self, snapshot: &Snapshot) -> Outcome {
        self.embra.restore(snapshot)
    }

    /// Treats this frame's movement of `entity` as a teleport, which cuts ribbons and spawns no
    /// particles along the path.
    pub fn cut_trails(&mut self, entity: Entity) {
        self.embra.owners.mark_teleport(entity);
    }

    /// Loads the pack at `path` in the background, and keeps it loaded. Its effects and cue files are then
    /// available under their paths. Until the pack has arrived, plays and loads by path wait for it.
    ///
    /// A pack overrides source files and the packs of earlier calls, whichever arrives first.
    pub fn load_pack(&mut self, path: &str) -> Handle<PackAsset> {
        self.embra.packs.load(&self.server, path)
    }

    /// Adds a pack from memory. See [`Embra::add_pack`].
    pub fn add_pack(&mut self, name: &str, pack: &Pack) -> Result<(), Error> {
        self.embra.add_pack(name, pack)
    }

    /// Undoes [`load_pack`](Self::load_pack) or [`add_pack`](Self::add_pack). See [`Embra::unload_pack`].
    pub fn unload_pack(&mut self, name: &str) -> bool {
        self.embra.unload_pack(name)
    }

    /// Loads the cue file at `path` in the background, from a pack or else from its source file, and keeps
    /// it loaded. The file's skills can be cast once the returned asset has loaded.
    pub fn load_cues(&mut self, path: &str) -> Handle<CueAsset> {
        let Embra { cues, packs, .. } = &mut *self.embra;
        cues.load(packs, &self.server, path)
    }

    /// Undoes [`load_cues`](Self::load_cues): removes the file's cues and skills, and allows the
    /// file's effects to be freed.
    pub fn unload_cues(&mut self, path: &str) -> Outcome {
        self.embra.cues.remove(path);
        self.embra.effects.unload_cues(path)
    }
}

impl Deref for Fx<'_, '_> {
    type Target = Effects;

    fn deref(&self) -> &Effects {
        &self.embra
    }
}

impl DerefMut for Fx<'_, '_> {
    fn deref_mut(&mut self) -> &mut Effects {
        &mut self.embra
    }
}
