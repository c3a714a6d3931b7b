// Draw lists, lights and materials.
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>Culls and sorts for a view, and returns the view's draw calls in submission order.</summary>
        public Lent<Draw> Prepare(View view, out Frame frame)
        {
            Frame result;
            ThrowIfFailed(embra_prepare_view(Id, &view, &result));
            frame = result;
            return new Lent<Draw>(result.Draws, result.DrawCount, (array, index) => ((Draw*)array)[index]);
        }

        /// <summary>Returns the particle lights of the last update.</summary>
        public Lent<EmbraLight> Lights()
        {
            EmbraLight* items;
            uint count;
            ThrowIfFailed(embra_lights(Id, &items, &count));
            return new Lent<EmbraLight>(items, count, (array, index) => ((EmbraLight*)array)[index]);
        }

        /// <summary>Returns the instance mask of each light of <see cref="Lights"/>.</summary>
        public Lent<uint> GetLightMasks()
        {
            uint* items;
            uint count;
            ThrowIfFailed(embra_get_light_masks(Id, &items, &count));
            return new Lent<uint>(items, count, (array, index) => ((uint*)array)[index]);
        }

        /// <summary>Returns every material that can be drawn.</summary>
        public Lent<MaterialId> ListMaterials()
        {
            MaterialId* items;
            uint count;
            ThrowIfFailed(embra_materials(Id, &items, &count));
            return new Lent<MaterialId>(items, count, (array, index) => ((MaterialId*)array)[index]);
        }

        /// <summary>Returns a material's vertex layout, uniforms and pipeline state. Its pointers are valid until the next call of this method.</summary>
        public EmbraMaterial GetMaterial(MaterialId id) { EmbraMaterial result; ThrowIfFailed(embra_material(Id, id, &result)); return result; }

        /// <summary>Returns one of a material's five textures, at most <paramref name="largestSide"/> pixels wide and high. Its pixels are valid until the next call of this method.</summary>
        public EmbraTexture GetTexture(MaterialId id, uint slot, uint largestSide)
        {
            EmbraTexture texture;
            ThrowIfFailed(embra_texture(Id, id, slot, largestSide, &texture));
            return texture;
        }

        /// <summary>Does the same as <see cref="GetTexture"/>, but returns a BC format if the texture has one.</summary>
        public EmbraTexture GetCompressedTexture(MaterialId id, uint slot, uint largestSide)
        {
            EmbraTexture texture;
            ThrowIfFailed(embra_compressed_texture(Id, id, slot, largestSide, &texture));
            return texture;
        }

        /// <summary>Returns the uniform block of <paramref name="fog"/>, for the shaders of <see cref="GetFogShaders"/>.</summary>
        public static FogUniforms GetFogUniforms(Fog fog)
        {
            FogUniforms uniforms;
            ThrowIfFailed(embra_fog_uniforms(&fog, &uniforms));
            return uniforms;
        }

        /// <summary>Gets the source of a material's shaders, with fog.</summary>
        public void GetFogShaders(MaterialId id, Language language, out string vertex, out string fragment)
        {
            byte* vertexText;
            byte* fragmentText;
            ThrowIfFailed(embra_fog_shaders(Id, id, (uint)language, &vertexText, &fragmentText));
            vertex = Utf8.Read(vertexText);
            fragment = Utf8.Read(fragmentText);
        }

        /// <summary>Gets the source of a material's shaders.</summary>
        public void GetShaders(MaterialId id, Language language, out string vertex, out string fragment)
        {
            byte* vertexText;
            byte* fragmentText;
            ThrowIfFailed(embra_shaders(Id, id, (uint)language, &vertexText, &fragmentText));
            vertex = Utf8.Read(vertexText);
            fragment = Utf8.Read(fragmentText);
        }
    }
}
