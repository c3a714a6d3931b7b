// The methods that native code calls. Each is static and has the attribute that ahead-of-time compilers
// require, and lets no exception cross into native code.
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Embra
{
    static unsafe class Callbacks
    {
        // Ahead-of-time compilers look for an attribute of this name. It is nested, so that it does not hide Unity's.
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            internal MonoPInvokeCallbackAttribute(Type type) { }
        }

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate long ReadFunction(IntPtr user, byte* path, IntPtr buffer, ulong capacity);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate ulong VersionFunction(IntPtr user, byte* path);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void RayCastFunction(IntPtr user, IntPtr rays, uint count);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void MaskRayCastFunction(IntPtr user, IntPtr rays, uint count, uint mask);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void LogFunction(IntPtr user, LogLevel level, byte* message);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void RunTasksFunction(IntPtr user, IntPtr task, IntPtr context, uint taskCount);

        // These fields keep the delegates alive.
        static readonly ReadFunction ReadDelegate = ReadFile;
        static readonly VersionFunction VersionDelegate = GetFileVersion;
        static readonly RayCastFunction RayCastDelegate = CastRays;
        static readonly MaskRayCastFunction MaskRayCastDelegate = CastRaysByMask;
        static readonly LogFunction LogDelegate = WriteLog;
        static readonly RunTasksFunction RunTasksDelegate = RunTasks;
        static readonly IntPtr RayCastPointer = Marshal.GetFunctionPointerForDelegate(RayCastDelegate);
        static readonly IntPtr MaskRayCastPointer = Marshal.GetFunctionPointerForDelegate(MaskRayCastDelegate);

        [ThreadStatic] static Action<RayBatch> castRays;
        [ThreadStatic] static Action<RayBatch, uint> castRaysByMask;
        [ThreadStatic] static ExceptionDispatchInfo rayCastException;
        static Action<LogLevel, string> writeLog;
        static Action<ParallelTask, int> runTasks;

        internal static Files CreateFiles(IntPtr user, bool hasVersions) => new Files
        {
            User = (void*)user,
            Read = (void*)Marshal.GetFunctionPointerForDelegate(ReadDelegate),
            Stamp = hasVersions ? (void*)Marshal.GetFunctionPointerForDelegate(VersionDelegate) : null,
        };

        internal static EmbraLogger CreateLogger(Action<LogLevel, string> write)
        {
            writeLog = write;
            return new EmbraLogger { Write = (void*)Marshal.GetFunctionPointerForDelegate(LogDelegate) };
        }

        internal static JobSystem CreateJobSystem(Action<ParallelTask, int> run, uint threadCount)
        {
            runTasks = run;
            return new JobSystem { RunTasks = (void*)Marshal.GetFunctionPointerForDelegate(RunTasksDelegate), ThreadCount = threadCount };
        }

        internal static RayCaster BeginRayCast(Action<RayBatch> cast)
        {
            castRays = cast;
            return new RayCaster { Cast = (void*)RayCastPointer };
        }

        internal static MaskRayCaster BeginMaskRayCast(Action<RayBatch, uint> cast)
        {
            castRaysByMask = cast;
            return new MaskRayCaster { Cast = (void*)MaskRayCastPointer };
        }

        // Rethrows any exception of the callback.
        internal static void EndRayCast()
        {
            ExceptionDispatchInfo exception = rayCastException;
            castRays = null;
            castRaysByMask = null;
            rayCastException = null;
            exception?.Throw();
        }

        // After an exception, Embra reports the file as missing.
        [MonoPInvokeCallback(typeof(ReadFunction))]
        static long ReadFile(IntPtr user, byte* path, IntPtr buffer, ulong capacity)
        {
            try { return HostFiles.FromUserData(user).Read(path, buffer, capacity); }
            catch (Exception) { return -1; }
        }

        [MonoPInvokeCallback(typeof(VersionFunction))]
        static ulong GetFileVersion(IntPtr user, byte* path)
        {
            try { return HostFiles.FromUserData(user).GetVersion(path); }
            catch (Exception) { return 0; }
        }

        [MonoPInvokeCallback(typeof(RayCastFunction))]
        static void CastRays(IntPtr user, IntPtr rays, uint count)
        {
            try { castRays(new RayBatch((EmbraRay*)rays, count)); }
            catch (Exception exception) { rayCastException = ExceptionDispatchInfo.Capture(exception); }
        }

        [MonoPInvokeCallback(typeof(MaskRayCastFunction))]
        static void CastRaysByMask(IntPtr user, IntPtr rays, uint count, uint mask)
        {
            try { castRaysByMask(new RayBatch((EmbraRay*)rays, count), mask); }
            catch (Exception exception) { rayCastException = ExceptionDispatchInfo.Capture(exception); }
        }

        [MonoPInvokeCallback(typeof(LogFunction))]
        static void WriteLog(IntPtr user, LogLevel level, byte* message)
        {
            try { writeLog(level, Utf8.Read(message)); }
            catch (Exception) { /* A failure of the log cannot be reported anywhere. */ }
        }

        [MonoPInvokeCallback(typeof(RunTasksFunction))]
        static void RunTasks(IntPtr user, IntPtr task, IntPtr context, uint taskCount)
        {
            try { runTasks(new ParallelTask(task, context), (int)taskCount); }
            // Tasks may still be running, and would use freed memory if this method returned.
            catch (Exception exception) { Environment.FailFast("Embra's job system threw an exception", exception); }
        }
    }
}
