//! Gets, sets and tweens the properties of an instance.

use embra_asset::ParamValue;

use super::Effects;
use crate::error::{Outcome, check_non_negative};
use crate::handles::Handle;
use crate::property::Property;

impl Effects {
    /// Sets a parameter or another property, and cancels any tween of it.
    #[inline]
    pub fn set<'a>(
        &mut self,
        handle: Handle,
        property: impl Into<Property<'a>>,
        value: impl Into<ParamValue>,
    ) -> Outcome {
        self.tween(handle, property, value, 0.0)
    }

    /// Interpolates `property` linearly to `value` over `seconds`. A tween follows the global time scale
    /// and stops during a pause, but ignores the instance's own time scale.
    pub fn tween<'a>(
        &mut self,
        handle: Handle,
        property: impl Into<Property<'a>>,
        value: impl Into<ParamValue>,
        seconds: f32,
    ) -> Outcome {
        let property = property.into();
        let value = value.into();
        self.run_command(|fx| {
            let instance = fx.instances.get_mut(handle)?;
            // A signal or a projectile takes any parameter.
            let loaded =
                fx.registry[instance.effect_index].get_loaded().filter(|_| !instance.is_logical());
            let seconds = check_non_negative("the tween duration", seconds)?;
            if let Property::Param(name) = property
                && let Some(loaded) = loaded
            {
                loaded.effect.param(name)?.coerce_value(value)?;
            }
            let key = property.intern(&mut fx.names);
            let dirty = fx.instances.start_tween(handle, key, value, seconds, loaded, &fx.names)?;
            fx.mark_dirty(handle, dirty);
            Ok(())
        })
    }

    /// Returns the current value of `property`.
    pub fn get<'a>(
        &mut self,
        handle: Handle,
        property: impl Into<Property<'a>>,
    ) -> Option<ParamValue> {
        let key = property.into().intern(&mut self.names);
        let instance = self.instances.get(handle)?;
        instance.read_property(key, self.registry[instance.effect_index].get_loaded(), &self.names)
    }
}
