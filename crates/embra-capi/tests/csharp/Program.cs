// Runs each method of `Tests` whose name begins with `Test`, from the repository's root. The argument is a pack
// of `puff.fx.toml`.
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Embra;

sealed partial class Tests
{
    const string AssetDirectory = "crates/embra-capi/tests/assets";
    const float Timestep = 1f / 64;

    static string packPath;

    // Each test gets a new manager with threads and hot reload off, which has loaded these effects.
    readonly Effects fx = new Effects(AssetDirectory);
    readonly Effect puff, stream, marker;

    Tests()
    {
        Settings settings = fx.Settings;
        settings.Threads = false;
        settings.Reload = false;
        fx.Settings = settings;
        puff = fx.Load("puff.fx.toml");
        stream = fx.Load("stream.fx.toml");
        marker = fx.Load("marker.fx.toml");
        fx.Update(0);
    }

    static void Main(string[] arguments)
    {
        EmbraHost.CheckAbiVersion();
        packPath = arguments[0];
        MethodInfo[] methods = typeof(Tests).GetMethods(BindingFlags.Instance | BindingFlags.NonPublic)
            .Where(method => method.Name.StartsWith("Test", StringComparison.Ordinal)).ToArray();
        foreach (MethodInfo method in methods)
        {
            var tests = new Tests();
            method.Invoke(tests, null);
            tests.fx.Dispose();
        }
        Expect(methods.Length > 0);
        Console.WriteLine($"{methods.Length} C# tests passed");
    }

    static void Expect(bool condition, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (!condition) throw new Exception($"{file}:{line}: expectation failed. The last error: {Effects.LastError}");
    }

    static void ExpectError(Action call, string message, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        string actual = "";
        try { call(); }
        catch (EmbraException error) { actual = error.Message; }
        Expect(actual.Contains(message), file, line);
    }

    static byte[] ReadAsset(string name) => File.ReadAllBytes(Path.Combine(AssetDirectory, name));

    static bool IsNear(float actual, float expected) => Math.Abs(actual - expected) < 1e-3;

    static bool IsAt(Vec3 actual, float x, float y, float z) => IsNear(actual.X, x) && IsNear(actual.Y, y) && IsNear(actual.Z, z);

    // Returns a view in which everything within 1,000 m is visible.
    static unsafe View CreateWideView(uint mask = 0)
    {
        var view = new View { Mask = mask };
        for (int index = 0; index < 16; index += 5)
        {
            view.Camera.View[index] = 1;
            view.Camera.Projection[index] = index < 15 ? 1 : 1000;
        }
        return view;
    }

    Handle PlayAtOrigin(Effect effect) => fx.Play(effect, EmbraPose.At(0, 0, 0));

    Owner AddOwnerAt(float x, float y, float z) => fx.AddOwner(EmbraPose.At(x, y, z));

    void RunFrames(int frameCount)
    {
        for (int frame = 0; frame < frameCount; frame++) fx.Update(Timestep);
    }

    float GetAge(Handle handle) { float age; Expect(fx.TryGetAge(handle, out age)); return age; }

    EmbraPose GetPose(Handle handle) { EmbraPose pose; Expect(fx.TryGetPose(handle, out pose)); return pose; }

    uint CountSprites(uint mask = 0)
    {
        Frame frame;
        uint count = 0;
        foreach (Draw draw in fx.Prepare(CreateWideView(mask), out frame)) count += draw.Records;
        return count;
    }

    unsafe EmbraSprite GetFirstSprite() { Frame frame; return *fx.Prepare(CreateWideView(), out frame)[0].Sprites; }
}
