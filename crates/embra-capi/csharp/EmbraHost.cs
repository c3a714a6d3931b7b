// The version check and the hooks, which apply to the whole process.
using System;
using System.Runtime.InteropServices;
using static Embra.Native;

namespace Embra
{
    /// <summary>Connects Embra to the host's allocator, log and job system.</summary>
    public static unsafe class EmbraHost
    {
        static bool isVersionChecked;
        static bool resetsOnUnload;

        /// <summary>Throws if the native library does not match these bindings. Each entry point of the wrapper calls this.</summary>
        public static void CheckAbiVersion()
        {
            if (isVersionChecked) return;
            uint version;
            try { version = embra_get_abi_version(); }
            catch (EntryPointNotFoundException) { version = 0; }
            if (version != ABI_VERSION)
                throw new NotSupportedException($"The native Embra library has ABI version {version}, but the C# bindings require {ABI_VERSION}. Copy both from one build.");
            isVersionChecked = true;
        }

        /// <summary>
        /// Makes the library use a native allocator. This must precede every other call. The callbacks must be
        /// native functions, because they are also called while a thread exits.
        /// </summary>
        public static void SetAllocator(Allocator allocator)
        {
            CheckAbiVersion();
            Effects.ThrowIfFailed(embra_set_allocator(&allocator));
        }

        /// <summary>Passes log messages to <paramref name="write"/> on any thread, or discards them if it is null. It must not call Embra.</summary>
        public static void SetLogger(Action<LogLevel, string> write)
        {
            PrepareHook();
            EmbraLogger logger = write == null ? default(EmbraLogger) : Callbacks.CreateLogger(write);
            Effects.ThrowIfFailed(embra_set_logger(write == null ? null : &logger));
        }

        /// <summary>
        /// Runs parallel steps on the host's threads, or on Embra's own if <paramref name="runTasks"/> is null.
        /// <paramref name="runTasks"/> must run its task the given number of times, and return when all runs have returned.
        /// </summary>
        public static void SetJobSystem(Action<ParallelTask, int> runTasks, uint threadCount)
        {
            PrepareHook();
            JobSystem jobSystem = runTasks == null ? default(JobSystem) : Callbacks.CreateJobSystem(runTasks, threadCount);
            Effects.ThrowIfFailed(embra_set_job_system(runTasks == null ? null : &jobSystem));
        }

        // The Unity editor unloads the managed code but keeps the native library, whose hooks would dangle.
        static void PrepareHook()
        {
            CheckAbiVersion();
            if (resetsOnUnload) return;
            resetsOnUnload = true;
            AppDomain.CurrentDomain.DomainUnload += (sender, arguments) =>
            {
                embra_set_logger(null);
                embra_set_job_system(null);
            };
        }
    }

    /// <summary>The task of a parallel step. It is valid until the job system's callback returns.</summary>
    public struct ParallelTask
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void TaskFunction(IntPtr context);

        // The library always passes the same function. A struct without a reference can be a field of a Unity job.
        static TaskFunction function;

        readonly long context;

        internal ParallelTask(IntPtr task, IntPtr context)
        {
            if (function == null) function = Marshal.GetDelegateForFunctionPointer<TaskFunction>(task);
            this.context = (long)context;
        }

        /// <summary>Runs the task once, on the calling thread.</summary>
        public void Run() => function((IntPtr)context);
    }
}
