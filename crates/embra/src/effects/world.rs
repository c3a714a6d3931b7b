//! Inputs from the game's world: force fields, ray casts, skins and the world origin.

use std::sync::Arc;

use embra_sim::{ForceField, Pose, Ray, Skin};
use glam::{Mat4, Vec3};

use super::Effects;
use crate::error::{Error, Outcome, StaleHandle};
use crate::handles::{FieldId, Handle, Owner};
use crate::instance::DirtyFlags;

impl Effects {
    /// Adds a force field, which acts on the emitters that have a `force_fields` module.
    pub fn add_force_field(&mut self, field: ForceField) -> Result<FieldId, Error> {
        Ok(self.force_fields.insert(field.checked()?))
    }

    /// Replaces the force field `id` with `field`.
    pub fn set_force_field(&mut self, id: FieldId, field: ForceField) -> Outcome {
        self.run_command(|fx| {
            *fx.force_fields.get_mut(id).ok_or(StaleHandle::ForceField)? = field.checked()?;
            Ok(())
        })
    }

    /// Removes the force field `id`.
    pub fn remove_force_field(&mut self, id: FieldId) -> Outcome {
        self.run_command(|fx| {
            fx.force_fields.remove(id).ok_or(StaleHandle::ForceField)?;
            Ok(())
        })
    }

    /// Calls `cast` with every ray that particles with a `physics` collider need, unless there are none.
    /// `cast` must set the `hit` of each ray, and must not reorder the rays. Call this once between updates.
    pub fn cast_rays(&mut self, cast: impl FnOnce(&mut [Ray])) {
        self.buckets.cast_rays(&mut self.scratch.rays, &mut self.scratch.ray_ranges, cast);
    }

    /// Like [`cast_rays`](Self::cast_rays), for a host with several physics worlds. Calls `cast` several times, each with
    /// rays whose instances have the given [mask](crate::Rules::mask).
    pub fn cast_rays_by_mask(&mut self, cast: impl FnMut(&mut [Ray], u32)) {
        self.buckets.cast_rays_by_mask(&mut self.scratch.rays, cast);
    }

    /// Sets and poses the skin that the `skin` shapes of the instances on `owner` emit from. `bones` are the
    /// skinning matrices: each maps the rest pose to the current pose, relative to `owner`.
    pub fn set_skin(&mut self, owner: Owner, skin: &Arc<Skin>, bones: &[Mat4]) -> Outcome {
        self.run_command(|fx| {
            fx.owners.set_skin(owner, skin, bones)?;
            fx.owners.mark_attached(
                owner,
                DirtyFlags::SKIN,
                &mut fx.instances,
                &mut fx.groups,
                |instance| {
                    fx.registry[instance.effect_index]
                        .get_loaded()
                        .is_some_and(|loaded| loaded.uses_skin)
                },
            );
            Ok(())
        })
    }

    /// Triggers the manual sub-emitter `emitter`, whose `parent.on` is `call`, from each live particle of
    /// its parent.
    pub fn fire(&mut self, handle: Handle, emitter: &str) -> Outcome {
        self.run_command(|fx| {
            let instance = fx.instances.get_mut(handle)?;
            if let Some(slot) = instance.get_slot() {
                fx.buckets[slot.bucket_index].simulation.trigger_sub_emitter(slot.id, emitter)?;
            } else if let Some(loaded) = fx.registry[instance.effect_index].get_loaded() {
                // There are no particles, so only the name is checked.
                embra_sim::find_manual_emitters(&loaded.effect, emitter).map(drop)?;
            }
            Ok(())
        })
    }

    /// Makes `new_origin` the origin of a large world. Every particle, pose and owner is translated by
    /// `-new_origin`, so the image is unchanged. Later poses and cameras must use the new coordinates.
    pub fn shift_origin(&mut self, new_origin: impl Into<Vec3>) -> Outcome {
        self.run_command(|fx| {
            let new_origin = Pose::at(new_origin).checked()?.position;
            fx.buckets.shift_origin(new_origin);
            fx.gpu.submit();
            let translation = -new_origin;
            fx.force_fields.values_mut().for_each(|field| field.position += translation);
            fx.lights.translate(translation);
            fx.owners.translate(translation);
            fx.scopes.translate(translation);
            fx.instances.translate(translation);
            Ok(())
        })
    }
}
