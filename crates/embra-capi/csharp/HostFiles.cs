// The C# functions behind the file system callbacks of one manager.
using System;
using System.Runtime.InteropServices;

namespace Embra
{
    sealed unsafe class HostFiles : IDisposable
    {
        // Embra first requests a file's size, and then its bytes. This holds the bytes between the two calls.
        [ThreadStatic] static byte[] pendingBytes;

        readonly Func<string, byte[]> read;
        readonly Func<string, ulong> getVersion;
        GCHandle self;

        internal HostFiles(Func<string, byte[]> read, Func<string, ulong> getVersion)
        {
            this.read = read;
            this.getVersion = getVersion;
            self = GCHandle.Alloc(this);
        }

        internal static HostFiles FromUserData(IntPtr user) => (HostFiles)GCHandle.FromIntPtr(user).Target;

        internal Files GetCallbacks() => Callbacks.CreateFiles(GCHandle.ToIntPtr(self), getVersion != null);

        internal ulong GetVersion(byte* path) => getVersion(Utf8.Read(path));

        internal long Read(byte* path, IntPtr buffer, ulong capacity)
        {
            if (capacity == 0) pendingBytes = read(Utf8.Read(path));
            byte[] bytes = pendingBytes;
            if (bytes == null) return -1;
            if (capacity > 0)
            {
                Marshal.Copy(bytes, 0, buffer, bytes.Length);
                pendingBytes = null;
            }
            return bytes.Length;
        }

        public void Dispose()
        {
            if (self.IsAllocated) self.Free();
        }
    }
}
