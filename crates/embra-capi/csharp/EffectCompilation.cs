// Compiles an effect from files that the host supplies.
using System;
using static Embra.Effects;
using static Embra.Native;

namespace Embra
{
    /// <summary>
    /// An effect whose source files are being fetched. It does no I/O, and belongs to no manager. Answer each of
    /// <see cref="TakeRequests"/> at any time. The last answer compiles the effect, on the calling thread.
    /// </summary>
    public sealed unsafe class EffectCompilation : IDisposable
    {
        /// <summary>The id, for the functions in <see cref="Native"/>.</summary>
        public readonly PendingEffect Id;

        /// <summary>Begins to compile the effect at <paramref name="path"/>. With <paramref name="listsDirectories"/>, paths are case-insensitive.</summary>
        public EffectCompilation(string path, bool listsDirectories = false)
        {
            EmbraHost.CheckAbiVersion();
            PendingEffect id;
            fixed (byte* pathText = Utf8.Encode(path)) ThrowIfFailed(embra_create_pending_effect(pathText, listsDirectories, &id));
            Id = id;
        }

        /// <summary>Frees the compilation. A manager that has been given the effect keeps it.</summary>
        public void Dispose() => embra_destroy_pending_effect(Id);

        /// <summary>Whether the effect has been compiled, with or without an error.</summary>
        public bool IsCompiled => embra_is_compiled(Id);

        /// <summary>Returns the new requests. Each is returned once.</summary>
        public Lent<FileRequest> TakeRequests()
        {
            FileRequest* items;
            uint count;
            ThrowIfFailed(embra_take_file_requests(Id, &items, &count));
            return new Lent<FileRequest>(items, count, (array, index) => ((FileRequest*)array)[index]);
        }

        /// <summary>Supplies the contents of a requested file.</summary>
        public void SupplyFile(string path, byte[] bytes)
        {
            fixed (byte* pathText = Utf8.Encode(path)) fixed (byte* first = bytes)
                ThrowIfFailed(embra_supply_file(Id, pathText, first, GetLength(bytes)));
        }

        /// <summary>Reports that a requested file cannot be read. <paramref name="message"/> is the cause, or null if the file does not exist.</summary>
        public void SupplyError(string path, string message = null)
        {
            fixed (byte* pathText = Utf8.Encode(path)) fixed (byte* messageText = Utf8.Encode(message))
                ThrowIfFailed(embra_supply_file_error(Id, pathText, messageText));
        }

        /// <summary>Supplies the entry names of a requested directory.</summary>
        public void SupplyListing(string directory, params string[] names)
        {
            using (var pins = new PinnedArrays())
            {
                IntPtr[] pointers = Array.ConvertAll(names, name => pins.Pin(Utf8.Encode(name)));
                fixed (byte* directoryText = Utf8.Encode(directory)) fixed (IntPtr* first = pointers)
                    ThrowIfFailed(embra_supply_listing(Id, directoryText, (byte**)first, GetLength(names)));
            }
        }
    }
}
