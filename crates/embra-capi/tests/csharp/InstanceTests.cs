// Tests plays, instance commands, tags and owners.
using Embra;

sealed partial class Tests
{
    void TestPlayRequestAppliesEveryArgument()
    {
        fx.AddGroup("late", 1);
        Owner owner = fx.AddOwnerWithSockets("hand");
        Expect(fx.Teleport(owner, EmbraPose.At(1, 0, 0)) && fx.SetSocket(owner, "hand", EmbraPose.At(0, 2, 0)));
        PropertyValue[] properties = { fx.CreateParam("power", 3), new PropertyValue(Property.Position, new Vec3(0, 0, 4)) };
        Handle attached = fx.Start(new Play { Owner = owner }, socket: "hand", path: "marker", properties: properties, tags: new[] { "a", "b" });
        Handle beam = fx.Start(new Play { Effect = stream }, pose: EmbraPose.At(1, 0, 0), toPoint: new Vec3(6, 0, 0), group: "late");
        fx.BeginUpdate(Timestep);
        fx.UpdateGroup("default");
        Expect(GetAge(attached) == Timestep && GetAge(beam) == 0);
        fx.FinishUpdate();
        Expect(IsAt(GetPose(attached).Position, 1, 2, 4) && IsNear(GetPose(beam).Scale.Y, 5));
        Expect(fx.Aim(beam, new Vec3(3, 0, 0)) && fx.SetGroup(beam, "default") && !fx.SetGroup(beam, "ltae"));
        Expect(fx.KillTagged("b") && !fx.IsAlive(attached));
        RunFrames(1);
        Expect(IsNear(GetPose(beam).Scale.Y, 2));
    }

    unsafe void TestNativeFunctionsAcceptCachedNames()
    {
        Expect(fx.Name("a") == fx.Name("a") && Native.embra_add_group(fx.Id, fx.Name("a"), 1) == Status.Ok && fx.SetGroup(PlayAtOrigin(puff), "a"));
    }

    void TestArraysOfPosesArePlayed()
    {
        EmbraPose[] poses = { EmbraPose.At(1, 0, 0), EmbraPose.At(2, 0, 0), EmbraPose.At(3, 0, 0) };
        var handles = new Handle[2];
        Expect(fx.Play(puff, poses, 2, handles) && fx.Emit(puff, poses, 3));
        RunFrames(1);
        Expect(CountSprites() == 50 && IsAt(GetPose(handles[1]).Position, 2, 0, 0));
        Expect(!handles[0].Equals(handles[1]) && handles[0].GetHashCode() != handles[1].GetHashCode());
    }

    void TestCommandsControlAnInstance()
    {
        Rules rules = Rules.Default;
        rules.Release = Release.Manual;
        Handle handle = fx.Start(new Play { Effect = stream, IsInactive = true }, rules);
        Expect(fx.IsAlive(handle) && fx.Activate(handle) && fx.Seek(handle, 2) && fx.Move(handle, EmbraPose.At(1, 0, 0)));
        RunFrames(1);
        Expect(GetAge(handle) == 2 + Timestep && IsAt(GetPose(handle).Position, 1, 0, 0));
        Expect(fx.Pause(handle) && fx.SetVisible(handle, false) && fx.Teleport(handle, EmbraPose.At(50, 0, 0)));
        RunFrames(1);
        EmbraBounds bounds;
        Expect(GetAge(handle) == 2 + Timestep && fx.Explain(handle).Contains("hidden") && fx.TryGetBounds(handle, out bounds) && bounds.Max.X > 50);
        Expect(fx.Pause(handle, false) && fx.SetVisible(handle, true) && fx.Kill(handle) && fx.GetStatus(handle).State == InstanceState.Idle);
        Expect(fx.Restart(handle) && fx.TryGetRules(handle, out rules) && rules.Release == Release.Manual);
        rules.TimeLimit = 0.25f;
        Expect(fx.SetRules(handle, rules));
        RunFrames(100);
        Expect(fx.GetStatus(handle).Reason == EndReason.TimeUp && fx.Release(handle) && !fx.Stop(handle));
    }

    void TestStopAndFadeEndAtDifferentTimes()
    {
        Handle[] stopped = { PlayAtOrigin(stream), PlayAtOrigin(stream) };
        Handle[] faded = { PlayAtOrigin(stream), PlayAtOrigin(stream) };
        RunFrames(4);
        Expect(fx.SetTag(stopped[1], "a") && fx.SetTag(faded[1], "b"));
        Expect(fx.Stop(stopped[0]) && fx.StopTagged("a") && fx.FadeOut(faded[0], 0.25f) && fx.FadeOutTagged("b", 0.25f));
        RunFrames(20);
        Expect(fx.Stats().Instances == 2 && fx.IsAlive(stopped[0]) && fx.IsAlive(stopped[1]));
        RunFrames(64);
        Expect(fx.Stats().Instances == 0);
    }

    unsafe void TestTagStateApplies()
    {
        Handle handle = PlayAtOrigin(marker);
        Expect(fx.SetTag(handle, "a") && fx.SetTaggedTimeScale("a", 2) && fx.DimTagged("a", 0.5f));
        RunFrames(1);
        EmbraSprite sprite = GetFirstSprite();
        Expect(GetAge(handle) == 2 * Timestep && sprite.Color[3] == 0x3800);
        Expect(fx.PauseTagged("a") && fx.HideTagged("a"));
        RunFrames(1);
        Expect(GetAge(handle) == 2 * Timestep && CountSprites() == 0);
        Expect(fx.PauseTagged("a", false) && fx.SetTaggedBudget("a", new Budget { Instances = 1 }) && fx.SetTag(PlayAtOrigin(marker), "a"));
        RunFrames(1);
        Expect(fx.Stats().DroppedInstances == 1);
    }

    void TestPropertiesAreSetTweenedAndRead()
    {
        Handle handle = PlayAtOrigin(marker);
        var tint = new float[4];
        Expect(fx.Set(handle, "power", 2) && fx.Tween(handle, "power", 6, 1) && fx.Set(handle, Property.Tint, PropertyData.FromColor(1, 2, 3)));
        Expect(fx.Tween(handle, new PropertyValue(Property.Position, new Vec3(2, 0, 0)), 1));
        RunFrames(32);
        Expect(IsNear(GetFirstSprite().Size, 4) && IsAt(GetPose(handle).Position, 1, 0, 0));
        Expect(fx.TryGet(handle, Property.Tint, null, tint) && tint[2] == 3 && tint[3] == 1);
    }

    void TestSubEmitterAndParticleEvent()
    {
        Handle handle = PlayAtOrigin(fx.Load("rocket.fx.toml"));
        RunFrames(1);
        Expect(fx.Fire(handle, "stars"));
        RunFrames(1);
        Expect(CountSprites() == 6);
        fx.Update(0.5f);
        EmbraEvent first = fx.Events()[0];
        Expect(first.Kind == EventKind.Particle && fx.IsNamed(first, "bang") && !fx.IsNamed(first, "ban") && first.Message == "bang");
    }

    void TestInstancesAttachToOwners()
    {
        Owner owner = AddOwnerAt(10, 0, 0);
        Handle handle = PlayAtOrigin(marker);
        var goal = new float[3];
        RunFrames(1);
        Expect(fx.Attach(handle, owner, staysInPlace: true) && fx.Move(owner, EmbraPose.At(11, 0, 0)) && fx.Bind(handle, "goal", owner));
        Expect(fx.SetMask(owner, 4));
        RunFrames(1);
        Expect(IsAt(GetPose(handle).Position, 0, 0, 0) && fx.TryGet(handle, Property.Param, "goal", goal) && goal[0] == 11);
        Expect(CountSprites(4) == 1 && fx.SnapToOwner(handle, owner) && fx.SetVisible(owner, false));
        RunFrames(1);
        Owner attachedOwner;
        Expect(fx.TryGetOwner(handle, out attachedOwner) && attachedOwner.Bits == owner.Bits);
        Expect(fx.ListHandles().Count == 1 && fx.ListHandles()[0].Bits == handle.Bits);
        Expect(CountSprites() == 0 && fx.Detach(handle) && fx.HasOwner(owner) && fx.Remove(owner) && !fx.HasOwner(owner));
        RunFrames(1);
        Expect(IsAt(GetFirstSprite().Position, 11, 0, 0) && fx.ListSockets(owner).Count == 0 && !fx.TryGetOwner(handle, out attachedOwner));

        owner = fx.AddOwnerWithDynamicSockets();
        fx.Play(stream, owner, "尾");
        Expect(fx.ListSockets(owner)[0] == "尾");
    }

    unsafe void TestParticlesSpawnOnPosedSkin()
    {
        var vertex = new SkinVertex();
        vertex.Weights[0] = 1;
        SkinVertex[] vertices = { vertex, vertex, vertex };
        vertices[1].Position.X = 1;
        vertices[2].Position.Z = 1;
        Skin skin = fx.CreateSkin(vertices, new uint[] { 0, 1, 2 });
        Owner owner = AddOwnerAt(0, 0, 0);
        Expect(fx.SetSkin(owner, skin, new float[] { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 4, 0, 1 }));
        fx.DestroySkin(skin);
        ExpectError(() => fx.DestroySkin(skin), "destroyed");
        fx.Play(fx.Load("aura.fx.toml"), owner);
        RunFrames(1);
        Expect(IsNear(GetFirstSprite().Position.Y, 4));
    }
}
