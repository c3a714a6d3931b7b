//! The builders of casts and triggers, which take entities where the manager's builders take owners.

use bevy::prelude::*;
use embra::cues::{Context, Label, Relation};
use embra::{Error, Outcome, Owner, ParamValue, Scope};
use smallvec::SmallVec;

use crate::fx::Fx;
use crate::owners::OwnerSource;

/// A builder that begins a skill. See [`embra::cues::Cast`].
pub type Cast<'a, 'w, 's> = SkillBuilder<'a, 'w, 's, ()>;

/// A builder that plays one phase of a running skill. See [`embra::cues::Trigger`].
pub type Trigger<'a, 'w, 's> = SkillBuilder<'a, 'w, 's, Scope>;

struct Param<'a> {
    name: &'a str,
    value: ParamValue,
}

/// The inputs of a [`Cast`] or a [`Trigger`]. `S` is the scope that a trigger belongs to.
#[must_use = "call `start` to play the cues"]
pub struct SkillBuilder<'a, 'w, 's, S> {
    fx: &'a mut Fx<'w, 's>,
    scope: S,
    /// The name of the skill or the phase.
    name: &'a str,
    context: Context,
    params: SmallVec<Param<'a>, 4>,
}

impl<'a, S> SkillBuilder<'a, '_, '_, S> {
    /// Replaces the context with the result of `modify`.
    pub fn modify_context(mut self, modify: impl FnOnce(Context) -> Context) -> Self {
        self.context = modify(self.context);
        self
    }

    /// Sets the target. If that entity has just been despawned, cues play at its last pose.
    pub fn on(self, target: impl Into<OwnerSource>) -> Self {
        let target = self.fx.resolve_owner(target);
        self.modify_context(|context| context.on(target))
    }

    /// Makes projectile cues follow the game's own `projectile`, and land when that entity is despawned.
    pub fn projectile(self, projectile: impl Into<OwnerSource>) -> Self {
        let projectile = self.fx.resolve_owner(projectile);
        self.modify_context(|context| context.projectile(projectile))
    }

    /// Sets the aim point.
    pub fn aimed_at(self, aim: impl Into<Vec3>) -> Self {
        self.modify_context(|context| context.aimed_at(aim))
    }

    /// Sets the normal of the surface that was hit.
    pub fn normal(self, normal: impl Into<Vec3>) -> Self {
        self.modify_context(|context| context.normal(normal))
    }

    /// Sets the surface that was hit, which selects variants.
    pub fn surface(self, surface: impl Into<Label>) -> Self {
        self.modify_context(|context| context.surface(surface))
    }

    /// Sets the relation of the caster to the player, which selects variants.
    pub fn relation(self, relation: Relation) -> Self {
        self.modify_context(|context| context.relation(relation))
    }

    /// Sets a condition that the game defines, which selects variants.
    pub fn label(self, label: impl Into<Label>) -> Self {
        self.modify_context(|context| context.label(label))
    }

    /// Multiplies the color of the cues by `tint`, which is any of Bevy's colors.
    pub fn tint(self, tint: impl Into<LinearRgba>) -> Self {
        self.modify_context(|context| context.tint(embra::Color(tint.into().to_f32_array())))
    }

    /// Shows the cues only to cameras whose layers share a bit with `mask`. See [`mask`](crate::mask).
    pub fn mask(self, mask: u32) -> Self {
        self.modify_context(|context| context.mask(mask))
    }

    /// Sets the seed from which the cues' seeds and weighted variants follow.
    pub fn seed(self, seed: u32) -> Self {
        self.modify_context(|context| context.seed(seed))
    }

    /// Sets the identity that survives a rollback. See [`Play::key`](embra::Play::key).
    pub fn key(self, key: u64) -> Self {
        self.modify_context(|context| context.key(key))
    }

    /// Sets `param` on each cue whose effect has that parameter.
    pub fn set(mut self, param: &'a str, value: impl Into<ParamValue>) -> Self {
        self.params.push(Param { name: param, value: value.into() });
        self
    }
}

impl<'a> Cast<'a, '_, '_> {
    /// Sets the caster. Despawning the caster cancels the skill, unless the skill belongs to its target.
    pub fn by(mut self, caster: impl Into<OwnerSource>) -> Self {
        self.context.caster = Some(self.fx.resolve_owner(caster));
        self
    }

    /// Opens the skill's scope, and plays its `start` cues. After an error, returns a stale scope.
    pub fn start(self) -> Scope {
        self.into_manager_builder().start()
    }

    /// Like [`start`](Self::start), but returns the error.
    pub fn try_start(self) -> Result<Scope, Error> {
        self.into_manager_builder().try_start()
    }

    fn into_manager_builder(self) -> embra::cues::Cast<'a> {
        let cast = embra::Effects::cast(self.fx, self.name).context(self.context);
        self.params.into_iter().fold(cast, |cast, param| cast.set(param.name, param.value))
    }
}

impl<'a> Trigger<'a, '_, '_> {
    /// Plays the phase once.
    pub fn start(self) -> Outcome {
        self.into_manager_builder().start()
    }

    /// Plays the phase once for each of `targets`, as for an area attack.
    pub fn start_on_each(mut self, targets: impl IntoIterator<Item: Into<OwnerSource>>) -> Outcome {
        let targets = self.resolve_targets(targets);
        self.into_manager_builder().start_on_each(&targets)
    }

    /// Plays the phase once for each link of a chain from the caster through `targets`.
    pub fn start_chain(mut self, targets: impl IntoIterator<Item: Into<OwnerSource>>) -> Outcome {
        let targets = self.resolve_targets(targets);
        self.into_manager_builder().start_chain(&targets)
    }

    fn resolve_targets(
        &mut self,
        targets: impl IntoIterator<Item: Into<OwnerSource>>,
    ) -> SmallVec<Owner, 32> {
        targets.into_iter().map(|target| self.fx.resolve_owner(target)).collect()
    }

    fn into_manager_builder(self) -> embra::cues::Trigger<'a> {
        let trigger = embra::Effects::trigger(self.fx, self.scope, self.name);
        let trigger = trigger.modify_context(|_| self.context);
        self.params.into_iter().fold(trigger, |trigger, param| trigger.set(param.name, param.value))
    }
}

impl<'w, 's> Fx<'w, 's> {
    /// Returns a builder that begins `skill`, from a cue file that has loaded.
    pub fn cast<'a>(&'a mut self, skill: &'a str) -> Cast<'a, 'w, 's> {
        Cast { fx: self, scope: (), name: skill, context: default(), params: default() }
    }

    /// Returns a builder for a cast of `skill` [by](Cast::by) `caster`.
    pub fn cast_by<'a>(&'a mut self, skill: &'a str, caster: Entity) -> Cast<'a, 'w, 's> {
        self.cast(skill).by(caster)
    }

    /// Returns a builder that plays `phase` of the skill of `scope`. Its inputs start as those of the cast.
    pub fn trigger<'a>(&'a mut self, scope: Scope, phase: &'a str) -> Trigger<'a, 'w, 's> {
        let context = self.get_scope_context(scope).unwrap_or_default();
        Trigger { fx: self, scope, name: phase, context, params: default() }
    }

    /// Makes the casts of `caster` use the override `sets`, whose cue files must have loaded. See
    /// [`Effects::set_override_sets`](embra::Effects::set_override_sets).
    pub fn set_override_sets(&mut self, caster: impl Into<OwnerSource>, sets: &[&str]) -> Outcome {
        let caster = self.resolve_owner(caster);
        embra::Effects::set_override_sets(self, caster, sets)
    }

    /// Sets the `surface` that selects variants for the cues that hit `target`. See
    /// [`Effects::set_owner_surface`](embra::Effects::set_owner_surface).
    pub fn set_owner_surface(
        &mut self,
        target: impl Into<OwnerSource>,
        surface: Option<Label>,
    ) -> Outcome {
        let target = self.resolve_owner(target);
        embra::Effects::set_owner_surface(self, target, surface)
    }
}
