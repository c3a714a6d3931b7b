// Commands and queries of one instance.
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Stops an instance from spawning.</summary>
        public bool Stop(Handle handle) => IsSuccess(embra_stop(Id, handle));

        /// <summary>Fades an instance out over <paramref name="seconds"/>.</summary>
        public bool FadeOut(Handle handle, float seconds) => IsSuccess(embra_fade_out(Id, handle, seconds));

        /// <summary>Removes an instance and its particles immediately.</summary>
        public bool Kill(Handle handle) => IsSuccess(embra_kill(Id, handle));

        /// <summary>Removes an instance immediately, and invalidates the handle regardless of its release mode.</summary>
        public bool Release(Handle handle) => IsSuccess(embra_release(Id, handle));

        /// <summary>Starts an inactive instance.</summary>
        public bool Activate(Handle handle) => IsSuccess(embra_activate(Id, handle));

        /// <summary>Restarts an instance from age 0.</summary>
        public bool Restart(Handle handle) => IsSuccess(embra_restart(Id, handle));

        /// <summary>Sets an instance to the state that it has at <paramref name="age"/> seconds.</summary>
        public bool Seek(Handle handle, float age) => IsSuccess(embra_seek(Id, handle, age));

        /// <summary>Pauses or resumes an instance.</summary>
        public bool Pause(Handle handle, bool isPaused = true) => IsSuccess(isPaused ? embra_pause(Id, handle) : embra_resume(Id, handle));

        /// <summary>Shows or hides an instance. Its time keeps advancing.</summary>
        public bool SetVisible(Handle handle, bool isVisible) => IsSuccess(isVisible ? embra_show(Id, handle) : embra_hide(Id, handle));

        /// <summary>Moves an instance over the next update.</summary>
        public bool Move(Handle handle, EmbraPose pose) => IsSuccess(embra_move(Id, &handle, &pose, 1));

        /// <summary>Moves an instance immediately, without spawning along the path.</summary>
        public bool Teleport(Handle handle, EmbraPose pose) => IsSuccess(embra_teleport(Id, handle, &pose));

        /// <summary>Sets the aim point that an instance faces or stretches to.</summary>
        public bool Aim(Handle handle, Vec3 point) => IsSuccess(embra_aim(Id, handle, point));

        /// <summary>Triggers the manual sub-emitter named <paramref name="emitter"/>.</summary>
        public bool Fire(Handle handle, string emitter) => IsSuccess(embra_fire(Id, handle, Name(emitter)));

        /// <summary>Fixes the level of detail of an instance. With null, the camera distance selects it again.</summary>
        public bool ForceLod(Handle handle, int? level) => IsSuccess(embra_force_lod(Id, handle, level ?? -1));

        /// <summary>Replaces the playback settings of an instance.</summary>
        public bool SetRules(Handle handle, Rules rules) => IsSuccess(embra_set_rules(Id, handle, &rules));

        /// <summary>Gets the playback settings of an instance. Returns false if the instance has ended.</summary>
        public bool TryGetRules(Handle handle, out Rules rules)
        {
            rules = default(Rules);
            fixed (Rules* result = &rules) return IsSuccess(embra_get_rules(Id, handle, result));
        }

        /// <summary>Returns whether <paramref name="handle"/> has not ended.</summary>
        public bool IsAlive(Handle handle) => embra_is_alive(Id, handle);

        /// <summary>Returns every instance that has not ended, including those of cues.</summary>
        public Lent<Handle> ListHandles()
        {
            Handle* items;
            uint count;
            ThrowIfFailed(embra_list_handles(Id, &items, &count));
            return new Lent<Handle>(items, count, (array, index) => ((Handle*)array)[index]);
        }

        /// <summary>Gets the seconds since an instance's scheduled start. Returns false if the instance has ended or is inactive.</summary>
        public bool TryGetAge(Handle handle, out float age)
        {
            age = default(float);
            fixed (float* result = &age) return IsSuccess(embra_age(Id, handle, result));
        }

        /// <summary>Gets the world pose of an instance. Returns false unless the instance is running.</summary>
        public bool TryGetPose(Handle handle, out EmbraPose pose)
        {
            pose = default(EmbraPose);
            fixed (EmbraPose* result = &pose) return IsSuccess(embra_get_pose(Id, handle, result));
        }

        /// <summary>Gets a conservative box around the particles of an instance. Returns false unless the instance is running.</summary>
        public bool TryGetBounds(Handle handle, out EmbraBounds bounds)
        {
            bounds = default(EmbraBounds);
            fixed (EmbraBounds* result = &bounds) return IsSuccess(embra_get_bounds(Id, handle, result));
        }

        /// <summary>Returns the status of an instance, as of the last update.</summary>
        public InstanceStatus GetStatus(Handle handle) { InstanceStatus result; ThrowIfFailed(embra_get_instance_status(Id, handle, &result)); return result; }

        /// <summary>Describes an instance's status, such as why it is not visible.</summary>
        public string Explain(Handle handle) { byte* text; ThrowIfFailed(embra_explain(Id, handle, &text)); return Utf8.Read(text); }
    }
}
