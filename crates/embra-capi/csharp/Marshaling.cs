// Conversions between managed and native memory.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Embra
{
    // Keeps any number of arrays pinned until it is disposed.
    sealed class PinnedArrays : IDisposable
    {
        readonly List<GCHandle> handles = new List<GCHandle>();

        internal IntPtr Pin(byte[] bytes)
        {
            if (bytes == null) return IntPtr.Zero;
            GCHandle handle = GCHandle.Alloc(bytes, GCHandleType.Pinned);
            handles.Add(handle);
            return handle.AddrOfPinnedObject();
        }

        public void Dispose() => handles.ForEach(handle => handle.Free());
    }

    static unsafe class Utf8
    {
        internal static byte[] Encode(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        internal static bool AreEqual(byte* left, byte* right)
        {
            while (*left == *right && *left != 0) { left++; right++; }
            return *left == *right;
        }

        internal static string Read(byte* text)
        {
            int length = 0;
            while (text[length] != 0) length++;
            return Encoding.UTF8.GetString(text, length);
        }
    }
}
