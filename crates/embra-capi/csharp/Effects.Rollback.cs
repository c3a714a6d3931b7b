// Snapshots and network records.
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Copies every instance, particle, owner and scope to a new snapshot.</summary>
        public Snapshot CreateSnapshot() { Snapshot result; ThrowIfFailed(embra_create_snapshot(Id, &result)); return result; }

        /// <summary>Replaces the contents of a snapshot with the current state, and reuses its memory.</summary>
        public void OverwriteSnapshot(Snapshot snapshot) => ThrowIfFailed(embra_overwrite_snapshot(Id, snapshot));

        /// <summary>Restores a snapshot, which stays valid.</summary>
        public void RestoreSnapshot(Snapshot snapshot) => ThrowIfFailed(embra_restore_snapshot(Id, snapshot));

        /// <summary>Frees a snapshot.</summary>
        public void DestroySnapshot(Snapshot snapshot) => ThrowIfFailed(embra_destroy_snapshot(Id, snapshot));

        /// <summary>Whether updates are repeating time that <see cref="RestoreSnapshot"/> has undone.</summary>
        public bool IsResimulating => embra_is_resimulating(Id);

        /// <summary>Like <see cref="AddGroup"/>, for a group that snapshots and replays leave out, such as that of the UI.</summary>
        public void AddGroupOutsideSnapshots(string group, int order) => ThrowIfFailed(embra_add_group_outside_snapshots(Id, Name(group), order));

        /// <summary>Gets the state of an instance for another process. Its bytes are valid until the next request for records.</summary>
        public bool TryGetRecord(Handle handle, out Record record)
        {
            record = default(Record);
            fixed (Record* result = &record) return IsSuccess(embra_get_record(Id, handle, result));
        }

        /// <summary>Returns the records of all instances that snapshots include, as for a player who joins late.</summary>
        public Lent<Record> ListRecords()
        {
            Record* items;
            uint count;
            ThrowIfFailed(embra_list_records(Id, &items, &count));
            return new Lent<Record>(items, count, (array, index) => ((Record*)array)[index]);
        }

        /// <summary>Plays or updates the instance of the record in the first <paramref name="count"/> bytes. Returns the default handle if the record is rejected.</summary>
        public Handle ApplyRecord(byte[] bytes, int count)
        {
            Handle handle = default(Handle);
            fixed (byte* first = bytes) IsSuccess(embra_apply_record(Id, first, CheckCount(count, bytes), &handle));
            return handle;
        }

        /// <summary>The clock of records and replays, in seconds. Set it to the time of the server.</summary>
        public double Time
        {
            get { double time; ThrowIfFailed(embra_get_time(Id, &time)); return time; }
            set { ThrowIfFailed(embra_set_time(Id, value)); }
        }

        /// <summary>Sets the id by which records refer to an owner.</summary>
        public bool SetNetworkId(Owner owner, ulong id) => IsSuccess(embra_set_network_id(Id, owner, id));

        /// <summary>Makes the ids of later records follow from <paramref name="peerId"/>, which must differ between the processes that create records.</summary>
        public void SetPeerId(ulong peerId) => ThrowIfFailed(embra_set_peer_id(Id, peerId));
    }
}
