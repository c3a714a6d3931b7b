// Tests skills and rollback.
using System;
using System.Collections.Generic;
using Embra;

sealed partial class Tests
{
    void TestScopeEndsItsInstances()
    {
        Scope scope = fx.BeginScope();
        Handle handle = fx.Play(stream, EmbraPose.At(0, 0, 0), during: scope);
        Expect(fx.IsOpen(scope) && fx.ListInstances(scope)[0].Equals(handle) && fx.Cancel(scope) && !fx.IsOpen(scope));
        RunFrames(70);
        Expect(fx.GetStatus(handle).Reason == EndReason.ScopeEnded);
    }

    void TestSkillPlaysEachPhase()
    {
        fx.LoadCues("basic.cues.toml");
        Scope scope = fx.Cast("strike", AddOwnerAt(1, 0, 0));
        Expect(fx.Retarget(scope, AddOwnerAt(9, 0, 0)) && fx.Execute(scope));
        RunFrames(1);
        Expect(IsAt(GetPose(fx.ListInstances(scope)[1]).Position, 9, 0, 0) && fx.End(scope) && fx.Stats(puff).Instances == 1);
    }

    void TestCueFileAndItsImportAreLoadedFromMemory()
    {
        byte[] text = ReadAsset("features.cues.toml");
        string import = fx.ListCueImports("memory.cues.toml", text)[0].GetPath();
        ExpectError(() => fx.LoadCues("memory.cues.toml", text), "basic.cues.toml");
        fx.LoadCues("memory.cues.toml", text, new Dictionary<string, byte[]> { [import] = ReadAsset(import) });
        var cast = new Cast { Aim = new Vec3(5, 0, 0), HasAim = true };
        Handle handle = fx.PlayCue("hit", cast, new[] { fx.CreateParam("power", 3) });
        Handle delayed = fx.Start(new Play { Delay = 1 }, cue: "hit", cast: cast);
        RunFrames(1);
        fx.UnloadCues("memory.cues.toml");
        Expect(IsAt(GetPose(handle).Position, 5, 0, 0) && GetFirstSprite().Size == 3 && GetAge(delayed) < 0 && fx.PlayCue("hit", cast).Bits == 0);
    }

    unsafe void TestCastInputsChangeWhileRunning()
    {
        fx.LoadCues("features.cues.toml");
        var cast = new Cast { Caster = AddOwnerAt(0, 0, 0), Mask = 2 };
        cast.SetTint(1, 1, 1, 0.5f);
        Scope scope = fx.Cast("buff", cast, new[] { fx.CreateParam("power", 2) });
        Expect(fx.SetTimeScale(scope, 2) && fx.SetTimeScale(cast.Caster, 4));
        RunFrames(1);
        EmbraSprite sprite = GetFirstSprite();
        Expect(CountSprites(2) == 1 && sprite.Size == 2 && sprite.Color[3] == 0x3800 && fx.TryGetCast(scope, out cast) && cast.Mask == 2);
        cast.Mask = 4;
        Expect(fx.SetCast(scope, cast) && fx.Set(scope, "power", 5) && fx.Pause(scope));
        RunFrames(1);
        Expect(CountSprites(4) == 1 && GetFirstSprite().Size == 5 && fx.Pause(scope, false) && fx.Pause(cast.Caster));
        RunFrames(1);
        Expect(GetAge(fx.ListInstances(scope)[0]) == 8 * Timestep);
    }

    void TestPhasesAreTriggered()
    {
        fx.LoadCues("features.cues.toml");
        Owner caster = AddOwnerAt(0, 0, 0);
        Owner[] targets = { AddOwnerAt(3, 0, 0), AddOwnerAt(3, 0, 4) };
        Expect(fx.SetOverrideSets(caster, "cosmetic"));
        Scope scope = fx.Cast("buff", caster);
        Expect(fx.Trigger(scope, "hit", new Cast { Surface = fx.GetLabelId("water") }));
        Expect(fx.TriggerOnEach(scope, "link", targets, 2) && fx.TriggerChain(scope, "link", targets, 2));
        RunFrames(1);
        Lent<Handle> handles = fx.ListInstances(scope);
        var power = new float[1];
        Expect(fx.Stats(stream).Instances == 1 && fx.TryGet(handles[1], Property.Param, "power", power) && power[0] == 2);
        Expect(IsNear(GetPose(handles[3]).Scale.Y, 5) && IsNear(GetPose(handles[5]).Scale.Y, 4));
    }

    void TestOwnerSelectsSurfaceAndLacksSocket()
    {
        fx.LoadCues("features.cues.toml");
        Owner owner = fx.AddOwnerWithDynamicSockets();
        Expect(fx.Teleport(owner, EmbraPose.At(0, 0, 0)) && fx.SetSurface(owner, "water") && fx.MarkSocketMissing(owner, "no such socket"));
        fx.PlayCue("hit", new Cast { Target = owner });
        RunFrames(1);
        Expect(GetFirstSprite().Size == 2);
        fx.PlayCue("misplaced", new Cast { Caster = owner });
        RunFrames(1);
        Expect(CountSprites() == 11);
    }

    EmbraEvent FindEvent(Predicate<EmbraEvent> condition)
    {
        foreach (EmbraEvent candidate in fx.Events())
            if (condition(candidate)) return candidate;
        throw new Exception("no event meets the condition");
    }

    unsafe void TestSignalsAndProjectilesRaiseEvents()
    {
        fx.LoadCues("features.cues.toml");
        Scope scope = fx.Cast("everything", AddOwnerAt(0, 0, 0), AddOwnerAt(4, 0, 0));
        RunFrames(1);
        SoundSignal sound = FindEvent(candidate => fx.IsNamed(candidate, "whoosh")).GetSignal().Sound;
        Expect(sound.GetName() == "whoosh" && sound.Pitch == 2);
        CustomSignal custom = FindEvent(candidate => fx.IsNamed(candidate, "decal")).GetSignal().Custom;
        PropertyValue offset = custom.ListValues()[1];
        Expect(custom.GetName() == "decal" && custom.GetText() == "scorch" && offset.GetName() == "offset" && offset.Value[2] == 3);
        EmbraEvent launch = FindEvent(candidate => candidate.Kind == EventKind.Launched);
        Expect(launch.GetProjectile().Scope.Bits == scope.Bits && launch.GetProjectile().Skill.Bits == fx.GetCueId("everything").Bits);
        Expect(fx.LandProjectile(launch.Handle));
        RunFrames(1);
        Expect(FindEvent(candidate => candidate.Kind == EventKind.Arrived).Position.X < 1);
    }

    void TestOpenSignalsAreListed()
    {
        fx.LoadCues("features.cues.toml");
        fx.PlayCue("hit-stop", new Cast { Caster = AddOwnerAt(0, 0, 0) });
        RunFrames(1);
        Expect(fx.OpenSignals().Count == 1 && fx.OpenSignals()[0].Kind == SignalKind.HitStop);
    }

    void TestSteadySkillFramesAllocateNoManagedMemory()
    {
        fx.LoadCues("features.cues.toml");
        var cast = new Cast { Caster = AddOwnerAt(0, 0, 0), Target = AddOwnerAt(4, 0, 0) };
        Owner[] targets = { cast.Target };
        PropertyValue[] parameters = { fx.CreateParam("power", 2) };
        long initialBytes = 0;
        int soundCount = 0;
        for (int frame = 0; frame < 50; frame++)
        {
            if (frame == 2) initialBytes = GC.GetAllocatedBytesForCurrentThread();
            Scope scope = fx.Cast("everything", cast, parameters);
            Expect(fx.TriggerChain(scope, "hit", targets, 1) && fx.ListInstances(scope).Count > 0 && fx.End(scope));
            fx.Update(Timestep);
            foreach (EmbraEvent polled in fx.Events()) soundCount += fx.IsNamed(polled, "whoosh") && polled.GetSignal().Sound.Pitch == 2 ? 1 : 0;
        }
        Expect(GC.GetAllocatedBytesForCurrentThread() == initialBytes && initialBytes > 0 && soundCount == 50);
    }

    void TestRollbackKeepsKeysAndTheUi()
    {
        fx.AddGroupOutsideSnapshots("ui", 1);
        Snapshot snapshot = fx.CreateSnapshot();
        Owner widget = fx.AddOwnerOutsideSnapshots();
        Handle overlay = fx.Start(new Play { Effect = marker }, group: "ui");
        Handle keyed = fx.Start(new Play { Effect = stream, Key = 7 });
        RunFrames(2);
        fx.RestoreSnapshot(snapshot);
        PlayAtOrigin(puff);
        Expect(fx.IsResimulating && fx.HasOwner(widget) && GetAge(overlay) == 2 * Timestep && fx.Start(new Play { Effect = stream, Key = 7 }).Equals(keyed));
    }

    void TestRecordPlaysInAnotherManager()
    {
        Owner owner = AddOwnerAt(1, 0, 0);
        Record record;
        fx.SetPeerId(1);
        Expect(fx.SetNetworkId(owner, 42));
        Handle original = fx.Play(marker, owner);
        RunFrames(8);
        Expect(fx.TryGetRecord(original, out record) && fx.Time == 8 * Timestep);
        var packet = new byte[1000];
        record.CopyTo(packet);
        Expect(fx.ListRecords()[0].Id == record.Id);

        var client = new Tests();
        client.fx.Time = fx.Time;
        client.fx.SetNetworkId(client.AddOwnerAt(5, 0, 0), 42);
        Handle replica = client.fx.ApplyRecord(packet, (int)record.ByteCount);
        client.RunFrames(1);
        Expect(client.GetAge(replica) == 9 * Timestep && IsAt(client.GetPose(replica).Position, 5, 0, 0));
        client.fx.Dispose();
    }

    void TestReplayShowsRecordedMotionAgain()
    {
        using (var recorder = new ReplayRecorder(2))
        {
            Handle handle = PlayAtOrigin(marker);
            for (int frame = 1; frame <= 64; frame++)
            {
                fx.Move(handle, EmbraPose.At(frame, 0, 0));
                fx.Update(Timestep);
                recorder.Capture(fx);
            }
            fx.Kill(handle);
            using (ReplayPlayer player = recorder.Rewind(fx, 0.5f))
            {
                player.SetMask(8);
                player.SetSpeed(2);
                player.Advance(Timestep);
                fx.Update(Timestep);
                Expect(player.GetTime() == -30 * Timestep && !player.IsFinished && CountSprites(8) == 1 && IsAt(GetFirstSprite().Position, 34, 0, 0));
            }
            Expect(fx.Stats().Instances == 0);
        }
    }

    void TestSnapshotIsRestored()
    {
        Handle handle = PlayAtOrigin(stream);
        Snapshot snapshot = fx.CreateSnapshot();
        RunFrames(4);
        fx.OverwriteSnapshot(snapshot);
        fx.Kill(handle);
        fx.RestoreSnapshot(snapshot);
        Expect(GetAge(handle) == 4 * Timestep);
        fx.DestroySnapshot(snapshot);
        ExpectError(() => fx.RestoreSnapshot(snapshot), "destroyed");
    }
}
