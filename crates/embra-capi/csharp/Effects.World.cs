// Global state, force fields and ray casts.
using System;
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Multiplies the time of every instance that is not unscaled.</summary>
        public bool SetTimeScale(float scale) => IsSuccess(embra_set_time_scale(Id, scale));

        /// <summary>Returns the global time scale.</summary>
        public float GetTimeScale() { float result; ThrowIfFailed(embra_get_time_scale(Id, &result)); return result; }

        /// <summary>Resets the manager for a level change. Settings, budgets and loaded effects are kept.</summary>
        public void ReleaseAll() => ThrowIfFailed(embra_release_all(Id));

        /// <summary>Rebases world coordinates so that <paramref name="newOrigin"/> becomes the origin, for large worlds.</summary>
        public bool ShiftOrigin(Vec3 newOrigin) => IsSuccess(embra_shift_origin(Id, newOrigin));

        /// <summary>Adds a force field.</summary>
        public Field AddForceField(ForceField settings) { Field result; ThrowIfFailed(embra_add_force_field(Id, &settings, &result)); return result; }

        /// <summary>Replaces the settings of a force field.</summary>
        public bool SetForceField(Field field, ForceField settings) => IsSuccess(embra_set_force_field(Id, field, &settings));

        /// <summary>Removes a force field.</summary>
        public bool Remove(Field field) => IsSuccess(embra_remove_force_field(Id, field));

        /// <summary>Calls <paramref name="cast"/> with every ray that particles need, unless there are none. Call this once between updates. <paramref name="cast"/> must not call the manager.</summary>
        public void CastRays(Action<RayBatch> cast)
        {
            RayCaster caster = Callbacks.BeginRayCast(cast);
            Status status = embra_cast_rays(Id, &caster);
            Callbacks.EndRayCast();
            ThrowIfFailed(status);
        }

        /// <summary>Like <see cref="CastRays"/>, for several physics scenes. Calls <paramref name="cast"/> several times, each with the rays of instances that have the given view mask.</summary>
        public void CastRaysByMask(Action<RayBatch, uint> cast)
        {
            MaskRayCaster caster = Callbacks.BeginMaskRayCast(cast);
            Status status = embra_cast_rays_by_mask(Id, &caster);
            Callbacks.EndRayCast();
            ThrowIfFailed(status);
        }
    }
}
