// Settings, budgets and statistics.
using static Embra.Native;

namespace Embra
{
    public sealed unsafe partial class Effects
    {
        /// <summary>The manager's settings.</summary>
        public Settings Settings
        {
            get { Settings settings; ThrowIfFailed(embra_get_settings(Id, &settings)); return settings; }
            set { ThrowIfFailed(embra_set_settings(Id, &value)); }
        }

        /// <summary>Sets the quality, the budget and the distances to those of <paramref name="preset"/>, and keeps the other settings.</summary>
        public void ApplyPreset(Preset preset) => ThrowIfFailed(embra_apply_preset(Id, (uint)preset));

        /// <summary>Returns the levels of detail of effects that define none.</summary>
        public Lent<Lod> GetDefaultLods()
        {
            Lod* items;
            uint count;
            ThrowIfFailed(embra_get_default_lods(Id, &items, &count));
            return new Lent<Lod>(items, count, (array, index) => ((Lod*)array)[index]);
        }

        /// <summary>Sets the levels of detail of effects that define none, nearest first.</summary>
        public void SetDefaultLods(params Lod[] lods)
        {
            fixed (Lod* first = lods) ThrowIfFailed(embra_set_default_lods(Id, first, GetLength(lods)));
        }

        /// <summary>The instruction set, such as <c>avx2</c> or <c>neon</c>. It changes no result.</summary>
        public string SimdLevel
        {
            get { byte* name; ThrowIfFailed(embra_get_simd_level(Id, &name)); return Utf8.Read(name); }
            set { ThrowIfFailed(embra_set_simd_level(Id, Name(value))); }
        }

        /// <summary>Sets the budget that the instances of an effect share.</summary>
        public void SetBudget(Effect effect, Budget budget) => ThrowIfFailed(embra_set_budget(Id, effect, budget));

        /// <summary>Returns the statistics of one effect, or by default of all effects.</summary>
        public Stats Stats(Effect effect = default(Effect)) { Stats stats; ThrowIfFailed(embra_stats(Id, effect, &stats)); return stats; }

        /// <summary>Returns the effects that calls or cues have referred to, with their statistics.</summary>
        public Lent<EffectInfo> ListEffects()
        {
            EffectInfo* items;
            uint count;
            ThrowIfFailed(embra_list_effects(Id, &items, &count));
            return new Lent<EffectInfo>(items, count, (array, index) => ((EffectInfo*)array)[index]);
        }

        /// <summary>Returns the parameters of a loaded effect.</summary>
        public Lent<ParamInfo> ListParams(Effect effect)
        {
            ParamInfo* items;
            uint count;
            ThrowIfFailed(embra_list_params(Id, effect, &items, &count));
            return new Lent<ParamInfo>(items, count, (array, index) => ((ParamInfo*)array)[index]);
        }

        /// <summary>Returns the statistics of each particle pool.</summary>
        public Lent<PoolStats> ListPools()
        {
            PoolStats* items;
            uint count;
            ThrowIfFailed(embra_list_pools(Id, &items, &count));
            return new Lent<PoolStats>(items, count, (array, index) => ((PoolStats*)array)[index]);
        }

        /// <summary>Returns a hash of all particle state.</summary>
        public ulong Hash() { ulong hash; ThrowIfFailed(embra_hash(Id, &hash)); return hash; }
    }
}
