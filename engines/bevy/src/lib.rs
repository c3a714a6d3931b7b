//! Embra's visual effects in Bevy.
//!
//! Add [`EmbraPlugin`]. Then spawn an [`EffectPlayer`], or play one-shots and cast skills through [`Fx`].
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_embra::prelude::*;
//!
//! fn spawn_scene(mut commands: Commands, mut fx: Fx) {
//!     commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 1.0, 5.0)));
//!     commands.spawn(EffectPlayer::new("builtin:fire"));
//!     fx.play("builtin:explosion").at([3.0, 0.0, 0.0]).start();
//! }
//!
//! App::new().add_plugins((DefaultPlugins, EmbraPlugin)).add_systems(Startup, spawn_scene).run();
//! ```
//!
//! The default feature `compiler` loads `.fx.toml` and `.cues.toml` files, and compiles the built-in
//! effects. Without it, every effect comes from a [pack](Fx::load_pack). The default feature `pbr` adds fog
//! and shadows.

mod asset_sync;
mod assets;
mod cues;
mod events;
#[cfg(feature = "pbr")]
mod fog;
mod fx;
#[cfg(feature = "compiler")]
mod import_graph;
mod lights;
mod owners;
mod packs;
mod player;
mod registry;
mod render;
mod replay;
mod resource_gate;
#[cfg(feature = "pbr")]
mod shadow_lights;
mod skills;
#[cfg(feature = "compiler")]
mod source_loaders;
mod update;

use bevy::asset::AssetEventSystems;
use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::light::SimulationLightSystems;
use bevy::prelude::*;

pub use assets::{CueAsset, EffectAsset, PackAsset};
pub use embra;
pub use events::{EffectEvent, EffectMessage};
pub use fx::{EffectSource, Embra, Fx};
pub use lights::ParticleLight;
pub use owners::{EffectTime, OwnerSource, mask};
pub use player::EffectPlayer;
pub use render::HalfResolutionParticles;
pub use replay::{EffectRecorder, ReplayPlayer};
pub use skills::{Cast, SkillBuilder, Trigger};

/// The most commonly used items.
pub mod prelude {
    pub use crate::{
        CueAsset, EffectAsset, EffectEvent, EffectMessage, EffectPlayer, EffectRecorder,
        EffectTime, EmbraPlugin, Fx, PackAsset, ReplayPlayer,
    };
}

/// The systems that update effects in `PostUpdate`, after animation and the propagation of transforms
/// and visibility. An effect that is played before this set is drawn in the same frame.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct EmbraSystems;

/// Loads, simulates and draws effects. Add this plugin after Bevy's default plugins. Without a
/// renderer, the plugin only simulates.
pub struct EmbraPlugin;

impl Plugin for EmbraPlugin {
    fn build(&self, app: &mut App) {
        let gate = if render::has_background_loads(app) {
            resource_gate::create_gate(app)
        } else {
            resource_gate::ResourceGate::default()
        };
        app.init_asset::<EffectAsset>()
            .init_asset::<CueAsset>()
            .init_asset::<PackAsset>()
            .register_asset_loader(packs::PackLoader { gate: gate.clone() })
            .init_resource::<Embra>()
            .init_resource::<owners::DespawnedEntities>()
            .add_message::<EffectMessage>()
            .add_observer(owners::record_despawn)
            .add_observer(replay::stop_replay);
        #[cfg(feature = "compiler")]
        {
            source_loaders::register_loaders(app, gate);
            let add_cues = asset_sync::add_requested_cues.after(bevy::asset::AssetTrackingSystems);
            app.add_systems(PreUpdate, add_cues);
        }
        let ordered_set = EmbraSystems
            .after(AssetEventSystems)
            .after(TransformSystems::Propagate)
            .after(VisibilitySystems::VisibilityPropagate)
            .after(CameraUpdateSystems)
            .after(SimulationLightSystems::UpdateDirectionalLightCascades)
            .before(SimulationLightSystems::UpdateBounds)
            .before(VisibilitySystems::CheckVisibility);
        let systems = (
            player::sync_players,
            update::sync_owners,
            owners::remove_expired_records,
            asset_sync::poll_resource_requests,
            asset_sync::sync_packs,
            asset_sync::complete_deferred_cues,
            #[cfg(feature = "compiler")]
            (asset_sync::add_requested_cues, asset_sync::sync_source_cues).chain(),
            asset_sync::sync_effects,
            #[cfg(feature = "pbr")]
            shadow_lights::sync_shadow_cameras,
            update::update_effects,
            replay::record_effects,
            events::send_events,
            lights::sync_particle_lights,
        );
        app.configure_sets(PostUpdate, ordered_set)
            .add_systems(PostUpdate, systems.chain().in_set(EmbraSystems));
        render::register_systems(app);
    }
}

#[cfg(all(doctest, feature = "compiler"))]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
