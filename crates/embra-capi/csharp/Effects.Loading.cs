// Loading and unloading effects, cue files and packs.
using System.Collections.Generic;
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Loads an effect, and blocks until the effect is ready.</summary>
        public Effect Load(string path) { Effect effect; ThrowIfFailed(embra_load(Id, Name(path), &effect)); return effect; }

        /// <summary>Starts loading an effect in the background. The effect can be played immediately.</summary>
        public Effect Preload(string path) { Effect effect; ThrowIfFailed(embra_preload(Id, Name(path), &effect)); return effect; }

        /// <summary>Reads a cue file, and starts loading its effects.</summary>
        public void LoadCues(string path) => ThrowIfFailed(embra_load_cues(Id, Name(path)));

        /// <summary>Loads the cue file at <paramref name="path"/> from its UTF-8 text, in place of any earlier version. <paramref name="imports"/> has the files that it imports, by path.</summary>
        public void LoadCues(string path, byte[] bytes, IDictionary<string, byte[]> imports = null)
        {
            var contents = new List<KeyValuePair<string, byte[]>> { new KeyValuePair<string, byte[]>(path, bytes) };
            if (imports != null) contents.AddRange(imports);
            using (var pins = new PinnedArrays())
            {
                MemoryFile[] memoryFiles = contents.ConvertAll(file => new MemoryFile
                {
                    Path = Name(file.Key), Bytes = (byte*)pins.Pin(file.Value), ByteCount = GetLength(file.Value),
                }).ToArray();
                fixed (MemoryFile* first = memoryFiles) ThrowIfFailed(embra_load_cues_from_memory(Id, first, GetLength(memoryFiles)));
            }
        }

        /// <summary>Returns the files that the cue file at <paramref name="path"/>, with the text <paramref name="bytes"/>, imports directly.</summary>
        public Lent<FileRequest> ListCueImports(string path, byte[] bytes)
        {
            FileRequest* items;
            uint count;
            fixed (byte* first = bytes)
            {
                var file = new MemoryFile { Path = Name(path), Bytes = first, ByteCount = GetLength(bytes) };
                ThrowIfFailed(embra_list_cue_imports(Id, &file, &items, &count));
            }
            return new Lent<FileRequest>(items, count, (array, index) => ((FileRequest*)array)[index]);
        }

        /// <summary>Removes the cues and skills of a file, and allows the file's effects to be freed.</summary>
        public void UnloadCues(string path) => ThrowIfFailed(embra_unload_cues(Id, Name(path)));

        /// <summary>Loads all effects and cue files of a pack that <c>embra cook</c> wrote.</summary>
        public void LoadPack(string path) => ThrowIfFailed(embra_load_pack(Id, Name(path)));

        /// <summary>Loads a pack from memory, under a name for <see cref="UnloadPack"/>.</summary>
        public void LoadPack(string name, byte[] bytes)
        {
            fixed (byte* first = bytes) ThrowIfFailed(embra_load_pack_from_memory(Id, Name(name), first, (uint)bytes.Length));
        }

        /// <summary>Removes a pack, and ends the instances of its effects.</summary>
        public void UnloadPack(string name) => ThrowIfFailed(embra_unload_pack(Id, Name(name)));

        /// <summary>Ends every instance of an effect, and frees the effect.</summary>
        public void Unload(Effect effect) => ThrowIfFailed(embra_unload(Id, effect));

        /// <summary>Blocks until all background loads have completed. Throws if a background load has failed.</summary>
        public void FinishLoading() => ThrowIfFailed(embra_finish_loading(Id));

        /// <summary>Whether any effect is loading.</summary>
        public bool IsLoading => embra_is_loading(Id);

        /// <summary>Keeps an effect loaded, and preallocates storage for <paramref name="instances"/> instances.</summary>
        public void Reserve(Effect effect, uint instances) => ThrowIfFailed(embra_reserve(Id, effect, instances));

        /// <summary>Registers an effect that the host can load under <paramref name="name"/>, which need not be a path.</summary>
        public Effect DeclareEffect(string name) { Effect result; ThrowIfFailed(embra_declare_effect(Id, Name(name), &result)); return result; }

        /// <summary>Returns and removes the requests of a manager from <see cref="CreateWithHostLoader"/>.</summary>
        public Lent<Request> TakeRequests()
        {
            Request* items;
            uint count;
            ThrowIfFailed(embra_take_requests(Id, &items, &count));
            return new Lent<Request>(items, count, (array, index) => ((Request*)array)[index]);
        }

        /// <summary>Answers the request for <paramref name="effect"/> with the result of <paramref name="compilation"/>, or reloads the effect.</summary>
        public void ProvideEffect(Effect effect, EffectCompilation compilation) => ThrowIfFailed(embra_provide_effect(Id, effect, compilation.Id));

        /// <summary>Reports that the host cannot load <paramref name="effect"/>. Each instance that waits for the effect ends with <paramref name="message"/>.</summary>
        public void ProvideError(Effect effect, string message)
        {
            fixed (byte* text = Utf8.Encode(message)) ThrowIfFailed(embra_provide_error(Id, effect, text));
        }

        /// <summary>Adds the compiled effect under <paramref name="name"/>, or reloads the effect that has this name.</summary>
        public Effect AddEffect(string name, EffectCompilation compilation) { Effect result; ThrowIfFailed(embra_add_effect(Id, Name(name), compilation.Id, &result)); return result; }
    }
}
