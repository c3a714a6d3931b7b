// Updates and events.
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Advances the simulation by <paramref name="seconds"/>, and generates the draw data. With no cameras, nothing is culled.</summary>
        public void Update(float seconds, EmbraCamera[] cameras = null)
        {
            fixed (EmbraCamera* cameraPointer = cameras) ThrowIfFailed(embra_update(Id, seconds, cameraPointer, GetLength(cameras)));
        }

        /// <summary>Like <see cref="Update"/>, but with the camera and the mask of each view.</summary>
        public void UpdateViews(float seconds, View[] views)
        {
            fixed (View* viewPointer = views) ThrowIfFailed(embra_update_views(Id, seconds, viewPointer, GetLength(views)));
        }

        /// <summary>Sets the views that shadow maps are rendered from, in which opaque and cutout meshes are not culled.</summary>
        public void SetShadowViews(View[] views)
        {
            fixed (View* first = views) ThrowIfFailed(embra_set_shadow_views(Id, first, GetLength(views)));
        }

        /// <summary>Begins a frame whose update groups are stepped separately. End it with <see cref="FinishUpdate"/>.</summary>
        public void BeginUpdate(float seconds) => ThrowIfFailed(embra_begin_update(Id, seconds));

        /// <summary>Steps an update group, after any group of a lower order that this frame has not stepped.</summary>
        public void UpdateGroup(string group, View[] views = null)
        {
            fixed (View* first = views) ThrowIfFailed(embra_update_group(Id, Name(group), first, GetLength(views)));
        }

        /// <summary>Steps the remaining update groups, and ends the frame.</summary>
        public void FinishUpdate(View[] views = null)
        {
            fixed (View* first = views) ThrowIfFailed(embra_finish_update(Id, first, GetLength(views)));
        }

        /// <summary>Adds an update group, or changes its order. The group <c>default</c> has order 0.</summary>
        public void AddGroup(string group, int order) => ThrowIfFailed(embra_add_group(Id, Name(group), order));

        /// <summary>Moves an instance to an update group.</summary>
        public bool SetGroup(Handle handle, string group) => IsSuccess(embra_set_group(Id, handle, Name(group)));

        /// <summary>Returns the events of the last update.</summary>
        public Lent<EmbraEvent> Events()
        {
            EmbraEvent* items;
            uint count;
            ThrowIfFailed(embra_events(Id, &items, &count));
            return new Lent<EmbraEvent>(items, count, (array, index) => ((EmbraEvent*)array)[index]);
        }

        /// <summary>Returns the sustained signals that have started and not stopped, which are valid until the next call.</summary>
        public Lent<SignalEvent> OpenSignals()
        {
            SignalEvent* items;
            uint count;
            ThrowIfFailed(embra_open_signals(Id, &items, &count));
            return new Lent<SignalEvent>(items, count, (array, index) => ((SignalEvent*)array)[index]);
        }

        /// <summary>Returns whether a particle event, a sound or a custom signal is named <paramref name="name"/>, without allocating.</summary>
        public bool IsNamed(EmbraEvent happened, string name)
        {
            SignalEvent* signal = happened.Signal;
            byte* actual = signal == null ? happened.Text : signal->Kind == SignalKind.Custom ? signal->Custom.Name : signal->Sound.Name;
            return name != null && Utf8.AreEqual(actual, Name(name));
        }
    }
}
