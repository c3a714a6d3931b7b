// Tests loading, settings, global state, drawing and the hooks.
using System;
using System.Collections.Generic;
using System.IO;
using System.Threading.Tasks;
using Embra;

sealed partial class Tests
{
    void TestEffectsAreLoadedAndUnloaded()
    {
        Effect rocket = fx.Preload("rocket.fx.toml");
        Expect(fx.IsLoading);
        fx.FinishLoading();
        ulong initialBytes = fx.Stats().Bytes;
        fx.Reserve(rocket, 1000);
        Expect(!fx.IsLoading && fx.Stats().Bytes > initialBytes);
        Handle handle = PlayAtOrigin(rocket);
        fx.Unload(rocket);
        Expect(fx.GetStatus(handle).Reason == EndReason.Unloaded);
        ExpectError(() => fx.Load("没有.fx.toml"), "没有");
    }

    void TestPackIsLoadedFromFileAndFromMemory()
    {
        byte[] pack = File.ReadAllBytes(packPath);
        using (var packed = new Effects(path => path == "game.embra" ? pack : null))
        {
            foreach (Action load in new Action[] { () => packed.LoadPack("game.embra"), () => packed.LoadPack("game.embra", pack) })
            {
                load();
                packed.Play(packed.Load(AssetDirectory + "/puff.fx.toml"), EmbraPose.At(0, 0, 0));
                packed.Update(Timestep);
                Expect(packed.Stats().Particles == 10);
                packed.UnloadPack("game.embra");
                Expect(packed.Stats().Instances == 0);
            }
            ExpectError(() => packed.LoadPack("short", new byte[3]), "pack");
        }
    }

    void TestHostFilesAreReloaded()
    {
        string name = "puff.fx.toml";
        using (var hosted = new Effects(path => ReadAsset(name), path => (ulong)name.Length))
        {
            Settings settings = fx.Settings;
            settings.Reload = true;
            hosted.Settings = settings;
            hosted.Play(hosted.Load("virtual.fx.toml"), EmbraPose.At(0, 0, 0));
            name = "marker.fx.toml";
            for (int frame = 0; frame < 20; frame++) hosted.Update(Timestep);
            Expect(hosted.Stats().Particles == 1);
        }
    }

    static EffectCompilation CompileNestedEffect()
    {
        var compilation = new EffectCompilation("nested.fx.toml", listsDirectories: true);
        for (int round = 0; round < 10 && !compilation.IsCompiled; round++)
        {
            foreach (FileRequest request in compilation.TakeRequests())
            {
                string path = request.GetPath();
                if (request.IsDirectory) compilation.SupplyListing(path, "other", "puff.fx.toml");
                else if (path == "Puff.fx.toml") compilation.SupplyError(path);
                else compilation.SupplyFile(path, ReadAsset(path));
            }
        }
        return compilation;
    }

    void TestHostLoaderReceivesCompiledEffects()
    {
        using (Effects hosted = Effects.CreateWithHostLoader())
        using (EffectCompilation compilation = CompileNestedEffect())
        {
            hosted.Start(new Play { Effect = hosted.DeclareEffect("asset 7") });
            hosted.Start(new Play { Effect = hosted.AddEffect("added", compilation) });
            Handle failed = hosted.Start(new Play(), path: "missing.fx.toml");
            Lent<Request> requests = hosted.TakeRequests();
            Expect(requests.Count == 2 && requests[0].GetName() == "asset 7");
            hosted.ProvideEffect(requests[0].Effect, compilation);
            hosted.ProvideError(requests[1].Effect, "HTTP 500");
            hosted.Update(Timestep);
            Expect(hosted.Stats().Particles == 20 && hosted.Explain(failed).Contains("HTTP 500"));
        }
    }

    void TestSettingsLimitParticles()
    {
        fx.ApplyPreset(Preset.Mobile);
        Expect(fx.Settings.Quality == Quality.Medium && fx.GetDefaultLods()[2].Distance == 70);
        fx.ApplyPreset(Preset.Default);
        fx.SetDefaultLods(new Lod { Distance = 10, Rate = 0.5f, UpdateEvery = 1 });
        fx.SetBudget(stream, new Budget { Instances = 1 });
        fx.SimdLevel = fx.SimdLevel;
        ExpectError(() => fx.SimdLevel = "mmx", "mmx");
        Handle handle = PlayAtOrigin(puff);
        Expect(fx.ForceLod(handle, 1));
        PlayAtOrigin(stream);
        PlayAtOrigin(stream);
        RunFrames(1);
        Expect(fx.GetStatus(handle).ParticleCount == 5 && fx.Stats(stream).Instances == 1);
    }

    void TestEffectsParamsAndPoolsAreListed()
    {
        PlayAtOrigin(puff);
        RunFrames(1);
        EffectInfo effect = fx.ListEffects()[1];
        ParamInfo param = fx.ListParams(marker)[0];
        PoolStats pool = fx.ListPools()[0];
        Expect(effect.GetName() == "stream.fx.toml" && effect.IsLooping && param.GetName() == "power" && param.GetHelp() == "The size.");
        Expect(pool.GetEffectName() == "puff.fx.toml" && pool.GetEmitterName() == "puff" && pool.ParticleCount == 10 && pool.IsDrawn);
    }

    void TestGlobalStateApplies()
    {
        Handle handle = PlayAtOrigin(puff);
        Expect(fx.SetTimeScale(0.5f) && fx.GetTimeScale() == 0.5f && fx.ShiftOrigin(new Vec3(100, 0, 0)));
        RunFrames(2);
        Expect(GetAge(handle) == Timestep && IsAt(GetFirstSprite().Position, -100, 0, 0));
        fx.ReleaseAll();
        Expect(!fx.IsAlive(handle) && fx.GetTimeScale() == 1);
    }

    void TestForceFieldAndRayHitsMoveParticle()
    {
        var settings = new ForceField { Range = float.PositiveInfinity, Layers = 0xffff };
        Field field = fx.AddForceField(settings);
        settings.Push.X = 8;
        Expect(fx.SetForceField(field, settings));
        PlayAtOrigin(fx.Load("drop.fx.toml"));
        Action<RayBatch> castAgainstFloor = rays =>
        {
            for (int index = 0; index < rays.Count; index++)
                if (rays[index].From.Y >= -1 && rays[index].To.Y < -1) rays.SetHit(index, new Vec3(rays[index].From.X, -1, 0), new Vec3(0, 1, 0));
        };
        for (int frame = 0; frame < 96; frame++)
        {
            RunFrames(1);
            fx.CastRays(castAgainstFloor);
        }
        Vec3 position = GetFirstSprite().Position;
        Expect(position.X > 0.5f && Math.Abs(position.Y + 1) < 0.2f && fx.Remove(field) && !fx.Remove(field));
        uint rayMask = 0;
        PlayAtOrigin(fx.Load("drop.fx.toml"));
        RunFrames(2);
        fx.CastRaysByMask((rays, mask) => rayMask |= mask);
        Expect(rayMask != 0);
        ExpectError(() => fx.CastRays(rays => fx.ReleaseAll()), "a callback must not call Embra");
    }

    void TestMaterialsAndLightsAreDescribed()
    {
        Expect(fx.ListMaterials().Count == 3);
        MaterialId id = fx.ListMaterials()[0];
        string vertex, fragment;
        fx.GetShaders(id, Language.Hlsl, out vertex, out fragment);
        Expect(fx.GetMaterial(id).InputCount >= 3 && fx.GetTexture(id, 0, 16).Width == 16 && fragment.Contains("fragment_main"));
        Expect(fx.GetCompressedTexture(id, 0, 16).Format == fx.GetTexture(id, 0, 16).Format);
        fx.GetFogShaders(id, Language.Hlsl, out vertex, out fragment);
        Expect(fragment.Contains("register(b2)"));
        ExpectError(() => Effects.GetFogUniforms(new Fog { Falloff = 9 }), "falloff");
        fx.SetShadowViews(new[] { CreateWideView(1) });
        Rules rules = Rules.Default;
        rules.Mask = 2;
        fx.Play(fx.Load("builtin:fire"), EmbraPose.At(0, 0, 0), rules);
        fx.UpdateViews(1, new[] { CreateWideView(2) });
        Expect(fx.Lights()[0].Range > 0 && fx.GetLightMasks()[0] == 2);
    }

    void TestHooksAreCalled()
    {
        unsafe { ExpectError(() => EmbraHost.SetAllocator(new Allocator { Allocate = (void*)1, Deallocate = (void*)1 }), "first call"); }

        var messages = new List<string>();
        EmbraHost.SetLogger((level, message) => messages.Add($"{level}: {message}"));
        fx.SetGroup(PlayAtOrigin(puff), "ltae");
        EmbraHost.SetLogger(null);
        fx.SetGroup(PlayAtOrigin(puff), "ltae");
        Expect(messages.Count == 1 && messages[0].StartsWith("Warning", StringComparison.Ordinal) && messages[0].Contains("ltae"));

        Effect cloud = fx.Load("cloud.fx.toml");
        for (int index = 0; index < 5; index++) PlayAtOrigin(cloud);
        Snapshot snapshot = fx.CreateSnapshot();
        RunFrames(3);
        ulong expectedHash = fx.Hash();
        fx.RestoreSnapshot(snapshot);
        int taskCount = 0;
        EmbraHost.SetJobSystem((task, count) => { taskCount += count; Parallel.For(0, count, index => task.Run()); }, 2);
        Settings settings = fx.Settings;
        settings.Threads = true;
        fx.Settings = settings;
        RunFrames(3);
        EmbraHost.SetJobSystem(null, 0);
        Expect(taskCount > 0 && fx.Hash() == expectedHash);
    }
}
