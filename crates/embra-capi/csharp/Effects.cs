// The manager. The per-frame methods do not allocate, except for the first use of each name.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Embra.Native;

namespace Embra
{
    /// <summary>
    /// Plays effects and manages their lifetimes. Use a manager from one thread at a time. A
    /// command returns false if it is rejected, which is routine for an instance that has ended.
    /// </summary>
    public sealed unsafe partial class Effects : IDisposable
    {
        readonly Dictionary<string, IntPtr> nativeNames = new Dictionary<string, IntPtr>();
        readonly HostFiles files;
        IntPtr[] nameBuffer = new IntPtr[8];

        /// <summary>The manager's id, for the functions in <see cref="Native"/>.</summary>
        public readonly Manager Id;

        /// <summary>Creates a manager that loads files from the directory <paramref name="folder"/>.</summary>
        public Effects(string folder)
        {
            EmbraHost.CheckAbiVersion();
            Manager id;
            ThrowIfFailed(embra_create(Name(folder), &id));
            Id = id;
        }

        /// <summary>Creates a manager that loads files with <paramref name="read"/>, which is called on any thread and returns null for a missing file.
        /// For hot reload, <paramref name="getVersion"/> returns a number that changes with a file, or 0 for a missing file.</summary>
        public Effects(Func<string, byte[]> read, Func<string, ulong> getVersion = null)
        {
            EmbraHost.CheckAbiVersion();
            files = new HostFiles(read, getVersion);
            Files callbacks = files.GetCallbacks();
            Manager id;
            ThrowIfFailed(embra_create_with_files(&callbacks, &id));
            Id = id;
        }

        Effects(Manager id) { Id = id; }

        /// <summary>Creates a manager that reads no files. Before and after each update, the host answers <see cref="TakeRequests"/>.</summary>
        public static Effects CreateWithHostLoader()
        {
            EmbraHost.CheckAbiVersion();
            Manager id;
            ThrowIfFailed(embra_create_with_host_loader(&id));
            return new Effects(id);
        }

        /// <summary>Destroys the manager, if <see cref="Dispose"/> was not called.</summary>
        ~Effects() { Dispose(); }

        /// <summary>Destroys the manager, and invalidates every array that it has returned.</summary>
        public void Dispose()
        {
            if (Id.Bits != 0) embra_destroy(Id);
            files?.Dispose();
            foreach (IntPtr name in nativeNames.Values) Marshal.FreeHGlobal(name);
            nativeNames.Clear();
            GC.SuppressFinalize(this);
        }

        /// <summary>The error message of this thread's last failed call.</summary>
        public static string LastError => Utf8.Read(embra_last_error());

        /// <summary>Returns <paramref name="name"/> as a UTF-8 C string, which is cached until the manager is destroyed.</summary>
        public byte* Name(string name)
        {
            if (name == null) return null;
            IntPtr pointer;
            if (!nativeNames.TryGetValue(name, out pointer))
            {
                byte[] bytes = Utf8.Encode(name);
                pointer = Marshal.AllocHGlobal(bytes.Length);
                nativeNames[name] = pointer;
                Marshal.Copy(bytes, 0, pointer, bytes.Length);
            }
            return (byte*)pointer;
        }

        // Returns a reused array that begins with the C string of each of `names`, which may be null.
        IntPtr[] GetNames(string[] names)
        {
            if (GetLength(names) > nameBuffer.Length) nameBuffer = new IntPtr[names.Length];
            for (int index = 0; index < GetLength(names); index++) nameBuffer[index] = (IntPtr)Name(names[index]);
            return nameBuffer;
        }

        internal static uint GetLength(Array items) => (uint)(items?.Length ?? 0);

        internal static void ThrowIfFailed(Status status)
        {
            if (status != Status.Ok) throw new EmbraException(status);
        }

        static bool IsSuccess(Status status) => status == Status.Panicked ? throw new EmbraException(status) : status == Status.Ok;

        static uint CheckCount(int count, Array items, int itemsPerElement = 1) =>
            count >= 0 && (long)count * itemsPerElement <= (items?.Length ?? 0) ? (uint)count : throw new ArgumentOutOfRangeException(nameof(count));
    }
}
