// Records the last seconds of a manager, and plays them again, as for a kill-cam.
using System;
using static Embra.Effects;
using static Embra.Native;

namespace Embra
{
    /// <summary>The last seconds of a manager's instances and signals. It stores what changes, and no particles.</summary>
    public sealed unsafe class ReplayRecorder : IDisposable
    {
        /// <summary>The id, for the functions in <see cref="Native"/>.</summary>
        public readonly ReplayBuffer Id;

        /// <summary>Creates a recorder that keeps the last <paramref name="seconds"/>.</summary>
        public ReplayRecorder(float seconds)
        {
            EmbraHost.CheckAbiVersion();
            ReplayBuffer id;
            ThrowIfFailed(embra_create_replay_buffer(seconds, &id));
            Id = id;
        }

        /// <summary>Frees the recorded data. Existing players stay valid.</summary>
        public void Dispose() => embra_destroy_replay_buffer(Id);

        /// <summary>Records what has changed in <paramref name="fx"/>. Call this after each update.</summary>
        public void Capture(Effects fx) => ThrowIfFailed(embra_capture_replay(fx.Id, Id));

        /// <summary>Returns a player that shows the last <paramref name="seconds"/> in <paramref name="fx"/>, which can be any manager that has loaded the recorded effects.</summary>
        public ReplayPlayer Rewind(Effects fx, float seconds)
        {
            Replay id;
            ThrowIfFailed(embra_create_replay(Id, seconds, &id));
            return new ReplayPlayer(fx, id);
        }
    }

    /// <summary>Plays a recording in a manager, beside that manager's own instances.</summary>
    public sealed unsafe class ReplayPlayer : IDisposable
    {
        readonly Effects fx;

        /// <summary>The id, for the functions in <see cref="Native"/>.</summary>
        public readonly Replay Id;

        internal ReplayPlayer(Effects fx, Replay id)
        {
            this.fx = fx;
            Id = id;
        }

        /// <summary>Removes the replay's instances immediately, and frees the replay.</summary>
        public void Dispose()
        {
            embra_stop_replay(fx.Id, Id);
            embra_destroy_replay(Id);
        }

        /// <summary>Gives every instance <paramref name="mask"/>, so that only the kill-cam's view shows the replay.</summary>
        public void SetMask(uint mask) => ThrowIfFailed(embra_set_replay_mask(Id, mask));

        /// <summary>Multiplies the replay's time, as for slow motion.</summary>
        public void SetSpeed(float speed) => ThrowIfFailed(embra_set_replay_speed(Id, speed));

        /// <summary>Returns the moment that the replay shows, in seconds from the last capture: negative, and 0 at the end.</summary>
        public double GetTime() { double result; ThrowIfFailed(embra_get_replay_time(Id, &result)); return result; }

        /// <summary>Whether the replay has reached the last capture.</summary>
        public bool IsFinished => embra_is_replay_finished(Id);

        /// <summary>Issues the commands for the manager's next update, which must last <paramref name="seconds"/>.</summary>
        public void Advance(float seconds) => ThrowIfFailed(embra_advance_replay(fx.Id, Id, seconds));
    }
}
