// Tests the C# wrapper, and prints the hash after the scenario of `examples/same_calls.rs`. With the
// argument `battle`, it prints the median frame time in ms. Run it from the repository's root.
using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using Embra;

static unsafe class SameCalls
{
    const float Timestep = 1f / 60;

    static void Expect(bool condition, string message)
    {
        if (!condition) throw new Exception(message);
    }

    static EmbraPose GetSpawnPose(int index) => EmbraPose.At(index * 7 % 40, 0, index * 13 % 37);

    static ulong RunScenario(Effects fx, Effect hit)
    {
        fx.LoadCues("crates/embra-wgpu/examples/skill/assets/skills.cues.toml");
        Effect fire = fx.Load("builtin:fire");
        fx.FinishLoading();
        Owner mage = fx.AddOwner(EmbraPose.At(0, 0, 0));
        fx.SetSocket(mage, "staff", EmbraPose.At(0, 1.5f, 0));
        Rules rules = Rules.Default;
        rules.FadeOut = 0.5f;
        Handle flame = fx.Play(fire, mage, "staff", rules);
        fx.Set(flame, "power", 2);
        Scope cast = fx.Cast("firestorm", mage, aim: new Vec3(3, 0, 1));
        for (int frame = 0; frame < 60; frame++)
        {
            fx.Play(hit, GetSpawnPose(frame));
            fx.Move(mage, EmbraPose.At(frame * 0.125f, 0, 0));
            if (frame == 20) fx.Execute(cast);
            if (frame == 40) fx.End(cast);
            if (frame == 50) fx.Remove(mage);
            fx.Update(Timestep);
        }
        return fx.Hash();
    }

    static double MeasureBattle(Effects fx, Effect hit, int frameCount)
    {
        var times = new double[frameCount];
        var poses = new EmbraPose[34];
        var handles = new Handle[34];
        var view = new View();
        for (int axis = 0; axis < 4; axis++)
        {
            int diagonalIndex = axis * 5;
            view.Camera.View[diagonalIndex] = 1;
            view.Camera.Projection[diagonalIndex] = 1;
        }
        // A clip w of 1,000 makes everything within 1,000 m visible.
        view.Camera.Projection[15] = 1000;
        long allocatedBytes = 0;
        long endedCount = 0;
        long drawnCount = 0;
        for (int frame = 0; frame < frameCount; frame++)
        {
            if (frame == 2) allocatedBytes = GC.GetAllocatedBytesForCurrentThread();
            long start = Stopwatch.GetTimestamp();
            for (int play = 0; play < 34; play++) poses[play] = GetSpawnPose(frame * 34 + play);
            fx.Play(hit, poses, 34, handles);
            fx.Update(Timestep);
            foreach (EmbraEvent polledEvent in fx.Events()) endedCount += polledEvent.Kind == EventKind.Ended ? 1 : 0;
            Frame drawList;
            foreach (Draw draw in fx.Prepare(view, out drawList)) drawnCount += draw.Instances;
            times[frame] = (Stopwatch.GetTimestamp() - start) * 1e3 / Stopwatch.Frequency;
        }
        Expect(GC.GetAllocatedBytesForCurrentThread() == allocatedBytes, "a frame does not allocate");
        Expect(endedCount > 34 && drawnCount > 100000, "instances end and particles are drawn");
        Array.Sort(times);
        Expect(GC.GetAllocatedBytesForCurrentThread() > 0, "allocations are counted");
        return times[frameCount / 2];
    }

    static void TestInvalidCallsAreRejected(Effects fx)
    {
        Expect(!fx.Stop(default(Handle)), "a stale handle does nothing");
        try
        {
            fx.Load("没有.fx.toml");
            Expect(false, "a missing file throws");
        }
        catch (EmbraException error)
        {
            Expect(error.Status == Status.File && error.Message.Contains("没有"), error.Message);
        }
    }

    static void Main(string[] arguments)
    {
        using (var fx = new Effects(File.ReadAllBytes))
        {
            Settings settings = fx.Settings;
            settings.Threads = false;
            settings.Reload = false;
            fx.Settings = settings;
            Effect hit = fx.Load("benches/effects/hit.fx.toml");
            if (Array.IndexOf(arguments, "battle") == 0)
            {
                Console.WriteLine(MeasureBattle(fx, hit, 2000).ToString("F4", CultureInfo.InvariantCulture));
                return;
            }
            Console.WriteLine(RunScenario(fx, hit).ToString("x16"));
            MeasureBattle(fx, hit, 70);
            TestInvalidCallsAreRejected(fx);
        }
    }
}
