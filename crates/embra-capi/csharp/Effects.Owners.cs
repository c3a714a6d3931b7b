// Owners, sockets and skins.
using System;
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Adds an owner: a game object that instances can be attached to.</summary>
        public Owner AddOwner(EmbraPose pose) { Owner owner; ThrowIfFailed(embra_add_owner(Id, &pose, &owner)); return owner; }

        /// <summary>Adds an owner with <paramref name="sockets"/>. Instances wait until their owner and socket have a pose.</summary>
        public Owner AddOwnerWithSockets(params string[] sockets)
        {
            Owner owner;
            fixed (IntPtr* first = GetNames(sockets)) ThrowIfFailed(embra_add_owner_with_sockets(Id, (byte**)first, GetLength(sockets), &owner));
            return owner;
        }

        /// <summary>Like <see cref="AddOwnerWithSockets"/>, for an owner that a restore neither removes nor moves.</summary>
        public Owner AddOwnerOutsideSnapshots(params string[] sockets)
        {
            Owner owner;
            fixed (IntPtr* first = GetNames(sockets)) ThrowIfFailed(embra_add_owner_outside_snapshots(Id, (byte**)first, GetLength(sockets), &owner));
            return owner;
        }

        /// <summary>Adds an owner that gains any socket that a play or a cue names.</summary>
        public Owner AddOwnerWithDynamicSockets() { Owner result; ThrowIfFailed(embra_add_owner_with_dynamic_sockets(Id, &result)); return result; }

        /// <summary>Returns whether <paramref name="owner"/> has not been removed.</summary>
        public bool HasOwner(Owner owner) => embra_has_owner(Id, owner);

        /// <summary>Returns the socket names of an owner, or none if the owner was removed. Reading an element allocates a string.</summary>
        public Lent<string> ListSockets(Owner owner)
        {
            SocketInfo* items = null;
            uint count = 0;
            IsSuccess(embra_list_sockets(Id, owner, &items, &count));
            return new Lent<string>(items, count, (array, index) => Utf8.Read(((SocketInfo*)array)[index].Name));
        }

        /// <summary>Removes an owner. Attached instances end according to their rules, and the owner's skills are cancelled.</summary>
        public bool Remove(Owner owner) => IsSuccess(embra_remove_owner(Id, owner));

        /// <summary>Moves an owner over the next update.</summary>
        public bool Move(Owner owner, EmbraPose pose) => IsSuccess(embra_move_owners(Id, &owner, &pose, 1));

        /// <summary>Moves each of the first <paramref name="count"/> owners over the next update.</summary>
        public bool Move(Owner[] owners, EmbraPose[] poses, int count)
        {
            CheckCount(count, poses);
            fixed (Owner* ownerPointer = owners) fixed (EmbraPose* posePointer = poses)
                return IsSuccess(embra_move_owners(Id, ownerPointer, posePointer, CheckCount(count, owners)));
        }

        /// <summary>Moves an owner immediately, without spawning along the path.</summary>
        public bool Teleport(Owner owner, EmbraPose pose) => IsSuccess(embra_teleport_owner(Id, owner, &pose));

        /// <summary>Sets a socket's pose relative to its owner, and adds the socket if the owner lacks it.</summary>
        public bool SetSocket(Owner owner, string socket, EmbraPose pose) => IsSuccess(embra_set_sockets(Id, Name(socket), &owner, &pose, 1));

        /// <summary>Sets a socket's pose on each of the first <paramref name="count"/> owners.</summary>
        public bool SetSocket(Owner[] owners, string socket, EmbraPose[] poses, int count)
        {
            CheckCount(count, poses);
            fixed (Owner* ownerPointer = owners) fixed (EmbraPose* posePointer = poses)
                return IsSuccess(embra_set_sockets(Id, Name(socket), ownerPointer, posePointer, CheckCount(count, owners)));
        }

        /// <summary>Declares that an owner with dynamic sockets lacks <paramref name="socket"/>, so that cues play at the owner's origin instead of waiting.</summary>
        public bool MarkSocketMissing(Owner owner, string socket) => IsSuccess(embra_mark_socket_missing(Id, owner, Name(socket)));

        /// <summary>Sets the surface, or null for none, that selects variants for the cues that hit an owner.</summary>
        public bool SetSurface(Owner owner, string surface) => IsSuccess(embra_set_owner_surface(Id, owner, GetLabelId(surface)));

        /// <summary>Shows or hides every instance that is attached to an owner.</summary>
        public bool SetVisible(Owner owner, bool isVisible) => IsSuccess(embra_set_owner_visible(Id, owner, isVisible));

        /// <summary>Sets the default view mask of the instances attached to an owner, and of the cues that it casts.</summary>
        public bool SetMask(Owner owner, uint mask) => IsSuccess(embra_set_owner_mask(Id, owner, mask));

        /// <summary>Pauses or resumes the current and later instances that are attached to an owner.</summary>
        public bool Pause(Owner owner, bool isPaused = true) => IsSuccess(embra_pause_owner(Id, owner, isPaused));

        /// <summary>Multiplies the time of the current and later instances that are attached to an owner.</summary>
        public bool SetTimeScale(Owner owner, float scale) => IsSuccess(embra_set_owner_time_scale(Id, owner, scale));

        /// <summary>Attaches an instance to an owner. The instance keeps its world pose if <paramref name="staysInPlace"/>, and otherwise its offset.</summary>
        public bool Attach(Handle handle, Owner owner, string socket = null, bool staysInPlace = false) =>
            IsSuccess(embra_attach(Id, handle, owner, Name(socket), staysInPlace));

        /// <summary>Attaches an instance to an owner, and resets the position and rotation of its offset.</summary>
        public bool SnapToOwner(Handle handle, Owner owner, string socket = null) =>
            IsSuccess(embra_snap_to_owner(Id, handle, owner, Name(socket)));

        /// <summary>Gets the owner that an instance is attached to. Returns false if it has none, or has ended.</summary>
        public bool TryGetOwner(Handle handle, out Owner owner)
        {
            Owner result = default(Owner);
            IsSuccess(embra_get_owner(Id, handle, &result));
            owner = result;
            return owner.Bits != 0;
        }

        /// <summary>Detaches an instance from its owner. The instance keeps its world pose.</summary>
        public bool Detach(Handle handle) => IsSuccess(embra_detach(Id, handle));

        /// <summary>Binds a vector parameter to the world position of an owner, or of one of its sockets.</summary>
        public bool Bind(Handle handle, string param, Owner owner, string socket = null) =>
            IsSuccess(embra_bind(Id, handle, Name(param), owner, Name(socket)));

        /// <summary>Creates a skin from a mesh, a skeleton or both. Create one for each model, and share it between owners.</summary>
        public Skin CreateSkin(SkinVertex[] vertices, uint[] indices, EmbraJoint[] joints = null)
        {
            fixed (SkinVertex* firstVertex = vertices) fixed (uint* firstIndex = indices) fixed (EmbraJoint* firstJoint = joints)
            {
                var data = new SkinData
                {
                    Vertices = firstVertex, VertexCount = GetLength(vertices),
                    Indices = firstIndex, IndexCount = GetLength(indices),
                    Joints = firstJoint, JointCount = GetLength(joints),
                };
                Skin skin;
                ThrowIfFailed(embra_create_skin(Id, &data, &skin));
                return skin;
            }
        }

        /// <summary>Invalidates the id of a skin. The owners that have the skin keep it.</summary>
        public void DestroySkin(Skin skin) => ThrowIfFailed(embra_destroy_skin(Id, skin));

        /// <summary>Sets and poses the skin of an owner. <paramref name="bones"/> has 16 floats in column-major order for each skinning matrix.</summary>
        public bool SetSkin(Owner owner, Skin skin, float[] bones)
        {
            fixed (float* first = bones) return IsSuccess(embra_set_skin(Id, owner, skin, first, GetLength(bones) / 16));
        }
    }
}
