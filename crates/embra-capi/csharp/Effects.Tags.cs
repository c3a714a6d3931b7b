// Commands that apply to every instance with a tag.
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Adds a tag to an instance, or removes it.</summary>
        public bool SetTag(Handle handle, string tag, bool hasTag = true) => IsSuccess(embra_set_tag(Id, handle, Name(tag), hasTag));

        /// <summary>Stops every instance with <paramref name="tag"/> from spawning.</summary>
        public bool StopTagged(string tag) => IsSuccess(embra_stop_tagged(Id, Name(tag)));

        /// <summary>Fades out every instance with <paramref name="tag"/> over <paramref name="seconds"/>.</summary>
        public bool FadeOutTagged(string tag, float seconds) => IsSuccess(embra_fade_out_tagged(Id, Name(tag), seconds));

        /// <summary>Removes every instance with <paramref name="tag"/> immediately.</summary>
        public bool KillTagged(string tag) => IsSuccess(embra_kill_tagged(Id, Name(tag)));

        /// <summary>Pauses or resumes every current and future instance with <paramref name="tag"/>.</summary>
        public bool PauseTagged(string tag, bool isPaused = true) => IsSuccess(embra_pause_tagged(Id, Name(tag), isPaused));

        /// <summary>Hides or shows every current and future instance with <paramref name="tag"/>.</summary>
        public bool HideTagged(string tag, bool isHidden = true) => IsSuccess(embra_hide_tagged(Id, Name(tag), isHidden));

        /// <summary>Multiplies the alpha of every current and future instance with <paramref name="tag"/> by <paramref name="opacity"/>.</summary>
        public bool DimTagged(string tag, float opacity) => IsSuccess(embra_dim_tagged(Id, Name(tag), opacity));

        /// <summary>Multiplies the time of every current and future instance with <paramref name="tag"/> by <paramref name="scale"/>.</summary>
        public bool SetTaggedTimeScale(string tag, float scale) => IsSuccess(embra_set_tagged_time_scale(Id, Name(tag), scale));

        /// <summary>Sets the budget that the current and future instances with <paramref name="tag"/> share.</summary>
        public bool SetTaggedBudget(string tag, Budget budget) => IsSuccess(embra_set_tagged_budget(Id, Name(tag), budget));
    }
}
