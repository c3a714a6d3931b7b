// Starting instances.
using System;
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Plays an effect at a world pose. Returns the default handle if the play is rejected.</summary>
        public Handle Play(Effect effect, EmbraPose pose, Rules? rules = null, Scope during = default(Scope)) =>
            Start(new Play { Effect = effect, Pose = &pose, Scope = during }, rules);

        /// <summary>Plays an effect attached to an owner, or to one of the owner's sockets.</summary>
        public Handle Play(Effect effect, Owner owner, string socket = null, Rules? rules = null, Scope during = default(Scope)) =>
            Start(new Play { Effect = effect, Owner = owner, Socket = Name(socket), Scope = during }, rules);

        /// <summary>Plays an effect at each of the first <paramref name="count"/> poses.</summary>
        public bool Play(Effect effect, EmbraPose[] poses, int count, Handle[] handles = null)
        {
            if (handles != null) CheckCount(count, handles);
            fixed (EmbraPose* posePointer = poses) fixed (Handle* handlePointer = handles)
                return IsSuccess(embra_play_at(Id, effect, posePointer, CheckCount(count, poses), handlePointer));
        }

        /// <summary>Starts an instance from a complete <see cref="Embra.Play"/> request. Each other argument that is not null replaces the field of the same name.</summary>
        public Handle Start(Play play, Rules? rules = null, EmbraPose? pose = null, string socket = null, string toSocket = null,
            Vec3? toPoint = null, string path = null, string group = null, PropertyValue[] properties = null, string[] tags = null,
            string cue = null, Cast? cast = null)
        {
            Rules rulesCopy = rules.GetValueOrDefault();
            EmbraPose poseCopy = pose.GetValueOrDefault();
            Vec3 pointCopy = toPoint.GetValueOrDefault();
            Cast castCopy = cast.GetValueOrDefault();
            if (cast.HasValue) play.Cast = &castCopy;
            if (cue != null) play.Cue = Name(cue);
            if (rules.HasValue) play.Rules = &rulesCopy;
            if (pose.HasValue) play.Pose = &poseCopy;
            if (toPoint.HasValue) play.ToPoint = &pointCopy;
            if (socket != null) play.Socket = Name(socket);
            if (toSocket != null) play.ToSocket = Name(toSocket);
            if (path != null) play.Path = Name(path);
            if (group != null) play.Group = Name(group);
            fixed (PropertyValue* firstProperty = properties) fixed (IntPtr* firstTag = GetNames(tags))
            {
                if (properties != null) { play.Properties = firstProperty; play.PropertyCount = GetLength(properties); }
                if (tags != null) { play.Tags = (byte**)firstTag; play.TagCount = GetLength(tags); }
                Handle handle = default(Handle);
                IsSuccess(embra_play(Id, &play, 1, &handle));
                return handle;
            }
        }

        /// <summary>Plays an effect as a one-shot at each of the first <paramref name="count"/> poses, without handles or events.</summary>
        public bool Emit(Effect effect, EmbraPose[] poses, int count)
        {
            fixed (EmbraPose* first = poses) return IsSuccess(embra_emit(Id, effect, first, CheckCount(count, poses)));
        }

        /// <summary>Returns a value for the parameter <paramref name="name"/>, which is valid until the manager is destroyed.</summary>
        public PropertyValue CreateParam(string name, PropertyData value)
        {
            var result = new PropertyValue(Property.Param, value);
            result.Name = Name(name);
            return result;
        }
    }
}
